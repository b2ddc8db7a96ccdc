import {mdiClose, mdiFolderOpenOutline, mdiSwapHorizontal} from '@mdi/js';
import m from 'mithril';
import * as format from '../base/format';
import type {App, Plugin} from '../core/app';
import {problemWith} from '../core/problem';
import {recordingOfFile, type Recording} from '../core/recording';
import {redraw} from '../core/scheduler';
import {NOTHING} from '../core/selection';
import type {Trace} from '../core/trace';
import type {ComparedSide} from '../generated/protocol';
import {diffPanel} from '../panels/diff';
import {button, limitNotice, warningNotice} from '../widgets/controls';
import {hint} from '../widgets/layout';

const TAB = 'compare';

export function compareWith(app: App, name: string, read: () => Promise<Recording>): void {
  const {trace} = app;
  if (!trace) return;
  app.problem = undefined;
  // The causes are worked out anew.
  if (trace.selection.kind === 'cause') trace.select(NOTHING);
  trace.drawer.show(TAB);
  read()
    .then((other) => trace.comparison.compareWith(other))
    .catch((error: unknown) => (app.problem = problemWith(`compare with ${name}`, error)))
    .finally(redraw);
}

export function compareWithFile(app: App, [file, ...others]: File[]): void {
  if (!file) return;
  const leftOut = others.map(({name}) => name).join(', ');
  if (leftOut) app.say(`Comparing with ${file.name} alone. Left out: ${leftOut}`);
  compareWith(app, file.name, async () => {
    await app.trace?.engine.call('checkFileSize', file.size);
    return recordingOfFile(file);
  });
}

function side(
  title: string,
  facts: ComparedSide,
  recording: Recording,
  isOpen: boolean,
): m.Children {
  const {command, cwd, started_unix_ms, limits} = facts;
  const date = started_unix_ms !== null && format.date(started_unix_ms);
  return m(
    'section.side',
    {'aria-label': title},
    m(
      'p',
      m('span.muted', `${title} `),
      m('b', recording.name),
      isOpen && m('span.chip', 'on the timeline'),
      ' ',
      date,
    ),
    m('p.side-command', {title: command}, cwd !== null && m('span.muted', `${cwd} $ `), command),
    recording.notice !== undefined && warningNotice({message: recording.notice}),
    limits.map(limitNotice),
  );
}

function panel(app: App, trace: Trace): m.Children {
  const {comparison, recording} = trace;
  const {other, previous, result} = comparison;
  const choose = button(
    other ? 'Choose another' : 'Choose a recording',
    () => app.run('compare.choose'),
    mdiFolderOpenOutline,
  );
  if (comparison.isLoading) return hint('Comparing…');
  if (!other || !result) {
    return m(
      '.invitation',
      {'data-drop': 'compare'},
      m('h2', 'Did my change help?'),
      hint('Drop a second recording here to see what got slower, faster, appeared or vanished.'),
      m(
        '.actions',
        choose,
        previous &&
          button(`Compare with ${previous.name}`, () =>
            compareWith(app, previous.name, () => Promise.resolve(previous)),
          ),
      ),
    );
  }
  const [before, after] = result.is_open_first ? [recording, other] : [other, recording];
  return [
    m(
      '.sides',
      side('From', result.before, before, result.is_open_first),
      side('To', result.after, after, !result.is_open_first),
      m(
        '.actions',
        button('Swap', () => comparison.swap(), mdiSwapHorizontal),
        choose,
        button('End', () => comparison.compareWith(undefined), mdiClose),
      ),
    ),
    diffPanel(app, trace, result),
  ];
}

export const compare: Plugin = {
  onTraceLoad(trace, app) {
    trace.drawer.register({
      id: TAB,
      title: 'Compare',
      subjects: () => (trace.comparison.result ? [] : ['totals']),
      view: () => panel(app, trace),
    });
    trace.commands.push({
      id: 'compare.choose',
      title: 'Compare with another recording',
      run: () => app.pickFile((files) => compareWithFile(app, files)),
    });
  },
};
