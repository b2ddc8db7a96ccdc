// What lets a reload work after the command line's server has exited: the page's own files and
// the last few recordings, kept in the browser. Storage may be full or forbidden; then nothing is.

import {isLoopback} from '../base/browser';

export const EXAMPLE_URL = 'examples/ripgrep.buildprof';

const RECORDINGS = 'buildprof-recordings';
const MAX_RECORDINGS = 5;
const MAX_RECORDING_BYTES = 500e6;
const MAX_AGE_MS = 7 * 24 * 3600 * 1000;
const MAX_PAGES = 5;
const PATIENCE_MS = 5000;

export interface Recording {
  name: string;
  content: Blob;
}

const pageFolder = () => new URL('./', location.href).href;
const requestFor = (key: string) => new URL(`kept/${encodeURIComponent(key)}`, pageFolder());

async function attempt<T>(action: () => Promise<T>): Promise<T | undefined> {
  const timeout = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS, undefined));
  return Promise.race([action().catch(() => undefined), timeout]);
}

/** Entries are listed oldest first. */
async function pruneRecordings(cache: Cache): Promise<void> {
  let [kept, keptBytes] = [0, 0];
  for (const request of [...(await cache.keys())].reverse()) {
    const headers = (await cache.match(request))?.headers;
    keptBytes += Number(headers?.get('x-size'));
    const isFresh = Date.now() - Number(headers?.get('x-time')) < MAX_AGE_MS;
    const fits = ++kept <= MAX_RECORDINGS && keptBytes <= MAX_RECORDING_BYTES;
    if (!isFresh || !fits) await cache.delete(request);
  }
}

export async function keepRecording(key: string, {name, content}: Recording): Promise<void> {
  if (content.size > MAX_RECORDING_BYTES) return;
  await attempt(async () => {
    const cache = await caches.open(RECORDINGS);
    const headers = {
      'x-name': encodeURIComponent(name),
      'x-size': String(content.size),
      'x-time': String(Date.now()),
    };
    await cache.put(requestFor(key), new Response(content, {headers}));
    await pruneRecordings(cache);
  });
}

export function keptRecording(key: string): Promise<Recording | undefined> {
  return attempt(async () => {
    const cache = await caches.open(RECORDINGS);
    await pruneRecordings(cache);
    const response = await cache.match(requestFor(key));
    if (!response) return undefined;
    const name = decodeURIComponent(response.headers.get('x-name') ?? '');
    return {name, content: await response.blob()};
  });
}

export async function forgetRecordings(): Promise<void> {
  await attempt(() => caches.delete(RECORDINGS));
}

/** Each run of the command line serves the page from a new folder, whose URL names its cache. */
async function prunePages(): Promise<void> {
  const folders = (await caches.keys()).filter((name) => name.startsWith(`${location.origin}/`));
  for (const folder of folders.slice(0, -MAX_PAGES)) {
    const registration = await navigator.serviceWorker.getRegistration(folder);
    if (folder === pageFolder() || registration?.active?.scriptURL !== `${folder}offline.js`)
      continue;
    await registration.unregister();
    await caches.delete(folder);
  }
}

/** Only a page from loopback is kept: any other server stays up. */
export async function keepPage(): Promise<void> {
  if (!isLoopback(location) || import.meta.env.DEV) return;
  await attempt(async () => {
    const fill = async () => {
      const assets = (await (await fetch('assets.json')).json()) as string[];
      const cache = await caches.open(pageFolder());
      await Promise.all([
        cache.addAll([location.pathname, ...assets]),
        cache.add(EXAMPLE_URL).catch(() => undefined),
      ]);
    };
    await Promise.all([fill(), navigator.serviceWorker.register('offline.js')]);
    await prunePages();
  });
}
