import m from 'mithril';
import {App} from './core/app';
import {commandForKey} from './core/commands';
import {afterEachFrame, redraw, repaint} from './core/scheduler';
import {currentTheme, onSystemThemeChange} from './core/settings';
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
addEventListener('hashchange', () => void app.loader.followRoute());
addEventListener('unhandledrejection', ({reason}) => app.fail(reason));
addEventListener('resize', redraw);
onSystemThemeChange(redraw);
document.fonts.addEventListener('loadingdone', redraw);
afterEachFrame(() => app.publishState());

void app.loader.followRoute();
m.mount(document.getElementById('app') ?? document.body, {
  onupdate: () => repaint(),
  view() {
    document.documentElement.dataset.theme = currentTheme();
    return page(app, drop);
  },
});
