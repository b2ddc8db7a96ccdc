import type {Plugin} from '../core/app';
import {addNote, removeSelectedNote} from '../core/notes';
import {redraw} from '../core/scheduler';

export const notes: Plugin = {
  onTraceLoad(trace) {
    const mark = async (isTemporary: boolean) => {
      const span = await trace.selectedSpan();
      if (!span) return;
      const note = addNote(trace, span, isTemporary);
      if (!isTemporary) trace.select({kind: 'note', note});
      redraw();
    };
    trace.commands.push(
      {
        id: 'notes.temporary',
        title: 'Mark the selection for now',
        hotkeys: ['M'],
        run: () => mark(true),
      },
      {
        id: 'notes.lasting',
        title: 'Mark the selection with a note',
        hotkeys: ['Shift+M'],
        run: () => mark(false),
      },
      {
        id: 'notes.remove',
        title: 'Remove the selected note',
        hotkeys: ['Delete', 'Backspace'],
        run: () => removeSelectedNote(trace),
      },
    );
  },
};
