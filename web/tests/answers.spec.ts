import * as format from '../src/base/format';
import type {Diff} from '../src/generated/protocol';
import {expect, processOf, recording, report, test} from './support/fixtures';
import {BUILDPROF, REPOSITORY, run} from './support/tools';
import {within} from './support/viewer';

for (const name of ['make', 'ripgrep']) {
  test(`the summary, paths and totals of ${name} are those of the report`, async ({viewer}) => {
    const expected = report(name);
    await viewer.open(name);
    await expect(viewer.fact('Wall time')).toHaveText(format.duration(expected.wall_s));
    await expect(viewer.fact('Critical path')).toContainText(
      format.duration(expected.critical_path.duration_s),
    );
    await expect(viewer.fact('CPU time')).toHaveText(format.duration(expected.cpu_s));
    await expect(viewer.fact('Peak memory')).toHaveText(format.bytes(expected.peak_memory_bytes));
    await expect(viewer.fact('Processes').locator('b')).toHaveText(
      format.count(expected.process_count),
    );
    await expect(viewer.panel.locator('.gain b')).toHaveText(
      expected.findings.map(({saving_s}) => format.duration(saving_s)),
    );

    const firstColumn = viewer.panel.locator('td:first-child');
    await viewer.tab('Critical path');
    await expect(firstColumn).toHaveText(expected.critical_path.steps.map(({label}) => label));
    await viewer.click('Observed path');
    await expect(firstColumn).toHaveText(
      expected.observed_path.steps.slice(0, 100).map(({label}) => label),
    );

    await viewer.tab('Totals');
    for (const [grouping, totals] of [
      ['Tool', expected.tools],
      ['Directory', expected.directories],
      ['Action', expected.actions],
    ] as const) {
      await viewer.click(grouping);
      await viewer.settle();
      const numbers = (await viewer.csv()).slice(1).map((row) => row.slice(1, 9).map(Number));
      const stated = totals.map((it) => [
        it.count,
        it.weighted_s,
        it.total_s,
        it.self_s,
        it.cpu_s,
        it.p50_s,
        it.p95_s,
        it.max_s,
      ]);
      expect(numbers).toEqual(
        stated.map((row) => row.map((value) => expect.closeTo(value ?? 0, 6))),
      );
    }
  });
}

test('a finding leads to its evidence @firefox', async ({viewer}) => {
  const [finding] = report('make').findings;
  if (!finding) throw new Error('the pause earned no finding');
  await viewer.open('make');
  const compiles = await viewer.pixels('compile');
  await viewer.panel.locator('.finding').first().click();
  await expect(viewer.panel).toContainText(finding.next_step.replaceAll('`', ''));
  await expect(viewer.panel.getByLabel('Processes').locator('tbody tr')).toHaveCount(
    finding.processes.length,
  );
  expect(await viewer.pixels('compile')).toBeLessThan(compiles);
  await viewer.click('Back to the summary');
  expect(await viewer.pixels('compile')).toBe(compiles);
});

test('an area gives totals clipped to it, which sort, and a histogram', async ({page, viewer}) => {
  const {start_s} = processOf('make', 'sleep 2');
  await viewer.open('make', within({start_s, end_s: start_s + 1}));
  const at = (fraction: number) => viewer.pointIn(viewer.lane('concurrency'), fraction);
  await viewer.drag(await at(0.25), await at(0.75));
  const sleepTotal = async () => {
    await viewer.settle();
    return Number((await viewer.csv()).find(([name]) => name === 'sleep')?.[3]);
  };
  expect(await sleepTotal()).toBeCloseTo(0.5, 2);
  await viewer.drag(await at(0.75), await at(0.95));
  expect(await sleepTotal()).toBeCloseTo(0.7, 2);

  await viewer.press('Control+a');
  await expect(viewer.heading).toContainText(`${report('make').process_count} processes`);
  const counts = await page.locator('.histogram-count').allTextContents();
  expect(counts.reduce((sum, count) => sum + Number(count), 0)).toBe(report('make').process_count);
  await viewer.click('Count');
  const descending = (await viewer.csv()).slice(1).map(([, count]) => Number(count));
  expect(descending).toEqual(descending.toSorted((a, b) => b - a));
  await viewer.click('Count');
  expect((await viewer.csv()).slice(1).map(([, count]) => Number(count))).toEqual(
    descending.toReversed(),
  );
});

