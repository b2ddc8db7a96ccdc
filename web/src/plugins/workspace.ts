import {isNarrowScreen} from '../base/browser';
import type {App, Plugin} from '../core/app';
import {MANUAL_URL} from '../core/page_copy';
import {changeSettings, currentTheme, settings} from '../core/settings';
import type {Trace} from '../core/trace';
import type {Track} from '../core/tracks';

function chooseTrack(
  app: App,
  tracks: Track[],
  placeholder: string,
  use: (track: Track) => void,
): void {
  app.omnibox.choose(
    placeholder,
    tracks.map((track) => ({title: track.title, run: () => use(track)})),
  );
}

function setAllCollapsed(trace: Trace, isCollapsed: boolean): Promise<void> {
  const {all, collapsed} = trace.tracks;
  for (const track of all) collapsed[isCollapsed ? 'add' : 'delete'](track);
  return trace.fold({action: isCollapsed ? 'collapse_jobs' : 'expand_all'});
}

function addTraceCommands(trace: Trace, app: App): void {
  const {commands, drawer, tracks} = trace;
  const pinnable = tracks.all.filter(({renderer}) => renderer);
  const showTrack = (track: Track) => {
    if (drawer.size === 'full') drawer.size = 'normal';
    trace.scrollToTrack(track);
  };
  commands.push(
    {
      id: 'drawer.toggle',
      title: 'Toggle the drawer',
      hotkeys: ['Q'],
      run: () => drawer.toggle('hidden'),
    },
    {
      id: 'drawer.maximise',
      title: 'Maximise or restore the drawer',
      hotkeys: ['Shift+Q'],
      run: () => drawer.toggle('full'),
    },
    {
      id: 'tracks.find',
      title: 'Find a track',
      hotkeys: ['Mod+P'],
      whileTyping: true,
      run: () => chooseTrack(app, tracks.all, 'Find a track', showTrack),
    },
    {
      id: 'tracks.pin',
      title: 'Pin a track by name',
      hotkeys: ['Shift+T'],
      run: () => chooseTrack(app, pinnable, 'Pin a track', (track) => tracks.pinned.add(track)),
    },
    {id: 'tracks.unpin-all', title: 'Unpin all tracks', run: () => tracks.pinned.clear()},
    {id: 'tracks.expand-all', title: 'Expand all', run: () => setAllCollapsed(trace, false)},
    {id: 'tracks.collapse-all', title: 'Collapse all', run: () => setAllCollapsed(trace, true)},
    ...drawer.tabs.map(({id, title}) => ({
      id: `tab.${id}`,
      title: `Show tab: ${title}`,
      run: () => drawer.show(id),
    })),
  );
}

/** The parts of the window: sidebar, omnibox, dialogs, drawer and tracks. */
export const workspace: Plugin = {
  onActivate(app) {
    app.commands.push(
      {
        id: 'commands',
        title: 'Show all commands',
        hotkeys: ['Mod+Shift+P', 'F1', '>'],
        run: () => app.omnibox.focus('>'),
        whileTyping: true,
      },
      {
        id: 'sidebar.toggle',
        title: 'Toggle the sidebar',
        hotkeys: ['Mod+B'],
        whileTyping: true,
        run: () => {
          if (isNarrowScreen()) app.isMenuOpen = !app.isMenuOpen;
          else changeSettings({sidebar: !settings.sidebar});
        },
      },
      {
        id: 'theme.toggle',
        title: 'Switch between light and dark',
        run: () => changeSettings({theme: currentTheme() === 'dark' ? 'light' : 'dark'}),
      },
      {id: 'manual', title: 'Open the manual', run: () => void open(MANUAL_URL)},
      {id: 'settings', title: 'Settings', run: () => void (app.dialog = 'settings')},
      {
        id: 'help',
        title: 'Show keys and gestures',
        hotkeys: ['?'],
        run: () => void (app.dialog = 'help'),
      },
    );
  },
  onTraceLoad: addTraceCommands,
  onLiveLoad: addTraceCommands,
};
