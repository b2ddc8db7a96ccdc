import {expect, processes, report, test} from './support/fixtures';

test('words in quotes find whole arguments @firefox', async ({page, viewer}) => {
  const having = (...words: string[]) =>
    processes('ripgrep').filter(({argv}) =>
      `\0${argv.join('\0')}\0`.includes(`\0${words.join('\0')}\0`),
    );
  await viewer.open('ripgrep');
  for (const words of [['-m'], ['-C', 'opt-level=3']]) {
    expect(having(...words).length).toBeGreaterThan(1);
    await page.getByRole('combobox').fill(`"${words.join(' ')}"`);
    await expect(page.locator('.hits')).toHaveText(`${having(...words).length} matches`);
  }
  await page.getByRole('combobox').fill('"-C opt-level"');
  await expect(page.locator('.hits')).toHaveText('No matches');
});

test('a long command is shown whole', async ({viewer}) => {
  const long = processes('ripgrep').find(({argv}) => Math.abs(argv.join(' ').length - 1800) < 400);
  await viewer.open('ripgrep', `&process=${long?.id ?? ''}`);
  const command = viewer.panel.getByLabel('Command', {exact: true});
  const {shown, whole} = await command.evaluate((it) => ({
    shown: it.clientHeight,
    whole: it.scrollHeight,
  }));
  expect(whole).toBeGreaterThan(8 * 18);
  expect(shown).toBe(whole);
});

test('a CSV has every row, however many the table shows', async ({viewer}) => {
  await viewer.open('wide', '&tab=totals');
  await viewer.click('Job');
  const hint = viewer.panel.getByText(/^The first 5,000 of/);
  const total = Number((await hint.textContent())?.split(' of ')[1]?.replace(/\D/g, ''));
  expect((await viewer.csv()).length - 1).toBe(total);
});

test('the jobs of an area lie within it', async ({viewer}) => {
  const [start, end] = [0.4, 0.5].map((share) => share * report('ripgrep').wall_s) as [
    number,
    number,
  ];
  await viewer.open('ripgrep', `&area=${Math.round(start * 1e9)},${Math.round(end * 1e9)}`);
  await viewer.click('Job');
  await viewer.settle();
  const rows = (await viewer.csv()).slice(1).map((row) => row.slice(-2).map(Number));
  expect(rows.length).toBeGreaterThan(0);
  for (const [from = 0, length = 0] of rows) {
    expect(from).toBeGreaterThan(start - 1e-6);
    expect(from + length).toBeLessThan(end + 1e-6);
  }
});

test('a step shows the phases of the compiler that it ran', async ({viewer}) => {
  const wrapper = processes('wrapped').find(({argv}) => argv[0] === 'timeout');
  await viewer.open('wrapped', `&process=${wrapper?.id ?? ''}`);
  await viewer.click('Phases');
  await expect(viewer.panel).toContainText('These are the phases of');
  await expect(viewer.panel).toContainText(/frontend/i);
});
