import {
  mdiBookOpenOutline,
  mdiChevronDown,
  mdiCogOutline,
  mdiCompareHorizontal,
  mdiConsoleLine,
  mdiDownloadOutline,
  mdiFlaskOutline,
  mdiFolderOpenOutline,
  mdiHistory,
  mdiKeyboardOutline,
  mdiLinkVariant,
  mdiOpenInNew,
  mdiThemeLightDark,
} from '@mdi/js';
import m from 'mithril';
import type {App} from '../core/app';
import {icon} from '../widgets/controls';
import logoUrl from './logo.svg';

type Entry = [command: string, icon: string, title: string];

const NAVIGATION: Entry[] = [
  ['file.open', mdiFolderOpenOutline, 'Open a recording'],
  ['file.example', mdiFlaskOutline, 'Open the example'],
];
const CURRENT: Entry[] = [
  ['file.earlier', mdiHistory, 'The build before'],
  ['compare.choose', mdiCompareHorizontal, 'Compare with…'],
  ['perfetto.open', mdiOpenInNew, 'Open in Perfetto'],
  ['file.download', mdiDownloadOutline, 'Download'],
  ['link.copy', mdiLinkVariant, 'Copy link'],
];
const SUPPORT: Entry[] = [
  ['help', mdiKeyboardOutline, 'Keys and gestures'],
  ['manual', mdiBookOpenOutline, 'Manual'],
  ['commands', mdiConsoleLine, 'All commands'],
  ['theme.toggle', mdiThemeLightDark, 'Switch theme'],
  ['settings', mdiCogOutline, 'Settings'],
];

export function sidebar(app: App): m.Children {
  const isOffered = (id: string) => app.allCommands.some((command) => command.id === id);
  const run = (id: string) => {
    app.isMenuOpen = false;
    app.run(id);
  };
  const section = (title: string, entries: Entry[], intro?: m.Children) =>
    m(
      'details[open]',
      m('summary', title, icon(mdiChevronDown)),
      intro,
      entries.map(
        ([id, path, label]) =>
          isOffered(id) && m('button', {onclick: () => run(id)}, icon(path), label),
      ),
    );
  const name = app.trace?.recording.name;
  return m(
    'nav.sidebar',
    m('h1', m('img', {src: logoUrl, alt: ''}), 'buildprof'),
    section('Navigation', NAVIGATION),
    app.trace && section('Current recording', CURRENT, m('p.file-name', {title: name}, name)),
    section('Support', SUPPORT),
    m('footer', 'Recordings are analysed in this browser and never uploaded.'),
  );
}
