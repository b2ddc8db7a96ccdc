// The last few recordings, kept in the browser so that Back and a reload work. Storage may be full,
// forbidden or absent; then they last only as long as the page.

import {isLoopback} from '../base/browser';
import {attempt, hold, heldByAnyTab} from './locks';
import {keyOf, type Recording, type Source} from './recording';

const RECORDINGS = 'buildprof-recordings';
const MAX_RECORDINGS = 5;
const MAX_RECORDING_BYTES = 500e6;
const MAX_AGE_MS = 7 * 24 * 3600 * 1000;

export interface Kept {
  recording: Recording;
  time: number;
}

let inMemory: Kept[] = [];
let releaseHeld: (() => void)[] = [];

const addressOf = (source: Source) =>
  new URL(`kept/${encodeURIComponent(keyOf(source))}`, location.href).href;

/** Entries are listed oldest first. */
async function prune(cache: Cache): Promise<void> {
  const inUse = await heldByAnyTab();
  let [kept, keptBytes] = [0, 0];
  for (const request of [...(await cache.keys())].reverse()) {
    const headers = (await cache.match(request))?.headers;
    keptBytes += Number(headers?.get('x-size'));
    const isFresh = Date.now() - Number(headers?.get('x-time')) < MAX_AGE_MS;
    const fits = ++kept <= MAX_RECORDINGS && keptBytes <= MAX_RECORDING_BYTES;
    if (!(isFresh && fits) && !inUse.has(request.url)) await cache.delete(request);
  }
}

/** No tab clears these away, until this one names others or is closed. */
export function markInUse(sources: Source[]): void {
  const earlier = releaseHeld;
  releaseHeld = sources.map((source) => hold(addressOf(source)));
  for (const release of earlier) release();
}

/** Any server but one on loopback is expected to stay. */
export async function keepRecording(recording: Recording): Promise<void> {
  const {name, content, source, notice} = recording;
  const isShortLived = source.url === undefined || isLoopback(new URL(keyOf(source)));
  if (!isShortLived || notice !== undefined || content.size > MAX_RECORDING_BYTES) return;
  const time = Date.now();
  inMemory = [{recording, time}, ...inMemory].slice(0, MAX_RECORDINGS);
  await attempt(async () => {
    const cache = await caches.open(RECORDINGS);
    const headers = {
      'x-name': encodeURIComponent(name),
      'x-size': String(content.size),
      'x-time': String(time),
    };
    await cache.put(addressOf(source), new Response(content, {headers}));
    await prune(cache);
  });
}

export async function keptRecording(source: Source): Promise<Kept | undefined> {
  const isWanted = ({recording}: Kept) => keyOf(recording.source) === keyOf(source);
  const stored = async () => {
    const response = await (await caches.open(RECORDINGS)).match(addressOf(source));
    if (!response) return undefined;
    const name = decodeURIComponent(response.headers.get('x-name') ?? '');
    const recording = {name, content: await response.blob(), source};
    return {recording, time: Number(response.headers.get('x-time'))};
  };
  return inMemory.find(isWanted) ?? attempt(stored);
}

export async function forgetRecordings(): Promise<void> {
  inMemory = [];
  await attempt(() => caches.delete(RECORDINGS));
}
