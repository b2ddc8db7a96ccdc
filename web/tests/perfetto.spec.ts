import {readFileSync} from 'node:fs';
import {expect, recording, report, test} from './support/fixtures';
import {serve} from './support/server';
import {BUILDPROF, perfettoFolder, run} from './support/tools';

/** What Perfetto's UI exposes to scripts. */
interface PerfettoWindow {
  app: {
    trace: {
      engine: {query: (sql: string) => Promise<{firstRow: (shape: {n: number}) => {n: number}}>};
    };
  };
}

test('the trace is handed to the real Perfetto UI, with the critical path and flows', async ({
  page,
  context,
  viewer,
  network,
}) => {
  const server = await serve({'/': perfettoFolder()});
  network.allowed.add(server.origin);
  await viewer.open('make');
  await viewer.click('Settings');
  await page.getByLabel('Perfetto URL').fill(server.origin);
  await viewer.click('Close');
  expect([context.pages().length, network.refused]).toEqual([1, []]);

  const opened = context.waitForEvent('page');
  await viewer.click('Open in Perfetto');
  const perfetto = await opened;
  await expect(perfetto.getByText('Critical path').first()).toBeVisible({timeout: 150_000});
  const count = (rows: string) =>
    perfetto.evaluate(async (sql) => {
      const result = await (window as unknown as PerfettoWindow).app.trace.engine.query(sql);
      return result.firstRow({n: 0}).n;
    }, `select count(*) as n from ${rows}`);
  const steps = "slice join track on track.id = track_id where track.name = 'Critical path'";
  expect(await count(steps)).toBe(report('make').critical_path.steps.length);
  expect(await count('flow')).toBeGreaterThanOrEqual(6);
  server.close();
});

test('the page and `export --format perfetto` write the same file', async ({page, viewer}) => {
  run(BUILDPROF, [
    'export',
    recording('make'),
    '--format',
    'perfetto',
    '-o',
    recording('exported'),
  ]);
  await viewer.open('make');
  const download = page.waitForEvent('download');
  await page.getByRole('combobox').fill('>download the trace for perfetto');
  await viewer.press('Enter');
  expect(
    readFileSync(await (await download).path()).equals(readFileSync(recording('exported'))),
  ).toBe(true);
});
