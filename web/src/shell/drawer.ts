import {mdiArrowCollapseDown, mdiArrowExpandUp, mdiChevronDown, mdiChevronUp} from '@mdi/js';
import m from 'mithril';
import {followDrag} from '../base/browser';
import {clamp} from '../base/geometry';
import type {App} from '../core/app';
import {redraw} from '../core/scheduler';
import {SELECTION_TAB, type Drawer, type Tab} from '../core/tabs';
import type {Trace} from '../core/trace';
import {commandButton, limitNotice} from '../widgets/controls';

const SHORTEST = 80;

/** The tab that was last scrolled to, where they do not all fit. */
let shownTab: Element | undefined;

function resize(drawer: Drawer, press: PointerEvent): void {
  const element = (press.target as Element).closest('.drawer');
  if (!element || (press.target as Element).closest('button')) return;
  const height = element.clientHeight;
  followDrag(press, ({clientY}) => {
    drawer.height = clamp(height + press.clientY - clientY, SHORTEST, innerHeight - 180);
    drawer.size = 'normal';
    redraw();
  });
}

function tabButton(drawer: Drawer, tab: Tab, index: number): m.Children {
  const isCurrent = tab.id === drawer.current;
  const onkeydown = ({key}: KeyboardEvent) => {
    const step = key === 'ArrowRight' ? 1 : key === 'ArrowLeft' ? -1 : 0;
    const next = step === 0 ? undefined : drawer.tabs.at((index + step) % drawer.tabs.length);
    if (!next) return;
    drawer.show(next.id);
    document.getElementById(`tab-${next.id}`)?.focus();
  };
  return m(
    'button.tab',
    {
      id: `tab-${tab.id}`,
      role: 'tab',
      'aria-selected': String(isCurrent),
      tabindex: isCurrent ? 0 : -1,
      onclick: () => drawer.show(tab.id),
      onkeydown,
      onupdate: ({dom}: m.VnodeDOM) => {
        if (isCurrent && dom !== shownTab)
          (shownTab = dom).scrollIntoView({block: 'nearest', inline: 'nearest'});
      },
    },
    tab.title,
    tab.badge !== undefined && m('span.badge', tab.badge),
  );
}

function limitsOn({overview}: Trace, tab?: Tab): m.Children {
  const subjects = tab?.subjects?.() ?? [];
  const limits = overview.limits.filter(({weakens}) => weakens.some((it) => subjects.includes(it)));
  return (
    limits.length > 0 &&
    m('.limits', {role: 'note', 'aria-label': 'Limits'}, limits.map(limitNotice))
  );
}

export function drawer(app: App, trace: Trace): m.Children {
  const {drawer: state, selection} = trace;
  const {tabs, current, size, height} = state;
  // A new key starts the panel afresh, scrolled to its top.
  const key =
    current === SELECTION_TAB ? JSON.stringify([selection, trace.openNote?.span]) : current;
  const tab = tabs.find(({id}) => id === current);
  const attrs = {key, role: 'tabpanel', 'aria-labelledby': `tab-${current}`, tabindex: 0};
  return m(
    'section.drawer',
    {class: size, style: {height: size === 'normal' && height ? `${height}px` : ''}},
    m(
      '.drawer-bar',
      {onpointerdown: (event: PointerEvent) => resize(state, event)},
      m(
        '.tabs',
        {role: 'tablist'},
        tabs.map((tab, index) => tabButton(state, tab, index)),
      ),
      commandButton(
        app,
        'drawer.maximise',
        size === 'full' ? mdiArrowCollapseDown : mdiArrowExpandUp,
      ),
      commandButton(app, 'drawer.toggle', size === 'hidden' ? mdiChevronUp : mdiChevronDown),
    ),
    size !== 'hidden' && [m('.panel', attrs, limitsOn(trace, tab), tab?.view())],
  );
}
