import {mdiAlertCircleOutline, mdiAlertOutline, mdiClose, mdiMenu} from '@mdi/js';
import m from 'mithril';
import {isNarrowScreen} from '../base/browser';
import * as format from '../base/format';
import type {App} from '../core/app';
import type {Loading} from '../core/loader';
import {settings} from '../core/settings';
import {readRoute} from '../core/route';
import type {Trace} from '../core/trace';
import {liveStatus} from '../panels/live';
import {Minimap} from '../timeline/minimap';
import {Timeline} from '../timeline/timeline';
import {button, commandButton, icon, iconButton, prose} from '../widgets/controls';
import {dialog} from './dialogs';
import {drawer} from './drawer';
import type {DropTarget} from './drop';
import {landing} from './landing';
import {omnibox} from './omnibox';
import {sidebar} from './sidebar';

function flags(app: App, {overview: {complete, warnings, judgement}}: Trace): m.Children {
  const flag = (kind: string, path: string, text: string, command: string) =>
    m(
      'button.flag',
      {class: kind, 'aria-label': text, onclick: () => app.run(command)},
      icon(path),
      m('span', text),
    );
  const isOnlyAnImport = warnings.every(({kind}) => kind === 'import');
  const caveat = isOnlyAnImport
    ? 'Imported, with limits'
    : format.counted(warnings.length, 'warning');
  const summary = complete ? caveat : 'Incomplete recording';
  return m(
    '.flags',
    judgement.failures.length > 0 &&
      flag('failure', mdiAlertCircleOutline, 'Build failed', 'select.failure'),
    warnings.length > 0 && flag('warning', mdiAlertOutline, summary, 'tab.warnings'),
  );
}

function problem(app: App): m.Children {
  if (!app.problem) return null;
  const {message, advice, retry} = app.problem;
  return m(
    '.problem',
    {role: 'alert'},
    icon(mdiAlertCircleOutline),
    m(
      'div',
      m('p', m('b', prose(message))),
      advice.map((line) => m('p', prose(line))),
    ),
    retry && button('Try again', retry),
    iconButton(mdiClose, 'Dismiss', () => (app.problem = undefined)),
  );
}

function storedCopyNotice({recording}: Trace): m.Children {
  return (
    recording.notice !== undefined &&
    m('.problem.mild', {role: 'note'}, icon(mdiAlertOutline), m('div', m('p', recording.notice)))
  );
}

function progress(app: App, {name, stage, done}: Loading): m.Children {
  const bar = m('span', {style: {width: done === undefined ? '' : `${Math.min(done, 1) * 100}%`}});
  return m(
    '.loading',
    m(
      '.loading-box',
      m('h2', `Opening ${name}`),
      m(
        '.progress',
        {role: 'progressbar', 'aria-label': stage, class: done === undefined ? 'unknown' : ''},
        bar,
      ),
      m('p.muted', stage),
      m(
        '.actions',
        button('Cancel', () => app.loader.cancel()),
      ),
    ),
  );
}

function statusBar({overview, title, dimsOffPath, live}: Trace): m.Children {
  const keys = live ? 'W S zoom · A D pan · 0 follow' : 'W S zoom · A D pan · C critical path';
  return m(
    'footer.status-bar',
    m('span.status-command', {title}, overview.cwd && m('span.muted', `${overview.cwd} $ `), title),
    m(
      'span.status-keys',
      dimsOffPath ? 'Showing the critical path: C shows all' : `${keys} · ? help`,
    ),
    m('span.muted', overview.origin),
  );
}

/** A browser would break a line after the dashes of a flag. */
function unbrokenWords(command: string): m.Children {
  return command
    .slice(0, 200)
    .split(' ')
    .map((word) => [m('span', word), ' ']);
}

function viewer(app: App, trace: Trace): m.Children {
  return [
    m(
      '.viewer',
      {key: trace.serial, class: `drawer-${trace.drawer.size}`},
      m(
        '.overview',
        m('.build-title', {title: trace.title}, m('code', unbrokenWords(trace.title))),
        trace.live ? liveStatus(trace, trace.live) : m(Minimap, {trace}),
      ),
      m(Timeline, {app, trace}),
      drawer(app, trace),
      statusBar(trace),
    ),
  ];
}

function filePicker(app: App): m.Children {
  return m('input[type=file]', {
    hidden: true,
    multiple: true,
    oncancel: () => (app.onFilePicked = undefined),
    onchange: ({target}: Event) => {
      const input = target as HTMLInputElement;
      const [files, use] = [[...(input.files ?? [])], app.onFilePicked];
      // Emptied, so that choosing the same file again counts as a change.
      input.value = '';
      app.onFilePicked = undefined;
      if (files.length === 0) return;
      if (use) use(files);
      else void app.router.openFiles(files);
    },
  });
}

export function page(app: App, drop: DropTarget): m.Children {
  const {
    trace,
    loader: {loading},
  } = app;
  const isEmbedded = readRoute().mode === 'embedded';
  const hasSidebar = isNarrowScreen() ? app.isMenuOpen : settings.sidebar;
  return [
    hasSidebar && !isEmbedded && sidebar(app),
    hasSidebar && !isEmbedded && m('.sidebar-veil', {onclick: () => (app.isMenuOpen = false)}),
    m(
      'main',
      m(
        'header.top-bar',
        m('div', !isEmbedded && commandButton(app, 'sidebar.toggle', mdiMenu)),
        omnibox(app),
        trace && flags(app, trace),
      ),
      problem(app),
      trace && storedCopyNotice(trace),
      trace ? viewer(app, trace) : !loading && landing(app),
      loading && progress(app, loading),
    ),
    filePicker(app),
    dialog(app),
    drop.view(),
    m('.toast', {role: 'status'}, app.toast),
  ];
}
