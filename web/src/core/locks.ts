// How tabs share the browser's storage.

const PATIENCE_MS = 15_000;

/** Storage that fails or hangs gives nothing. */
export async function attempt<T>(action: () => Promise<T>): Promise<T | undefined> {
  const timeout = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS, undefined));
  return Promise.race([action().catch(() => undefined), timeout]);
}

/** Tells other tabs that this one needs what has this name. Returns the function that ends that. */
export function hold(name: string): () => void {
  const holding = new AbortController();
  const released = new Promise((resolve) => holding.signal.addEventListener('abort', resolve));
  void attempt(async () => navigator.locks.request(name, {mode: 'shared'}, () => released));
  return () => holding.abort();
}

export async function heldByAnyTab(): Promise<Set<string | undefined>> {
  const {held = []} = await navigator.locks.query();
  return new Set(held.map(({name}) => name));
}
