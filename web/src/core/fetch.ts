import {isLoopback} from '../base/browser';
import {keptRecording, type Recording} from './storage';

/** A failure to open something, with what the user can do about it. */
export class OpenError extends Error {
  constructor(
    message: string,
    readonly advice: string[] = [],
  ) {
    super(message);
  }
}

export type Progress = (received: number, total: number | undefined) => void;

function unreachable(url: URL): OpenError {
  const again = 'The command may also have stopped waiting: run `buildprof open FILE` again.';
  if (!isLoopback(url)) {
    return new OpenError(
      `${url.host} could not be reached, or does not let this page read from it`,
      [
        'Another server must send the header `Access-Control-Allow-Origin`, and use HTTPS if this page does.',
        'Or download the file and drop it here.',
      ],
    );
  }
  if (url.origin === location.origin) {
    return new OpenError('the command that served it has exited', [
      'Run `buildprof open FILE` again.',
    ]);
  }
  return new OpenError(`the browser could not fetch it from this computer (${url.host})`, [
    'Browsers ask for permission before a site may connect to your local network or to apps on this device. Choose Allow in the prompt. If you blocked it, allow local network access in the site settings, left of the address, and try again.',
    `${again} Over SSH, forward the port first.`,
    'Or drop the file here, which needs no permission. It stays on this computer either way.',
  ]);
}

export function nameInUrl(address: string): string {
  const name =
    address
      .replace(/[?#].*/, '')
      .split('/')
      .pop() || address;
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

async function fetchBlob(url: URL, progress: Progress): Promise<Blob> {
  const fail = () => Promise.reject(unreachable(url));
  const response = await fetch(url, {cache: 'no-cache'}).catch(fail);
  if (!response.ok) {
    throw new OpenError(`the server answered ${response.status} ${response.statusText}`.trim());
  }
  const total = Number(response.headers.get('content-length')) || undefined;
  let received = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      progress((received += chunk.length), total);
      stream.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(counter)).blob().catch(fail);
}

/** A server on loopback is short-lived, so what it once sent may be in storage. */
export async function fetchRecording(url: URL, progress: Progress): Promise<Recording> {
  try {
    return {name: nameInUrl(url.pathname), content: await fetchBlob(url, progress)};
  } catch (error) {
    const kept = isLoopback(url) ? await keptRecording(url.href) : undefined;
    if (!kept) throw error;
    return kept;
  }
}
