import {currentTheme} from '../core/settings';

export const FONT_FAMILY = '"Roboto Condensed", "Arial Narrow", sans-serif';

/** As of the last `prepare`. Asking the browser is slow, and `crisp` runs for every slice. */
let pixelRatio = 1;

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

  /** One colour seen through another, so that a single fill can draw both. */
  beneath(name: string, veil: string): string {
    const key = `${name} beneath ${veil}`;
    let colour = this.colours.get(key);
    if (colour === undefined) {
      const pixel = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
      if (!pixel) return this.colour(name);
      for (const layer of [name, veil]) {
        pixel.fillStyle = this.colour(layer);
        pixel.fillRect(0, 0, 1, 1);
      }
      colour = `rgb(${pixel.getImageData(0, 0, 1, 1).data.slice(0, 3).join()})`;
      this.colours.set(key, colour);
    }
    return colour;
  }
}

/** Clears a canvas, with one of its pixels for each of the screen's and CSS pixels as its unit. */
export function prepare(canvas: HTMLCanvasElement): CanvasRenderingContext2D | null {
  pixelRatio = devicePixelRatio;
  const box = canvas.getBoundingClientRect();
  const width = Math.round(box.width * pixelRatio);
  const height = Math.round(box.height * pixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
  const context = canvas.getContext('2d');
  if (!context || width === 0 || height === 0) return null;
  context.setTransform(pixelRatio, 0, 0, pixelRatio, 0, 0);
  context.clearRect(0, 0, box.width + 1, box.height + 1);
  context.font = `12px ${FONT_FAMILY}`;
  context.textBaseline = 'middle';
  return context;
}

/** The nearest edge between two pixels of the screen. */
export function crisp(position: number): number {
  return Math.round(position * pixelRatio) / pixelRatio;
}
