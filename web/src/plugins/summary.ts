import {mdiChevronRight, mdiInformationOutline} from '@mdi/js';
import m from 'mithril';
import * as format from '../base/format';
import type {Plugin} from '../core/app';
import {SUMMARY_TAB} from '../core/tabs';
import type {Trace} from '../core/trace';
import type {Finding, Order, Overview} from '../generated/protocol';
import {gain} from '../panels/finding';
import {stageTable} from '../panels/stages';
import {failureList, ledgerBar, verdictLine} from '../panels/verdict';
import {icon, prose} from '../widgets/controls';
import {card, figures} from '../widgets/layout';
import {link, processLink} from '../widgets/links';

const ORDER_NAMES: Record<Order, string> = {
  declared: 'Declared',
  partial: 'Partly known',
  guessed: 'Guessed',
};

function headline(overview: Overview): m.Children {
  const {
    wall_s,
    critical_path_s,
    critical_share,
    cores,
    cores_used,
    cpu_s,
    peak_memory_bytes,
    counts,
  } = overview;
  type Figure = Parameters<typeof figures>[0][number];
  const known = (value: number | null, figure: Figure) => (value === null ? [] : [figure]);
  return figures([
    ['Wall time', format.duration(wall_s)],
    [
      'Critical path',
      format.duration(critical_path_s),
      critical_share !== null && format.percent(critical_share),
    ],
    ['Order', m('span', {title: overview.order_note}, ORDER_NAMES[overview.order])],
    ...known(cores_used, [
      'Cores used',
      format.decimal(cores_used),
      cores !== null && `of ${format.count(cores)}`,
    ]),
    ...known(cpu_s, ['CPU time', format.duration(cpu_s)]),
    ...known(peak_memory_bytes, ['Peak memory', format.bytes(peak_memory_bytes)]),
    overview.real_processes
      ? ['Processes', format.count(counts.processes), `in ${format.counted(counts.jobs, 'job')}`]
      : ['Jobs', format.count(counts.jobs)],
  ]);
}

function findingButton(trace: Trace, finding: Finding, index: number): m.Children {
  return m(
    'button.finding',
    {onclick: () => trace.showFinding(index), title: 'Show the evidence'},
    gain(finding),
    m(
      'span.finding-text',
      m('span', prose(finding.summary)),
      m('span.muted', prose(finding.fix.text)),
      finding.caveat !== null && m('i.muted', finding.caveat),
    ),
    icon(mdiChevronRight),
  );
}

function findings(trace: Trace): m.Children {
  const all = trace.findings;
  if (!all) return null;
  const {judgement, least_saving_s, caches} = trace.overview;
  const isPartial = ['failed', 'incomplete'].includes(judgement.verdict.kind);
  if (isPartial && all.length === 0) return null;
  const none = m(
    '.notice',
    icon(mdiInformationOutline),
    m('p', `No known fix gains ${format.duration(least_saving_s)} or more.`),
  );
  return card(
    'Findings',
    m(
      '.findings',
      all.length === 0 && none,
      all.map((finding, index) => findingButton(trace, finding, index)),
      caches.map(({message}) => m('p.muted', message)),
    ),
  );
}

function biggestSteps(trace: Trace): m.Children {
  const {biggest_steps, counts} = trace.overview;
  if (biggest_steps.length === 0) return null;
  const rows = biggest_steps.map(({process, step, share}) =>
    m(
      'tr',
      m('td', processLink(trace, process)),
      m('td.number.bar', {style: {'--share': format.percent(share)}}, format.duration(step.path_s)),
    ),
  );
  const showAll = link(`All ${format.count(counts.critical_steps)} steps`, () =>
    trace.drawer.show('paths'),
  );
  return card(
    'Biggest steps of the critical path',
    m('table', m('tbody', rows)),
    counts.critical_steps > rows.length && m('p', showAll),
  );
}

export const summary: Plugin = {
  onTraceLoad(trace, app) {
    const view = () => [
      verdictLine(trace),
      m('.at-a-glance', headline(trace.overview), ledgerBar(trace)),
      stageTable(app, trace),
      m(
        '.columns.narrow-last',
        m('.stack', failureList(trace), findings(trace)),
        m('.stack', biggestSteps(trace)),
      ),
    ];
    trace.drawer.register({id: SUMMARY_TAB, title: 'Summary', subjects: () => ['findings'], view});
  },
};
