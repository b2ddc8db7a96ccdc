// A link to a file names a version of it.

import {expect, test} from './support/fixtures';
import type {Viewer} from './support/viewer';

async function openFile(viewer: Viewer, name: string): Promise<void> {
  await viewer.open('names');
  await viewer.press('/');
  await viewer.page.keyboard.type(`"${name}"`);
  await viewer.page.getByRole('option', {name: `${name} file`, exact: true}).click();
  await expect(viewer.heading).toContainText(`/${name}`);
}

for (const [archive, member] of [
  ['liba.a', 'circle.o'],
  ['libb.a', 'square.o'],
] as const) {
  test(`the temporary name behind ${archive} leads to its own member @firefox`, async ({
    viewer,
  }) => {
    await openFile(viewer, archive);
    await viewer.panel
      .getByLabel('Where it came from')
      .getByRole('button', {name: 'tmp.a', exact: true})
      .click();
    await expect(viewer.heading).toContainText('/tmp.a');
    await viewer.reload();
    const changes = viewer.panel.getByLabel('Written by');
    await expect(changes).toContainText(archive);
    await expect(
      viewer.panel.getByLabel('Files that had this path').getByRole('button'),
    ).toHaveCount(1);
    await changes.getByRole('button', {name: 'ar tmp.a'}).last().click();
    await expect(viewer.panel.getByLabel('Command')).toContainText(`ar rc tmp.a ${member}`);
  });
}

test('a file that came with its folder has its origin, and its old name its readers', async ({
  viewer,
}) => {
  await openFile(viewer, 'final/l.a');
  await expect(viewer.panel.getByLabel('Written by')).toContainText('rename');
  await expect(viewer.panel.getByLabel('Where it came from')).toContainText(
    /renamed from d\/l.a.*by ar l.a/,
  );
  await viewer.click(/^d\/ ?l.a$/);
  await expect(viewer.heading).toContainText('/d/l.a');
  await expect(viewer.panel.getByLabel('Read by')).toContainText('final/l.a');
});

test('a symbolic link lists the readers of its target', async ({viewer}) => {
  await openFile(viewer, 'link.a');
  await expect(viewer.panel.getByLabel('Its target was read by')).toContainText('nm');
  await expect(viewer.panel.getByLabel('Where it came from')).toContainText(
    'symlinked from liba.a',
  );
});

test('a copy by CMake has its origin, and is not deleted', async ({viewer}) => {
  await openFile(viewer, 'copy.a');
  await expect(viewer.panel.getByLabel('Where it came from')).toContainText('copied from libb.a');
  await expect(viewer.panel.getByLabel('Written by')).not.toContainText('unlink');
  await viewer.click('cmake copy');
  await viewer.click('Files');
  await expect(viewer.panel.getByRole('button', {name: '0 deleted'})).toBeVisible();
});
