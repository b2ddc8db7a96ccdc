// Wherever a recording comes from, it opens, or the page names the cause.

import {copyFileSync, readFileSync, statSync} from 'node:fs';
import type {RequestListener} from 'node:http';
import path from 'node:path';
import {expect, recording, test, type Network} from './support/fixtures';
import {listen} from './support/server';
import {buildprofOpen, PLAIN_HOST} from './support/tools';

const OPEN_TO_ALL = {'access-control-allow-origin': '*'};
const bytes = () => readFileSync(recording('make'));

async function otherServer(network: Network, answer: RequestListener) {
  const server = await listen(answer);
  network.allowed.add(server.origin);
  return server;
}

test('a file that the next build overwrites can still be saved and compared', async ({
  page,
  viewer,
}) => {
  copyFileSync(recording('make'), recording('output'));
  await page.goto(viewer.url);
  await page.locator('input[type=file]').setInputFiles(recording('output'));
  await viewer.expectState('ready');
  copyFileSync(recording('changed'), recording('output'));
  const download = page.waitForEvent('download');
  await viewer.click('Download');
  expect(statSync(await (await download).path()).size).toBe(bytes().length);
  await page.locator('input[type=file]').setInputFiles(recording('output'));
  await expect(page.locator('.build-title')).toContainText('PAUSE');
  await viewer.tab('Compare');
  await viewer.click('Compare with output.buildprof');
  await expect(viewer.panel.locator('.verdict')).toContainText('Faster by');
});

test('a server that stalls is named, and the wait can be cancelled @firefox', async ({
  page,
  viewer,
  network,
}) => {
  const server = await otherServer(network, () => undefined);
  await page.goto(`${viewer.url}#!/?url=${server.origin}/a.buildprof`);
  await expect(page.locator('.loading')).toContainText(
    `Waiting for ${new URL(server.origin).host}`,
  );
  await viewer.click('Cancel');
  await viewer.expectState('empty');
  server.close();
});

const FAULTS: [string, RequestListener][] = [
  [
    'such as a sign-in page',
    (_, out) => out.writeHead(200, OPEN_TO_ALL).end('<!DOCTYPE html><form>'),
  ],
  ['wants you to sign in', (_, out) => out.writeHead(401, OPEN_TO_ALL).end()],
  ['Access-Control-Allow-Origin', (_, out) => out.end(bytes())],
  [
    'the connection was cut after',
    (_, out) => {
      out.writeHead(200, {...OPEN_TO_ALL, 'content-length': 99_000});
      out.write(bytes(), () => out.socket?.end());
    },
  ],
  [
    'the connection was cut before all 99.0 kB',
    (_, out) => {
      const headers = {'content-length': 99_000, 'content-type': 'application/octet-stream'};
      out.writeHead(200, {...OPEN_TO_ALL, ...headers});
      out.write(bytes(), () => out.socket?.end());
    },
  ],
];
for (const [words, answer] of FAULTS) {
  test(`a fetch that fails names its cause: ${words}`, async ({page, viewer, network}) => {
    const server = await otherServer(network, answer);
    await page.goto(`${viewer.url}#!/?url=${server.origin}/a.buildprof`);
    await expect(page.getByRole('alert')).toContainText(words);
    server.close();
  });
}

test('a dropped folder is called one', async ({page, viewer}) => {
  await page.goto(viewer.url);
  await viewer.settle();
  const browser = await page.context().newCDPSession(page);
  const data = {items: [], files: [path.dirname(recording('make'))], dragOperationsMask: 1};
  for (const type of ['dragEnter', 'dragOver', 'dragOver', 'dragOver', 'drop'] as const) {
    await browser.send('Input.dispatchDragEvent', {type, x: 600, y: 300, data});
    await viewer.settle();
  }
  await expect(page.getByRole('alert')).toContainText('it is a folder');
});

