import * as format from '../src/base/format';
import {expect, exported, report, test} from './support/fixtures';
import {within} from './support/viewer';

interface Phase {
  name: string;
  start_s: number;
  end_s: number;
}

test('the phase tables are those of the report', async ({viewer}) => {
  const {frontend_s, headers, totals} = report('cmake').phases;
  await viewer.open('cmake');
  await viewer.tab('Compiler phases');
  await expect(viewer.panel).toContainText(`Frontend ${format.duration(frontend_s)}`);
  const header = headers.find(({name}) => name.endsWith('words.h'));
  const cells = viewer.panel
    .getByRole('row')
    .filter({hasText: /^\S*words\.h/})
    .first()
    .getByRole('cell');
  await expect(cells.nth(1)).toContainText('count.cpp');
  await expect(cells.nth(2)).toHaveText('2');
  await expect(cells.nth(3)).toHaveText(format.duration(header?.total_s ?? null));
  await viewer.click('All phases');
  await expect(viewer.panel.locator('td:first-child').first()).toHaveText(totals[0]?.name ?? '');
});

test('a summary of phases beneath a compile expands into its threads', async ({page, viewer}) => {
  const frontend = exported<Phase>('cmake', 'phase').find(({name}) => name === 'Frontend');
  if (!frontend) throw new Error('clang was not traced');
  await viewer.open('cmake', within(frontend));
  const {x, y} = await viewer.hover(0.5, 'Frontend');
  await page.mouse.click(x, y);
  await expect(viewer.heading).toContainText('a phase of clang');
  await viewer.press('t');
  await expect(page.locator('.tooltip-label')).toHaveText(/^clang thread \d+$/);
  await viewer.click(/^Show \d+ thread/);
  await viewer.settle();
  await page.mouse.move(x, y);
  await expect(page.locator('.tooltip-label')).toHaveText('Frontend');
});

test('mold’s phases are shown as totals', async ({viewer}) => {
  const link = report('cmake').phases.links.find(({source}) => source === 'mold');
  await viewer.open('cmake', `&process=${link?.process ?? ''}`);
  await viewer.press('f');
  await viewer.settle();
  await viewer.press('f');
  await viewer.click('Phases');
  await expect(viewer.panel.getByLabel('Totals, without start times')).toContainText(
    format.duration(link?.total_s ?? null),
  );
  await viewer.hover(0.5, 'mold: totals only');
});
