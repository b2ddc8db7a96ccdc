// Puts the app on the screen, and lets it take input.

import m from 'mithril';
import type {App} from './core/app';
import {commandForKey} from './core/commands';
import {redraw, repaint, setFrameHooks} from './core/scheduler';
import {currentTheme, onSettingsChange} from './core/settings';
import {PLUGINS} from './plugins';
import {DropTarget} from './shell/drop';
import {page} from './shell/page';
import styles from './styles/index.css?inline';

function runHotkey(app: App, event: KeyboardEvent): void {
  const command =
    app.dialog || event.defaultPrevented ? undefined : commandForKey(app.allCommands, event);
  if (!command) return;
  event.preventDefault();
  app.run(command.id);
}

/** A linked style sheet would be one more file to fetch before any script may run. */
function adoptStyles(): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  document.adoptedStyleSheets = [sheet];
}

export function mount(app: App): void {
  adoptStyles();
  app.activate(PLUGINS);
  const drop = new DropTarget(app);
  addEventListener('keydown', (event) => runHotkey(app, event));
  addEventListener('resize', redraw);
  onSettingsChange(redraw);
  document.fonts.addEventListener('loadingdone', redraw);
  setFrameHooks({render: () => m.redraw.sync(), afterFrame: () => app.publishState()});
  m.mount(document.getElementById('app') ?? document.body, {
    onupdate: () => repaint(),
    view() {
      document.documentElement.dataset.theme = currentTheme();
      return page(app, drop);
    },
  });
}
