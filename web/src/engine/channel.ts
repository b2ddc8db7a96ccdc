// Calls from the page to a worker. Replies come in the order of their requests.

import {describeError} from '../base/format';

/** Each call's argument and result. */
type CallTable<Calls> = Record<keyof Calls, [unknown, unknown]>;

export type Request<Calls extends CallTable<Calls>> = {
  [K in keyof Calls]: {call: K; argument: Calls[K][0]};
}[keyof Calls];

type Reply = {result: unknown} | {error: string};

/** The page's end. */
export class Channel<Calls extends CallTable<Calls>> {
  private readonly waiting: ((reply: Reply) => void)[] = [];
  private failure?: Reply;

  constructor(
    private readonly worker: Worker,
    name: string,
  ) {
    worker.onmessage = ({data}: MessageEvent<Reply>) => this.waiting.shift()?.(data);
    worker.onerror = () => {
      this.failure = {error: `${name} did not start`};
      for (const settle of this.waiting.splice(0)) settle(this.failure);
    };
  }

  get isIdle(): boolean {
    return this.waiting.length === 0;
  }

  call<K extends keyof Calls>(call: K, argument: Calls[K][0]): Promise<Calls[K][1]> {
    return new Promise((resolve, reject) => {
      const settle = (reply: Reply) =>
        'error' in reply ? reject(new Error(reply.error)) : resolve(reply.result);
      if (this.failure) {
        settle(this.failure);
        return;
      }
      this.worker.postMessage({call, argument});
      this.waiting.push(settle);
    });
  }

  /** Gives its memory back. Open calls are never answered. */
  stop(): void {
    this.worker.terminate();
  }
}

/** The worker's end. */
export function answerCalls<Calls extends CallTable<Calls>>(
  perform: (request: Request<Calls>) => Promise<unknown>,
  explain = describeError,
): void {
  let queue = Promise.resolve();
  onmessage = ({data}: MessageEvent<Request<Calls>>) => {
    queue = queue.then(async () => {
      const reply: Reply = await perform(data).then(
        (result) => ({result}),
        (error: unknown) => ({error: explain(error)}),
      );
      postMessage(reply);
    });
  };
}
