import type {Span} from '../base/geometry';

export interface Note {
  /** A flag has no length. */
  span: Span;
  text: string;
  colour: string;
  /** The next temporary note replaces it. */
  isTemporary: boolean;
}

const TEMPORARY_COLOUR = '#7b8798';
const COLOURS = ['#8b5cd6', '#0a9a7a', '#c98200', '#2b84d9', '#cc5fa0'];

export function newNote(others: Note[], span: Span, isTemporary: boolean): Note {
  const colour = isTemporary ? undefined : COLOURS[others.length % COLOURS.length];
  return {span, text: '', colour: colour ?? TEMPORARY_COLOUR, isTemporary};
}

/** A line for each: its start and end in nanoseconds, its colour and its text. */
export function notesToRoute(notes: Note[]): string | undefined {
  const lines = notes.map(({span, colour, text}) =>
    [Math.round(span.start * 1e9), Math.round(span.end * 1e9), colour.slice(1), text].join(','),
  );
  return lines.join('\n') || undefined;
}

export function notesInRoute(parameter = ''): Note[] {
  const notes: Note[] = [];
  for (const match of parameter.matchAll(/^(\d+),(\d+),([0-9a-f]{6}),(.*)$/gm)) {
    const [, start, end, digits = '', text = ''] = match;
    const [span, colour] = [{start: Number(start) / 1e9, end: Number(end) / 1e9}, `#${digits}`];
    notes.push({span, colour, text, isTemporary: colour === TEMPORARY_COLOUR && text === ''});
  }
  return notes;
}
