import type {Plugin} from '../core/app';
import type {Trace} from '../core/trace';

function register(trace: Trace): void {
  const mark = async (isTemporary: boolean) => {
    const span = await trace.selectedSpan();
    if (span) trace.addNote(span, isTemporary);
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
      run: () => trace.removeOpenNote(),
    },
  );
}

export const notes: Plugin = {onTraceLoad: register, onLiveLoad: register};
