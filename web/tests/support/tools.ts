// The programs that tests and benchmarks run.

import {execFileSync, spawn} from 'node:child_process';
import {once} from 'node:events';
import {existsSync, mkdirSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {createInterface} from 'node:readline';

export const REPOSITORY = path.resolve(import.meta.dirname, '../../..');
export const BUILDPROF = process.env.BUILDPROF ?? path.join(REPOSITORY, 'target/debug/buildprof');

export function findProgram(...names: string[]): string {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const found = names
    .flatMap((name) => folders.map((folder) => path.join(folder, name)))
    .find(existsSync);
  if (!found)
    throw new Error(`${names.join(' or ')} is not on PATH; \`cargo xtask test\` installs it`);
  return found;
}

export function perfettoFolder(): string {
  const folder = process.env.PERFETTO_DIST;
  if (!folder)
    throw new Error('PERFETTO_DIST must name a build of Perfetto’s UI; `cargo xtask test` sets it');
  return folder;
}

/** A name for the tests' own server that Chromium does not take for loopback. */
export const PLAIN_HOST = 'builds.test';

export const browserOptions = {
  viewport: {width: 1366, height: 768},
  serviceWorkers: 'block' as const,
  launchOptions: {
    executablePath: findProgram('chromium', 'chromium-browser', 'google-chrome'),
    args: [
      '--disable-background-networking',
      `--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
    ],
  },
};

export function run(program: string, args: string[], cwd?: string): string {
  return execFileSync(program, args, {cwd, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28});
}

export function synthesise(
  file: string,
  processes: number,
  fileEvents: number,
  overlap: number,
): void {
  const [program, ...first] = process.env.XTASK ? [process.env.XTASK] : ['cargo', 'xtask'];
  const sizes = [`--processes=${processes}`, `--file-events=${fileEvents}`, `--overlap=${overlap}`];
  run(program, [...first, 'synth', '-o', file, ...sizes], REPOSITORY);
}

/** Starts `buildprof open` and returns the URL that it prints. */
export const buildprofOpen = (...args: string[]) => buildprofServe(['open', ...args]);

export async function buildprofServe(args: string[], cwd?: string) {
  const child = spawn(BUILDPROF, [...args, '--no-open'], {
    cwd,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(child, 'exit').then(([code]) => code as number | null);
  const failure = exited.then((code) =>
    Promise.reject(new Error(`buildprof open exited with ${String(code)}`)),
  );
  const [url] = (await Promise.race([once(createInterface(child.stdout), 'line'), failure])) as [
    string,
  ];
  return {url, exited, stop: () => child.kill()};
}

/** Starts `buildprof --live` and returns the URL that it prints. */
export async function buildprofLive(command: string[], cwd: string) {
  const flags = ['--live', '--no-open', '--wait=30', '--port=0'];
  const child = spawn(BUILDPROF, [...flags, '--', ...command], {
    cwd,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'close').then(([code]) => code as number | null);
  const [line] = (await once(createInterface(child.stderr), 'line')) as [string];
  return {url: /http:\S+/.exec(line)?.[0] ?? line, exited, stop: () => child.kill()};
}

/** Copies the page out of the binary, so that what is tested is what ships. */
export async function copyPage(recording: string, folder: string): Promise<void> {
  const server = await buildprofOpen(recording);
  const get = async (name: string) =>
    Buffer.from(await (await fetch(new URL(name, server.url))).arrayBuffer());
  const assets = JSON.parse((await get('assets.json')).toString()) as string[];
  for (const name of [
    'index.html',
    'offline.js',
    'assets.json',
    'manual.html',
    'examples/ripgrep.buildprof',
    ...assets,
  ]) {
    mkdirSync(path.dirname(path.join(folder, name)), {recursive: true});
    writeFileSync(path.join(folder, name), await get(name));
  }
  server.stop();
}
