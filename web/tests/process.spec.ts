import {existsSync, rmSync} from 'node:fs';
import path from 'node:path';
import * as format from '../src/base/format';
import {expect, processes, processOf, report, test} from './support/fixtures';
import {run} from './support/tools';
import {around, middleOf} from './support/viewer';

test('a click on a compile of a CMake and Ninja build shows its command line @firefox', async ({
  page,
  viewer,
}) => {
  const compile = processes('cmake').findLast(({label}) => label.endsWith(' count.cpp'));
  if (!compile) throw new Error('count.cpp was not compiled');
  await viewer.open('cmake');
  const {x, y} = await viewer.hover(
    middleOf(compile, {start: 0, end: report('cmake').wall_s}),
    compile.label,
  );
  await page.mouse.click(x, y);
  await expect(viewer.panel.getByLabel('Command')).toContainText(/clang\+\+.* -c \S*\/count\.cpp/);
  await expect(viewer.fact('Directory')).toHaveText(compile.cwd);
  const empty = await viewer.pointIn(viewer.lane('processes'), 0.5, 220);
  await page.mouse.click(empty.x, empty.y);
  await expect(viewer.fact('Wall time')).toBeVisible();
});

test('the details of a process agree with the export, and its command runs', async ({viewer}) => {
  const compile = processOf('make', 'cc table.c');
  await viewer.open('make', `&process=${compile.id}`);
  await expect(viewer.panel.getByLabel('Command')).toHaveText(compile.argv.join(' '));
  await expect(viewer.panel.getByLabel('Notable flags')).toContainText('-O2');
  await expect(viewer.fact('Duration')).toContainText(
    format.duration(compile.end_s - compile.start_s),
  );
  await expect(viewer.fact('CPU')).toContainText(format.duration(compile.cpu_s));
  await expect(viewer.fact('Peak memory')).toContainText(format.bytes(compile.max_rss_bytes));
  await expect(viewer.fact('Slack')).toHaveText('0 s');
  await expect(viewer.fact('Waited for')).toContainText('table.h from');
  await viewer.click('Copy command');
  const object = path.join(compile.cwd, 'table.o');
  rmSync(object);
  run('sh', ['-c', await viewer.clipboard()]);
  expect(existsSync(object)).toBe(true);
  await viewer.fact('Children').getByRole('button', {name: 'cc1 table.c'}).click();
  await viewer.expectSelected('cc1 table.c');
  await viewer.fact('Parent').getByRole('button').click();
  await viewer.expectSelected('cc table.c');
});

test('an exec chain lists each program', async ({viewer}) => {
  await viewer.open('instant', '&process=0');
  await expect(viewer.panel.getByLabel('Exec chain').locator('pre')).toHaveText([
    'env true',
    'true',
  ]);
});

test('files lead to their producers and consumers @firefox', async ({viewer}) => {
  await viewer.open('make', `&process=${processOf('make', 'cc table.c').id}`);
  const row = (name: string) => viewer.panel.getByRole('row').filter({hasText: name}).first();
  await viewer.click('Files');
  await expect(row('table.h').getByRole('button')).toHaveCount(2);
  await viewer.click(/\d+ deleted/);
  await expect(viewer.panel.getByRole('table')).toContainText('.s');
  await viewer.click(/\d+ written/);
  await row('table.o').getByRole('button', {name: 'ar libshapes.a'}).click();
  await viewer.expectSelected('ar libshapes.a');
  await viewer.click('Dependencies');
  await expect(viewer.panel.getByLabel('Depends on').getByRole('row')).toHaveCount(4);
  await row('circle.o').getByRole('button', {name: 'circle.o'}).click();
  await expect(viewer.panel.getByLabel('Written by')).toContainText('cc circle.c');
  await expect(viewer.panel.getByLabel('Read by')).toContainText('ar libshapes.a');
});

test('arrows are drawn, and the brackets walk the critical path of the report', async ({
  viewer,
}) => {
  const {steps} = report('make').critical_path;
  await viewer.open('make', `&process=${steps.at(-1)?.process ?? ''}`);
  for (const {label} of steps.toReversed().slice(1)) {
    await viewer.press('[');
    await viewer.expectSelected(label);
    await viewer.settle();
  }
  await viewer.press(']');
  await viewer.expectSelected(steps[1]?.label ?? '');

  const archive = processOf('make', 'ar libshapes.a');
  await viewer.open('make', `&process=${archive.id}${around(archive)}`);
  expect(await viewer.pixels('flow')).toBe(0);
  await viewer.click('Show on timeline');
  expect(await viewer.pixels('flow')).toBeGreaterThan(0);
  await viewer.press('Control+[');
  await viewer.settle();
  await viewer.press('[');
  await expect(viewer.heading).toContainText(/cc (circle|square)\.c/);
});

test('keys step along the critical path’s track and through the tree', async ({page, viewer}) => {
  const {wall_s, critical_path} = report('make');
  const [first, second] = critical_path.steps;
  if (!first || !second) throw new Error('the path is too short');
  await viewer.open('make');
  const {x, y} = await viewer.pointIn(
    viewer.lane('critical_path'),
    middleOf(first, {start: 0, end: wall_s}),
  );
  await page.mouse.click(x, y);
  for (const [key, label] of [
    ['Shift', first.label],
    ['.', second.label],
    [',', first.label],
    ['p', 'make'],
  ] as const) {
    await viewer.press(key);
    await viewer.expectSelected(label);
  }
  await viewer.press('j');
  await expect(viewer.fact('Parent')).toHaveText('make');
  await viewer.press('k');
  await viewer.expectSelected('make');
});

test('search covers labels, command lines and paths, with next and previous @firefox', async ({
  page,
  viewer,
}) => {
  await viewer.open('make');
  const hits = page.locator('.hits');
  await viewer.find('-O2 -c');
  await expect(hits).toHaveText(/^1 \/ \d+$/);
  await viewer.press('Enter');
  await expect(hits).toHaveText(/^2 \//);
  await viewer.press('Shift+Enter');
  await expect(hits).toHaveText(/^1 \//);
  await viewer.click('Previous match');
  await expect(hits).toHaveText(/^(\d+) \/ \1$/);
  expect(await viewer.pixels('mark')).toBeGreaterThan(0);
  await viewer.find('no such thing');
  await expect(hits).toHaveText('No matches');
  await viewer.press('/');
  await page.keyboard.type('TABLE.H');
  await page.getByRole('option', {name: 'table.h file'}).click();
  await expect(viewer.panel.getByLabel('Where it came from')).toContainText(
    'renamed from table.tmp',
  );
  await expect(viewer.panel.getByLabel('Read by')).toContainText('cc1 table.c');
});

test('a click on the concurrency track lists what was running', async ({page, viewer}) => {
  const sleep = processOf('make', 'sleep 2');
  await viewer.open('make');
  const {x, y} = await viewer.pointIn(
    viewer.lane('concurrency'),
    middleOf(sleep, {start: 0, end: report('make').wall_s}),
  );
  await page.mouse.click(x, y);
  await viewer.panel.getByLabel('Running').getByRole('button', {name: 'sleep 2'}).click();
  await viewer.expectSelected('sleep 2');
  expect(await viewer.pixels('counter-cores')).toBeGreaterThan(0);
  expect(await viewer.pixels('counter-memory')).toBeGreaterThan(0);
});
