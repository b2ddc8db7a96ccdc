import {mdiDeleteOutline} from '@mdi/js';
import m from 'mithril';
import * as format from '../base/format';
import {removeSelectedNote} from '../core/notes';
import type {Note} from '../core/selection';
import type {Trace} from '../core/trace';
import {button} from '../widgets/controls';
import {facts, heading} from '../widgets/layout';

export function notePanel(trace: Trace, note: Note): m.Children {
  const {start, end} = note.span;
  const field = (type: string, label: string, key: 'text' | 'colour') =>
    m('input', {
      type,
      'aria-label': label,
      value: note[key],
      oninput: ({target}: InputEvent) => {
        note[key] = (target as HTMLInputElement).value;
        note.isTemporary = false;
      },
      onkeydown: ({key: pressed, target}: KeyboardEvent) => {
        if (pressed === 'Enter' || pressed === 'Escape') (target as HTMLElement).blur();
      },
    });
  return [
    heading(
      'Note',
      button('Remove', () => removeSelectedNote(trace), mdiDeleteOutline),
    ),
    facts([
      ['Text', field('text', 'Text of the note', 'text')],
      ['Colour', field('color', 'Colour of the note', 'colour')],
      ['At', format.timestamp(start)],
      ['Length', end > start && format.duration(end - start)],
    ]),
  ];
}
