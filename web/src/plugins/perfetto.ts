import {download} from '../base/browser';
import type {App, Plugin} from '../core/app';
import {DEFAULT_SETTINGS, settings} from '../core/settings';
import type {Trace} from '../core/trace';

const PING_INTERVAL_MS = 100;
const PATIENCE_MS = 60_000;

/** Perfetto answers PING with PONG once it can take a trace. */
function whenListening(perfetto: Window, origin: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const listening = new AbortController();
    const deadline = Date.now() + PATIENCE_MS;
    const timer = setInterval(() => {
      // Any origin, since the window is blank at first. The trace goes to `origin` alone.
      perfetto.postMessage('PING', '*');
      if (!perfetto.closed && Date.now() < deadline) return;
      listening.abort();
      reject(new Error(`Perfetto at ${origin} did not answer. Check its URL in the settings.`));
    }, PING_INTERVAL_MS);
    listening.signal.addEventListener('abort', () => clearInterval(timer));
    const onMessage = (event: MessageEvent) => {
      if (event.source !== perfetto || event.origin !== origin || event.data !== 'PONG') return;
      listening.abort();
      resolve();
    };
    addEventListener('message', onMessage, {signal: listening.signal});
  });
}

const fileNameOf = ({recording}: Trace) =>
  `${recording.name.replace(/(\.buildprof)?(\.zip)?$/, '')}.pftrace`;

/** Perfetto opens groups collapsed. An address with parameters of its own is left alone. */
function withFirstView(address: string): URL {
  const url = new URL(address);
  const commands = [{id: 'dev.perfetto.ExpandTracksByRegex', args: ['Build analysis']}];
  if (!url.hash.includes('?')) {
    url.hash = `${url.hash || '#!/viewer'}?startupCommands=${encodeURIComponent(JSON.stringify(commands))}`;
  }
  return url;
}

async function openInPerfetto(app: App, trace: Trace): Promise<void> {
  const address = settings.perfettoUrl.trim() || DEFAULT_SETTINGS.perfettoUrl;
  if (!/^https?:\/\//.test(address) || !URL.canParse(address)) {
    throw new Error('The Perfetto URL in the settings must be an http or https address.');
  }
  const {origin} = new URL(address);
  // Before anything is awaited, or the browser takes the window for a pop-up.
  const perfetto = open(withFirstView(address));
  if (!perfetto)
    throw new Error('The browser blocked the window for Perfetto. Allow pop-ups for this page.');
  const [buffer] = await Promise.all([
    trace.engine.call('exportPerfetto', null),
    whenListening(perfetto, origin),
  ]);
  perfetto.postMessage(
    {perfetto: {buffer, title: trace.title, fileName: fileNameOf(trace)}},
    origin,
    [buffer],
  );
  app.say('Handed the trace to Perfetto');
}

export const perfetto: Plugin = {
  onTraceLoad(trace, app) {
    const save = async () =>
      download(new Blob([await trace.engine.call('exportPerfetto', null)]), fileNameOf(trace));
    trace.commands.push(
      {id: 'perfetto.open', title: 'Open in Perfetto', run: () => openInPerfetto(app, trace)},
      {id: 'perfetto.download', title: 'Download the trace for Perfetto', run: save},
    );
  },
};
