import type m from 'mithril';
import * as format from '../base/format';
import type {App, Plugin} from '../core/app';
import type {Live} from '../core/live';
import {NOTHING} from '../core/selection';
import {SELECTION_TAB} from '../core/tabs';
import type {Trace} from '../core/trace';
import {liveSelection} from '../panels/live';
import {notePanel} from '../panels/note';
import {processTable} from '../panels/process_table';
import {SliceTrack} from '../tracks/slice_track';
import {figures} from '../widgets/layout';

const TAB = 'live';

function runningNow(app: App, trace: Trace, {progress}: Live): m.Children {
  return [
    figures([
      ['Running', format.count(progress.running.total)],
      ['Finished', format.counted(progress.finished_jobs, 'job')],
      ['Processes', format.count(progress.process_count)],
    ]),
    processTable(app, trace, 'Running now', progress.running),
  ];
}

export const live: Plugin = {
  onLiveLoad(trace, app) {
    const {tracks, drawer, commands, viewport} = trace;
    tracks.register({
      id: 'processes',
      title: 'Jobs',
      help: 'The jobs so far. Their processes come when the build has ended.',
      renderer: new SliceTrack(trace, 'processes'),
      fills: true,
    });
    drawer.home = TAB;
    drawer.register({
      id: TAB,
      title: 'Now',
      view: () => trace.live && runningNow(app, trace, trace.live),
    });
    drawer.register({
      id: SELECTION_TAB,
      title: 'Current selection',
      view: () => [notePanel(trace), liveSelection(trace)],
    });
    commands.push(
      {id: 'view.fit', title: 'Follow the end', hotkeys: ['0'], run: () => viewport.reset()},
      {
        id: 'select.nothing',
        title: 'Deselect',
        hotkeys: ['Escape'],
        run: () => trace.select(NOTHING),
      },
    );
  },
};
