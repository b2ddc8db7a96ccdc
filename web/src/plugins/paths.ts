import m from 'mithril';
import * as format from '../base/format';
import type {App, Plugin} from '../core/app';
import type {Trace} from '../core/trace';
import type {PathRow} from '../generated/protocol';
import {SliceTrack} from '../tracks/slice_track';
import {choice, prose} from '../widgets/controls';
import {fileLink, processLink} from '../widgets/links';
import {column, table, type Column} from '../widgets/table';

type Path = 'critical_path' | 'observed_path';

const PATHS: [Path, string][] = [
  ['critical_path', 'Critical path'],
  ['observed_path', 'Observed path'],
];
const HELP: Record<Path, string> = {
  critical_path:
    'The longest chain of dependencies. No number of cores makes the build shorter than this.',
  observed_path: 'The chain that this run really waited on, for inputs or for free slots.',
};

function reason({step}: PathRow, path: Path): string {
  if (path === 'observed_path' && step.waited_for === 'slot') return 'a free slot';
  if (path === 'observed_path' && step.waited_for === 'driver') return 'its driver';
  if (path === 'observed_path' && step.waited_for === 'queue') return 'a machine';
  return step.reason ?? '';
}

function stepTable(app: App, trace: Trace, path: Path, toolbar: m.Children): m.Children {
  const measures: Column<PathRow>[] =
    path === 'critical_path'
      ? [
          column.seconds('On the path', ({step}) => step.path_s, {
            hasBars: true,
            help: 'Its time with a core to itself, up to where the next step can start',
          }),
          column.seconds('Potential gain', ({step}) => step.potential_gain_s, {
            help: 'How much the path would shrink if it took no time',
          }),
        ]
      : [
          column.seconds('Duration', ({process}) => process.duration_s, {hasBars: true}),
          column.seconds('Delay', ({step}) => step.waited_s, {
            help: 'How long after its inputs were ready it started',
          }),
        ];
  return table<PathRow>({
    app,
    title: 'Steps',
    toolbar,
    rows: trace.latest('path', path) ?? [],
    columns: [
      column.text(
        'Step',
        ({process}) => process.label,
        ({process}) => processLink(trace, process),
      ),
      column.text(
        'Waited for',
        (row) => row.via?.path ?? reason(row, path),
        (row) => (row.via ? fileLink(trace, row.via) : m('span.muted', prose(reason(row, path)))),
      ),
      column.seconds('Start', ({process}) => process.start_s, {
        show: ({process}) => format.timestamp(process.start_s),
      }),
      ...measures,
    ],
  });
}

export const paths: Plugin = {
  onTraceLoad(trace, app) {
    for (const [id, title] of PATHS) {
      const nesting = id === 'critical_path' ? {startsCollapsed: true} : {parent: 'critical_path'};
      trace.tracks.register({
        id,
        title,
        help: HELP[id],
        renderer: new SliceTrack(trace, id),
        ...nesting,
      });
    }
    let path: Path = 'critical_path';
    const view = () => {
      const toolbar = [
        choice('Path', PATHS, path, (chosen) => (path = chosen)),
        m('span.muted', HELP[path]),
      ];
      return stepTable(app, trace, path, toolbar);
    };
    trace.drawer.register({id: 'paths', title: 'Critical path', subjects: () => ['order'], view});
    trace.commands.push({
      id: 'path.dim',
      title: 'Dim all but the critical path',
      hotkeys: ['C'],
      run: () => void (trace.dimsOffPath = !trace.dimsOffPath),
    });
  },
};
