import type {Plugin} from '../core/app';
import {areaPanel} from '../panels/area';

export const totals: Plugin = {
  onTraceLoad(trace, app) {
    trace.drawer.register({id: 'totals', title: 'Totals', view: () => areaPanel(app, trace)});
  },
};
