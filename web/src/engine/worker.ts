// Runs the analyzer off the main thread. One worker holds one recording.

import {describeError} from '../base/format';
import init, {Analyzer, checkFileSize, Merger} from '../generated/analyzer';
import type {Reply, Request} from './messages';

let analyzer: Analyzer | undefined;
let queue = Promise.resolve();

function loaded(): Analyzer {
  if (!analyzer) throw new Error('no recording is loaded');
  return analyzer;
}

async function bytesOf(file: Blob): Promise<Uint8Array> {
  checkFileSize(file.size);
  return new Uint8Array(await file.arrayBuffer());
}

async function merge(files: File[]): Promise<unknown> {
  const [merger, repeated] = [new Merger(), [] as string[]];
  for (const file of files) {
    try {
      if (!merger.add(file.name, await bytesOf(file))) repeated.push(file.name);
    } catch (error) {
      throw new Error(`${file.name}: ${explain(error)}`, {cause: error});
    }
  }
  return {bytes: merger.finish().buffer, repeated};
}

async function perform({call, argument}: Request): Promise<unknown> {
  switch (call) {
    case 'start':
      // Bytes rather than a stream, which would need the server to know wasm's MIME type.
      await init({module_or_path: await (await fetch(argument.wasmUrl)).arrayBuffer()});
      return null;
    case 'load':
      analyzer = new Analyzer(await bytesOf(argument));
      return null;
    case 'loadBaseline':
      loaded().loadBaseline(await bytesOf(argument));
      return null;
    case 'merge':
      return merge(argument);
    case 'ask':
      return JSON.parse(loaded().ask(argument.name, JSON.stringify(argument.question)));
    case 'exportPerfetto':
      return loaded().exportPerfetto().buffer;
  }
}

function explain(error: unknown): string {
  if (!(error instanceof WebAssembly.RuntimeError)) return describeError(error);
  return 'the analyzer stopped, most likely for want of memory; try `buildprof report`';
}

onmessage = ({data}: MessageEvent<Request>) => {
  queue = queue.then(async () => {
    const reply: Reply = await perform(data).then(
      (result) => ({result}),
      (error: unknown) => ({error: explain(error)}),
    );
    postMessage(reply);
  });
};
