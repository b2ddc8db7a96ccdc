import {defineConfig} from '@playwright/test';
import {browserOptions, findProgram} from './tests/support/tools';

export default defineConfig({
  testDir: 'tests',
  globalSetup: './tests/support/setup.ts',
  workers: 1,
  reporter: 'list',
  // Generous, since nothing here measures speed and the machine may be busy.
  timeout: 180_000,
  expect: {timeout: 30_000},
  use: {...browserOptions, actionTimeout: 30_000},
  projects: [
    {name: 'chromium', use: {permissions: ['clipboard-read', 'clipboard-write']}},
    // Playwright is pinned, since later ones send a command that Firefox ESR lacks.
    {
      name: 'firefox',
      grep: /@firefox/,
      use: {
        browserName: 'firefox',
        channel: 'moz-firefox',
        launchOptions: {executablePath: findProgram('firefox-esr', 'firefox')},
      },
    },
  ],
});
