import type {Plugin} from '../core/app';
import {areaPanel} from '../panels/area';

export const totals: Plugin = {
  onTraceLoad(trace, app) {
    trace.drawer.register({
      id: 'totals',
      title: 'Totals',
      subjects: () => ['totals'],
      view: () => areaPanel(app, trace),
    });
  },
};
