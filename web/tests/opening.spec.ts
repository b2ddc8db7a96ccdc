import {statSync, truncateSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import * as format from '../src/base/format';
import {expect, recording, report, test} from './support/fixtures';
import {BUILDPROF, buildprofOpen, REPOSITORY, run, synthesise} from './support/tools';

test('the landing page opens its example, and asks no other host for anything @firefox', async ({
  page,
  viewer,
  network,
}) => {
  await page.goto(viewer.url);
  await viewer.expectState('empty');
  await expect(page.getByText('buildprof -- make')).toBeVisible();
  await viewer.click(/Try the example/);
  await viewer.expectState('ready');
  await expect(page.locator('.build-title')).toContainText('cargo build');
  await expect(viewer.fact('Wall time')).toHaveText(format.duration(report('ripgrep').wall_s));
  expect(network.refused).toEqual([]);
});

test('a file opens from the picker or by a drop, and survives a reload @firefox', async ({
  page,
  viewer,
}) => {
  await page.goto(viewer.url);
  const picker = page.waitForEvent('filechooser');
  await viewer.settle();
  await viewer.press('Control+o');
  await (await picker).setFiles(recording('make'));
  await expect(page.locator('.build-title')).toHaveText('make -j4');
  await viewer.drop(recording('cmake'), page.locator('.timeline'));
  await expect(page.locator('.build-title')).toHaveText('ninja -C build');
  await viewer.settle();
  await page.reload();
  await expect(page.locator('.build-title')).toHaveText('ninja -C build');
});

test('the browser keeps only the last five recordings, and forgets them on request', async ({
  page,
  viewer,
}) => {
  await page.goto(viewer.url);
  const content = {
    mimeType: 'text/plain',
    buffer: Buffer.from('# ninja log v5\n0\t9\t1\ta.o\t1\n'),
  };
  for (let number = 0; number < 7; number++) {
    await page.locator('input[type=file]').setInputFiles({name: `${number}.log`, ...content});
    await expect(page.locator('.file-name')).toHaveText(`${number}.log`);
    await viewer.settle();
  }
  const kept = () =>
    page.evaluate(async () => (await (await caches.open('buildprof-recordings')).keys()).length);
  await expect.poll(kept).toBe(5);
  await viewer.click('Settings');
  await viewer.click('Remove them');
  await expect.poll(kept).toBe(0);
});

test('progress shows while a recording loads', async ({page, viewer}) => {
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.route('**/builds/*', (route) => held.then(() => route.continue()));
  await page.goto(`${viewer.url}#!/?url=/builds/make.buildprof`);
  await viewer.expectState('loading');
  await expect(page.getByRole('progressbar')).toBeVisible();
  release();
  await viewer.expectState('ready');
});

test('a link is followed whole, even if the code that draws comes after the analysis', async ({
  page,
  viewer,
}) => {
  await page.addInitScript(() => {
    window.Worker = class extends Worker {
      constructor(...given: ConstructorParameters<typeof Worker>) {
        super(...given);
        this.addEventListener('message', ({data}) => {
          if (JSON.stringify(data).includes('wall_s')) document.body.dataset.analysed = '';
        });
      }
    };
  });
  await page.route('**/assets/mount-*', async (route) => {
    await page.locator('body[data-analysed]').waitFor({state: 'attached'});
    await route.continue();
  });
  await page.goto(`${viewer.url}#!/?url=/builds/make.buildprof&tab=paths`, {waitUntil: 'commit'});
  await viewer.expectState('ready');
  await expect(page.getByRole('tab', {selected: true})).toHaveText('Critical path');
});

test('a wrong file gets a clear message and leaves the open recording as it was @firefox', async ({
  page,
  viewer,
}) => {
  await viewer.open('make');
  await viewer.find('cc circle.c');
  await viewer.expectSelected('cc circle.c');
  await page.locator('input[type=file]').setInputFiles(path.join(REPOSITORY, 'LICENSE'));
  await viewer.expectState('error');
  await expect(page.getByRole('alert')).toContainText('Cannot open LICENSE: not a recording');
  await viewer.click('Dismiss');
  await viewer.expectState('ready');
  await viewer.expectSelected('cc circle.c');
  await viewer.press('p');
  await viewer.expectSelected('make');
});

test('a missing file and one past the size limit are refused with the reason', async ({
  page,
  viewer,
}) => {
  await page.goto(`${viewer.url}#!/?url=/builds/absent.buildprof`);
  await expect(page.getByRole('alert')).toContainText(
    'Cannot open absent.buildprof: the server answered 404',
  );
  writeFileSync(recording('sparse'), '');
  truncateSync(recording('sparse'), 2 ** 31);
  await page.locator('input[type=file]').setInputFiles(recording('sparse'));
  await expect(page.getByRole('alert')).toContainText('limit of 1 GiB');
});

test('a recording that was cut short is flagged, with the warnings of the report', async ({
  page,
  viewer,
}) => {
  await viewer.open('cut');
  await viewer.click('Incomplete recording');
  const messages = report('cut').warnings.map(({message}) => message.replaceAll('`', ''));
  expect(messages.length).toBeGreaterThan(0);
  await expect(page.locator('.notice.warning')).toHaveText(messages);
});

for (const name of [
  'original.buildprof',
  'ninja-v7.log',
  'bazel.profile.gz',
  'clang-14.json',
  'hotpath.json',
  'mold-2.txt',
]) {
  test(`the import of ${name} agrees with the command line`, async ({page, viewer}) => {
    const file = path.join(REPOSITORY, 'tests/fixtures/imports', name);
    const {wall_s} = JSON.parse(run(BUILDPROF, ['report', file, '--json'])) as {wall_s: number};
    await page.goto(viewer.url);
    await page.locator('input[type=file]').setInputFiles(file);
    await viewer.expectState('ready');
    await viewer.tab('Summary');
    await expect(viewer.fact('Wall time')).toHaveText(format.duration(wall_s));
  });
}

test('text from a recording stays text, in the page and in CSV', async ({page, viewer}) => {
  await viewer.open('hostile');
  await viewer.find('touch onerror');
  await expect(viewer.panel.getByLabel('Command')).toContainText('<img src=x onerror=alert(1)>');
  await expect(page.locator('main img')).toHaveCount(0);
  await viewer.tab('Totals');
  await viewer.click('Directory');
  await expect(viewer.panel.getByRole('cell', {name: '=1+1'})).toBeVisible();
  expect((await viewer.csv()).map(([name]) => name)).toContain("'=1+1");
});

test('the recording can be downloaded again', async ({page, viewer}) => {
  await viewer.open('make');
  const download = page.waitForEvent('download');
  await viewer.click('Download');
  expect(statSync(await (await download).path()).size).toBe(statSync(recording('make')).size);
});

test.describe('from the command line', () => {
  test.use({serviceWorkers: 'allow'});

  test('the command returns once the page has the recording, and a reload still works', async ({
    page,
    viewer,
    network,
  }) => {
    const violations: string[] = [];
    page.on(
      'console',
      (message) =>
        message.text().includes('Content Security Policy') && violations.push(message.text()),
    );
    const server = await buildprofOpen(recording('make'));
    network.allowed.add(new URL(server.url).origin);
    await page.goto(server.url);
    await viewer.expectState('ready');
    await viewer.find('ar libshapes.a');
    await viewer.expectSelected('ar libshapes.a');
    await viewer.settle();
    expect(await server.exited).toBe(0);
    await page.reload();
    await viewer.expectState('ready');
    await viewer.expectSelected('ar libshapes.a');
    await viewer.click('Open the example');
    await expect(page.locator('.build-title')).toContainText('cargo build');
    expect([violations, network.refused]).toEqual([[], []]);
  });

  test('a hosted page explains a blocked fetch from loopback, and can try again', async ({
    page,
    viewer,
    network,
  }) => {
    const server = await buildprofOpen(recording('make'), '--url', viewer.url);
    await page.goto(server.url);
    await expect(page.getByRole('alert')).toContainText('local network');
    network.allowed.add(new URL(network.refused[0] ?? '').origin);
    await viewer.click('Try again');
    await viewer.expectState('ready');
    await viewer.settle();
    server.stop();
    await server.exited;
    await page.reload();
    await expect(page.locator('.build-title')).toHaveText('make -j4');
  });
});

test('a very large build’s timeline does not wait for its findings', async ({page, viewer}) => {
  synthesise(recording('very-large'), 21_000, 0, 8);
  const asked: string[] = [];
  page.on('console', (message) => asked.push(message.text()));
  await page.addInitScript(() => {
    window.Worker = class extends Worker {
      override postMessage(request: {call: string; argument: {name: string}}) {
        if (request.call === 'ask') console.log(request.argument.name);
        super.postMessage(request);
      }
    };
  });
  await viewer.open('very-large');
  await expect(viewer.panel.getByRole('heading', {name: 'Findings'})).toBeVisible();
  expect([...new Set(asked)].filter((it) => ['slices', 'findings'].includes(it))).toEqual([
    'slices',
    'findings',
  ]);
});
