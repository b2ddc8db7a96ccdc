import type {Canvas} from '../core/tracks';
import {SliceFlag, type Slices} from '../generated/protocol';
import {crisp, FONT_FAMILY} from '../timeline/palette';
import {TextRuler} from './text_ruler';

/** A slice this wide starts with a chevron, if it can be folded. */
export const FOLDABLE_WIDTH = 48;
export const CHEVRON_WIDTH = 14;
const LABELLED_ROW_HEIGHT = 12;
const FAINT = 0.18;

export interface SliceStyle {
  rowHeight: number;
  /** The space above the first row. */
  padding: number;
  /** The names of the palette's colours, by a slice's colour number. */
  colours: string[];
  /** Slices that lack one of these flags are drawn faint. */
  required: number;
}

/** One slice in pixels, cut off just outside the lane. */
interface Box {
  x: number;
  y: number;
  width: number;
  flags: number;
}

export function hasLabels(rowHeight: number): boolean {
  return rowHeight >= LABELLED_ROW_HEIGHT;
}

export class SlicePainter {
  private readonly height: number;

  constructor(
    private readonly canvas: Canvas,
    private readonly slices: Slices,
    private readonly style: SliceStyle,
  ) {
    this.height = style.rowHeight > 3 ? style.rowHeight - 1 : style.rowHeight;
  }

  paint(): void {
    this.paintSubtrees();
    this.paintBars();
    if (hasLabels(this.style.rowHeight)) this.paintLabels();
    this.canvas.context.globalAlpha = 1;
  }

  private box(index: number, rows = 1): Box | undefined {
    const {slices, canvas, style} = this;
    const y = style.padding + (slices.row[index] ?? 0) * style.rowHeight;
    if (y > canvas.bottom || y + rows * style.rowHeight < canvas.top) return undefined;
    const left = canvas.scale.toPixel(slices.start_s[index] ?? 0);
    const right = canvas.scale.toPixel(slices.end_s[index] ?? 0);
    if (right < 0 || left > canvas.scale.width) return undefined;
    const x = crisp(Math.max(left, -2));
    const length = crisp(Math.min(right, canvas.scale.width + 2)) - x;
    // Neighbours are kept apart, where there is room for that.
    return {
      x,
      y,
      width: length > 4 ? length - 1 : Math.max(length, 1),
      flags: slices.flags[index] ?? 0,
    };
  }

  private isFaint(flags: number): boolean {
    return (flags & this.style.required) !== this.style.required;
  }

  private colourName(index: number): string {
    return this.style.colours[this.slices.colour[index] ?? 0] ?? '';
  }

  private colour(index: number): string {
    return this.canvas.palette.colour(this.colourName(index));
  }

  private fillOf(index: number, flags: number): string {
    const {palette} = this.canvas;
    if (flags & SliceFlag.FAILED) return palette.colour('failed');
    if (flags & SliceFlag.HELPER) return palette.beneath(this.colourName(index), 'helper-wash');
    return this.colour(index);
  }

  private isPhase(index: number): boolean {
    return /^(phase|thread)/.test(this.colourName(index));
  }

  /** A wash behind each subtree tells a child from a sibling in the next row. */
  private paintSubtrees(): void {
    const {context} = this.canvas;
    for (const [index, rows] of this.slices.subtrees) {
      const box = this.box(index, rows);
      if (!box) continue;
      const bottom = Math.min(box.y + rows * this.style.rowHeight - 1, this.canvas.bottom);
      const top = Math.max(box.y, this.canvas.top);
      context.globalAlpha = this.isFaint(box.flags) ? 0.04 : 0.16;
      context.fillStyle = this.colour(index);
      context.fillRect(box.x, top, box.width, bottom - top);
    }
  }

