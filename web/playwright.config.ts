import {defineConfig} from '@playwright/test';
import {browserOptions} from './tests/support/tools';

export default defineConfig({
  testDir: 'tests',
  globalSetup: './tests/support/setup.ts',
  workers: 1,
  reporter: 'list',
  // Generous, since nothing here measures speed and the machine may be busy.
  timeout: 180_000,
  expect: {timeout: 30_000},
  use: {
    ...browserOptions,
    actionTimeout: 30_000,
    permissions: ['clipboard-read', 'clipboard-write'],
  },
});
