import {cpSync, mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, recording, test} from './support/fixtures';
import {BUILDPROF, buildprofLive, run} from './support/tools';

const COMMAND = ['make', 'held'];

function newProject(): string {
  const folder = mkdtempSync(`${recording('live')}-`);
  cpSync(path.join(import.meta.dirname, 'projects/make'), folder, {recursive: true});
  return folder;
}

test('a running build is shown, and becomes its recording with the selection kept @firefox', async ({
  page,
  viewer,
  network,
}) => {
  const folder = newProject();
  const build = await buildprofLive(COMMAND, folder);
  network.allowed.add(new URL(build.url).origin);
  await page.goto(build.url);
  const running = viewer.panel.getByLabel('Running now');
  await expect(running).toContainText('perl');
  await expect(viewer.fact('Finished')).toHaveText('1 job');
  expect(await viewer.pixels('compile')).toBeGreaterThan(0);

  const elapsed = page.locator('.live-status b');
  await expect(elapsed).not.toHaveText((await elapsed.textContent()) ?? '');
  expect(await viewer.viewport()).toBeUndefined();
  await viewer.press('w');
  await viewer.click('Follow the end');

  await running.getByRole('button', {name: /perl/}).click();
  await expect(viewer.fact('Status')).toHaveText('Running');
  const entries = await page.evaluate(() => history.length);
  writeFileSync(path.join(folder, 'go'), '');
  expect(await build.exited).toBe(0);
  await expect(viewer.fact('Slack')).toBeVisible();
  await expect(viewer.panel.getByLabel('Command')).toContainText('until -e "go"');
  await viewer.settle();
  expect(await page.evaluate(() => [location.hash.includes('live='), history.length])).toEqual([
    false,
    entries,
  ]);
});

test('the history gives the time, and a tab that is closed costs the build nothing', async ({
  page,
  network,
}) => {
  const folder = newProject();
  writeFileSync(path.join(folder, 'go'), '');
  run(BUILDPROF, ['--no-open', '--', ...COMMAND], folder);
  rmSync(path.join(folder, 'go'));
  const build = await buildprofLive(COMMAND, folder);
  network.allowed.add(new URL(build.url).origin);
  await page.goto(build.url);
  await expect(page.locator('.live-status')).toContainText('1 earlier build');
  await page.close();
  writeFileSync(path.join(folder, 'go'), '');
  expect(await build.exited).toBe(0);
});

test('a page that comes after the end gets the whole recording', async ({
  page,
  viewer,
  network,
}) => {
  const build = await buildprofLive(['make', 'circle.o', 'broken.o'], newProject());
  expect(await build.exited).toBe(2);
  network.allowed.add(new URL(build.url).origin);
  await page.goto(build.url);
  await expect(viewer.panel.locator('.verdict')).toContainText('Failed');
});
