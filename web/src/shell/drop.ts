import {mdiCompareHorizontal, mdiFolderOpenOutline} from '@mdi/js';
import m from 'mithril';
import type {App} from '../core/app';
import {redraw} from '../core/scheduler';
import {compareWithFile} from '../plugins/compare';
import {icon} from '../widgets/controls';

type Purpose = 'open' | 'compare';

/** Files dropped anywhere open, except one on an element marked `data-drop=compare`. */
export class DropTarget {
  private purpose?: Purpose;

  constructor(private readonly app: App) {
    const purposeOf = ({target}: DragEvent): Purpose =>
      target instanceof Element && target.closest('[data-drop=compare]') ? 'compare' : 'open';
    addEventListener('dragover', (event) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      this.setPurpose(purposeOf(event));
    });
    addEventListener('dragleave', ({relatedTarget}) => {
      if (!relatedTarget) this.setPurpose(undefined);
    });
    addEventListener('drop', (event) => {
      this.setPurpose(undefined);
      const {files = [], items = []} = event.dataTransfer ?? {};
      if (files.length === 0) return;
      event.preventDefault();
      const folder = [...items]
        .map((item) => item.webkitGetAsEntry())
        .find((it) => it?.isDirectory);
      if (folder)
        app.fail(`Cannot open ${folder.name}: it is a folder. Drop the recording that is in it.`);
      else if (purposeOf(event) === 'compare') compareWithFile(app, [...files]);
      else void app.router.openFiles([...files]);
    });
  }

  view(): m.Children {
    const zone = (purpose: Purpose, path: string, text: string) =>
      m(
        '.drop-zone',
        {'data-drop': purpose, class: purpose === this.purpose ? 'active' : ''},
        icon(path),
        text,
      );
    return (
      this.purpose &&
      m(
        '.drop-overlay',
        zone('open', mdiFolderOpenOutline, 'Drop to open, or several to merge them'),
        this.app.trace &&
          !this.app.trace.live &&
          zone('compare', mdiCompareHorizontal, 'Drop to compare with the open recording'),
      )
    );
  }

  private setPurpose(purpose: Purpose | undefined): void {
    if (purpose !== this.purpose) redraw();
    this.purpose = purpose;
  }
}
