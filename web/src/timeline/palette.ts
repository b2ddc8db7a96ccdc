import {currentTheme} from '../core/settings';

export const FONT_FAMILY = '"Roboto Condensed", "Arial Narrow", sans-serif';

/** The style sheet's colours, for canvases. */
export class Palette {
  private static current?: Palette;
  private readonly colours = new Map<string, string>();

  private constructor(private readonly theme: string) {}

  static get(): Palette {
    if (Palette.current?.theme !== currentTheme()) Palette.current = new Palette(currentTheme());
    return Palette.current;
  }

  /** The value of the custom property `--name`. */
  colour(name: string): string {
    let colour = this.colours.get(name);
    if (colour === undefined) {
      colour = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
      this.colours.set(name, colour);
    }
    return colour;
  }
}

/** Clears a canvas, with one of its pixels for each of the screen's and CSS pixels as its unit. */
export function prepare(canvas: HTMLCanvasElement): CanvasRenderingContext2D | null {
  const box = canvas.getBoundingClientRect();
  const width = Math.round(box.width * devicePixelRatio);
  const height = Math.round(box.height * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
  const context = canvas.getContext('2d');
  if (!context || width === 0 || height === 0) return null;
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, box.width + 1, box.height + 1);
  context.font = `12px ${FONT_FAMILY}`;
  context.textBaseline = 'middle';
  return context;
}

/** The nearest edge between two pixels of the screen. */
export function crisp(position: number): number {
  return Math.round(position * devicePixelRatio) / devicePixelRatio;
}
