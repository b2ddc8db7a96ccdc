// Two kinds of update: `redraw` renders the DOM and the canvases, `repaint` only the canvases.

/** Given the milliseconds since the last frame. Returns whether it wants another. */
type Animation = (elapsed: number) => boolean;

/** The parts of a frame that are not the canvases'. */
interface FrameHooks {
  render(): void;
  afterFrame(): void;
}

/** A component that learns its size from one render may ask for another, before either is seen. */
const MOST_RENDERS = 2;

const painters = new Set<() => void>();
const animations = new Set<Animation>();
let frame: number | undefined;
let lastFrameTime = 0;
let needsRender = false;
let hooks: FrameHooks | undefined;

function runFrame(time: number): void {
  const elapsed = Math.min(100, time - lastFrameTime);
  lastFrameTime = time;
  for (const animation of animations) {
    if (!animation(elapsed)) animations.delete(animation);
  }
  for (let renders = 0; needsRender && renders < MOST_RENDERS; renders++) {
    needsRender = false;
    hooks?.render();
  }
  frame = undefined;
  for (const paint of painters) paint();
  if (animations.size > 0) repaint();
  hooks?.afterFrame();
}

export function setFrameHooks(given: FrameHooks): void {
  hooks = given;
  repaint();
}

export function repaint(): void {
  frame ??= requestAnimationFrame(runFrame);
}

export function redraw(): void {
  needsRender = true;
  repaint();
}

export function isAnimating(): boolean {
  return animations.size > 0;
}

export function isFrameDue(): boolean {
  return frame !== undefined;
}

export function animate(animation: Animation): void {
  if (animations.size === 0) lastFrameTime = performance.now() - 16;
  animations.add(animation);
  repaint();
}

/** Returns the function that removes it. */
export function addPainter(paint: () => void): () => void {
  painters.add(paint);
  repaint();
  return () => painters.delete(paint);
}

/** Ends once the next frame's painters have all run. */
export function afterPainting(): Promise<void> {
  return new Promise((resolve) => {
    const remove = addPainter(() => {
      remove();
      resolve();
    });
  });
}
