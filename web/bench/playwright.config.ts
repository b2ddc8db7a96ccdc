import {defineConfig} from '@playwright/test';
import {browserOptions} from '../tests/support/tools';

export default defineConfig({
  testMatch: 'page.bench.ts',
  outputDir: '../test-results',
  reporter: './reporter.ts',
  timeout: 20 * 60_000,
  use: {...browserOptions, viewport: {width: 1440, height: 900}},
});
