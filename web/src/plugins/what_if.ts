import {mdiClose} from '@mdi/js';
import m from 'mithril';
import * as format from '../base/format';
import type {Plugin} from '../core/app';
import type {Trace} from '../core/trace';
import type {Forecast, ProcessRef} from '../generated/protocol';
import {scalingChart} from '../panels/scaling_chart';
import {button, choice, iconButton, prose, warningNotice} from '../widgets/controls';
import {card, columns, figures, hint} from '../widgets/layout';
import {processLink} from '../widgets/links';

const TAB = 'what-if';
const STOPS = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256];
const MOST = 65_536;
const FACTORS: [number, string][] = [
  [1.25, '1.25×'],
  [2, '2×'],
  [4, '4×'],
  [10, '10×'],
];

function countIn(text: string): number | null {
  const count = /^\s*\d+\s*$/.test(text) ? Number(text) : 0;
  return count >= 1 && count <= MOST ? count : null;
}

/** Null stands for what was recorded. */
class WhatIf {
  private cores: number | null = null;
  private jobs: number | null = null;
  /** What is in each box, which may be no count yet. */
  private typed = {cores: '', jobs: ''};
  private factor = 2;
  fasterJob?: ProcessRef;

  constructor(private readonly trace: Trace) {}

  view(): m.Children {
    const {trace, cores, jobs, factor, fasterJob} = this;
    const faster = fasterJob ? {process: fasterJob.id, factor} : null;
    const forecast = trace.latest('what_if', {cores, jobs, faster});
    const points = trace.latest('scaling', faster);
    const onPick = (count: number) => this.type({cores: String(count), jobs: String(count)});
    const floor = faster ? undefined : trace.overview.critical_path_s;
    return columns(
      [
        forecast && this.outcome(forecast),
        m(
          '.controls',
          this.slider('Cores', 'cores', trace.overview.cores),
          this.slider('Jobs at once', 'jobs', forecast?.slots ?? trace.overview.slots),
        ),
        this.complaint(),
        this.fasterControl(),
        forecast &&
          card(
            'Assumptions',
            m(
              'ul.bullets.muted',
              forecast.prediction.assumptions
                // That one is among the limits above.
                .filter((text) => text !== trace.overview.order_note)
                .map((text) => m('li', prose(text))),
            ),
          ),
      ],
      card(
        'With as many jobs as cores',
        points && scalingChart({points, floor, current: cores === jobs ? cores : null, onPick}),
      ),
    );
  }

  private type(texts: Partial<typeof this.typed>): void {
    Object.assign(this.typed, texts);
    [this.cores, this.jobs] = [countIn(this.typed.cores), countIn(this.typed.jobs)];
  }

  private complaint(): m.Children {
    const wrong = Object.values(this.typed).find((it) => it.trim() !== '' && countIn(it) === null);
    const message = `${wrong ?? ''} is no whole number from 1 to ${format.count(MOST)}, so it is not used.`;
    return wrong !== undefined && warningNotice({message});
  }

  private outcome({prediction, change_s}: Forecast): m.Children {
    const isChanged = this.cores !== null || this.jobs !== null || this.fasterJob !== undefined;
    const change = m(
      'span',
      {class: change_s < 0 ? 'better' : change_s > 0 ? 'worse' : ''},
      format.change(change_s),
    );
    const reset = () => {
      this.type({cores: '', jobs: ''});
      this.fasterJob = undefined;
    };
    return m(
      '.toolbar',
      figures([
        ['Predicted', format.duration(prediction.wall_s), isChanged && change],
        ['Range', prediction.range_s.map((time) => format.duration(time)).join(' to ')],
        [
          'Recorded',
          format.duration(this.trace.overview.wall_s),
          `replays in ${format.duration(prediction.baseline_wall_s)}`,
        ],
        ['Predicted memory', format.bytes(prediction.peak_memory_bytes)],
      ]),
      isChanged && m('.actions', button('Reset', reset)),
    );
  }

  private slider(label: string, key: 'cores' | 'jobs', recorded: number | null): m.Children {
    const shown = this[key] ?? recorded ?? MOST;
    const textIn = ({target}: InputEvent) => (target as HTMLInputElement).value;
    return [
      m('span', label),
      m('input[type=range]', {
        'aria-label': `${label} slider`,
        'aria-valuetext': String(shown),
        max: STOPS.length - 1,
        value: STOPS.findLastIndex((stop) => stop <= shown),
        oninput: (event: InputEvent) => this.type({[key]: String(STOPS[Number(textIn(event))])}),
      }),
      m('input[type=text]', {
        'aria-label': label,
        inputmode: 'numeric',
        placeholder: recorded ?? 'any',
        value: this.typed[key],
        oninput: (event: InputEvent) => this.type({[key]: textIn(event)}),
      }),
    ];
  }

  private fasterControl(): m.Children {
    if (!this.fasterJob) return hint('To try a faster job, select it and click “What if faster?”.');
    return m(
      '.toolbar',
      processLink(this.trace, this.fasterJob),
      choice('Speed', FACTORS, this.factor, (factor) => (this.factor = factor)),
      'as fast',
      iconButton(mdiClose, 'Leave its speed as recorded', () => (this.fasterJob = undefined)),
    );
  }
}

export const whatIf: Plugin = {
  onTraceLoad(trace, app) {
    const state = new WhatIf(trace);
    trace.drawer.register({
      id: TAB,
      title: 'What-if',
      subjects: () => ['order'],
      view: () => state.view(),
    });
    const speedUpSelection = async () => {
      const {selection} = trace;
      if (selection.kind !== 'process') {
        app.say('Select a process first');
        return;
      }
      state.fasterJob = (await trace.engine.ask('dependencies', selection.id)).job;
      trace.drawer.show(TAB);
    };
    trace.commands.push({
      id: 'what-if.selection',
      title: 'What if the selected job were faster?',
      run: speedUpSelection,
    });
  },
};
