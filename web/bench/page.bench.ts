// Measures the page against its targets, and prints a Markdown table.

import {expect, test, type Browser, type Page} from '@playwright/test';
import {cpSync, mkdtempSync, readFileSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {setTimeout} from 'node:timers/promises';
import {gzipSync} from 'node:zlib';
import {serve} from '../tests/support/server';
import {copyPage, perfettoFolder, synthesise} from '../tests/support/tools';
import {framesDuring, percentile} from './frames';
import {liveDelays, updateCosts} from './live';

const RUNS = Number(process.env.RUNS ?? 9);
/** Chromium spends most of a second of CPU time on a new window's own controls. */
const WINDOW_OPENS_MS = 2000;
const PATIENCE = {timeout: 300_000};

/** Nothing is cached, and no other origin can be reached. */
async function inNewPage<T>(
  browser: Browser,
  origin: string,
  use: (page: Page) => Promise<T>,
): Promise<T> {
  const page = await browser.newPage();
  await page.route(
    (url) => url.origin !== origin,
    (route) => route.abort(),
  );
  const result = await use(page);
  await page.close();
  return result;
}

async function seconds(action: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await action();
  return (performance.now() - start) / 1000;
}

const ready = (page: Page) =>
  page.waitForFunction(() => document.querySelector('body[data-state=ready]'), null, PATIENCE);

/** Both are timed from the start of the navigation until the file is drawn. */
function loadOurs(page: Page, origin: string, file: string): Promise<number> {
  return seconds(async () => {
    await page.goto(`${origin}/page/#!/?url=/builds/${path.basename(file)}`, {waitUntil: 'commit'});
    await ready(page);
  });
}

function loadPerfetto(page: Page, origin: string, file: string): Promise<number> {
  return seconds(async () => {
    const url = `${origin}/builds/${path.basename(file)}`;
    await page.goto(`${origin}/index.html#!/?url=${url}`, {waitUntil: 'commit'});
    await page.locator('.pf-track').first().waitFor(PATIENCE);
    await page.evaluate('waitForPerfettoIdle()');
  });
}

async function zoomAndPan(page: Page): Promise<void> {
  await page.mouse.move(560, 450);
  for (const scroll of [0, 20_000, 40_000]) {
    await page.mouse.wheel(0, scroll);
    for (const [key, ms] of [
      ['w', 1200],
      ['d', 1000],
      ['a', 1000],
      ['s', 1400],
    ] as const) {
      await page.keyboard.press(key, {delay: ms});
    }
  }
}

function spread(values: number[]): string {
  const [low, median, high] = [Math.min(...values), percentile(values, 0.5), Math.max(...values)];
  return `${median.toFixed(2)} s (${low.toFixed(2)} to ${high.toFixed(2)})`;
}

async function race(
  browser: Browser,
  origin: string,
  file: string,
  pauseMs: number,
): Promise<{ours: string; theirs: string; ratio: number}> {
  const time = (load: typeof loadOurs) =>
    inNewPage(browser, origin, async (page) => {
      await setTimeout(pauseMs);
      return load(page, origin, file);
    });
  const ours: number[] = [];
  const theirs: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    ours.push(await time(loadOurs));
    theirs.push(await time(loadPerfetto));
  }
  const ratio = percentile(theirs, 0.5) / percentile(ours, 0.5);
  return {ours: spread(ours), theirs: spread(theirs), ratio};
}

/** Of the page's own files, those that it fetches to show a recording. */
async function firstLoadBytes(
  page: Page,
  origin: string,
  file: string,
  folder: string,
): Promise<number> {
  const names = ['index.html'];
  page.on('request', (request) => names.push(...(/assets\/.*/.exec(request.url()) ?? [])));
  await loadOurs(page, origin, file);
  return names.reduce(
    (sum, name) => sum + gzipSync(readFileSync(path.join(folder, name))).length,
    0,
  );
}

test('the page meets its targets', async ({browser}) => {
  const folder = mkdtempSync(path.join(tmpdir(), 'buildprof-bench-'));
  const [events, wide, pageFolder] = ['events.buildprof', 'wide.buildprof', 'page'].map((name) =>
    path.join(folder, name),
  ) as [string, string, string];
  synthesise(events, 5000, 500_000, 64);
  synthesise(wide, 100_000, 500_000, 5000);
  if (process.env.PAGE_DIST) cpSync(process.env.PAGE_DIST, pageFolder, {recursive: true});
  else await copyPage(events, pageFolder);
  const {origin, close} = await serve({
    '/page/': pageFolder,
    '/builds/': folder,
    '/': perfettoFolder(),
  });

  const cold = await race(browser, origin, events, 0);
  const settled = await race(browser, origin, events, WINDOW_OPENS_MS);
  const rows = [
    ['500,000 file events: from navigation until drawn', cold.ours, ''],
    ['The same file in Perfetto’s UI', cold.theirs, ''],
    ['Sooner by', `${cold.ratio.toFixed(1)} times`, 'at least 10'],
    ['Both, once the browser has opened its window', `${settled.ours} and ${settled.theirs}`, ''],
    ['Sooner by', `${settled.ratio.toFixed(1)} times`, ''],
  ];
  expect.soft(cold.ratio, 'load time').toBeGreaterThanOrEqual(10);

  await inNewPage(browser, origin, async (page) => {
    rows.push([
      '100,000 processes, 5,000 overlapping: ready',
      `${(await loadOurs(page, origin, wide)).toFixed(2)} s`,
      '',
    ]);
    for (const kind of ['labelled', 'thin']) {
      const frames = await framesDuring(browser, page, () => zoomAndPan(page));
      const [wall, cpu] = [frames.map(({wallMs}) => wallMs), frames.map(({cpuMs}) => cpuMs)];
      const figure = `${percentile(wall, 0.95).toFixed(1)} ms (${percentile(cpu, 0.95).toFixed(1)} ms of CPU; ${frames.length} frames)`;
      rows.push([`Main-thread work per frame, ${kind} rows, p95`, figure, 'under 16 ms']);
      expect.soft(percentile(wall, 0.95), 'work per frame').toBeLessThan(16);
      await page.keyboard.press('v');
      await page.mouse.wheel(0, -1e6);
    }
  });

  const updates = await inNewPage(browser, origin, (page) =>
    updateCosts(page, `${origin}/page/`, wide),
  );
  const [first, last] = [updates.slice(2, 12), updates.slice(-10)].map((it) =>
    percentile(it, 0.5),
  ) as [number, number];
  rows.push([
    'Live: an update of 1,000 processes, at the start and after 100,000',
    `${first.toFixed(0)} ms and ${last.toFixed(0)} ms`,
    'about the same',
  ]);
  expect.soft(last / first, 'growth of an update').toBeLessThan(2);
  const delays = await liveDelays(browser, folder);
  rows.push(['Live: from a job’s start until it is shown', spread(delays), 'at most 2 s']);
  expect.soft(Math.max(...delays), 'delay').toBeLessThan(2);

  const size = await inNewPage(browser, origin, (page) =>
    firstLoadBytes(page, origin, events, pageFolder),
  );
  rows.push(['The first load, with gzip', `${Math.round(size / 1000)} kB`, 'under 1 MB']);
  expect.soft(size, 'size').toBeLessThan(1e6);
  close();
  rmSync(folder, {recursive: true});
  const table = [['Measure', 'Result', 'Target'], ['---', '---', '---'], ...rows];
  console.log(table.map((row) => `| ${row.join(' | ')} |`).join('\n'));
});
