import {mdiDeleteOutline} from '@mdi/js';
import m from 'mithril';
import * as format from '../base/format';
import type {Trace} from '../core/trace';
import {button} from '../widgets/controls';

/** Nothing unless a note is open. */
export function notePanel(trace: Trace): m.Children {
  const note = trace.openNote;
  if (!note) return null;
  const {start, end} = note.span;
  const field = (type: string, label: string, key: 'text' | 'colour') =>
    m('input', {
      type,
      'aria-label': label,
      value: note[key],
      oncreate: ({dom}: m.VnodeDOM) => {
        if (key === 'text') (dom as HTMLElement).focus();
      },
      oninput: ({target}: InputEvent) => {
        note[key] = (target as HTMLInputElement).value;
        note.isTemporary = false;
        trace.onChange?.();
      },
      onkeydown: ({key: pressed, target}: KeyboardEvent) => {
        if (pressed === 'Enter' || pressed === 'Escape') (target as HTMLElement).blur();
      },
    });
  const length = end > start ? `, for ${format.duration(end - start)}` : '';
  return m(
    'section.note',
    {'aria-label': 'Note'},
    m('b', 'Note'),
    field('text', 'Text of the note', 'text'),
    field('color', 'Colour of the note', 'colour'),
    m('span.muted', `at ${format.timestamp(start)}${length}`),
    button('Remove', () => trace.removeOpenNote(), mdiDeleteOutline),
  );
}
