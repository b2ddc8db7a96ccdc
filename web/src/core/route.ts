// The page's address: `#!/?url=...&visStart=...`. Links must keep working for ever.

import type {Source} from './recording';

const PARAMETERS = [
  ...['url', 'local', 'live', 'history', 'mode', 'tab', 'visStart', 'visEnd', 'notes'],
  ...['process', 'phase', 'file', 'fileAt', 'finding', 'ledger', 'cause', 'area', 'at'],
  ...['compare', 'compareLocal', 'swapped'],
];
/** The state of the history's entries that this page wrote. */
const OWN_ENTRY = 'buildprof';

export type Route = Partial<Record<string, string>>;

export function sourceOf(url?: string, local?: string): Source | undefined {
  if (url !== undefined) return {url};
  return local === undefined ? undefined : {local};
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Unlike a form's parameters, a plus sign stays one: file names have them. */
export function readRoute(): Route {
  const query = /^#!\/\w*\?(.*)$/.exec(location.hash)?.[1] ?? '';
  const pairs = query.split('&');
  const route: Route = {};
  for (let pair = pairs.shift(); pair !== undefined; pair = pairs.shift()) {
    const [, key, value] = /^([^=]+)=(.*)$/.exec(pair) ?? [];
    if (key === undefined || value === undefined) continue;
    if (key === 'url' && value.includes('?')) {
      // A signed URL that was pasted as it is. It runs to the last parameter that is none of ours.
      const end = pairs.findLastIndex((it) => !PARAMETERS.includes(it.split('=')[0] ?? '')) + 1;
      route.url = [value, ...pairs.splice(0, end)].join('&');
    } else {
      route[key] = decode(value);
    }
  }
  return route;
}

export function routeToHash(route: Route): string {
  const encode = (value: string) => encodeURIComponent(value).replace(/%2F|%3A|%2C/g, decode);
  const pairs = Object.entries(route).flatMap(([key, value]) =>
    value === undefined ? [] : [`${key}=${encode(value)}`],
  );
  return pairs.length > 0 ? `#!/?${pairs.join('&')}` : '#!/';
}

export function writeRoute(route: Route, how: 'push' | 'replace'): void {
  try {
    history[`${how}State`](OWN_ENTRY, '', routeToHash(route));
  } catch {
    // Safari refuses when a held key makes too many, and the next one catches up.
  }
}

/** Whether Back or Forward led here, and not a link. */
export function isOwnEntry(): boolean {
  return history.state === OWN_ENTRY;
}
