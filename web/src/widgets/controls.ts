import {mdiAlertOutline, mdiInformationOutline} from '@mdi/js';
import m from 'mithril';
import type {App} from '../core/app';
import {hotkeyParts} from '../core/commands';
import type {Limit} from '../generated/protocol';

export function icon(path: string): m.Children {
  return m('svg.icon', {viewBox: '0 0 24 24', 'aria-hidden': 'true'}, m('path', {d: path}));
}

export function iconButton(path: string, label: string, onclick: () => unknown): m.Children {
  return m('button.icon-button', {title: label, 'aria-label': label, onclick}, icon(path));
}

export function button(
  label: string,
  onclick: () => unknown,
  path?: string,
  pressed?: boolean,
): m.Children {
  return m(
    'button.button',
    {onclick, 'aria-pressed': pressed?.toString()},
    path && icon(path),
    label,
  );
}

export function commandButton(app: App, id: string, path: string, pressed?: boolean): m.Children {
  const command = app.allCommands.find((candidate) => candidate.id === id);
  if (!command) return null;
  const [hotkey] = command.hotkeys ?? [];
  const title = hotkey ? `${command.title} (${hotkeyParts(hotkey).join('+')})` : command.title;
  const attrs = {title, 'aria-label': command.title, 'aria-pressed': pressed?.toString()};
  return m('button.icon-button', {...attrs, onclick: () => app.run(id)}, icon(path));
}

export function keys(hotkey: string): m.Children {
  return m(
    'span.keys',
    hotkeyParts(hotkey).map((part) => m('kbd', part)),
  );
}

/** A row of buttons of which one is pressed. */
export function choice<T>(
  label: string,
  options: [T, string][],
  current: T,
  onchange: (value: T) => void,
): m.Children {
  return m(
    '.choice',
    {role: 'group', 'aria-label': label},
    options.map(([value, title]) =>
      button(title, () => onchange(value), undefined, value === current),
    ),
  );
}

export function swatch(colour: string): m.Children {
  return m('span.swatch', {style: {background: `var(--${colour})`}});
}

/** Text in which `backticks` mark code. */
export function prose(text: string): m.Children {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? m('code', part) : part));
}

export function warningNotice({message}: {message: string}): m.Children {
  return m('.notice.warning', icon(mdiAlertOutline), m('p', prose(message)));
}

export function limitNotice({message, is_grave}: Limit): m.Children {
  if (is_grave) return warningNotice({message});
  return m('.notice', icon(mdiInformationOutline), m('p', prose(message)));
}
