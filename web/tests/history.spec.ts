import {mkdirSync} from 'node:fs';
import path from 'node:path';
import * as format from '../src/base/format';
import {expect, recording, report, test} from './support/fixtures';
import {BUILDPROF, buildprofServe, run} from './support/tools';

test('a build opens from the history’s chart, and two are compared oldest first', async ({
  page,
  viewer,
  network,
}) => {
  const project = path.join(path.dirname(recording('make')), `history-${test.info().retry}`);
  mkdirSync(project);
  for (const word of ['<b>one</b>', 'two', 'three'])
    run(BUILDPROF, ['--no-open', '--', 'echo', word], project);
  const server = await buildprofServe(['history', '--open'], project);
  network.allowed.add(new URL(server.url).origin);
  try {
    await page.goto(server.url);
    const points = viewer.panel.locator('.chart circle');
    await expect(points).toHaveCount(3);
    await expect(page.locator('.build-title')).toHaveText('echo three');
    await expect(viewer.panel.getByRole('table')).toContainText('<b>one</b>');

    await points.nth(1).click();
    await expect(page.locator('.build-title')).toHaveText('echo two');
    await expect(points.nth(1)).toHaveClass(/current/);
    await viewer.settle();
    await page.reload();
    await viewer.tab('History');
    await points.nth(2).click({modifiers: ['Shift']});
    await expect(viewer.panel.getByRole('region', {name: 'From'})).toContainText('echo two');
    await expect(viewer.panel.getByRole('region', {name: 'To'})).toContainText('echo three');
  } finally {
    server.stop();
  }
});

test('several files are merged as the command line does it', async ({page, viewer}) => {
  const files = ['changed', 'make', 'make'].map(recording);
  run(BUILDPROF, ['merge', ...files, '-o', recording('merged')]);
  await page.goto(viewer.url);
  await page.locator('input[type=file]').setInputFiles(files);
  await expect(page.locator('.toast')).toContainText('Counted once: make.buildprof');
  await expect(viewer.fact('Wall time')).toHaveText(format.duration(report('merged').wall_s));
  const stages = viewer.panel.getByRole('region', {name: 'Stages'});
  await expect(stages.locator('tbody tr')).toContainText(['make', 'changed']);
  await stages.getByRole('button', {name: 'changed'}).click();
  await expect(viewer.panel).toContainText('EXTRA=cube.o');
});

test('a file that cannot be merged is named', async ({page, viewer}) => {
  await page.goto(viewer.url);
  const log = {mimeType: 'text/plain', buffer: Buffer.from('# ninja log v5\n0\t9\t1\ta.o\t1\n')};
  await page.locator('input[type=file]').setInputFiles([
    {name: 'a.log', ...log},
    {name: 'b.log', ...log},
  ]);
  await expect(page.getByRole('alert')).toContainText(
    'a.log: this file (Ninja log) does not say when',
  );
});
