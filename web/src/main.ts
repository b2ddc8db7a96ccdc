import m from 'mithril';
import {App} from './core/app';
import {commandForKey} from './core/commands';
import {afterEachFrame, redraw, repaint} from './core/scheduler';
import {currentTheme, onSettingsChange} from './core/settings';
import {PLUGINS} from './plugins';
import {DropTarget} from './shell/drop';
import {page} from './shell/page';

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

void app.router.follow();
m.mount(document.getElementById('app') ?? document.body, {
  onupdate: () => repaint(),
  view() {
    document.documentElement.dataset.theme = currentTheme();
    return page(app, drop);
  },
});
