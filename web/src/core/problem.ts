import {describeError} from '../base/format';

/** A failure to open something, with what the user can do about it. */
export class OpenError extends Error {
  constructor(
    message: string,
    readonly advice: string[] = [],
  ) {
    super(message);
  }
}

export interface Problem {
  message: string;
  advice: string[];
  retry?: () => Promise<void>;
}

/** `attempt` is what could not be done, such as "open a.buildprof". */
export function problemWith(attempt: string, error: unknown): Problem {
  const advice = error instanceof OpenError ? error.advice : [];
  return {message: `Cannot ${attempt}: ${describeError(error)}.`, advice};
}
