import type {Answer, Engine, Question, Topic} from '../engine/engine';
import type {Item, Mark} from '../generated/protocol';
import type {Selection} from './selection';
import type {Viewport} from './viewport';

/** What the parts of a trace that move about in it need of the whole. */
export interface Viewpoint {
  readonly engine: Engine;
  readonly viewport: Viewport;
  readonly selection: Selection;
  readonly layoutVersion: number;
  latest<K extends Topic>(topic: K, question: Question<K>, version?: number): Answer<K> | undefined;
  select(selection: Selection): void;
  goTo(item: Item): Promise<void>;
  mark(mark: Mark): Promise<void>;
}
