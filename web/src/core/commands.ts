export interface Command {
  id: string;
  title: string;
  /** Such as `F`, `Shift+M` or `Mod+Shift+P`. Mod is Ctrl, or Cmd on a Mac. */
  hotkeys?: string[];
  /** Whether its keys, other than plain characters, also work in a text box. */
  whileTyping?: boolean;
  run: () => void | Promise<void>;
}

const IS_MAC = /Mac|iPhone|iPad/.test(navigator.userAgent);

export function hotkeyParts(hotkey: string): string[] {
  return hotkey.split('+').map((part) => (part === 'Mod' ? (IS_MAC ? '⌘' : 'Ctrl') : part));
}

export function isTyping({target}: KeyboardEvent): boolean {
  const fields = 'textarea, select, input:not([type=range], [type=checkbox], [type=color])';
  return target instanceof Element && target.matches(fields);
}

function matches(hotkey: string, event: KeyboardEvent): boolean {
  const parts = hotkey.split('+');
  const key = parts.pop() ?? '';
  if (key.toLowerCase() !== event.key.toLowerCase()) return false;
  // Layouts differ in whether a symbol takes Shift or AltGr.
  const isSymbol = /^\W$/.test(key);
  const [mod, alt] = [IS_MAC ? event.metaKey : event.ctrlKey, event.altKey];
  if (isSymbol && event.getModifierState('AltGraph')) return !parts.includes('Mod');
  const shiftAgrees = isSymbol || parts.includes('Shift') === event.shiftKey;
  return shiftAgrees && parts.includes('Mod') === mod && (!alt || (isSymbol && IS_MAC));
}

export function commandForKey(commands: Command[], event: KeyboardEvent): Command | undefined {
  const activatesControl =
    event.key === 'Enter' &&
    event.target instanceof Element &&
    event.target.matches('a, button, summary');
  if (activatesControl) return undefined;
  return commands.find(({hotkeys, whileTyping}) =>
    hotkeys?.some(
      (hotkey) =>
        matches(hotkey, event) && (!isTyping(event) || (whileTyping && hotkey.length > 1)),
    ),
  );
}
