import {mdiClose} from '@mdi/js';
import m from 'mithril';
import type {App} from '../core/app';
import {changeSettings, DEFAULT_SETTINGS, settings, type Settings} from '../core/settings';
import {forgetRecordings} from '../core/storage';
import {button, choice, iconButton, keys} from '../widgets/controls';
import {card, facts, hint} from '../widgets/layout';

const GESTURES: [hotkeys: string[], effect: string][] = [
  [['W', 'S'], 'Zoom in and out around the pointer'],
  [['A', 'D'], 'Pan left and right'],
  [['Mod+Wheel'], 'Zoom'],
  [['Shift+Drag'], 'Pan'],
  [['Shift+Wheel'], 'Pan'],
  [['Click'], 'Select a process, or fold it at its chevron'],
  [['Double click'], 'Zoom to a process'],
  [['Drag'], 'Select an area'],
  [['Alt+Drag'], 'Select an area without snapping'],
  [['Click'], 'Below the time axis: add a note'],
];

function keyList(rows: [string[], string][]): m.Children {
  return m(
    'dl.key-list',
    rows.map(([hotkeys, effect]) => m('div', m('dt', hotkeys.map(keys)), m('dd', effect))),
  );
}

function help(app: App): m.Children {
  const rows = app.allCommands.flatMap(({hotkeys, title}): [string[], string][] =>
    hotkeys ? [[hotkeys.slice(0, 1), title]] : [],
  );
  return m('.help', card('Timeline', keyList(GESTURES)), card('Commands', keyList(rows)));
}

function settingsForm(app: App): m.Children {
  const themes: [Settings['theme'], string][] = [
    ['system', 'System'],
    ['light', 'Light'],
    ['dark', 'Dark'],
  ];
  const perfettoUrl = m('input[type=url]', {
    'aria-label': 'Perfetto URL',
    placeholder: DEFAULT_SETTINGS.perfettoUrl,
    value: settings.perfettoUrl,
    oninput: ({target}: InputEvent) =>
      changeSettings({perfettoUrl: (target as HTMLInputElement).value}),
  });
  const forget = async () => {
    await forgetRecordings();
    app.say('Removed the stored recordings');
  };
  return facts([
    ['Theme', choice('Theme', themes, settings.theme, (theme) => changeSettings({theme}))],
    [
      'Perfetto URL',
      [perfettoUrl, hint('Opened only by “Open in Perfetto”, which hands it the recording.')],
    ],
    [
      'Stored recordings',
      [
        button('Remove them', forget),
        hint('This browser keeps the last few, so that a reload works.'),
      ],
    ],
  ]);
}

export function dialog(app: App): m.Children {
  if (!app.dialog) return null;
  const title = app.dialog === 'help' ? 'Keys and gestures' : 'Settings';
  const close = () => (app.dialog = undefined);
  return m(
    'dialog',
    {
      class: `${app.dialog}-dialog`,
      'aria-label': title,
      oncreate: ({dom}: m.VnodeDOM) => (dom as HTMLDialogElement).showModal(),
      onclose: close,
      onclick: ({target, currentTarget}: MouseEvent) => {
        if (target === currentTarget) close();
      },
    },
    m(
      '.dialog-body',
      {tabindex: -1, autofocus: true},
      m('.heading', m('h2', title), m('.actions', iconButton(mdiClose, 'Close', close))),
      app.dialog === 'help' ? help(app) : settingsForm(app),
    ),
  );
}
