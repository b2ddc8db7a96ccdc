import {isLoopback} from '../base/browser';
import * as format from '../base/format';
import {OpenError} from './problem';
import {isFromCommandLine, type Recording, type Source} from './recording';
import {keptRecording} from './storage';

/** How an opening is getting on. */
export interface Progress {
  readonly signal: AbortSignal;
  /** `done` is from 0 to 1, if known. */
  report(stage: string, done?: number): void;
}

const MOST_BYTES_AT_ONCE = 32e6;

const SIGN_IN = [
  'If the server wants you to sign in, open the link in another tab, download the file and drop it here.',
];

/** The server did answer, though not with the recording. */
class Refusal extends OpenError {}

function unreachable(url: URL): OpenError {
  const again = 'The command may also have stopped waiting: run `buildprof open FILE` again.';
  if (!isLoopback(url)) {
    return new OpenError(`${url.host} could not be reached`, [
      'Another server must use HTTPS if this page does.',
      'Or download the file and drop it here.',
    ]);
  }
  if (url.origin === location.origin) {
    if (!isFromCommandLine(url)) return new OpenError(`${url.host} no longer answers`);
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

/** A browser gives one error for all causes, but a request whose answer stays hidden tells two apart. */
async function explainFailure(url: URL, signal: AbortSignal): Promise<OpenError> {
  const probe = {method: 'HEAD', mode: 'no-cors', cache: 'no-store', signal} as const;
  const answer = await fetch(url, probe).catch(() => undefined);
  if (answer?.type !== 'opaque') return unreachable(url);
  return new Refusal(`${url.host} answered, but does not let this page read from it`, [
    'It must send the header `Access-Control-Allow-Origin` (CORS).',
    ...SIGN_IN,
  ]);
}

type Chunk = Uint8Array<ArrayBuffer>;

async function readBody(
  response: Response,
  host: string,
  total: number | undefined,
  progress: Progress,
): Promise<Chunk[]> {
  const chunks: Chunk[] = [];
  let received = 0;
  const write = (chunk: Chunk) => {
    chunks.push(chunk);
    received += chunk.length;
    const stage = `Fetched ${format.bytes(received)}, waiting for more from ${host}`;
    progress.report(stage, total && received / total);
  };
  await response.body?.pipeTo(new WritableStream({write})).catch(() => {
    const whole = total === undefined ? '' : ` of ${format.bytes(total)}`;
    throw new Refusal(`the connection was cut after ${format.bytes(received)}${whole}`);
  });
  return chunks;
}

/** Spares the page every chunk. Its progress is unseen, so it is only for what comes in a moment. */
function readAtOnce(response: Response, size: number): Promise<Blob> {
  return response.blob().catch(() => {
    throw new Refusal(`the connection was cut before all ${format.bytes(size)} had come`);
  });
}

function isWebPage(chunks: Chunk[]): boolean {
  const start = chunks.slice(0, 4).map((chunk) => new TextDecoder().decode(chunk.subarray(0, 256)));
  return /^\s*<(!doctype html|html|head)/i.test(start.join(''));
}

async function fetchBlob(url: URL, progress: Progress): Promise<Blob> {
  const {signal} = progress;
  const mayAsk = isLoopback(url) && url.origin !== location.origin;
  progress.report(
    `Waiting for ${url.host} to answer${mayAsk ? '. If the browser asks, allow local access.' : ''}`,
  );
  const response = await fetch(url, {cache: 'no-store', signal}).catch(async () => {
    throw await explainFailure(url, signal);
  });
  const {ok, status, statusText} = response;
  if (!ok) {
    const advice = [401, 403].includes(status) ? SIGN_IN : [];
    throw new Refusal(`the server answered ${status} ${statusText}`.trim(), advice);
  }
  const size = Number(response.headers.get('content-length')) || undefined;
  const isBinary = response.headers.get('content-type') === 'application/octet-stream';
  if (isLoopback(url) && isBinary && size !== undefined && size <= MOST_BYTES_AT_ONCE) {
    progress.report(`Waiting for ${format.bytes(size)} from ${url.host}`);
    return readAtOnce(response, size);
  }
  const chunks = await readBody(response, url.host, size, progress);
  if (isWebPage(chunks)) {
    throw new Refusal('the server sent a web page in its place, such as a sign-in page', SIGN_IN);
  }
  return new Blob(chunks);
}

/** A server on loopback is short-lived, so what it once sent may be in storage. */
async function fetchRecording(address: string, progress: Progress): Promise<Recording> {
  const [url, source] = [new URL(address, location.href), {url: address}];
  try {
    return {name: nameInUrl(url.pathname), content: await fetchBlob(url, progress), source};
  } catch (error) {
    const kept = isLoopback(url) ? await keptRecording(source) : undefined;
    if (!kept) throw error;
    // What the command line served at one address never changes.
    if (isFromCommandLine(url) && !(error instanceof Refusal)) return kept.recording;
    const notice = `This is the copy that the browser stored on ${format.date(kept.time)}, since ${format.describeError(error)}.`;
    return {...kept.recording, notice};
  }
}

const UNWATCHED: Progress = {signal: new AbortController().signal, report: () => undefined};

export async function readRecording(source: Source, progress = UNWATCHED): Promise<Recording> {
  if (source.url !== undefined) return fetchRecording(source.url, progress);
  progress.report('Looking for it in this browser');
  const kept = await keptRecording(source);
  if (kept) return kept.recording;
  throw new OpenError('it was opened from a file, and this browser has no copy', [
    'Drop the file here.',
  ]);
}
