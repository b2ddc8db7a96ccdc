// Gets a link's recording on its way to the analyzer, and only then loads the code that draws.

import {App} from './core/app';

const LONGEST_BLANK_MS = 250;

const app = new App();

addEventListener('hashchange', () => void app.router.follow());
addEventListener('unhandledrejection', ({reason}) => app.fail(reason));
addEventListener('pagehide', () => app.router.flush());

const patience = new Promise((resolve) => setTimeout(resolve, LONGEST_BLANK_MS));
void Promise.race([app.router.follow(), app.loader.firstAnalysisBegun, patience]).finally(
  async () => (await import('./mount')).mount(app),
);
