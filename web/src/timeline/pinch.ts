import type {Viewport} from '../core/viewport';

/** Fingers that are closer than this, as a fraction of the width, would make the view jump. */
const LEAST_SPREAD = 0.03;

/** Two fingers zoom so that each stays on its time. Places are fractions of the lanes' width. */
export class Pinch {
  private readonly fingers = new Map<number, number>();

  constructor(private readonly viewport: Viewport) {}

  add(finger: number, place: number): void {
    this.fingers.set(finger, place);
  }

  /** Returns whether it was part of a pinch. */
  move(finger: number, place: number): boolean {
    const before = this.fingers.get(finger);
    if (before === undefined) return false;
    this.fingers.set(finger, place);
    const other = [...this.fingers].find(([id]) => id !== finger)?.[1];
    if (other === undefined) return false;
    const spread = (from: number) => Math.max(LEAST_SPREAD, Math.abs(from - other));
    this.viewport.zoom(spread(before) / spread(place), other);
    return true;
  }

  /** Returns whether another finger is still down. */
  remove(finger: number): boolean {
    return this.fingers.delete(finger) && this.fingers.size > 0;
  }
}
