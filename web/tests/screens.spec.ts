// Every answer can be read on a phone and on a small laptop.

import {expect, report, test} from './support/fixtures';

const TABS = [
  'Summary',
  'Current selection',
  'Critical path',
  'Totals',
  'What-if',
  'Rebuild',
  'Compare',
  'Query',
];

/** What sticks out of the window or its column, unless a table's own scroll bar reaches it. */
function overflowing(root: Element): string[] {
  const sticksOut = (element: Element) => {
    const column = element.parentElement?.closest('.stack') ?? document.body;
    const {right, width} = element.getBoundingClientRect();
    return width > 0 && right > column.getBoundingClientRect().right + 1;
  };
  const canScroll = (element: Element) => {
    const table = element.parentElement?.closest('.table');
    return table && getComputedStyle(table).overflowX === 'auto';
  };
  const parts = [...root.querySelectorAll('p, h2, table, button.button, input, dd, .card')];
  return parts
    .filter((it) => sticksOut(it) && !canScroll(it))
    .map((it) => it.outerHTML.slice(0, 80));
}

for (const width of [390, 1024]) {
  test(`nothing is cut off at ${width} px`, async ({page, viewer}) => {
    await page.setViewportSize({width, height: 800});
    await page.goto(viewer.url);
    expect(await page.locator('.landing').evaluate(overflowing)).toEqual([]);
    await viewer.open('ripgrep', '&process=40&compare=/builds/make.buildprof');
    expect((await viewer.lane('processes').boundingBox())?.width).toBeGreaterThan(0.6 * width);
    for (const tab of TABS) {
      await viewer.tab(tab);
      await viewer.settle();
      expect(await viewer.panel.evaluate(overflowing), tab).toEqual([]);
    }
    await viewer.tab('Totals');
    await viewer.click('Directory');
    await viewer.settle();
    expect((await viewer.panel.getByRole('cell').first().boundingBox())?.width).toBeGreaterThan(
      120,
    );
  });
}

test.describe('on a phone', () => {
  test.use({viewport: {width: 390, height: 800}, hasTouch: true, isMobile: true});

  test('a pinch zooms, and the menu opens over the page', async ({page, viewer}) => {
    await viewer.open('ripgrep');
    const {x, y} = await viewer.pointIn(viewer.lane('processes'), 0.5, 40);
    const browser = await page.context().newCDPSession(page);
    const touch = (type: 'touchStart' | 'touchMove', reach: number) => {
      const touchPoints = [-reach, reach].map((offset, id) => ({id, x: x + offset, y}));
      return browser.send('Input.dispatchTouchEvent', {type, touchPoints});
    };
    await touch('touchStart', 30);
    for (const reach of [60, 90, 120]) await touch('touchMove', reach);
    await browser.send('Input.dispatchTouchEvent', {type: 'touchEnd', touchPoints: []});
    const {start = 0, end = Infinity} = (await viewer.viewport()) ?? {};
    expect((end - start) / report('ripgrep').wall_s).toBeCloseTo(0.25, 1);
    await viewer.click('Toggle the sidebar');
    await viewer.click('Settings');
    await expect(page.getByLabel('Perfetto URL')).toBeInViewport({ratio: 1});
  });
});
