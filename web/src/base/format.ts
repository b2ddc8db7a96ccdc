// Units and rounding. The numbers themselves come from the analyzer.

const UNKNOWN = '–';

const threeDigits = (value: number) => value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
const twoPlaces = (value: number) => String(value).padStart(2, '0');

export function duration(seconds: number | null): string {
  if (seconds === null) return UNKNOWN;
  if (seconds < 0) return `−${duration(-seconds)}`;
  if (seconds === 0) return '0 s';
  if (seconds < 0.0009995) return `${threeDigits(seconds * 1e6)} µs`;
  if (seconds < 0.9995) return `${threeDigits(seconds * 1e3)} ms`;
  if (seconds < 99.95) return `${threeDigits(seconds)} s`;
  const whole = Math.round(seconds);
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${twoPlaces(whole % 60)}s`;
  const minutes = Math.round(whole / 60);
  return `${Math.floor(minutes / 60)}h ${twoPlaces(minutes % 60)}m`;
}

export function change(seconds: number | null): string {
  return seconds !== null && seconds > 0 ? `+${duration(seconds)}` : duration(seconds);
}

/** A point in time, with enough digits to tell it from one that is `step` seconds away. */
export function timestamp(seconds: number, step = 0.001): string {
  const digits = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
  if (seconds < 1 && step < 0.001) return `${(seconds * 1e3).toFixed(digits - 3)} ms`;
  const rounded = Number(seconds.toFixed(digits));
  if (rounded < 60) return `${rounded.toFixed(digits)} s`;
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  const rest = rounded % 60 === 0 ? '' : ` ${(rounded % 60).toFixed(digits)}s`;
  return `${hours > 0 ? `${hours}h ` : ''}${minutes}m${rest}`;
}

export function bytes(amount: number | null): string {
  if (amount === null) return UNKNOWN;
  if (amount < 1000) return `${Math.round(amount)} B`;
  const power = Math.min(4, Math.floor(Math.log10(amount / 0.9995) / 3));
  return `${threeDigits(amount / 1000 ** power)} ${'kMGT'.charAt(power - 1)}B`;
}

/** Not with `toLocaleString`, whose first call would hold up the first frame by 20 ms. */
export function count(amount: number | null): string {
  if (amount === null) return UNKNOWN;
  return String(Number(amount.toFixed(3))).replace(/\B(?=(\d{3})+\b)/g, ',');
}

export function counted(amount: number, one: string, many = `${one}s`): string {
  return `${count(amount)} ${amount === 1 ? one : many}`;
}

export function decimal(amount: number | null): string {
  return amount === null || amount >= 100 ? count(amount && Math.round(amount)) : amount.toFixed(1);
}

export function percent(share: number | null): string {
  return share === null ? UNKNOWN : `${Math.round(share * 100)}%`;
}

export function date(unixMs: number): string {
  return new Date(unixMs).toLocaleString(undefined, {dateStyle: 'medium', timeStyle: 'medium'});
}

export function describeError(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