test('R turns a process into an area', async ({viewer}) => {
  const sleep = processOf('make', 'sleep 2');
  await viewer.open('make', `&process=${sleep.id}`);
  await viewer.press('r');
  await expect(viewer.heading).toContainText(
    `${format.duration(sleep.end_s - sleep.start_s)} from`,
  );
});

test('what-if predicts what the report does, and can speed up one job @firefox', async ({
  page,
  viewer,
}) => {
  const predicted = (jobs: number, cores: number) =>
    format.duration(report('ripgrep', `--jobs=${jobs}`, `--cores=${cores}`).predicted_wall_s);
  await viewer.open('ripgrep');
  await viewer.tab('What-if');
  await page.getByLabel('Cores', {exact: true}).fill('6');
  await page.getByLabel('Jobs at once', {exact: true}).fill('3');
  await expect(viewer.fact('Predicted').locator('b')).toHaveText(predicted(3, 6));
  await expect(page.locator('[data-cores="16"] .value')).toHaveText(predicted(16, 16));
  await page.locator('[data-cores="1"] circle').click();
  await expect(viewer.fact('Predicted').locator('b')).toHaveText(predicted(1, 1));
  await page.getByLabel('Cores slider').press('ArrowRight');
  await expect(page.getByLabel('Cores', {exact: true})).toHaveValue('2');

  await viewer.open('make', `&process=${processOf('make', 'sleep 2').id}`);
  await viewer.click('What if faster?');
  await expect(viewer.fact('Predicted').locator('.better')).toHaveText(/^−(1\.\d\d s|\d{3} ms)$/);
});

test('a second recording is compared, as `diff` does', async ({page, viewer}) => {
  const diff = JSON.parse(
    run(BUILDPROF, ['diff', recording('make'), recording('changed'), '--json']),
  ) as Diff;
  await viewer.open('changed');
  await viewer.drop(recording('make'), page.locator('.drop-zone[data-drop=compare]'));
  await expect(viewer.fact('Wall time')).toContainText(format.change(diff.wall_change_s));
  await viewer.click(`${diff.appeared.length} appeared`);
  await expect(viewer.panel.locator('td:first-child')).toHaveText(
    diff.appeared.map(({label}) => label),
  );
  await viewer.click('Swap');
  await expect(viewer.fact('Wall time')).toContainText(format.change(-diff.wall_change_s));
  await viewer.click('Swap');
  await viewer.click('cc cube.c');
  await viewer.expectSelected('cc cube.c');

  await viewer.drop(`${REPOSITORY}/LICENSE`, page.locator('.drop-zone[data-drop=compare]'));
  await expect(page.getByRole('alert')).toContainText(
    'Cannot compare with LICENSE: not a recording',
  );
  await expect(viewer.fact('Wall time')).toContainText(format.change(diff.wall_change_s));

  await viewer.drop(recording('make'), page.locator('.timeline'));
  await expect(page.locator('.build-title')).toHaveText('make -j4');
  await viewer.tab('Compare');
  await viewer.click('Compare with changed.buildprof');
  await expect(viewer.fact('Wall time')).toContainText(format.change(diff.wall_change_s));
});

test('paths and predictions say how sure they are, and why each step waited', async ({viewer}) => {
  await viewer.open('ordered');
  await expect(viewer.fact('Order')).toHaveText('Declared');
  await viewer.tab('Critical path');
  await expect(viewer.panel).toContainText('first is an order-only prerequisite of second');
  await expect(viewer.limits).toHaveCount(0);
  await viewer.tab('What-if');
  const range = report('ordered', `--cores=${report('ordered').cores}`).predicted_range_s ?? [];
  await expect(viewer.fact('Range')).toHaveText(
    range.map((time) => format.duration(time)).join(' to '),
  );
});

test('a recording without rules says that its order is guessed', async ({viewer}) => {
  await viewer.open('ruleless');
  await expect(viewer.fact('Order')).toHaveText('Guessed');
  await viewer.tab('Critical path');
  await expect(viewer.limits).toContainText('guessed from files and timing');
});
