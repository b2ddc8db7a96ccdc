import m from 'mithril';
import * as format from '../base/format';

export function card(title: string, ...content: m.Children[]): m.Children {
  return m('section.card', {'aria-label': title}, m('h3', title), ...content);
}

export function columns(...stacks: m.Children[]): m.Children {
  return m(
    '.columns',
    stacks.map((stack) => m('.stack', stack)),
  );
}

/** What a panel is about, and what can be done with it. */
export function heading(title: m.Children, ...actions: m.Children[]): m.Children {
  return m('.heading', m('h2', title), m('.actions', actions));
}

/** Names and values. A row without a value is left out. */
export function facts(rows: [name: string, value: m.Children, help?: string][]): m.Children {
  const known = rows.filter(
    ([, value]) => value !== null && value !== undefined && value !== false,
  );
  return m(
    'dl.facts',
    known.map(([name, value, help]) => m('div', m('dt', {title: help}, name), m('dd', value))),
  );
}

export function figures(rows: [name: string, value: m.Children, note?: m.Children][]): m.Children {
  return m(
    'dl.figures',
    rows.map(([name, value, note]) =>
      m('div', m('dt', name), m('dd', m('b', value), note && m('span.muted', note))),
    ),
  );
}

export function commandLine(command: string): m.Children {
  return m('pre.command-line', {'aria-label': 'Command', tabindex: 0}, command);
}

export function hint(text: m.Children): m.Children {
  return m('p.hint', text);
}

/** Says so when a list was cut short. */
export function remainder({shown, total}: {shown: unknown[]; total: number}): m.Children {
  return (
    shown.length < total &&
    hint(`The first ${format.count(shown.length)} of ${format.count(total)}.`)
  );
}
