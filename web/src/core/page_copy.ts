// A copy of the page's own files, for when the command line's server has exited.

import {attempt, heldByAnyTab, hold} from './locks';
import {isFromCommandLine} from './recording';

export const EXAMPLE_URL = 'examples/ripgrep.buildprof';
export const MANUAL_URL = 'manual.html';

const MAX_PAGES = 5;

/** Each run of the command line serves the page from a new folder, whose URL names its cache. */
const pageFolder = () => new URL('./', location.href).href;

async function prune(): Promise<void> {
  const inUse = await heldByAnyTab();
  const folders = (await caches.keys()).filter((name) => name.startsWith(`${location.origin}/`));
  for (const folder of folders.slice(0, -MAX_PAGES)) {
    const registration = await navigator.serviceWorker.getRegistration(folder);
    if (inUse.has(folder) || registration?.active?.scriptURL !== `${folder}offline.js`) continue;
    await registration.unregister();
    await caches.delete(folder);
  }
}

/** Asking for the list of files tells the server to stay until it hears that they are kept. */
async function listFiles(): Promise<string[] | undefined> {
  if (!isFromCommandLine(location)) return undefined;
  hold(pageFolder());
  return attempt(async () => (await fetch('assets.json')).json() as Promise<string[]>);
}

export class PageCopy {
  /** The server may exit once it has sent the recording, so that must wait for this. */
  readonly announced = listFiles();
  private kept?: Promise<void>;

  keep(): Promise<void> {
    return (this.kept ??= this.copyFiles());
  }

  private async copyFiles(): Promise<void> {
    const files = await this.announced;
    if (!files) return;
    await attempt(async () => {
      const cache = await caches.open(pageFolder());
      await cache.addAll([location.pathname, EXAMPLE_URL, MANUAL_URL, ...files]);
      await navigator.serviceWorker.register('offline.js');
      await prune();
    });
    await attempt(() => fetch('kept'));
  }
}
