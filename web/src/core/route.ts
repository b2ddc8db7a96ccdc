// The page's address: `#!/?url=...&visStart=...`. Links must keep working for ever.

export type Route = Partial<Record<string, string>>;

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
  const pairs = [...query.matchAll(/([^&=]+)=([^&]*)/g)];
  return Object.fromEntries(pairs.map(([, key = '', value = '']) => [key, decode(value)]));
}

export function routeToHash(route: Route): string {
  const encode = (value: string) => encodeURIComponent(value).replace(/%2F|%3A|%2C/g, decode);
  const pairs = Object.entries(route).flatMap(([key, value]) =>
    value === undefined ? [] : [`${key}=${encode(value)}`],
  );
  return pairs.length > 0 ? `#!/?${pairs.join('&')}` : '#!/';
}

export function writeRoute(route: Route): void {
  const hash = routeToHash(route);
  if (hash !== location.hash) history.replaceState(null, '', hash);
}
