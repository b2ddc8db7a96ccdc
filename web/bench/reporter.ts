import type {Reporter, TestCase, TestResult} from '@playwright/test/reporter';

/** Keeps standard output for the table of results. */
export default class TableOnly implements Reporter {
  onStdOut(chunk: string | Buffer): void {
    process.stdout.write(chunk);
  }

  onTestEnd(_: TestCase, {errors}: TestResult): void {
    for (const {message} of errors) console.error(message);
  }

  printsToStdio(): boolean {
    return true;
  }
}
