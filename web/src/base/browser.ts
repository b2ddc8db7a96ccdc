export function isLoopback(url: {hostname: string}): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
}

/** The style sheet has the same width. */
export const isNarrowScreen = () => innerWidth <= 700;

export async function copyText(text: string): Promise<void> {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  // A page on a plain HTTP server has no clipboard API.
  const area = document.body.appendChild(document.createElement('textarea'));
  area.value = text;
  area.select();
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  document.execCommand('copy');
  area.remove();
}

export function download(content: Blob, name: string): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Follows the pointer, even outside the window, from a press until its release. */
export function followDrag(
  press: PointerEvent,
  onMove: (event: PointerEvent) => void,
  onEnd?: (event: PointerEvent) => void,
): void {
  const listening = new AbortController();
  const {signal} = listening;
  const isOwn = ({pointerId}: PointerEvent) => pointerId === press.pointerId;
  const move = (event: PointerEvent) => {
    if (isOwn(event)) onMove(event);
  };
  const end = (event: PointerEvent) => {
    if (!isOwn(event)) return;
    listening.abort();
    onEnd?.(event);
  };
  (press.target as Element).setPointerCapture(press.pointerId);
  addEventListener('pointermove', move, {signal});
  addEventListener('pointerup', end, {signal});
  addEventListener('pointercancel', end, {signal});
}
