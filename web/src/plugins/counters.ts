import * as format from '../base/format';
import type {Plugin} from '../core/app';
import type {Counter} from '../generated/protocol';
import {CounterTrack} from '../tracks/counter_track';

const GROUP = 'load';

const COUNTERS: Record<
  Counter,
  {title: string; help: string; describe: (value: number) => string}
> = {
  concurrency: {
    title: 'Concurrency',
    help: 'Processes that are running and have no running child. Click to list them.',
    describe: (value) => `${format.count(Math.round(value))} running`,
  },
  cores: {
    title: 'Busy cores',
    help: 'CPU time used in each second. A process can be running and yet be idle.',
    describe: (value) => `${format.decimal(value)} cores`,
  },
  memory: {
    title: 'Memory',
    help: 'The resident memory of all processes together.',
    describe: format.bytes,
  },
};

export const counters: Plugin = {
  onTraceLoad(trace) {
    trace.tracks.register({id: GROUP, title: 'Load', help: 'How busy the build kept the machine.'});
    for (const info of trace.overview.counters) {
      const {title, help, describe} = COUNTERS[info.counter];
      const renderer = new CounterTrack(trace, info, describe);
      trace.tracks.register({id: info.counter, title, help, renderer, parent: GROUP});
    }
  },
};
