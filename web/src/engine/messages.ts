/** What the page can have the worker do: each call's argument and result. */
export interface Calls {
  start: [{wasmUrl: string}, null];
  load: [Blob, null];
  loadBaseline: [Blob, null];
  merge: [File[], {bytes: ArrayBuffer; repeated: string[]}];
  ask: [{name: string; question: unknown}, unknown];
  exportPerfetto: [null, ArrayBuffer];
}

export type Request = {[K in keyof Calls]: {call: K; argument: Calls[K][0]}}[keyof Calls];

/** Replies come in the order of their requests. */
export type Reply = {result: unknown} | {error: string};
