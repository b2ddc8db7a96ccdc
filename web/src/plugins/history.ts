import m from 'mithril';
import * as format from '../base/format';
import type {App, Plugin} from '../core/app';
import {readRecording} from '../core/fetch';
import {BuildHistory} from '../core/history';
import {readRoute} from '../core/route';
import type {History, PastBuild, Series} from '../generated/protocol';
import {dateOf, hasFailed, historyChart} from '../panels/history_chart';
import {warningNotice} from '../widgets/controls';
import {heading, hint} from '../widgets/layout';
import {link} from '../widgets/links';
import {column, table, type Column} from '../widgets/table';
import {compareWith} from './compare';

const TAB = 'history';
const ALL = -1;
const SHORT_COMMIT = 8;

function outcome(build: PastBuild): string | null {
  if (hasFailed(build)) return build.complete ? 'failed' : 'incomplete';
  return build.unusual && `unusually ${build.unusual}`;
}

function trend({count, usual_s, trend_percent}: Series): string {
  const parts = [
    format.counted(count, 'build'),
    usual_s && `usually ${usual_s.map(format.duration).join(' to ')}`,
    trend_percent !== null &&
      `${trend_percent > 0 ? '+' : ''}${trend_percent.toFixed(0)}% from the oldest to the newest`,
  ];
  return parts.filter(Boolean).join(', ');
}

class HistoryPanel {
  /** An index among the series, once the user has chosen. */
  private chosen?: number;

  constructor(
    private readonly app: App,
    readonly history: BuildHistory,
  ) {}

  view(): m.Children {
    const {listing, problem} = this.history;
    const notice = problem !== undefined && warningNotice({message: problem});
    if (!listing) return notice || hint('Loading…');
    const open = this.openBuild(listing);
    const hasCompany = (listing.series[open?.series ?? ALL]?.count ?? 0) > 1;
    const index = (this.chosen ??= hasCompany ? (open?.series ?? ALL) : ALL);
    const series = listing.series[index];
    const builds = listing.builds.filter((build) => !series || build.series === index);
    const onPick = (build: PastBuild, {shiftKey}: MouseEvent) =>
      shiftKey ? this.compare(build) : this.open(build);
    return [
      heading([this.chooser(listing, index), series && m('span.muted', trend(series))]),
      notice,
      listing.warnings.map(warningNotice),
      m('section.card', historyChart({builds, usual: series?.usual_s ?? null, open, onPick})),
      table({app: this.app, title: 'Builds', columns: this.columns(open), rows: builds}),
    ];
  }

  private openBuild({builds}: History): PastBuild | undefined {
    const url = this.app.trace?.recording.source.url;
    const href = url === undefined ? undefined : new URL(url, location.href).href;
    return href === undefined
      ? undefined
      : builds.find((it) => this.history.urlOf(it)?.href === href);
  }

  private chooser({builds, series}: History, index: number): m.Children {
    const onchange = ({target}: Event) =>
      (this.chosen = Number((target as HTMLSelectElement).value));
    const option = (value: number, title: string) =>
      m('option', {value, selected: value === index}, title);
    return m(
      'select',
      {'aria-label': 'Builds to show', onchange},
      option(ALL, `All ${format.counted(builds.length, 'build')}`),
      series.map(({title, count}, value) => count > 1 && option(value, title)),
    );
  }

  private columns(open?: PastBuild): Column<PastBuild>[] {
    const actions = (build: PastBuild): m.Children => {
      if (build === open) return m('b', 'shown above');
      if (build.file === null) return m('span.muted', 'times only');
      const compare = link('Compare', () => this.compare(build));
      return m(
        'span.links',
        link('Open', () => this.open(build)),
        compare,
      );
    };
    return [
      column.text('Started', ({started}) => started, dateOf),
      column.text('Recording', ({file}) => (file === null ? 'times only' : 'kept'), actions),
      column.seconds('Wall time', ({wall_s}) => wall_s, {hasBars: true}),
      column.seconds('CPU time', ({cpu_s}) => cpu_s),
      column.count('Jobs', ({job_count}) => job_count),
      column.text('Commit', ({commit}) => commit?.slice(0, SHORT_COMMIT) ?? null),
      column.text('Command', ({title}) => title),
      column.text('Outcome', outcome),
    ];
  }

  private open(build: PastBuild): void {
    const url = this.history.urlOf(build);
    if (url) void this.app.router.openUrl(url.href, {tab: TAB});
  }

  private compare(build: PastBuild): void {
    const url = this.history.urlOf(build);
    if (url) compareWith(this.app, 'that build', () => readRecording({url: url.href}));
  }
}

let panel: HistoryPanel | undefined;

export const history: Plugin = {
  onTraceLoad(trace, app) {
    const address = readRoute().history;
    if (address === undefined || !URL.canParse(address, location.href)) return;
    if (panel?.history.address !== address)
      panel = new HistoryPanel(app, new BuildHistory(address));
    trace.drawer.register({id: TAB, title: 'History', view: () => panel?.view()});
  },
};
