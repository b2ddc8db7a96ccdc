import {expect, recording, test} from './support/fixtures';

test('a cause shows its jobs and its chain, also from a link', async ({page, viewer}) => {
  await viewer.open('edited');
  const [background, arrows] = [
    await viewer.pixels('build-system'),
    await viewer.pixels('flow-focused'),
  ];
  await viewer.tab('Rebuild');
  await expect(viewer.panel.getByLabel('Causes').locator('tbody tr')).toHaveText([
    /circle\.c changed .* before the build3/,
  ]);
  await viewer.click(/circle\.c changed/);
  const chain = viewer.panel.getByLabel('Chain');
  await expect(chain).toContainText(/cc circle\.c→circle\.o→ar libshapes\.a→libshapes\.a→.*app/);
  expect(await viewer.pixels('build-system')).toBeLessThan(background);
  expect(await viewer.pixels('flow-focused')).toBeGreaterThan(arrows);
  await expect(page).toHaveURL(/cause=0/);
  await viewer.reload();
  await chain.getByRole('button', {name: 'ar libshapes.a'}).click();
  await expect(viewer.panel.getByLabel('Why it ran')).toContainText(
    /circle\.c changed.*ar libshapes\.a$/,
  );
});

test('a recording under Compare adds the commands', async ({page, viewer}) => {
  await viewer.open('flagged');
  await viewer.tab('Rebuild');
  await expect(viewer.panel).toContainText('square.o was missing');
  await viewer.drop(recording('make'), page.locator('.drop-zone[data-drop=compare]'));
  await expect(viewer.panel).toContainText('make.buildprof');
  await viewer.tab('Rebuild');
  await expect(viewer.panel).toContainText('another project');
  await viewer.drop(recording('full'), page.locator('.drop-zone[data-drop=compare]'));
  await expect(viewer.panel).toContainText('full.buildprof');
  await viewer.tab('Rebuild');
  await expect(viewer.panel).toContainText('with -O1 added and -O2 removed');
});

test('each source has the cost of an edit', async ({viewer}) => {
  await viewer.open('full');
  await viewer.tab('Rebuild');
  await viewer.click('Cost of an edit');
  const rows = viewer.panel.getByLabel('Sources').locator('tbody tr');
  await expect(rows).toHaveCount(4);
  await expect(viewer.panel.getByRole('columnheader', {name: 'Commits'})).toHaveCount(0);
  await rows.getByRole('button', {name: 'circle.c'}).click();
  await expect(viewer.panel.getByLabel('Cost of an edit')).toContainText('3 jobs');
});

test('the audit lists each problem with its line, or says that it checked nothing', async ({
  viewer,
}) => {
  await viewer.open('racy');
  await viewer.tab('Rebuild');
  await viewer.click('Audit');
  const rows = viewer.panel.getByLabel('Problems').locator('tbody tr');
  await expect(rows).toHaveText([
    /A race with.*racy\.txt: table\.h/,
    /stale output.*racy\.txt: main\.c/,
  ]);

  await viewer.open('ruleless');
  await viewer.tab('Rebuild');
  await expect(viewer.panel).toContainText('lacks the times of its files');
  await viewer.click('Audit');
  await expect(viewer.panel).toContainText('Nothing could be checked.');
});
