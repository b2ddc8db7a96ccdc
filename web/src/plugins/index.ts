import type {Plugin} from '../core/app';
import {compare} from './compare';
import {counters} from './counters';
import {files} from './files';
import {history} from './history';
import {live} from './live';
import {navigation} from './navigation';
import {notes} from './notes';
import {paths} from './paths';
import {perfetto} from './perfetto';
import {phases} from './phases';
import {processes} from './processes';
import {query} from './query';
import {rebuild} from './rebuild';
import {selection} from './selection';
import {summary} from './summary';
import {totals} from './totals';
import {warnings} from './warnings';
import {whatIf} from './what_if';
import {workspace} from './workspace';

/** Tracks, tabs and commands appear in this order. */
export const PLUGINS: Plugin[] = [
  files,
  live,
  summary,
  selection,
  navigation,
  paths,
  counters,
  processes,
  notes,
  totals,
  phases,
  whatIf,
  rebuild,
  compare,
  history,
  query,
  warnings,
  perfetto,
  workspace,
];
