import m from 'mithril';
import {App} from './core/app';
import {commandForKey} from './core/commands';
import {afterEachFrame, redraw, repaint} from './core/scheduler';
import {currentTheme, onSettingsChange} from './core/settings';
import {PLUGINS} from './plugins';
import {DropTarget} from './shell/drop';
import {page} from './shell/page';

const LONGEST_BLANK_MS = 250;

const app = new App(PLUGINS);
const drop = new DropTarget(app);

addEventListener('keydown', (event) => {
  const command =
    app.dialog || event.defaultPrevented ? undefined : commandForKey(app.allCommands, event);
  if (!command) return;
  event.preventDefault();
  app.run(command.id);
});
addEventListener('hashchange', () => void app.router.follow());
addEventListener('unhandledrejection', ({reason}) => app.fail(reason));
addEventListener('pagehide', () => app.router.flush());
addEventListener('resize', redraw);
onSettingsChange(redraw);
document.fonts.addEventListener('loadingdone', redraw);
afterEachFrame(() => app.publishState());

function applyTheme(): void {
  document.documentElement.dataset.theme = currentTheme();
}

function mount(): void {
  m.mount(document.getElementById('app') ?? document.body, {
    onupdate: () => repaint(),
    view() {
      applyTheme();
      return page(app, drop);
    },
  });
}

applyTheme();
// Drawing would hold up a link's recording on its way to the analyzer, so that goes first.
const patience = new Promise((resolve) => setTimeout(resolve, LONGEST_BLANK_MS));
void Promise.race([app.router.follow(), app.loader.firstAnalysisBegun, patience]).finally(mount);
