import type {TimeScale} from '../base/geometry';
import type {TimeWindow} from '../generated/protocol';

const PIXELS_PER_CHUNK = 256;

/**
 * What to ask the worker for: the viewport and a margin, in buckets of at most a pixel. Both are
 * rounded, so the question stays the same while the view moves a little.
 */
export function windowFor({span, secondsPerPixel}: TimeScale): TimeWindow {
  const bucket_s = 2 ** Math.floor(Math.log2(secondsPerPixel));
  const chunk = bucket_s * PIXELS_PER_CHUNK * 2;
  return {
    start_s: Math.max(0, (Math.floor(span.start / chunk) - 1) * chunk),
    end_s: (Math.ceil(span.end / chunk) + 1) * chunk,
    bucket_s,
  };
}
