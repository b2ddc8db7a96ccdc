import m from 'mithril';
import * as format from '../base/format';

/** As percentages, so that the chart fills its box without stretching its text. */
const PLOT = {left: 5, right: 95, top: 12, bottom: 80};

interface Chart {
  points: [cores: number, seconds: number][];
  /** The critical path's length, below which no point can fall. */
  floor?: number;
  current: number | null;
  onPick: (cores: number) => void;
}

export function scalingChart({points, floor, current, onPick}: Chart): m.Children {
  const longest = Math.max(floor ?? 0, ...points.map(([, seconds]) => seconds)) || 1;
  const x = (index: number) =>
    `${PLOT.left + (index / (points.length - 1)) * (PLOT.right - PLOT.left)}%`;
  const y = (seconds: number) => `${PLOT.bottom - (seconds / longest) * (PLOT.bottom - PLOT.top)}%`;
  const level = (selector: string, seconds: number) =>
    m(selector, {x1: '0%', x2: '100%', y1: y(seconds), y2: y(seconds)});
  const segments = points.map(([, seconds], index) => {
    const next = points[index + 1];
    return (
      next && m('line.curve', {x1: x(index), y1: y(seconds), x2: x(index + 1), y2: y(next[1])})
    );
  });
  const marks = points.map(([cores, seconds], index) =>
    m(
      'g',
      {'data-cores': cores},
      m('circle', {
        cx: x(index),
        cy: y(seconds),
        r: 4.5,
        class: cores === current ? 'current' : '',
        onclick: () => onPick(cores),
      }),
      m(
        'text.value',
        {x: x(index), y: y(seconds), dy: -10, 'text-anchor': 'middle'},
        format.duration(seconds),
      ),
      m(
        'text',
        {x: x(index), y: y(0), dy: 15, 'text-anchor': 'middle'},
        index === 0 ? format.counted(cores, 'core') : cores,
      ),
    ),
  );
  return m(
    'svg.chart',
    {role: 'img', 'aria-label': 'Predicted time against cores'},
    level('line', 0),
    floor !== undefined && [
      level('line.floor', floor),
      m(
        'text.floor-label',
        {x: '100%', y: y(0), dy: 31, 'text-anchor': 'end'},
        `- - critical path, ${format.duration(floor)}`,
      ),
    ],
    segments,
    marks,
  );
}
