// The page says only what is known.

import {readFileSync} from 'node:fs';
import {expect, recording, report, test} from './support/fixtures';
import {listen} from './support/server';
import {buildprofOpen} from './support/tools';

const ANSWERING_TABS = ['Critical path', 'Totals', 'What-if', 'Rebuild', 'Compare', 'Query'];

test('a cut recording says so above every answer @firefox', async ({viewer}) => {
  const words = report('cut').warnings.find(({kind}) => kind === 'incomplete')?.message ?? '?';
  await viewer.open('cut', '&process=5');
  await expect(viewer.limits).toContainText(words);
  for (const tab of ['Summary', ...ANSWERING_TABS]) {
    await viewer.tab(tab);
    await viewer.settle();
    await expect(viewer.limits, tab).toContainText(words);
  }
});

test('a failed build says so on every tab, and a whole one says nothing', async ({viewer}) => {
  for (const [name, count] of [
    ['failed', 1],
    ['make', 0],
  ] as const) {
    await viewer.open(name);
    for (const tab of ANSWERING_TABS) {
      await viewer.tab(tab);
      await viewer.settle();
      await expect(viewer.limits.getByText('The build failed'), tab).toHaveCount(count);
    }
  }
});

test('a stump of a file gets no advice and no clean bill', async ({page, viewer}) => {
  await viewer.open('stump');
  await expect(viewer.panel.locator('.verdict')).toContainText('Incomplete');
  await expect(viewer.panel).not.toContainText('No known fix');
  await viewer.tab('Warnings');
  await expect(viewer.panel).toContainText('cut short');
  await expect(page.locator('body')).not.toContainText('--no-file-events');
});

test('without file events, nothing is said of what a job read', async ({viewer}) => {
  await viewer.open('blind');
  await expect(viewer.panel.locator('.finding').first()).toBeVisible();
  await expect(viewer.limits).toContainText('File events were not recorded');
  await viewer.find('cc circle.c');
  await viewer.click('Dependencies');
  await expect(viewer.panel.getByLabel('Depends on')).toContainText('its files were not recorded');
  await expect(viewer.limits).toContainText('File events were not recorded');
});

for (const [name, words] of [
  ['cut', 'The recording is incomplete'],
  ['failed', 'The build failed'],
  ['one-core', 'different cores'],
] as const) {
  test(`a comparison with a ${name} recording is not judged, and says why`, async ({viewer}) => {
    test.skip(name === 'one-core' && report('make').cores === 1, 'this machine has one core');
    await viewer.open('make');
    await viewer.compareWith(recording(name));
    await expect(viewer.panel).toContainText(words);
    const areColoured = await viewer.panel
      .locator('.better, .worse')
      .evaluateAll((changes) =>
        changes.map(
          (it) => getComputedStyle(it).color !== getComputedStyle(it.parentElement ?? it).color,
        ),
      );
    expect(new Set(areColoured)).toEqual(new Set([false]));
  });
}

test('a question that fails is shown, and the page goes on', async ({page, viewer}) => {
  await page.addInitScript(() => {
    const post = Reflect.get(Worker.prototype, 'postMessage') as (message: unknown) => void;
    Worker.prototype.postMessage = function (message: {argument?: {name?: string}}) {
      if (message.argument?.name === 'area') message.argument.name = 'nonsense';
      post.call(this, message);
    };
  });
  await viewer.open('make');
  await viewer.tab('Totals');
  await expect(page.getByRole('alert')).toContainText('could not answer: no such topic: nonsense');
  await viewer.find('cc circle.c');
  await viewer.expectSelected('cc circle.c');
});

test('a link from the command line is not passed off as one to share', async ({
  page,
  viewer,
  network,
}) => {
  const server = await buildprofOpen(recording('make'));
  network.allowed.add(new URL(server.url).origin);
  await page.goto(server.url);
  await viewer.click('Copy link');
  await expect(page.locator('.toast')).toContainText('works in this browser only');
  server.stop();
});

test('a stored copy of what a server now refuses is called that', async ({
  page,
  viewer,
  network,
}) => {
  let status = 200;
  const server = await listen((_, response) => {
    response
      .writeHead(status, {'access-control-allow-origin': '*'})
      .end(readFileSync(recording('make')));
  });
  network.allowed.add(server.origin);
  await page.goto(`${viewer.url}#!/?url=${server.origin}/a.buildprof`);
  await viewer.expectState('ready');
  await expect(page.getByRole('note')).toHaveCount(0);
  status = 500;
  await viewer.reload();
  await expect(page.getByRole('note')).toContainText(
    /copy that the browser stored on .* answered 500/,
  );
  server.close();
});

test('compiler traces with GCC say why there are no phases', async ({viewer}) => {
  await viewer.open('gcc');
  await viewer.tab('Compiler phases');
  await expect(viewer.limits).toContainText('GCC writes no such trace');
});
