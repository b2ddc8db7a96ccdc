import type {Span} from '../base/geometry';
import {NOTHING, type Note} from './selection';
import type {Trace} from './trace';

const TEMPORARY_COLOUR = '#7b8798';
const COLOURS = ['#8b5cd6', '#0a9a7a', '#c98200', '#2b84d9', '#cc5fa0'];

export function addNote(trace: Trace, span: Span, isTemporary: boolean): Note {
  const others = trace.notes.filter((note) => !(isTemporary && note.isTemporary));
  const colour = isTemporary ? undefined : COLOURS[others.length % COLOURS.length];
  const note = {span, text: '', colour: colour ?? TEMPORARY_COLOUR, isTemporary};
  trace.notes = [...others, note];
  return note;
}

export function removeSelectedNote(trace: Trace): void {
  const {selection} = trace;
  if (selection.kind !== 'note') return;
  trace.notes = trace.notes.filter((note) => note !== selection.note);
  trace.select(NOTHING);
}
