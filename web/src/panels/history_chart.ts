import m from 'mithril';
import * as format from '../base/format';
import type {PastBuild} from '../generated/protocol';

/** As percentages, so that the chart fills its box without stretching its text. */
const PLOT = {left: 8, right: 98, top: 8, bottom: 86};
const MOST_POINTS = 200;

interface Chart {
  /** Newest first. */
  builds: PastBuild[];
  usual: [number, number] | null;
  open?: PastBuild;
  onPick: (build: PastBuild, event: MouseEvent) => void;
}

export const hasFailed = ({exit_code, complete}: PastBuild): boolean =>
  exit_code !== 0 || !complete;

export function dateOf({started}: PastBuild): string {
  return new Date(started).toLocaleString(undefined, {dateStyle: 'medium', timeStyle: 'medium'});
}

function tooltip(build: PastBuild): string {
  const action =
    build.file === null
      ? 'Its recording is no longer kept.'
      : 'Click to open it, or with Shift to compare it.';
  return `${build.title}: ${format.duration(build.wall_s)}\n${dateOf(build)}\n${action}`;
}

export function historyChart({builds, usual, open, onPick}: Chart): m.Children {
  const shown = builds.slice(0, MOST_POINTS).reverse();
  const longest = Math.max(...shown.map(({wall_s}) => wall_s)) || 1;
  const share = (index: number) => (shown.length > 1 ? index / (shown.length - 1) : 0.5);
  const x = (index: number) => `${PLOT.left + share(index) * (PLOT.right - PLOT.left)}%`;
  const level = (seconds: number) => PLOT.bottom - (seconds / longest) * (PLOT.bottom - PLOT.top);
  const y = (seconds: number) => `${level(seconds)}%`;
  const gridLine = (seconds: number) => [
    m('line', {x1: `${PLOT.left - 1}%`, x2: '100%', y1: y(seconds), y2: y(seconds)}),
    m('text', {x: 0, y: y(seconds), dy: 4}, seconds > 0 ? format.duration(seconds) : '0'),
  ];
  const segments = shown.map((build, index) => {
    const next = shown[index + 1];
    const ends = next && {x1: x(index), y1: y(build.wall_s), x2: x(index + 1), y2: y(next.wall_s)};
    return ends && build.series !== null && next.series === build.series && m('line.curve', ends);
  });
  const points = shown.map((build, index) => {
    const states = {
      current: build === open,
      failed: hasFailed(build),
      unusual: build.unusual !== null,
      gone: build.file === null,
    };
    const classes = Object.entries(states).flatMap(([name, holds]) => (holds ? [name] : []));
    const onclick = (event: MouseEvent) => onPick(build, event);
    const attrs = {cx: x(index), cy: y(build.wall_s), r: 5, class: classes.join(' '), onclick};
    return m('circle', attrs, m('title', tooltip(build)));
  });
  const dateLabel = (index: number, anchor: string) => {
    const build = shown[index];
    return build && m('text', {x: x(index), y: y(0), dy: 18, 'text-anchor': anchor}, dateOf(build));
  };
  return m(
    'svg.chart.history',
    {role: 'img', 'aria-label': `Wall time of the last ${format.counted(shown.length, 'build')}`},
    usual &&
      m('rect.usual', {
        x: `${PLOT.left - 1}%`,
        width: `${101 - PLOT.left}%`,
        y: y(usual[1]),
        height: `${level(usual[0]) - level(usual[1])}%`,
      }),
    [0, longest / 2, longest].map(gridLine),
    segments,
    points,
    dateLabel(0, 'start'),
    shown.length > 1 && dateLabel(shown.length - 1, 'end'),
  );
}
