import {expect, processOf, report, test} from './support/fixtures';
import {around, middleOf, within, type Viewer} from './support/viewer';

const ZOOMED = '&visStart=500000000&visEnd=1000000000';

async function span(viewer: Viewer): Promise<{start: number; end: number; length: number}> {
  const {start, end} = (await viewer.viewport()) ?? {start: NaN, end: NaN};
  return {start, end, length: end - start};
}

for (const name of ['instant', 'ripgrep']) {
  test(`the first view of ${name} fits the build, with the summary in sight`, async ({
    page,
    viewer,
  }) => {
    await viewer.open(name);
    expect(await viewer.viewport()).toBeUndefined();
    await expect(viewer.fact('Wall time')).toBeInViewport();
    await expect(page.getByRole('heading', {name: 'Findings'})).toBeInViewport();
    const end = await viewer.pointIn(viewer.lane('processes'), 0.998);
    await page.mouse.click(end.x, end.y);
    await expect(viewer.panel.getByLabel('Command')).toContainText(
      name === 'instant' ? 'true' : 'cargo',
    );
  });
}

test('W and S zoom around the pointer, and A and D pan @firefox', async ({page, viewer}) => {
  await viewer.open('make', ZOOMED);
  const {x, y} = await viewer.pointIn(viewer.lane('processes'), 0.2);
  await page.mouse.move(x, y);
  await viewer.press('w');
  const closer = await span(viewer);
  expect(closer.length).toBeLessThan(0.45);
  expect(closer.start + 0.2 * closer.length).toBeCloseTo(0.6, 2);
  await viewer.press('d');
  const later = await span(viewer);
  expect(later.start).toBeGreaterThan(closer.start);
  expect(later.length).toBeCloseTo(closer.length);
  await viewer.press('a');
  expect((await span(viewer)).start).toBeLessThan(later.start);
  await page.keyboard.down('s');
  await expect
    .poll(
      async () => {
        await page.keyboard.up('s');
        const visible = await viewer.viewport();
        await page.keyboard.down('s');
        return visible;
      },
      {intervals: [300]},
    )
    .toBeUndefined();
});

test('the wheel zooms with Ctrl and pans sideways, and Shift drags the view', async ({
  page,
  viewer,
}) => {
  await viewer.open('make', ZOOMED);
  const [from, to] = [
    await viewer.pointIn(viewer.lane('processes'), 0.6),
    await viewer.pointIn(viewer.lane('processes'), 0.4),
  ];
  await page.keyboard.down('Shift');
  await viewer.drag(from, to);
  await page.keyboard.up('Shift');
  expect((await span(viewer)).start).toBeCloseTo(0.6, 2);
  await page.mouse.wheel(to.x - from.x, 0);
  await expect.poll(async () => (await span(viewer)).start).toBeCloseTo(0.5, 2);
  await page.keyboard.down('Control');
  await page.mouse.wheel(0, -120);
  await page.keyboard.up('Control');
  await expect.poll(async () => (await span(viewer)).length).toBeLessThan(0.45);
  await viewer.press('0');
  expect(await viewer.viewport()).toBeUndefined();
});

test('the minimap selects, moves and resizes the viewport', async ({page, viewer}) => {
  await viewer.open('make');
  const {wall_s} = report('make');
  const drag = async (from: number, to: number) => {
    const minimap = page.locator('.minimap');
    await viewer.drag(await viewer.pointIn(minimap, from), await viewer.pointIn(minimap, to));
    const {start, end} = await span(viewer);
    return [start, end].map((time) => (time / wall_s).toFixed(2));
  };
  expect(await drag(0.2, 0.4)).toEqual(['0.20', '0.40']);
  expect(await drag(0.3, 0.6)).toEqual(['0.50', '0.70']);
  expect(await drag(0.7, 0.9)).toEqual(['0.50', '0.90']);
});

test('a double click and F bring a process into focus', async ({page, viewer}) => {
  const sleep = processOf('make', 'sleep 2');
  await viewer.open('make', within({start_s: sleep.start_s, end_s: sleep.start_s + 0.5}));
  const {x, y} = await viewer.hover(0.5, 'sleep 2');
  await page.mouse.dblclick(x, y);
  expect((await span(viewer)).length || Infinity).toBeGreaterThan(sleep.end_s - sleep.start_s);
  const circle = processOf('make', 'cc circle.c');
  await viewer.open('make', `&process=${circle.id}${ZOOMED}`);
  await viewer.press('f');
  const centred = await span(viewer);
  expect([centred.length.toFixed(3), centred.start < circle.end_s]).toEqual(['0.500', true]);
  await viewer.press('f');
  expect((await span(viewer)).length).toBeCloseTo(1.2 * (circle.end_s - circle.start_s), 4);
});

test('a link restores the viewport and the selection @firefox', async ({page, viewer}) => {
  await viewer.open('ripgrep');
  await viewer.find('rustc regex_syntax');
  await viewer.expectSelected('rustc regex_syntax');
  await viewer.press('w');
  const visible = await span(viewer);
  await viewer.click('Copy link');
  const link = await viewer.clipboard();
  await page.goto('about:blank');
  await page.goto(link);
  await viewer.expectSelected('rustc regex_syntax');
  expect((await span(viewer)).start).toBeCloseTo(visible.start, 6);
  await viewer.open('make', '&process=999999&phase=7&file=x&visStart=9&visEnd=1&mode=embedded');
  await expect(viewer.fact('Wall time')).toBeVisible();
  await expect(page.getByRole('navigation')).toBeHidden();
});

