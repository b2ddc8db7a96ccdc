import {isLoopback} from '../base/browser';

/** Where a recording is found again: at an address, or under a key in this browser's storage. */
export type Source = {url: string; local?: undefined} | {local: string; url?: undefined};

export interface Recording {
  name: string;
  content: Blob;
  source: Source;
  /** Says so if it is a stored copy of what could not be fetched. */
  notice?: string;
}

export function keyOf({url, local}: Source): string {
  return local ?? (URL.canParse(url, location.href) ? new URL(url, location.href).href : url);
}

export function isSameSource(one?: Source, other?: Source): boolean {
  return (one && keyOf(one)) === (other && keyOf(other));
}

/** The command line's server hides all behind a secret, and exits once it has done its work. */
export function isFromCommandLine(url: {hostname: string; pathname: string}): boolean {
  return isLoopback(url) && /^\/[0-9a-f]{32}\//.test(url.pathname);
}

export function newLocalSource(): Source {
  return {local: Date.now().toString(36) + Math.random().toString(36).slice(2, 6)};
}

/** A `File` stops being readable once the next build writes to its name, so this takes a copy. */
export async function recordingOfFile(file: File): Promise<Recording> {
  return {name: file.name, content: new Blob([await file.arrayBuffer()]), source: newLocalSource()};
}
