import {spanOf, union} from '../base/geometry';
import type {Arrow, Arrows} from '../generated/protocol';
import {redraw} from './scheduler';
import type {Viewpoint} from './viewpoint';

export type Side = 'inputs' | 'outputs';

/** The arrows of the selected process. On each side one has the focus, and keys follow that one. */
export class Flows {
  showsAll = false;
  private focus = {inputs: 0, outputs: 0};

  constructor(private readonly trace: Viewpoint) {}

  get drawn(): {arrow: Arrow; isFocused: boolean}[] {
    const {selection, layoutVersion} = this.trace;
    if (selection.kind === 'cause') {
      const chain = this.trace.latest('cause_arrows', selection.index, layoutVersion) ?? [];
      return chain.map((arrow) => ({arrow, isFocused: true}));
    }
    if (selection.kind !== 'process') return [];
    const arrows = this.trace.latest('arrows', selection.id, layoutVersion);
    if (arrows?.process !== selection.id) return [];
    return (['inputs', 'outputs'] as const)
      .flatMap((side) =>
        arrows[side].map((arrow, at) => ({arrow, isFocused: at === this.focus[side]})),
      )
      .filter(({isFocused}) => isFocused || this.showsAll);
  }

  get areAllDrawn(): boolean {
    return this.showsAll && this.trace.selection.kind === 'process';
  }

  resetFocus(): void {
    this.focus = {inputs: 0, outputs: 0};
  }

  async moveFocus(side: Side): Promise<void> {
    const arrows = await this.ask();
    if (!arrows) return;
    this.showsAll = true;
    this.focus[side] = (this.focus[side] + 1) % Math.max(1, arrows[side].length);
    redraw();
  }

  async follow(side: Side): Promise<void> {
    const from = await this.ask();
    const arrow = from?.[side][this.focus[side]];
    if (!from || !arrow) return;
    await this.trace.goTo({kind: 'process', id: arrow.process});
    // The opposite key leads back.
    const back = side === 'inputs' ? 'outputs' : 'inputs';
    const index = (await this.ask())?.[back].findIndex(({process}) => process === from.job);
    this.focus[back] = Math.max(0, index ?? 0);
    redraw();
  }

  async toggleAll(): Promise<void> {
    this.showsAll = !this.showsAll;
    const arrows = await this.ask();
    const ends = [...(arrows?.inputs ?? []), ...(arrows?.outputs ?? [])].flatMap(({from, to}) => [
      from,
      to,
    ]);
    if (this.showsAll && ends.length > 0) this.trace.viewport.fit(union(ends.map(spanOf)));
    redraw();
  }

  private async ask(): Promise<Arrows | undefined> {
    const {selection, engine} = this.trace;
    return selection.kind === 'process' ? engine.ask('arrows', selection.id) : undefined;
  }
}
