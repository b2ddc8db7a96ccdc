import type {Plugin} from '../core/app';
import {itemOf} from '../core/selection';
import {phaseTables} from '../panels/phase_tables';

const TAB = 'phases';

export const phases: Plugin = {
  onTraceLoad(trace, app) {
    if (trace.overview.counts.phases === 0 && !trace.overview.compiler_traces) return;
    const view = () => {
      const summary = trace.latest('build_phases', null);
      return summary && phaseTables(app, trace, summary);
    };
    const title = trace.overview.has_stacks ? 'Functions' : 'Compiler phases';
    trace.drawer.register({id: TAB, title, subjects: () => ['phases'], view});
    // A profile of one tool has little else to show.
    if (
      !trace.overview.real_processes &&
      (trace.overview.counts.processes === 1 || trace.overview.has_stacks)
    )
      trace.drawer.home = TAB;
    const toggleThreads = async () => {
      const item = itemOf(trace.selection);
      if (!item) return;
      const process =
        item.kind === 'process' ? item.id : (await trace.engine.ask('phase', item.id)).process.id;
      await trace.fold({action: 'toggle_threads', process});
    };
    trace.commands.push({
      id: 'phases.threads',
      title: 'Show or hide the compiler’s threads',
      hotkeys: ['T'],
      run: toggleThreads,
    });
  },
};
