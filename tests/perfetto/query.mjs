// Loads a trace into Perfetto's own Trace Processor and runs SQL on it.
//
//   PERFETTO_DIST=folder node query.mjs TRACE [SQL...]
//
// Prints {load_ms, errors, results}: each result is a list of rows, and each row a list of cells.
import {readFileSync, readdirSync} from 'node:fs';
import {basename, join} from 'node:path';
import {setImmediate} from 'node:timers/promises';
import {compileFunction} from 'node:vm';
import {Reader, encode, select} from './protobuf.mjs';

// Field and enum numbers of Perfetto's trace_processor.proto.
const APPEND = {method: 1, request: 101, reply: 201, error: 2};
const FINALIZE = {method: 2, reply: 212, error: 1};
const QUERY = {method: 3, request: 103, reply: 203, error: 2};
const FATAL_ERROR = 5;
const BATCH = {field: 3, kinds: 1, integers: 2, reals: 3, texts: 5};

const APPEND_BYTES = 4 << 20;
// Perfetto counts a stray end or a broken flow as mere information.
const ERRORS = `SELECT name, value FROM stats WHERE value > 0 AND (severity != 'info'
  OR name LIKE '%misplaced%' OR name LIKE 'flow%' OR name LIKE '%skipped%' OR name LIKE '%error%')`;

/** Runs the UI's worker script in place of a browser, and returns a way to send it a message. */
async function startWorker(dist) {
  const release = join(dist, readdirSync(dist).find((name) => name.startsWith('v')));
  const globals = {
    self: {location: {href: 'file:///worker'}},
    WorkerGlobalScope: Object,
    XMLHttpRequest: class {
      status = 200;
      open(_method, url) {
        this.response = readFileSync(join(release, basename(url)));
      }
      send() {}
    },
    console: {log() {}, warn() {}, error: console.error},
    process: undefined,
  };
  const script = readFileSync(join(release, 'engine_bundle.js'), 'utf8');
  compileFunction(script, Object.keys(globals))(...Object.values(globals));
  await setImmediate();
  const received = [];
  const port = {postMessage: (bytes) => received.push(Buffer.from(bytes))};
  globals.self.onmessage({data: port});
  return (data) => {
    port.onmessage({data});
    return Buffer.concat(received.splice(0));
  };
}

class TraceProcessor {
  #sequence = 0;

  constructor(send) {
    this.send = send;
  }

  #call({method, request, reply, error}, argument) {
    const rpc = {1: this.#sequence++, 2: method, ...(request && {[request]: argument})};
    const responses = select([this.send(encode({1: rpc}))], 1);
    const failures = [...select(responses, FATAL_ERROR), ...select(responses, reply, error)];
    if (failures.join('')) throw new Error(failures.join(''));
    return select(responses, reply);
  }

  load(trace) {
    for (let start = 0; start < trace.length; start += APPEND_BYTES) {
      this.#call(APPEND, trace.subarray(start, start + APPEND_BYTES));
    }
    this.#call(FINALIZE);
  }

  query(sql) {
    const replies = this.#call(QUERY, {1: sql});
    const width = select(replies, 1).length;
    const cells = select(replies, BATCH.field).flatMap(cellsOf);
    const row = (_, index) => cells.slice(index * width, (index + 1) * width);
    return Array.from({length: cells.length / width || 0}, row);
  }
}

function cellsOf(batch) {
  const column = (field) => Buffer.concat(select([batch], field));
  const integers = new Reader(column(BATCH.integers));
  const reals = new Reader(column(BATCH.reals));
  const texts = column(BATCH.texts).toString().split('\0').values();
  const readers = {
    1: () => null,
    2: () => integers.integer(),
    3: () => reals.take(8).readDoubleLE(),
    4: () => texts.next().value,
  };
  return [...column(BATCH.kinds)].map((kind) => readers[kind]());
}

const [path, ...statements] = process.argv.slice(2);
const processor = new TraceProcessor(await startWorker(process.env.PERFETTO_DIST));
const trace = readFileSync(path);
const began = performance.now();
processor.load(trace);
const loadMs = performance.now() - began;
const results = statements.map((sql) => processor.query(sql));
console.log(JSON.stringify({load_ms: loadMs, errors: processor.query(ERRORS), results}));
