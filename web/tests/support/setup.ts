// Records the real builds that the tests open.

import {spawnSync} from 'node:child_process';
import {copyFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {BUILDPROF, copyPage, findProgram, REPOSITORY, run, synthesise} from './tools';

export default async function setup(): Promise<() => void> {
  const folder = mkdtempSync(path.join(tmpdir(), 'buildprof-page-'));
  process.env.RECORDINGS = folder;
  process.env.XDG_STATE_HOME = path.join(folder, 'state');
  const file = (name: string) => path.join(folder, `${name}.buildprof`);
  const project = (source: string, name: string) => {
    cpSync(path.join(import.meta.dirname, '../projects', source), path.join(folder, name), {
      recursive: true,
    });
    return path.join(folder, name);
  };
  const record = (name: string, cwd: string, args: string[], status = 0) => {
    const result = spawnSync(BUILDPROF, ['-o', file(name), '--no-open', ...args], {
      cwd,
      encoding: 'utf8',
    });
    if (result.status !== status)
      throw new Error(`recording ${name} failed: ${result.error?.message ?? result.stderr}`);
  };

  record('make', project('make', 'make'), ['--', 'make', '-j4']);
  record('changed', project('make', 'changed'), [
    '--',
    'make',
    '-j4',
    'PAUSE=0.05',
    'EXTRA=cube.o',
  ]);
  record('failed', project('make', 'failed'), ['--', 'make', 'circle.o', 'broken.o'], 2);
  record('ignored', project('make', 'ignored'), ['--', 'make', '-i', 'circle.o', 'broken.o']);
  record('hostile', project('make', 'hostile'), ['--', 'make', 'hostile']);
  const edited = project('make', 'edited');
  const quickly = ['--', 'make', 'PAUSE=0'];
  record('full', edited, quickly);
  writeFileSync(path.join(edited, 'circle.c'), 'int circle(void) { return 1; }\n');
  record('edited', edited, quickly);
  rmSync(path.join(edited, 'square.o'));
  record('flagged', edited, [...quickly, 'CFLAGS=-O1']);
  record('racy', project('make', 'racy'), [...quickly, 'table.h', 'racy.txt']);
  record('names', project('make', 'names'), ['--', 'make', 'names']);
  record('blind', project('make', 'blind'), ['--no-file-events', '--', 'make', '-j4', 'PAUSE=0.7']);
  const quickTraces = ['--compiler-traces', '--', 'make', 'circle.o', 'CC=gcc', 'CFLAGS=-g'];
  record('gcc', project('make', 'gcc'), quickTraces);
  const wrapped = 'CC=timeout 99 ' + findProgram('clang', 'clang-14');
  record('wrapped', project('make', 'wrapped'), [
    '--compiler-traces',
    '--',
    'make',
    'circle.o',
    wrapped,
  ]);
  run(
    'taskset',
    ['-c', '0', BUILDPROF, '-o', file('one-core'), '--', 'make', '-j4', 'PAUSE=0'],
    project('make', 'one-core'),
  );
  record('ordered', project('make', 'ordered'), ['--', 'make', 'second']);
  copyFileSync(
    path.join(REPOSITORY, 'tests/fixtures/imports/format-1.buildprof'),
    file('ruleless'),
  );
  record('instant', folder, ['--', 'env', 'true']);
  const cmake = project('cmake', 'cmake');
  run(
    'cmake',
    ['-GNinja', '-Bbuild', `-DCMAKE_CXX_COMPILER=${findProgram('clang++', 'clang++-14')}`],
    cmake,
  );
  record('cmake', cmake, ['--compiler-traces', '--', 'ninja', '-C', 'build']);
  copyFileSync(
    path.join(REPOSITORY, 'recorder/assets/examples/ripgrep.buildprof'),
    file('ripgrep'),
  );
  const whole = readFileSync(file('ripgrep'));
  writeFileSync(file('cut'), whole.subarray(0, Math.floor(whole.length * 0.7)));
  writeFileSync(file('stump'), whole.subarray(0, 300));
  synthesise(file('wide'), 16_000, 40_000, 5000);

  await copyPage(file('make'), path.join(folder, 'page'));
  // For trying a change without rebuilding the bundle and the binary.
  if (process.env.PAGE_DIST)
    cpSync(process.env.PAGE_DIST, path.join(folder, 'page'), {recursive: true});
  return () => rmSync(folder, {recursive: true});
}
