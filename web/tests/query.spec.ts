import {readFileSync} from 'node:fs';
import path from 'node:path';
import {gzipSync} from 'node:zlib';
import {READY_QUERIES} from '../src/sql/ready_queries';
import {expect, exported, processes, recording, report, test} from './support/fixtures';
import type {Viewer} from './support/viewer';

async function run(viewer: Viewer, sql: string): Promise<void> {
  await viewer.panel.getByLabel('SQL').fill(sql);
  await viewer.click('Run');
}

test('the first load is under 1 MB, and SQLite comes only with its tab', async ({page, viewer}) => {
  const asked: string[] = [];
  page.on('request', (request) => asked.push(request.url()));
  await viewer.open('make');
  await viewer.settle();
  const names = asked.flatMap((url) => /assets\/.*/.exec(url)?.[0] ?? []);
  const folder = path.join(path.dirname(recording('make')), 'page');
  const sizes = names.map((name) => gzipSync(readFileSync(path.join(folder, name))).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(1e6);
  expect(names.join()).not.toContain('sqlite');
  await Promise.all([page.waitForRequest(/sqlite.*wasm/), viewer.tab('Query')]);
});

test('the tables agree with the export, and a row leads to its process @firefox', async ({
  viewer,
}) => {
  await viewer.open('ripgrep', '&tab=query');
  await viewer.panel.getByText('edges', {exact: true}).click();
  await expect(viewer.panel.getByLabel('Tables')).toContainText('inferred');
  const counts = ['processes', 'files', 'edges'].map((table) => `(SELECT count(*) FROM ${table})`);
  await run(viewer, `SELECT ${counts.join(', ')}, verdict FROM builds`);
  const lines = ['process', 'file', 'edge'].map((type) => String(exported('ripgrep', type).length));
  await expect(viewer.panel.getByRole('cell')).toHaveText([
    ...lines,
    report('ripgrep').verdict.kind,
  ]);
  await run(viewer, `SELECT id, argv ->> 0 AS program FROM processes WHERE id = 40`);
  const {argv, label} = processes('ripgrep')[40] ?? {argv: [], label: '?'};
  await expect(viewer.panel.getByRole('cell')).toHaveText(['40', ...argv.slice(0, 1)]);
  await viewer.click('40');
  await viewer.expectSelected(label);
});

test('each ready query gives rows', async ({viewer}) => {
  await viewer.open('ripgrep', '&tab=query');
  for (const [label, sql] of READY_QUERIES) {
    await viewer.panel.getByLabel('Ready queries').selectOption({label});
    await expect(viewer.panel.getByLabel('SQL')).toHaveValue(sql);
    await expect(viewer.panel.getByRole('cell').first(), label).toBeVisible();
  }
});

test('a bad query gets SQLite’s message, and an endless one can be cancelled @firefox', async ({
  viewer,
}) => {
  await viewer.open('make', '&tab=query');
  await run(viewer, 'SELECT speed FROM jobs');
  await expect(viewer.panel.getByRole('alert')).toHaveText('no such column: speed');
  await run(
    viewer,
    'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n',
  );
  await expect(viewer.panel).toContainText('Running…');
  await viewer.click('Cancel');
  await run(viewer, `SELECT label FROM jobs WHERE label = 'cc circle.c'`);
  await expect(viewer.panel.getByRole('cell')).toHaveText(['cc circle.c']);
});

test('text from a recording stays text in a result and its CSV', async ({page, viewer}) => {
  await viewer.open('hostile', '&tab=query');
  await run(viewer, `SELECT argv ->> 1 AS word FROM processes WHERE tool IN ('mkdir', 'touch')`);
  await expect(viewer.panel.getByRole('cell')).toHaveText(['=1+1', '<img src=x onerror=alert(1)>']);
  await expect(page.locator('main img')).toHaveCount(0);
  expect((await viewer.csv())[1]).toEqual(["'=1+1"]);
});
