// Runs the analyzer off the main thread. One worker holds one recording.

import {describeError} from '../base/format';
import init, {Analyzer, checkFileSize, earlierLog, Merger, Watcher} from '../generated/analyzer';
import {answerCalls, type Request} from './channel';
import type {Calls} from './messages';

let analyzer: Analyzer | undefined;
let watcher: Watcher | undefined;
let instance: Promise<unknown> | undefined;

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

function answer({name, question, isInFull}: Calls['ask'][0]): string {
  const json = JSON.stringify(question);
  if (watcher) return watcher.ask(name, json);
  return isInFull ? loaded().askInFull(name, json) : loaded().ask(name, json);
}

async function perform({call, argument}: Request<Calls>): Promise<unknown> {
  if (call === 'start') return (instance = init({module_or_path: argument})).then(() => null);
  await instance;
  switch (call) {
    case 'checkFileSize':
      checkFileSize(argument);
      return null;
    case 'load':
      watcher = undefined;
      analyzer = new Analyzer(await bytesOf(argument));
      return null;
    case 'extend':
      (watcher ??= new Watcher()).extend(await bytesOf(argument));
      return null;
    case 'setBaseline':
      loaded().setBaseline(argument && (await bytesOf(argument)));
      return null;
    case 'earlierLog':
      return earlierLog(await bytesOf(argument)).buffer;
    case 'merge':
      return merge(argument);
    case 'ask':
      return answer(argument);
    case 'exportPerfetto':
      return loaded().exportPerfetto().buffer;
  }
}

function explain(error: unknown): string {
  if (!(error instanceof WebAssembly.RuntimeError)) return describeError(error);
  return 'the analyzer stopped, most likely for want of memory; try `buildprof report`';
}

answerCalls<Calls>(perform, explain);
