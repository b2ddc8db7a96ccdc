import {mdiContentCopy, mdiMagnifyPlusOutline, mdiRayStartArrow, mdiSpeedometer} from '@mdi/js';
import m from 'mithril';
import * as format from '../base/format';
import type {App} from '../core/app';
import type {Trace} from '../core/trace';
import type {Dependencies, Neighbour, Listed, ProcessDetails} from '../generated/protocol';
import {button, choice, swatch, prose} from '../widgets/controls';
import {card, columns, commandLine, heading, remainder} from '../widgets/layout';
import {fileLink, processLink} from '../widgets/links';
import {column, table} from '../widgets/table';
import {jobReason} from './causes';
import {processFacts} from './process_facts';
import {processFiles} from './process_files';
import {processPhases} from './phase';
import {processTable} from './process_table';

/** A longer command comes after the facts, which it would push out of sight. */
const SHORT_COMMAND = 400;

type Section = 'details' | 'files' | 'dependencies' | 'children' | 'phases';

/** Kept from one process to the next, so that they can be compared. */
let chosenSection: Section = 'details';

function dependencyTables(app: App, trace: Trace, {inputs, outputs}: Dependencies): m.Children {
  const list = (title: string, edges: Listed<Neighbour>, empty: string) => [
    table<Neighbour>({
      app,
      title,
      empty,
      rows: edges.shown,
      columns: [
        column.text(
          'Job',
          ({process}) => process.label,
          ({process}) => processLink(trace, process),
        ),
        column.text(
          'Why',
          ({file, reason}) => file?.path ?? reason,
          ({file, reason}) => (file ? fileLink(trace, file) : m('span.muted', prose(reason))),
        ),
      ],
    }),
    remainder(edges),
  ];
  const seesFiles = trace.overview.file_events;
  const unknown = 'None is known, and its files were not recorded.';
  return columns(
    list('Depends on', inputs, seesFiles ? 'It read nothing that another job made.' : unknown),
    list('Needed by', outputs, seesFiles ? 'No other job read what it made.' : unknown),
  );
}

function details(trace: Trace, process: ProcessDetails, dependencies: Dependencies): m.Children {
  const {command, flags, execs} = process;
  const isShort = command !== null && command.length <= SHORT_COMMAND;
  return [
    isShort && commandLine(command),
    flags.length > 0 &&
      m(
        'ul.chips',
        {'aria-label': 'Notable flags'},
        flags.map(({flag, meaning}) => m('li.chip', m('b', flag), ` ${meaning}`)),
      ),
    processFacts(trace, process, dependencies),
    command !== null && !isShort && commandLine(command),
    jobReason(trace, process.process.id),
    execs.length > 1 &&
      card(
        'Exec chain',
        execs.map((exec) => [
          m('p.muted', `${exec.exe ?? 'Unknown program'}, from ${format.timestamp(exec.start_s)}`),
          m('pre.command-line', exec.command),
        ]),
      ),
  ];
}

function phasesWithin(app: App, trace: Trace, {process, with_phases}: ProcessDetails): m.Children {
  const [first, ...others] = with_phases;
  if (!first) return null;
  const links = others.map((other) => processLink(trace, other));
  return [
    m(
      'p.links',
      first.id !== process.id && ['These are the phases of', processLink(trace, first)],
      links.length > 0 && [m('span.muted', 'Also with phases:'), links],
    ),
    processPhases(app, trace, first.id),
  ];
}

function sectionsOf(
  trace: Trace,
  process: ProcessDetails,
  {inputs, outputs}: Dependencies,
): [Section, string][] {
  const sections: [Section, string, boolean][] = [
    ['details', 'Details', true],
    ['files', 'Files', trace.overview.counts.file_events > 0],
    ['dependencies', 'Dependencies', inputs.total + outputs.total > 0],
    ['children', 'Children', process.children.total > 0],
    ['phases', 'Phases', process.with_phases.length > 0],
  ];
  return sections.filter(([, , applies]) => applies).map(([section, title]) => [section, title]);
}

export function processPanel(app: App, trace: Trace, id: number): m.Children {
  const process = trace.latest('process', id, trace.layoutVersion);
  const dependencies = trace.latest('dependencies', id);
  if (!process || !dependencies) return null;
  const {
    process: {label, colour, failed},
    runnable,
    children,
  } = process;
  const sections = sectionsOf(trace, process, dependencies);
  const section = sections.some(([each]) => each === chosenSection) ? chosenSection : 'details';
  const content: Record<Section, () => m.Children> = {
    details: () => details(trace, process, dependencies),
    files: () => processFiles(app, trace, id),
    dependencies: () => dependencyTables(app, trace, dependencies),
    children: () => processTable(app, trace, 'Children', children),
    phases: () => phasesWithin(app, trace, process),
  };
  const hasArrows = sections.some(([each]) => each === 'dependencies');
  return [
    heading(
      [
        swatch(trace.overview.colours[colour] ?? ''),
        m('span.name', {title: label}, label),
        failed && m('span.chip.failure', process.status),
        process.is_critical && m('span.chip.critical', 'critical'),
      ],
      sections.length > 1 &&
        choice('Section', sections, section, (chosen) => (chosenSection = chosen)),
      button('Zoom to it', () => trace.zoomToSelection(), mdiMagnifyPlusOutline),
      runnable !== null &&
        button('Copy command', () => app.copy(runnable, 'the command'), mdiContentCopy),
      hasArrows &&
        button(
          'Show on timeline',
          () => trace.flows.toggleAll(),
          mdiRayStartArrow,
          trace.flows.showsAll,
        ),
      button('What if faster?', () => app.run('what-if.selection'), mdiSpeedometer),
    ),
    content[section](),
  ];
}
