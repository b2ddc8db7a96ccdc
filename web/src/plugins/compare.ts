import {mdiFolderOpenOutline, mdiSwapHorizontal} from '@mdi/js';
import m from 'mithril';
import type {App, Plugin} from '../core/app';
import {NOTHING} from '../core/selection';
import type {Recording} from '../core/storage';
import type {Trace} from '../core/trace';
import {diffPanel} from '../panels/diff';
import {button} from '../widgets/controls';
import {heading, hint} from '../widgets/layout';

const TAB = 'compare';

export function compareWith(app: App, other: Recording, isLater = false): void {
  app.problem = undefined;
  // The causes are worked out anew.
  if (app.trace?.selection.kind === 'cause') app.trace.select(NOTHING);
  app.trace?.drawer.show(TAB);
  app.trace?.comparison.compareWith(other, isLater).catch((error: unknown) => app.fail(error));
}

function panel(app: App, trace: Trace): m.Children {
  const {comparison, recording} = trace;
  const {other, previous, result, isSwapped} = comparison;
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
        previous && button(`Compare with ${previous.name}`, () => compareWith(app, previous)),
      ),
    );
  }
  const [before, after] = isSwapped ? [recording, other] : [other, recording];
  return [
    heading(
      [
        m('span.muted', 'From'),
        m('span.name', before.name),
        m('span.muted', 'to'),
        m('span.name', after.name),
      ],
      button('Swap', () => comparison.setSwapped(!isSwapped), mdiSwapHorizontal),
      choose,
    ),
    diffPanel(app, trace, result),
  ];
}

export const compare: Plugin = {
  onTraceLoad(trace, app) {
    trace.drawer.register({id: TAB, title: 'Compare', view: () => panel(app, trace)});
    trace.commands.push({
      id: 'compare.choose',
      title: 'Compare with another recording',
      run: () => app.pickFile((file) => compareWith(app, {name: file.name, content: file})),
    });
  },
};
