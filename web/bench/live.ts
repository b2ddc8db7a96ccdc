// What the live view costs, and how far behind it is.

import type {Browser, Page} from '@playwright/test';
import {readFileSync} from 'node:fs';
import path from 'node:path';
import {buildprofLive} from '../tests/support/tools';

const UPDATES = 100;
const JOBS = 8;

/** Runs in the page. It sums the time for which the worker is busy, from one update to the next. */
function timeUpdates(): void {
  const costs: number[] = [];
  Object.assign(window, {costs});
  let [open, since] = [0, 0];
  window.Worker = class extends Worker {
    constructor(url: string | URL, options?: WorkerOptions) {
      super(url, options);
      this.addEventListener('message', () => {
        if (--open === 0) costs.push((costs.pop() ?? 0) + performance.now() - since);
      });
    }

    override postMessage(message: {call: string}): void {
      if (message.call === 'extend') costs.push(0);
      if (open++ === 0) since = performance.now();
      super.postMessage(message);
    }
  };
}

/** Feeds the page a recording in equal parts, and gives the milliseconds that each took. */
export async function updateCosts(page: Page, url: string, file: string): Promise<number[]> {
  const bytes = readFileSync(file);
  const part = Math.ceil(bytes.length / UPDATES);
  await page.addInitScript(timeUpdates);
  await page.route('**/live/**', (route) => {
    const offset = Number(route.request().url().split('from/')[1]);
    return route.fulfill({
      body: Number.isNaN(offset) ? '[]' : bytes.subarray(offset, offset + part),
    });
  });
  await page.goto(`${url}#!/?url=none&live=live/`);
  await page.waitForRequest(`**/from/${bytes.length}`, {timeout: 300_000});
  return (await page.evaluate<number[]>('costs')).slice(1, UPDATES);
}

/** In seconds, for each job of a real build. */
export async function liveDelays(browser: Browser, folder: string): Promise<number[]> {
  const job = (n: number) => `date +%s%3N > start${n}; sleep 2.${n + 11}`;
  const script = ['sleep 3', ...Array.from({length: JOBS}, (_, n) => job(n))].join('; ');
  const build = await buildprofLive(['sh', '-c', script], folder);
  const page = await browser.newPage();
  await page.goto(build.url);
  const delays: number[] = [];
  for (let n = 0; n < JOBS; n++) {
    const isShown = (text: string) => document.querySelector('.panel')?.textContent.includes(text);
    await page.waitForFunction(isShown, `sleep 2.${n + 11}`);
    delays.push((Date.now() - Number(readFileSync(path.join(folder, `start${n}`), 'utf8'))) / 1000);
  }
  await build.exited;
  await page.close();
  return delays;
}
