import {expect, test} from './support/fixtures';

test('the omnibox lists commands with their keys, and runs them @firefox', async ({
  page,
  viewer,
}) => {
  await viewer.open('make');
  await viewer.press('Control+Shift+P');
  await page.keyboard.type('tgl sidebar');
  await expect(page.getByRole('option').first()).toHaveText('Toggle the sidebarCtrlB');
  await viewer.press('Enter');
  await expect(page.getByRole('navigation')).toBeHidden();
  await viewer.press('Control+b');
  await expect(page.getByRole('navigation')).toBeVisible();
  await page.getByRole('combobox').fill('>show tab');
  await viewer.press('ArrowDown', 'ArrowDown', 'Enter');
  await expect(page.getByRole('tab', {selected: true})).toHaveText('Critical path');
});

test('typing in the omnibox moves nothing', async ({page, viewer}) => {
  await viewer.open('make');
  await viewer.press('/');
  await page.keyboard.type('wwq?>');
  await expect(page.getByRole('combobox')).toHaveValue('wwq?>');
  expect(await viewer.viewport()).toBeUndefined();
  await expect(viewer.panel).toBeVisible();
});

test('? lists the keys', async ({page, viewer}) => {
  await viewer.open('make');
  await viewer.press('?');
  await expect(page.getByRole('dialog')).toContainText('Dim all but the critical path');
  await viewer.press('Escape');
  await expect(page.getByRole('dialog')).toBeHidden();
});

test('the drawer hides, maximises, resizes, and its tabs follow the arrow keys @firefox', async ({
  page,
  viewer,
}) => {
  await viewer.open('make');
  const height = async () => {
    await viewer.settle();
    return (await page.locator('.drawer').boundingBox())?.height ?? 0;
  };
  const normal = await height();
  await viewer.press('q');
  await expect(viewer.panel).toBeHidden();
  await viewer.press('Shift+Q');
  expect(await height()).toBeGreaterThan(2 * normal);
  await viewer.press('Shift+Q');
  expect(await height()).toBe(normal);
  const grip = await viewer.pointIn(page.locator('.drawer-bar'), 0.85);
  await viewer.drag(grip, {...grip, y: grip.y - 100});
  expect(await height()).toBeCloseTo(normal + 100, -1);
  await page.getByRole('tab', {name: 'Summary'}).press('ArrowLeft');
  await expect(page.getByRole('tab', {name: 'Query', selected: true})).toBeFocused();
});

test('the theme follows the system until it is chosen, and the choice lasts', async ({
  page,
  viewer,
}) => {
  const theme = page.locator('html');
  await page.emulateMedia({colorScheme: 'dark'});
  await viewer.open('make');
  await expect(theme).toHaveAttribute('data-theme', 'dark');
  await viewer.click('Switch theme');
  await expect(theme).toHaveAttribute('data-theme', 'light');
  expect(await viewer.pixels('build-system')).toBeGreaterThan(0);
  await page.reload();
  await expect(theme).toHaveAttribute('data-theme', 'light');
});