test('a signed URL can be pasted as it is', async ({page, viewer, network}) => {
  const signed = '/a.buildprof?X-Key=a%2Fb%2B&file=7&X-Signature=c%3D';
  const server = await otherServer(network, ({url}, out) => {
    out.writeHead(url === signed ? 200 : 403, OPEN_TO_ALL).end(bytes());
  });
  await page.goto(`${viewer.url}#!/?url=${server.origin}${signed}&process=0`);
  await viewer.expectSelected('make');
  await viewer.reload();
  await expect(page.getByRole('note')).toHaveCount(0);
  server.close();
});

test('settings reach a tab that is already open', async ({page, viewer, context}) => {
  await viewer.open('make');
  const other = await context.newPage();
  await other.goto(viewer.url);
  await other.getByRole('button', {name: 'Settings'}).click();
  await other.getByLabel('Perfetto URL').fill('https://perfetto.example');
  await page.bringToFront();
  await viewer.click('Settings');
  await expect(page.getByLabel('Perfetto URL')).toHaveValue('https://perfetto.example');
});

test('the landing page leads to the install steps and the manual', async ({
  page,
  viewer,
  context,
}) => {
  await page.goto(viewer.url);
  const opened = context.waitForEvent('page');
  await page.getByRole('link', {name: 'Install it'}).click();
  const manual = await opened;
  await expect(manual.locator(':target')).toContainText('Install');
  const deadLinks = await manual
    .locator('a[href^="#"]')
    .evaluateAll((links) =>
      links
        .map((link) => link.getAttribute('href') ?? '')
        .filter((to) => !document.getElementById(to.slice(1))),
    );
  expect(deadLinks).toEqual([]);
});

test('plain HTTP, which has no Cache API, opens links and files and goes Back', async ({
  page,
  viewer,
  network,
}) => {
  const url = Object.assign(new URL(viewer.url), {hostname: PLAIN_HOST});
  network.allowed.add(url.origin);
  await page.goto(url.href);
  expect(await page.evaluate(() => 'caches' in window)).toBe(false);
  await page.locator('input[type=file]').setInputFiles(recording('cmake'));
  await viewer.expectState('ready');
  await page.goto(`${url.href}#!/?url=/builds/make.buildprof&process=0`);
  await viewer.expectSelected('make');
  await viewer.click('Copy link');
  await expect(page.locator('.toast')).toHaveText('Copied a link to this view');
  await page.goBack();
  await expect(page.locator('.build-title')).toHaveText('ninja -C build');
  await viewer.settle();
  await page.reload();
  await expect(page.getByRole('alert')).toContainText('this browser has no copy');
});

test.describe('from the command line', () => {
  test.use({serviceWorkers: 'allow'});

  test('an open tab outlives six more builds, with its name and its SQL', async ({
    page,
    viewer,
    network,
    context,
  }) => {
    copyFileSync(recording('make'), recording('größe 日本'));
    let port = '0';
    for (let build = 0; build < 7; build++) {
      const server = await buildprofOpen(recording('größe 日本'), '--port', port);
      port = new URL(server.url).port;
      network.allowed.add(new URL(server.url).origin);
      const tab = build === 0 ? page : await context.newPage();
      const [sent] = await Promise.all([
        tab.waitForResponse('**/recording/*'),
        tab.waitForResponse('**/kept'),
        tab.goto(server.url),
      ]);
      expect(sent.headers()['cache-control']).toBe('no-store');
      await expect(tab.locator('body')).not.toHaveAttribute('data-busy');
      server.stop();
      await server.exited;
      if (build > 0) await tab.close();
    }
    await viewer.reload();
    await expect(page.locator('.file-name')).toHaveText('größe_日本.buildprof');
    await viewer.tab('Query');
    await viewer.click('Run');
    await expect(viewer.panel.getByLabel('Result')).toContainText('cc circle.c');
    await page.locator('input[type=file]').setInputFiles(recording('cmake'));
    await expect(page.locator('.build-title')).toHaveText('ninja -C build');
  });
});
