import {describeError} from '../base/format';
import wasmUrl from '../generated/analyzer_bg.wasm?url';
import type {LiveProtocol, Protocol} from '../generated/protocol';
import {noteAbridged} from './abridged';
import {Channel} from './channel';
import type {Calls} from './messages';

type Topics = Protocol & Omit<LiveProtocol, keyof Protocol>;

export type Topic = keyof Topics;
export type Question<K extends Topic> = Topics[K][0];
export type Answer<K extends Topic> = Topics[K][1];

let compiled: Promise<WebAssembly.Module> | undefined;

/** It compiles as it arrives, whatever type the server gives it. */
async function compile(): Promise<WebAssembly.Module> {
  try {
    const response = await fetch(wasmUrl);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const type = 'application/wasm';
    // A browser is quicker with its own response, and keeps the compiled code for the next visit.
    if (response.headers.get('content-type') === type) {
      return await WebAssembly.compileStreaming(response);
    }
    const headers = {'content-type': type};
    return await WebAssembly.compileStreaming(new Response(response.body, {headers}));
  } catch (error) {
    compiled = undefined;
    throw new Error(`the page could not load its analyzer (${describeError(error)})`, {
      cause: error,
    });
  }
}

/** The analyzer, in a worker of its own. */
export class Engine extends Channel<Calls> {
  /** Calls made after this find the analyzer loaded. */
  readonly started: Promise<void>;
  /** Hears of a failed question that nobody waits for. */
  onFailure?: (error: unknown) => void;

  constructor() {
    compiled ??= compile();
    super(new Worker(new URL('./worker.ts', import.meta.url), {type: 'module'}), 'the analyzer');
    this.started = compiled.then((module) => {
      // Its failure is that of each later call, so none waits for the answer.
      this.call('start', module).catch(() => undefined);
    });
    // Whoever needs it next is told.
    this.started.catch(() => undefined);
  }

  async ask<K extends Topic>(name: K, question: Question<K>): Promise<Answer<K>> {
    const send = async (isInFull: boolean): Promise<unknown> => {
      const json = await this.call('ask', {name, question, isInFull}).catch((error: unknown) => {
        throw new Error(`The analyzer could not answer: ${describeError(error)}.`, {cause: error});
      });
      return JSON.parse(json);
    };
    const answer = await send(false);
    noteAbridged(answer, () => send(true));
    return answer as Answer<K>;
  }
}
