import {
  mdiArrowCollapseVertical,
  mdiFormatLineWeight,
  mdiTransitConnectionHorizontal,
} from '@mdi/js';
import m from 'mithril';
import * as format from '../base/format';
import type {App, Plugin} from '../core/app';
import {itemOf} from '../core/selection';
import type {Trace} from '../core/trace';
import {SliceTrack} from '../tracks/slice_track';
import {commandButton, swatch} from '../widgets/controls';

function legend({overview}: Trace): m.Children {
  const entry = (mark: m.Children, name: string, count: number) =>
    count > 0 && m('li', {title: format.counted(count, 'process', 'processes')}, mark, name);
  return m(
    'ul.legend',
    {'aria-label': 'Legend'},
    overview.legend.map(({name, colour, count}) =>
      entry(swatch(overview.colours[colour] ?? ''), name, count),
    ),
    entry(m('span.swatch.critical'), 'critical', overview.counts.critical_steps),
    entry(swatch('failed'), 'failed', overview.counts.failed),
  );
}

function shell(app: App, trace: Trace, renderer: SliceTrack): m.Children {
  return [
    legend(trace),
    m(
      '.track-tools',
      commandButton(app, 'path.dim', mdiTransitConnectionHorizontal, trace.dimsOffPath),
      commandButton(app, 'processes.collapse-jobs', mdiArrowCollapseVertical),
      commandButton(app, 'processes.compact', mdiFormatLineWeight, renderer.isCompact),
    ),
  ];
}

export const processes: Plugin = {
  onTraceLoad(trace, app) {
    const renderer = new SliceTrack(trace, 'processes');
    trace.tracks.register({
      id: 'processes',
      title: trace.overview.real_processes ? 'Processes' : 'Jobs',
      help: 'Each process lies beneath its parent. Click a chevron to fold a subtree.',
      renderer,
      fills: true,
      shell: () => shell(app, trace, renderer),
    });
    const foldSelection = async () => {
      const item = itemOf(trace.selection);
      if (item?.kind === 'process') await trace.fold({action: 'toggle', process: item.id});
    };
    const toggleThinRows = async () => {
      const item = itemOf(trace.selection);
      renderer.isCompact = !renderer.isCompact;
      if (item) await trace.scrollTo(item);
    };
    trace.commands.push(
      {
        id: 'processes.fold',
        title: 'Collapse or expand the selected process',
        hotkeys: ['X'],
        run: foldSelection,
      },
      {
        id: 'processes.collapse-jobs',
        title: 'Collapse or expand every job',
        hotkeys: ['Shift+X'],
        run: () => trace.fold({action: 'toggle_jobs'}),
      },
      {id: 'processes.compact', title: 'Toggle thin rows', hotkeys: ['V'], run: toggleThinRows},
    );
    const failure = trace.overview.judgement.failures[0];
    if (!failure) return;
    trace.commands.push({
      id: 'select.failure',
      title: 'Go to the failure',
      run: () => trace.goTo({kind: 'process', id: failure.process}),
    });
  },
};
