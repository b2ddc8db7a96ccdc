import {expect, type Locator, type Page} from '@playwright/test';
import {readFileSync} from 'node:fs';
import path from 'node:path';
import type {Point, Span} from '../../src/base/geometry';

/** The page, as a user's hands and eyes reach it. */
export class Viewer {
  readonly panel: Locator;
  /** The title of the drawer's panel. */
  readonly heading: Locator;
  /** What weakens the answers in the panel. */
  readonly limits: Locator;

  constructor(
    readonly page: Page,
    readonly url: string,
  ) {
    this.panel = page.getByRole('tabpanel');
    this.heading = this.panel.getByRole('heading', {level: 2});
    this.limits = this.panel.getByLabel('Limits');
  }

  async open(name: string, parameters = ''): Promise<void> {
    await this.page.goto('about:blank');
    await this.page.goto(`${this.url}#!/?url=/builds/${name}.buildprof${parameters}`);
    await this.expectState('ready');
  }

  async expectState(state: string): Promise<void> {
    await expect(this.page.locator('body')).toHaveAttribute('data-state', state);
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async click(name: string | RegExp): Promise<void> {
    await this.page.getByRole('button', {name, exact: true}).first().click();
  }

  async tab(name: string): Promise<void> {
    await this.page.getByRole('tab', {name}).click();
  }

  /** Searches, and steps to the first hit. */
  async find(text: string): Promise<void> {
    await this.press('/');
    await this.page.keyboard.type(text);
    await this.press('Enter');
  }

  async expectSelected(label: string): Promise<void> {
    // As a list, so that the two names of a tab that is still showing are waited out.
    await expect(this.heading.locator('.name')).toHaveText([label]);
  }

  /** The value beside a name in the drawer. */
  fact(name: string): Locator {
    return this.panel.locator(`dt:text-is("${name}") + dd`);
  }

  async clipboard(): Promise<string> {
    await expect(this.page.locator('.toast')).toContainText('Copied');
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Copies the drawer's table. Its cells must hold no commas. */
  async csv(): Promise<string[][]> {
    await this.page.evaluate(() => navigator.clipboard.writeText(''));
    await this.click('Copy as CSV');
    await expect.poll(() => this.clipboard()).not.toBe('');
    return (await this.clipboard())
      .trim()
      .split('\n')
      .map((line) => line.split(','));
  }

  lane(track: string): Locator {
    return this.page.locator(`.lane[data-track=${track}]`);
  }

  /** A point in a lane, given as a fraction of its width and pixels from its top. */
  async pointIn(lane: Locator, fraction: number, down = 12): Promise<Point> {
    const box = await lane.boundingBox();
    if (!box) throw new Error('the lane is not on screen');
    return {x: box.x + fraction * box.width, y: box.y + down};
  }

  /** Moves down the process tree at a fraction of its width, until the tooltip has this label. */
  async hover(fraction: number, label: string): Promise<Point> {
    const top = await this.pointIn(this.lane('processes'), fraction, 0);
    const point = {...top};
    let step = 0;
    await expect(async () => {
      point.y = top.y + 8 + (step++ % 24) * 10;
      await this.page.mouse.move(point.x, point.y);
      await this.settle();
      expect(await this.page.locator('.tooltip-label').allTextContents()).toEqual([label]);
    }).toPass({intervals: [0], timeout: 60_000});
    return point;
  }

  async drag(from: Point, to: Point): Promise<void> {
    await this.page.mouse.move(from.x, from.y);
    await this.page.mouse.down();
    await this.page.mouse.move(to.x, to.y, {steps: 4});
    await this.page.mouse.up();
  }

  async compareWith(file: string | string[]): Promise<void> {
    const picker = this.page.waitForEvent('filechooser');
    await this.click('Compare with…');
    await (await picker).setFiles(file);
    await expect(this.panel.getByRole('button', {name: 'Swap'})).toBeVisible();
  }

  async reload(): Promise<void> {
    await this.settle();
    await this.page.reload();
    await this.expectState('ready');
  }

  async drop(file: string, target: Locator): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle(
      ({name, base64}) => {
        const transfer = new DataTransfer();
        transfer.items.add(
          new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name),
        );
        return transfer;
      },
      {name: path.basename(file), base64: readFileSync(file, 'base64')},
    );
    await this.page.locator('body').dispatchEvent('dragover', {dataTransfer});
    await target.dispatchEvent('drop', {dataTransfer});
  }

  /** Waits until the page has nothing left to ask or to draw. */
  async settle(): Promise<void> {
    await this.page.waitForFunction(async () => {
      await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
      return true;
    });
    await expect(this.page.locator('body')).not.toHaveAttribute('data-busy');
  }

  /** The viewport as the address gives it, or nothing if it shows the whole build. */
  async viewport(): Promise<Span | undefined> {
    await this.settle();
    const parameters = new URLSearchParams(
      await this.page.evaluate(() => location.hash.split('?')[1]),
    );
    if (!parameters.has('visStart')) return undefined;
    return {
      start: Number(parameters.get('visStart')) / 1e9,
      end: Number(parameters.get('visEnd')) / 1e9,
    };
  }

  /** How many of the timeline's pixels have one of the style sheet's colours. */
  async pixels(colour: string): Promise<number> {
    await this.settle();
    return this.page.locator('.timeline-canvas').evaluate((canvas: HTMLCanvasElement, name) => {
      const probe = new OffscreenCanvas(canvas.width + 1, canvas.height).getContext('2d');
      if (!probe) throw new Error('no canvas');
      probe.fillStyle = getComputedStyle(canvas).getPropertyValue(`--${name}`);
      probe.fillRect(0, 0, 1, 1);
      probe.drawImage(canvas, 1, 0);
      const pixels = new Uint32Array(
        probe.getImageData(0, 0, canvas.width + 1, canvas.height).data.buffer,
      );
      return pixels.filter((pixel) => pixel === pixels[0]).length - 1;
    }, colour);
  }
}

export function middleOf(
  {start_s, end_s}: {start_s: number; end_s: number},
  {start, end}: Span,
): number {
  return ((start_s + end_s) / 2 - start) / (end - start);
}

/** Link parameters for a viewport of exactly this stretch. */
export function within({start_s, end_s}: {start_s: number; end_s: number}): string {
  const nanos = (seconds: number) => Math.round(Math.max(0, seconds) * 1e9);
  return `&visStart=${nanos(start_s)}&visEnd=${nanos(end_s)}`;
}

/** The same, with as much again on each side. */
export function around({start_s, end_s}: {start_s: number; end_s: number}): string {
  return within({start_s: 2 * start_s - end_s, end_s: 2 * end_s - start_s});
}
