/** What the page can have the analyzer's worker do: each call's argument and result. */
export interface Calls {
  start: [WebAssembly.Module, null];
  checkFileSize: [number, null];
  load: [Blob, null];
  /** The next bytes of a recording that is still being written. */
  extend: [Blob, null];
  setBaseline: [Blob | undefined, null];
  /** A Ninja log without its last build. */
  earlierLog: [Blob, ArrayBuffer];
  merge: [File[], {bytes: ArrayBuffer; repeated: string[]}];
  /** The answer stays JSON, since a copy of its objects would cost as much again as parsing it. */
  ask: [{name: string; question: unknown; isInFull: boolean}, string];
  exportPerfetto: [null, ArrayBuffer];
}
