import type {Plugin} from '../core/app';
import {itemOf, NOTHING} from '../core/selection';
import type {Trace} from '../core/trace';
import type {Direction} from '../generated/protocol';

async function step(trace: Trace, direction: Direction): Promise<void> {
  const isAlongRow = direction === 'previous' || direction === 'next';
  const lane = isAlongRow ? trace.lane : 'processes';
  const item = await trace.engine.ask('neighbour', {
    lane,
    from: itemOf(trace.selection) ?? null,
    direction,
  });
  if (item) await trace.goTo(item, lane);
}

/** The first press centres the selection, and the second makes it fill the view. */
function focuser(trace: Trace): () => Promise<void> {
  const {viewport} = trace;
  let last: {selection: unknown; visible: unknown} | undefined;
  return async () => {
    const {selection} = trace;
    const span = await trace.selectedSpan();
    if (!span) return;
    if (trace.drawer.size === 'full') trace.drawer.toggle('full');
    const isRepeat = last?.selection === selection && last.visible === viewport.visible;
    if (isRepeat && span.end > span.start) viewport.fit(span);
    else viewport.centre(span);
    last = {selection, visible: viewport.visible};
    const item = itemOf(selection);
    if (item) await trace.scrollTo(item, trace.lane);
  };
}

export const navigation: Plugin = {
  onTraceLoad(trace, app) {
    const {viewport, search, flows} = trace;
    const selectRange = async () => {
      const span = await trace.selectedSpan();
      if (span && span.end > span.start) trace.select({kind: 'area', span});
    };
    const deselect = () => {
      if (trace.selection.kind === 'nothing' && !trace.openNote) {
        search.setText('');
        app.omnibox.reset();
      }
      app.problem = undefined;
      trace.select(trace.openNote ? trace.selection : NOTHING);
    };
    trace.commands.push(
      {id: 'search', title: 'Search', hotkeys: ['/'], run: () => app.omnibox.focus(search.text)},
      {
        id: 'search.next',
        title: 'Go to the next match',
        hotkeys: ['Enter'],
        run: () => search.step(1),
      },
      {
        id: 'search.previous',
        title: 'Go to the previous match',
        hotkeys: ['Shift+Enter'],
        run: () => search.step(-1),
      },
      {
        id: 'view.focus',
        title: 'Centre the selection; again to fit it',
        hotkeys: ['F'],
        run: focuser(trace),
      },
      {id: 'view.fit', title: 'Show the whole build', hotkeys: ['0'], run: () => viewport.reset()},
      {
        id: 'select.previous',
        title: 'Select the previous in the row',
        hotkeys: [','],
        run: () => step(trace, 'previous'),
      },
      {
        id: 'select.next',
        title: 'Select the next in the row',
        hotkeys: ['.'],
        run: () => step(trace, 'next'),
      },
      {
        id: 'select.above',
        title: 'Select in the row above',
        hotkeys: ['K'],
        run: () => step(trace, 'above'),
      },
      {
        id: 'select.below',
        title: 'Select in the row below',
        hotkeys: ['J'],
        run: () => step(trace, 'below'),
      },
      {
        id: 'select.parent',
        title: 'Select the parent',
        hotkeys: ['P'],
        run: () => step(trace, 'parent'),
      },
      {
        id: 'flows.incoming',
        title: 'Follow the incoming arrow',
        hotkeys: ['['],
        run: () => flows.follow('inputs'),
      },
      {
        id: 'flows.outgoing',
        title: 'Follow the outgoing arrow',
        hotkeys: [']'],
        run: () => flows.follow('outputs'),
      },
      {
        id: 'flows.choose-incoming',
        title: 'Choose another incoming arrow',
        hotkeys: ['Mod+['],
        run: () => flows.moveFocus('inputs'),
      },
      {
        id: 'flows.choose-outgoing',
        title: 'Choose another outgoing arrow',
        hotkeys: ['Mod+]'],
        run: () => flows.moveFocus('outputs'),
      },
      {
        id: 'select.range',
        title: 'Turn the selection into an area',
        hotkeys: ['R'],
        run: selectRange,
      },
      {
        id: 'select.all',
        title: 'Select the whole build',
        hotkeys: ['Mod+A'],
        run: () => trace.select({kind: 'area', span: viewport.bounds}),
      },
      {id: 'select.nothing', title: 'Deselect', hotkeys: ['Escape'], run: deselect},
    );
  },
};
