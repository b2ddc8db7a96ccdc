import type {Span} from '../base/geometry';
import type {Item} from '../generated/protocol';

/** There is one selection at a time. */
export type Selection =
  | {kind: 'nothing'}
  | Item
  | {kind: 'file'; id: number; at: number | null}
  | {kind: 'finding'; index: number}
  | {kind: 'ledger'; index: number}
  | {kind: 'cause'; index: number}
  | {kind: 'instant'; time: number}
  | {kind: 'area'; span: Span};

export const NOTHING: Selection = {kind: 'nothing'};

export function itemOf(selection: Selection): Item | undefined {
  return selection.kind === 'process' || selection.kind === 'phase' ? selection : undefined;
}
