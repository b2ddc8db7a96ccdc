import {mdiChevronLeft, mdiChevronRight, mdiConsoleLine, mdiMagnify} from '@mdi/js';
import m from 'mithril';
import * as format from '../base/format';
import {fuzzyFilter} from '../base/text';
import type {App} from '../core/app';
import type {Choice} from '../core/omnibox';
import type {Trace} from '../core/trace';
import {icon, iconButton, keys} from '../widgets/controls';

function suggestions(trace: Trace): Choice[] {
  const {processes, files} = trace.search.results ?? {};
  return [
    ...(processes?.shown ?? []).map(({id, label, duration_s}) => ({
      title: label,
      detail: format.duration(duration_s),
      run: () => trace.goTo({kind: 'process', id}),
    })),
    ...(files?.shown ?? []).map(({id, short}) => ({
      title: short,
      detail: 'file',
      run: () => trace.select({kind: 'file', id, at: null}),
    })),
  ];
}

/** A build that still runs cannot be searched. */
function searched({trace}: App): Trace | undefined {
  return trace?.live ? undefined : trace;
}

function choicesOf(app: App): Choice[] {
  const {prompt, text, isSearch} = app.omnibox;
  if (prompt) return fuzzyFilter(prompt.choices, text);
  if (isSearch) return app.trace && text !== '' ? suggestions(app.trace) : [];
  // In Perfetto a colon starts a query.
  if (text.startsWith(':')) {
    const run = () => app.run('tab.query');
    return searched(app) ? [{title: 'Run SQL in the Query tab', run}] : [];
  }
  const commands = app.allCommands.map(({id, title, hotkeys}) => ({
    title,
    hotkey: hotkeys?.[0],
    run: () => app.run(id),
  }));
  return fuzzyFilter(commands, text.slice(1));
}

function blur(): void {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/** Leaving the box ends a command or a prompt, and brings back the text of the search. */
function close({omnibox, trace}: App): void {
  omnibox.reset();
  omnibox.text = trace?.search.text ?? '';
}

function pick(app: App, choice: Choice): void {
  blur();
  close(app);
  void choice.run();
}

function onKey(app: App, event: KeyboardEvent): void {
  const {omnibox, trace} = app;
  const choices = choicesOf(app);
  if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
    const next = event.key === 'ArrowDown' ? omnibox.active + 1 : Math.max(omnibox.active, 0) - 1;
    omnibox.active = (next + choices.length) % Math.max(1, choices.length);
    omnibox.isOpen = true;
  } else if (event.key === 'Escape') {
    if (omnibox.isSearch) trace?.search.setText('');
    blur();
  } else if (event.key === 'Enter') {
    const chosen = choices[omnibox.active];
    if (chosen) pick(app, chosen);
    else if (omnibox.isSearch) {
      // The keys go back to the timeline, where Enter steps on.
      blur();
      void trace?.search.step(event.shiftKey ? -1 : 1);
    }
  } else {
    return;
  }
  event.preventDefault();
}

function stepper({search}: Trace): m.Children {
  if (!search.results) return null;
  const {total} = search.results;
  const position =
    search.index === undefined
      ? format.counted(total, 'match', 'matches')
      : `${format.count(search.index + 1)} / ${format.count(total)}`;
  return [
    m('output.hits', total === 0 ? 'No matches' : position),
    total > 0 && iconButton(mdiChevronLeft, 'Previous match', () => search.step(-1)),
    total > 0 && iconButton(mdiChevronRight, 'Next match', () => search.step(1)),
  ];
}

function option(app: App, choice: Choice, index: number): m.Children {
  const isActive = index === app.omnibox.active;
  return m(
    'li',
    {
      id: `choice-${index}`,
      role: 'option',
      'aria-selected': String(isActive),
      onclick: () => pick(app, choice),
      onupdate: ({dom}: m.VnodeDOM) => {
        if (isActive) dom.scrollIntoView({block: 'nearest'});
      },
    },
    m('span.title', choice.title),
    choice.detail && m('span.muted', choice.detail),
    choice.hotkey && keys(choice.hotkey),
  );
}

export function omnibox(app: App): m.Children {
  const [box, trace] = [app.omnibox, searched(app)];
  const choices = box.isOpen ? choicesOf(app) : [];
  const idle = trace
    ? 'Search processes, commands and files, or type > for commands'
    : 'Type > for commands';
  return m(
    '.omnibox',
    icon(box.isSearch ? mdiMagnify : mdiConsoleLine),
    m('input', {
      role: 'combobox',
      'aria-label': 'Search or run a command',
      'aria-expanded': String(choices.length > 0),
      'aria-controls': 'choices',
      'aria-activedescendant': choices[box.active] && `choice-${box.active}`,
      autocomplete: 'off',
      spellcheck: false,
      placeholder: box.prompt?.placeholder ?? idle,
      value: box.text,
      oninput: ({target}: InputEvent) => {
        box.setText((target as HTMLInputElement).value);
        if (box.isSearch) trace?.search.setText(box.text);
      },
      onkeydown: (event: KeyboardEvent) => onKey(app, event),
      onblur: () => close(app),
    }),
    box.isSearch && trace && stepper(trace),
    choices.length > 0 &&
      m(
        'ul#choices',
        // A press would take the focus from the box, and close the list before the click.
        {role: 'listbox', onmousedown: (event: Event) => event.preventDefault()},
        choices.map((choice, index) => option(app, choice, index)),
      ),
  );
}