test('tracks can be pinned, grouped and found by name', async ({page, viewer}) => {
  await viewer.open('make');
  const pinned = page.locator('.pinned .track-title');
  await viewer.click('Pin Memory');
  await viewer.press('Shift+T');
  await page.keyboard.type('crit\n');
  await expect(pinned).toHaveText(['Memory', 'Critical path']);
  await viewer.click('Load');
  await expect(viewer.lane('concurrency')).toBeHidden();
  await expect(viewer.lane('memory')).toBeVisible();
  await viewer.click('Unpin all tracks');
  await expect(pinned).toHaveCount(0);
  await expect(viewer.lane('observed_path')).toBeHidden();
  await viewer.press('Control+p');
  await page.keyboard.type('observed\n');
  await expect(viewer.lane('observed_path')).toBeVisible();
});

test('a subtree folds at its chevron or by key, and search opens it again @firefox', async ({
  page,
  viewer,
}) => {
  await viewer.open('make', within(processOf('make', 'sleep 2')));
  await expect(page.getByLabel('Legend')).toContainText('compile');
  const tooltip = page.getByRole('tooltip');
  const root = await viewer.hover(0.5, 'make');
  const chevron = await viewer.pointIn(viewer.lane('processes'), 0);
  await page.mouse.click(chevron.x + 7, root.y);
  await expect(tooltip).toContainText(
    `${report('make').process_count - 1} processes folded inside`,
  );
  await viewer.find('sleep 2');
  await viewer.expectSelected('sleep 2');
  await expect(tooltip).not.toContainText('folded');
  await viewer.press('p');
  await viewer.settle();
  await viewer.press('p');
  await viewer.expectSelected('make');
  await viewer.press('x');
  await expect(tooltip).toContainText('folded');
});

test('C dims all but the critical path @firefox', async ({viewer}) => {
  await viewer.open('ripgrep');
  const [compiles, stripes] = [await viewer.pixels('compile'), await viewer.pixels('critical')];
  expect(stripes).toBeGreaterThan(0);
  await viewer.press('c');
  expect(await viewer.pixels('compile')).toBeLessThan(compiles);
  expect(await viewer.pixels('critical')).toBeGreaterThan(stripes * 0.95);
  await viewer.press('c');
  expect(await viewer.pixels('compile')).toBe(compiles);
});

test('a failed process stands out, and the flag leads to it', async ({viewer}) => {
  await viewer.open('make');
  expect(await viewer.pixels('failed')).toBe(0);
  await viewer.open('failed');
  expect(await viewer.pixels('failed')).toBeGreaterThan(0);
  await viewer.click('Build failed');
  await viewer.expectSelected('cc broken.c');
  await expect(viewer.fact('Status')).toHaveText('Exit code 1');
});

test('notes are added, edited and removed @firefox', async ({page, viewer}) => {
  const circle = processOf('make', 'cc circle.c');
  await viewer.open('make', around(circle));
  const {x, y} = await viewer.pointIn(page.locator('.timeline-canvas'), 0.9, 26);
  await page.mouse.click(x, y);
  await page.getByLabel('Text of the note').fill('was slow');
  await viewer.press('Enter');
  await viewer.settle();
  await viewer.press('Escape');
  await viewer.settle();
  await page.mouse.click(x + 2, y);
  await expect(page.getByLabel('Text of the note')).toHaveValue('was slow');
  await viewer.press('Escape', 'Delete');
  await page.mouse.click(x + 2, y);
  await expect(page.getByLabel('Text of the note')).toHaveValue('');
  const slice = await viewer.hover(middleOf(circle, await span(viewer)), circle.label);
  await page.mouse.click(slice.x, slice.y);
  const duration = await viewer.fact('Duration').textContent();
  await viewer.press('Shift+M');
  await expect(viewer.panel.locator('.note')).toContainText(
    `for ${duration?.split(' (')[0] ?? ''}`,
  );
});

test('the last of thousands of rows can be reached, by scrolling and by search', async ({
  page,
  viewer,
}) => {
  await viewer.open('wide');
  const tracks = page.getByRole('group', {name: 'Tracks'});
  expect(await tracks.evaluate(({scrollHeight}) => scrollHeight)).toBeGreaterThan(5000 * 14);
  await tracks.press('End');
  await expect
    .poll(() => tracks.evaluate((it) => it.scrollHeight - it.scrollTop - it.clientHeight))
    .toBeLessThan(2);
  expect(await viewer.pixels('compile')).toBeGreaterThan(0);
  await viewer.find('ld app');
  await expect.poll(() => tracks.evaluate(({scrollTop}) => scrollTop)).toBeLessThan(500);
  expect(await viewer.pixels('selected')).toBeGreaterThan(0);
});

test.describe('on a high-density screen', () => {
  test.use({deviceScaleFactor: 2});

  test('the canvas has a pixel for each of the screen’s', async ({page, viewer}) => {
    await viewer.open('make');
    const density = (canvas: HTMLCanvasElement) => canvas.width / canvas.clientWidth;
    expect(await page.locator('.timeline-canvas').evaluate(density)).toBeCloseTo(2);
    expect(await page.locator('.minimap').evaluate(density)).toBeCloseTo(2);
  });
});
