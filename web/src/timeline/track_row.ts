import {mdiChevronDown, mdiChevronRight, mdiPin, mdiPinOutline} from '@mdi/js';
import m from 'mithril';
import type {Track, TrackTree} from '../core/tracks';
import {icon, iconButton} from '../widgets/controls';

export const GROUP_HEIGHT = 20;

/** A track's shell, and the empty box that the canvas paints its lane into. */
export function trackRow(tree: TrackTree, track: Track, depth: number, height: number): m.Children {
  const [isPinned, isCollapsed] = [tree.pinned.has(track), tree.collapsed.has(track)];
  const title =
    tree.childrenOf(track).length > 0
      ? m(
          'button.track-title',
          {'aria-expanded': String(!isCollapsed), onclick: () => tree.toggle('collapsed', track)},
          icon(isCollapsed ? mdiChevronRight : mdiChevronDown),
          track.title,
        )
      : m('span.track-title', track.title);
  const pin = iconButton(
    isPinned ? mdiPin : mdiPinOutline,
    `${isPinned ? 'Unpin' : 'Pin'} ${track.title}`,
    () => tree.toggle('pinned', track),
  );
  return m(
    '.track',
    {key: track.id, class: track.renderer ? '' : 'group', style: {height: `${height}px`}},
    m(
      '.track-shell',
      m(
        '.track-head',
        m(
          '.track-name',
          {title: track.help, style: {paddingLeft: `${depth * 10}px`}},
          title,
          track.renderer && pin,
        ),
        track.shell?.(),
      ),
    ),
    m('.lane', {'data-track': track.id}),
  );
}
