import {mdiFastForwardOutline} from '@mdi/js';
import m from 'mithril';
import * as format from '../base/format';
import type {Live} from '../core/live';
import type {Trace} from '../core/trace';
import {button, swatch} from '../widgets/controls';
import {commandLine, facts, heading, hint} from '../widgets/layout';

export function liveStatus({viewport}: Trace, {progress}: Live): m.Children {
  return m(
    '.live-status',
    m('span.chip.live', 'Live'),
    m('p', m('b', format.duration(progress.elapsed_s)), ' so far. ', progress.time_left),
    !viewport.isFollowing &&
      button('Follow the end', () => viewport.reset(), mdiFastForwardOutline),
  );
}

export function liveSelection(trace: Trace): m.Children {
  const {selection, layoutVersion, overview} = trace;
  if (selection.kind !== 'process')
    return hint('Click a job. Totals come when the build has ended.');
  const details = trace.latest('live_process', selection.id, layoutVersion);
  if (!details) return null;
  const {process, command, cwd, ending} = details;
  return [
    heading([swatch(overview.colours[process.colour] ?? ''), m('span.name', process.label)]),
    command !== null && commandLine(command),
    facts([
      ['Status', ending ?? 'Running'],
      ['Duration', format.duration(process.duration_s)],
      ['Start', format.timestamp(process.start_s)],
      ['Directory', cwd],
    ]),
    hint('Its files, dependencies and slack come when the build has ended.'),
  ];
}
