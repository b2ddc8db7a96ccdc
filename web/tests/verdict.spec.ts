import {expect, recording, report, test} from './support/fixtures';

const plain = (text: string) => text.replaceAll('`', '');

test('the example opens with its verdict, and a finding has a fix to paste @firefox', async ({
  viewer,
}) => {
  const {verdict, findings} = report('ripgrep');
  await viewer.open('ripgrep');
  await expect(viewer.panel.locator('.verdict')).toHaveText(plain(verdict.message));
  await viewer.panel.locator('.finding').first().click();
  await expect(viewer.panel.locator('.snippet')).toHaveText(findings[0]?.fix.snippet ?? 'a fix');
});

test('a part of the ledger selects its processes, also from a link', async ({page, viewer}) => {
  await viewer.open('make');
  await expect(page.locator('.ledger-bar button')).toHaveCount(report('make').ledger.length);
  const compiles = await viewer.pixels('compile');
  await page.getByRole('button', {name: /^idle: running jobs waited/}).click();
  const processes = viewer.panel.getByLabel('Processes');
  await expect(processes).toContainText('sleep 2');
  expect(await viewer.pixels('compile')).toBeLessThan(compiles);
  await expect(page).toHaveURL(/ledger=\d/);
  await viewer.reload();
  await expect(processes).toContainText('sleep 2');
  await viewer.click('Back to the summary');
  expect(await viewer.pixels('compile')).toBe(compiles);
});

test('failures come first, as a list, and nothing else is red @firefox', async ({viewer}) => {
  await viewer.open('failed');
  await expect(viewer.panel.locator('.verdict.failure')).toContainText('cc broken.c');
  const failures = viewer.panel.getByLabel('Failures').locator('li');
  await expect(failures).toHaveText([/cc broken\.c exited with status 1.*broken\.o/]);
  await failures.getByRole('button').click();
  await viewer.expectSelected('cc broken.c');

  await viewer.open('ignored');
  await expect(viewer.panel.getByLabel('Failures')).toHaveCount(0);
  expect(await viewer.pixels('failed')).toBe(0);
});

test('a failed build is no comparison', async ({page, viewer}) => {
  await viewer.open('failed');
  await viewer.drop(recording('make'), page.locator('.drop-zone[data-drop=compare]'));
  await expect(viewer.panel.locator('.verdict.failure')).toContainText('No comparison');
  await expect(viewer.fact('Wall time').locator('.better')).toHaveCount(0);
});
