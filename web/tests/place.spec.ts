// The page keeps the user's place.

import {copyFileSync, mkdirSync} from 'node:fs';
import path from 'node:path';
import {expect, processOf, recording, report, test} from './support/fixtures';

test('Back retraces selections, files and recordings, but no zoom @firefox', async ({
  page,
  viewer,
}) => {
  await page.goto(viewer.url);
  await page.locator('input[type=file]').setInputFiles(recording('make'));
  await viewer.expectState('ready');
  await viewer.find('ar libshapes.a');
  await viewer.expectSelected('ar libshapes.a');
  await viewer.click('Zoom to it');
  const zoomed = await viewer.viewport();
  expect(zoomed).toBeDefined();
  await viewer.click('table.o');
  await expect(viewer.heading).toContainText('/table.o');
  await viewer.click('Open the example');
  await expect(page.locator('.build-title')).toContainText('cargo build');
  const go = async (steps: number) => {
    await viewer.settle();
    await page.evaluate((delta) => history.go(delta), steps);
  };

  await go(-1);
  await expect(viewer.heading).toContainText('/table.o');
  await go(-1);
  await viewer.expectSelected('ar libshapes.a');
  expect(await viewer.viewport()).toEqual(zoomed);
  await go(-1);
  await expect(viewer.fact('Wall time')).toBeVisible();
  expect(await viewer.viewport()).toBeUndefined();
  await go(-1);
  await viewer.expectState('empty');
  await go(2);
  await viewer.expectSelected('ar libshapes.a');
});

test('a note takes the keys, keeps the selection and survives Back and a reload @firefox', async ({
  page,
  viewer,
}) => {
  const {id} = processOf('make', 'cc circle.c');
  await viewer.open('make', `&process=${id}`);
  await viewer.press('Shift+M');
  await expect(page.getByLabel('Text of the note')).toBeFocused();
  await page.keyboard.type('quick, & vast');
  await viewer.press('Enter');
  await viewer.expectSelected('cc circle.c');
  await viewer.press('p');
  await viewer.expectSelected('make');
  await page.evaluate(() => history.back());
  await viewer.expectSelected('cc circle.c');
  await viewer.reload();
  await viewer.expectSelected('cc circle.c');
  await viewer.press('Shift+M');
  await viewer.settle();
  const notes = new URLSearchParams(await page.evaluate(() => location.hash)).get('notes');
  expect(notes?.split('\n').map((line) => line.split(',').slice(3).join())).toEqual([
    'quick, & vast',
    '',
  ]);
});

test('two files of one name are told apart, ordered by date, and kept over a reload', async ({
  page,
  viewer,
}) => {
  const [earlier, later] = ['make', 'changed'].map((name) => {
    const copy = path.join(path.dirname(recording(name)), `saved-${name}`, 'output.buildprof');
    mkdirSync(path.dirname(copy), {recursive: true});
    copyFileSync(recording(name), copy);
    return copy;
  }) as [string, string];
  await page.goto(viewer.url);
  await page.locator('input[type=file]').setInputFiles(earlier);
  await viewer.expectState('ready');
  await viewer.compareWith([later, earlier]);
  await expect(page.locator('.toast')).toContainText('Left out: output.buildprof');
  const side = (name: string) => viewer.panel.getByLabel(name, {exact: true});
  await expect(side('From')).toContainText(/on the timeline.*\d:\d\d.*\/make \$ make -j4$/);
  await expect(side('To')).toContainText('/changed $ make -j4 PAUSE=0.05');
  await viewer.click('Swap');
  await expect(side('From')).toContainText('PAUSE=0.05');
  await viewer.reload();
  await expect(side('From')).toContainText('PAUSE=0.05');
  await page.goBack();
  await expect(page.getByRole('tab', {name: 'Compare'})).toBeVisible();
  await viewer.settle();
  await viewer.tab('Compare');
  await expect(viewer.panel).toContainText('Did my change help?');
});

test('thin rows keep the selected row in sight', async ({viewer}) => {
  await viewer.open('wide', '&process=9000');
  for (const key of ['v', 'v']) {
    await viewer.press(key);
    await expect.poll(() => viewer.pixels('selected')).toBeGreaterThan(0);
  }
});

test('a selection opens a hidden drawer, and leaves a maximised one so', async ({page, viewer}) => {
  await viewer.open('make');
  await viewer.press('q');
  await expect(viewer.panel).toBeHidden();
  await viewer.find('cc circle.c');
  await viewer.expectSelected('cc circle.c');
  await viewer.press('Shift+Q', 'p');
  await viewer.expectSelected('make');
  await expect(page.locator('.timeline')).toBeHidden();
  await viewer.click('Zoom to it');
  await expect(page.locator('.timeline')).toBeVisible();
});

test('what-if keeps what is typed, and says when the slots follow the cores', async ({
  page,
  viewer,
}) => {
  await viewer.open('cmake', '&tab=what-if');
  const [cores, jobs] = ['Cores', 'Jobs at once'].map((name) => page.getByRole('textbox', {name}));
  await cores?.pressSequentially('1.25', {delay: 50});
  await expect(viewer.panel).toContainText('1.25 is no whole number');
  const more = report('cmake').cores + 30;
  await cores?.fill(String(more));
  await expect(viewer.panel).toContainText('as many jobs as it does on that many cores');
  expect(await jobs?.getAttribute('placeholder')).toBe(String(more + 2));
});