  /** Grouped by fill, since changing the fill costs more than a rectangle. */
  private paintBars(): void {
    const {context, palette} = this.canvas;
    const groups = new Map<number, {index: number; boxes: Box[]}>();
    const striped: Box[] = [];
    for (let index = 0; index < this.slices.row.length; index++) {
      const box = this.box(index);
      if (!box) continue;
      const look =
        (box.flags & (SliceFlag.FAILED | SliceFlag.HELPER)) * 2 + Number(this.isFaint(box.flags));
      const key = look * 256 + (this.slices.colour[index] ?? 0);
      const group = groups.get(key);
      if (group) group.boxes.push(box);
      else groups.set(key, {index, boxes: [box]});
      if (box.flags & SliceFlag.CRITICAL && !this.isFaint(box.flags)) striped.push(box);
    }
    // Failures have the highest keys, so nothing is painted over them.
    for (const [, {index, boxes}] of [...groups].sort(([a], [b]) => a - b)) {
      const flags = this.slices.flags[index] ?? 0;
      const hasFailed = (flags & SliceFlag.FAILED) !== 0;
      context.globalAlpha = this.isFaint(flags) ? FAINT : 1;
      context.fillStyle = this.fillOf(index, flags);
      for (const {x, y, width} of boxes)
        context.fillRect(x, y, Math.max(width, hasFailed ? 3 : 0), this.height);
    }
    const stripe = Math.min(this.height, this.height >= 15 ? 3 : 2);
    context.globalAlpha = 1;
    context.fillStyle = palette.colour('critical');
    for (const {x, y, width} of striped)
      context.fillRect(x, y + this.height - stripe, width, stripe);
  }

  private paintLabels(): void {
    const {context, palette} = this.canvas;
    const size = this.style.rowHeight < 16 ? 11 : 12;
    const ruler = TextRuler.use(context, `${size}px ${FONT_FAMILY}`);
    context.textAlign = 'center';
    let ink = '';
    for (const [index, label] of this.slices.labels) {
      const box = this.box(index);
      if (!box || box.width < 28) continue;
      const [isFaint, hasFailed] = [this.isFaint(box.flags), (box.flags & SliceFlag.FAILED) !== 0];
      context.globalAlpha = isFaint ? 0.5 : 1;
      const wanted = isFaint ? 'text' : hasFailed ? 'on-failed' : 'on-slice';
      if (wanted !== ink) context.fillStyle = palette.colour((ink = wanted));
      const middle = box.y + (this.height - (box.flags & SliceFlag.CRITICAL ? 2 : 0)) / 2;
      let indent = 0;
      if (box.flags & SliceFlag.FOLDABLE && box.width >= FOLDABLE_WIDTH) {
        this.paintChevron(Math.max(box.x, 0) + 7, middle, (box.flags & SliceFlag.FOLDED) !== 0);
        indent = CHEVRON_WIDTH - 3;
      }
      const fit = (text: string) =>
        ruler.shorten(hasFailed ? `× ${text}` : text, box.width - indent - 6);
      // The colour tells what kind of tool ran, so its name is the first thing to go.
      const subject = this.isPhase(index) ? undefined : /^\S+ (.{4,})/.exec(label)?.[1];
      const whole = fit(label);
      const text = subject && !whole.endsWith(label) ? fit(subject) : whole;
      if (text) context.fillText(text, box.x + (indent + box.width) / 2, middle + 1);
    }
  }

  private paintChevron(x: number, y: number, isFolded: boolean): void {
    const {context} = this.canvas;
    const alpha = context.globalAlpha;
    context.globalAlpha = isFolded ? alpha : alpha * 0.4;
    context.beginPath();
    context.moveTo(x - (isFolded ? 2 : 3.5), y - (isFolded ? 3.5 : 2));
    context.lineTo(x + (isFolded ? 2.5 : 3.5), y - (isFolded ? 0 : 2));
    context.lineTo(x - (isFolded ? 2 : 0), y + (isFolded ? 3.5 : 2.5));
    context.fill();
    context.globalAlpha = alpha;
  }
}
