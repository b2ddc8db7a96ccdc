const ELLIPSIS_WIDTH = 7;
const FEWEST_LETTERS = 3;

/** Fits text by adding up the widths of its letters, since measuring each label in each frame is slow. */
export class TextRuler {
  private static readonly byFont = new Map<string, TextRuler>();
  /** By UTF-16 code unit; 0 until it has been measured. */
  private readonly widths = new Float32Array(0x10000);

  static {
    document.fonts.addEventListener('loadingdone', () => TextRuler.byFont.clear());
  }

  private constructor(private context: CanvasRenderingContext2D) {}

  /** Sets the context's font, which must stay so while the ruler is in use. */
  static use(context: CanvasRenderingContext2D, font: string): TextRuler {
    const ruler = TextRuler.byFont.get(font) ?? new TextRuler(context);
    TextRuler.byFont.set(font, ruler);
    ruler.context = context;
    context.font = font;
    return ruler;
  }

  shorten(text: string, room: number): string {
    let used = 0;
    let kept = 0;
    for (let at = 0; at < text.length; at++) {
      used += this.widths[text.charCodeAt(at)] ||= this.context.measureText(text.charAt(at)).width;
      if (used <= room - ELLIPSIS_WIDTH) kept = at + 1;
      if (used <= room) continue;
      // A cut must not leave half of a surrogate pair.
      return kept < FEWEST_LETTERS ? '' : `${text.slice(0, kept).replace(/[\ud800-\udbff]$/, '')}…`;
    }
    return text;
  }
}
