import type m from 'mithril';
import type {App, Plugin} from '../core/app';
import {REBUILD_TAB} from '../core/tabs';
import type {Trace} from '../core/trace';
import {auditList} from '../panels/audit';
import {causeList} from '../panels/causes';
import {editCostList} from '../panels/edit_costs';
import {choice} from '../widgets/controls';

type Section = (app: App, trace: Trace, chooser: m.Children) => m.Children;

const SECTIONS: [Section, string][] = [
  [causeList, 'Why it ran'],
  [editCostList, 'Cost of an edit'],
  [auditList, 'Audit'],
];

export const rebuild: Plugin = {
  onTraceLoad(trace, app) {
    let section: Section = causeList;
    const chooser = () => choice('Question', SECTIONS, section, (chosen) => (section = chosen));
    const view = () => section(app, trace, chooser());
    trace.drawer.register({id: REBUILD_TAB, title: 'Rebuild', subjects: () => ['files'], view});
  },
};
