/* tslint:disable */
/* eslint-disable */

export class Analyzer {
    free(): void;
    [Symbol.dispose](): void;
    askInFull(topic: string, question: string): string;
    /**
     * Both the question and the answer are JSON.
     */
    ask(topic: string, question: string): string;
    exportPerfetto(): Uint8Array;
    constructor(bytes: Uint8Array | number[]);
    setBaseline(bytes?: Uint8Array | number[] | null): void;
}

/**
 * Recordings on their way to becoming one.
 */
export class Merger {
    free(): void;
    [Symbol.dispose](): void;
    add(name: string, bytes: Uint8Array | number[]): boolean;
    finish(): Uint8Array;
    constructor();
}

/**
 * A recording that is still being written.
 */
export class Watcher {
    free(): void;
    [Symbol.dispose](): void;
    ask(topic: string, question: string): string;
    extend(bytes: Uint8Array | number[]): void;
    constructor();
}

/**
 * Refuses a file that is too large before it is read into memory.
 */
export function checkFileSize(bytes: number): void;

export function earlierLog(bytes: Uint8Array | number[]): Uint8Array;

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly __wbg_analyzer_free: (a: number, b: number) => void;
    readonly __wbg_merger_free: (a: number, b: number) => void;
    readonly __wbg_watcher_free: (a: number, b: number) => void;
    readonly analyzer_ask: (a: number, b: number, c: number, d: number, e: number) => [number, number, number, number];
    readonly analyzer_askInFull: (a: number, b: number, c: number, d: number, e: number) => [number, number, number, number];
    readonly analyzer_exportPerfetto: (a: number) => [number, number, number, number];
    readonly analyzer_new: (a: number, b: number) => [number, number, number];
    readonly analyzer_setBaseline: (a: number, b: number, c: number) => [number, number];
    readonly checkFileSize: (a: number) => [number, number];
    readonly earlierLog: (a: number, b: number) => [number, number, number, number];
    readonly merger_add: (a: number, b: number, c: number, d: number, e: number) => [number, number, number];
    readonly merger_finish: (a: number) => [number, number, number, number];
    readonly merger_new: () => number;
    readonly watcher_ask: (a: number, b: number, c: number, d: number, e: number) => [number, number, number, number];
    readonly watcher_extend: (a: number, b: number, c: number) => [number, number];
    readonly watcher_new: () => number;
    readonly __wbindgen_externrefs: WebAssembly.Table;
    readonly __wbindgen_malloc: (a: number, b: number) => number;
    readonly __wbindgen_realloc: (a: number, b: number, c: number, d: number) => number;
    readonly __wbindgen_free: (a: number, b: number, c: number) => void;
    readonly __externref_table_dealloc: (a: number) => void;
    readonly __wbindgen_start: () => void;
}

export type SyncInitInput = BufferSource | WebAssembly.Module;

/**
 * Instantiates the given `module`, which can either be bytes or
 * a precompiled `WebAssembly.Module`.
 *
 * @param {{ module: SyncInitInput }} module - Passing `SyncInitInput` directly is deprecated.
 *
 * @returns {InitOutput}
 */
export function initSync(module: { module: SyncInitInput } | SyncInitInput): InitOutput;

/**
 * If `module_or_path` is {RequestInfo} or {URL}, makes a request and
 * for everything else, calls `WebAssembly.instantiate` directly.
 *
 * @param {{ module_or_path: InitInput | Promise<InitInput> }} module_or_path - Passing `InitInput` directly is deprecated.
 *
 * @returns {Promise<InitOutput>}
 */
export default function __wbg_init (module_or_path: { module_or_path: InitInput | Promise<InitInput> } | InitInput | Promise<InitInput>): Promise<InitOutput>;
