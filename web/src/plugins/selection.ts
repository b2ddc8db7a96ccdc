import type m from 'mithril';
import type {App, Plugin} from '../core/app';
import {SELECTION_TAB} from '../core/tabs';
import type {Selection} from '../core/selection';
import type {Trace} from '../core/trace';
import type {Subject} from '../generated/protocol';
import {areaPanel} from '../panels/area';
import {causePanel} from '../panels/causes';
import {filePanel} from '../panels/file';
import {findingPanel} from '../panels/finding';
import {instantPanel} from '../panels/instant';
import {notePanel} from '../panels/note';
import {phasePanel} from '../panels/phase';
import {processPanel} from '../panels/process';
import {ledgerPanel} from '../panels/verdict';
import {hint} from '../widgets/layout';

const SUBJECTS: Record<Selection['kind'], Subject[]> = {
  nothing: [],
  process: ['order', 'files'],
  phase: [],
  file: ['files'],
  finding: ['findings'],
  ledger: ['totals'],
  cause: ['files'],
  instant: ['totals'],
  area: ['totals'],
};

function panel(app: App, trace: Trace): m.Children {
  const {selection} = trace;
  switch (selection.kind) {
    case 'nothing':
      return (
        !trace.openNote &&
        hint(
          'Nothing is selected. Click a process for its details, or drag across the timeline for totals.',
        )
      );
    case 'process':
      return processPanel(app, trace, selection.id);
    case 'phase':
      return phasePanel(trace, selection.id);
    case 'file':
      return filePanel(app, trace, selection);
    case 'finding':
      return findingPanel(app, trace, selection.index);
    case 'ledger':
      return ledgerPanel(app, trace, selection.index);
    case 'cause':
      return causePanel(app, trace, selection.index);
    case 'instant':
      return instantPanel(app, trace, selection.time);
    case 'area':
      return areaPanel(app, trace, selection.span);
  }
}

export const selection: Plugin = {
  onTraceLoad(trace, app) {
    trace.drawer.register({
      id: SELECTION_TAB,
      title: 'Current selection',
      subjects: () => SUBJECTS[trace.selection.kind],
      view: () => [notePanel(trace), panel(app, trace)],
    });
  },
};
