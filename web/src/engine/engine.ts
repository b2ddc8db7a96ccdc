import wasmUrl from '../generated/analyzer_bg.wasm?url';
import type {Protocol} from '../generated/protocol';
import type {Calls, Reply} from './messages';

export type Topic = keyof Protocol;
export type Question<K extends Topic> = Protocol[K][0];
export type Answer<K extends Topic> = Protocol[K][1];

/** The analyzer, in a worker of its own. */
export class Engine {
  readonly started: Promise<null>;
  private readonly worker = new Worker(new URL('./worker.ts', import.meta.url));
  private readonly waiting: ((reply: Reply) => void)[] = [];

  constructor() {
    this.worker.onmessage = ({data}: MessageEvent<Reply>) => this.waiting.shift()?.(data);
    this.worker.onerror = () => {
      for (const settle of this.waiting.splice(0)) settle({error: 'the analyzer did not start'});
    };
    this.started = this.call('start', {wasmUrl: new URL(wasmUrl, location.href).href});
  }

  get isIdle(): boolean {
    return this.waiting.length === 0;
  }

  call<K extends keyof Calls>(call: K, argument: Calls[K][0]): Promise<Calls[K][1]> {
    this.worker.postMessage({call, argument});
    return new Promise((resolve, reject) => {
      this.waiting.push((reply) => {
        if ('error' in reply) reject(new Error(reply.error));
        else resolve(reply.result);
      });
    });
  }

  ask<K extends Topic>(name: K, question: Question<K>): Promise<Answer<K>> {
    return this.call('ask', {name, question}) as Promise<Answer<K>>;
  }

  /** Gives its memory back. Open questions are never answered. */
  stop(): void {
    this.worker.terminate();
  }
}
