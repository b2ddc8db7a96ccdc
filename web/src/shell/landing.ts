import {mdiContentCopy, mdiFlaskOutline, mdiFolderOpenOutline} from '@mdi/js';
import m from 'mithril';
import type {App} from '../core/app';
import {MANUAL_URL} from '../core/page_copy';
import {icon, iconButton, prose} from '../widgets/controls';

const COMMAND = 'buildprof -- make -j8';

const POINTS: [string, string][] = [
  [
    'Any build',
    'Make, Ninja, Cargo, Go or a script: every process, and every file that it touches.',
  ],
  [
    'The critical path',
    'The chain of steps that no number of cores can beat, found from the files.',
  ],
  ['What a fix would gain', 'Findings ranked in seconds, and the time predicted for more cores.'],
];

/** A sketch of a timeline: row, start and length in hundredths, colour, and whether it is critical. */
const SKETCH: [number, number, number, string, boolean?][] = [
  [0, 0, 100, 'build-system'],
  [1, 1, 11, 'generate', true],
  [1, 12.5, 45, 'compile', true],
  [1, 58, 6, 'archive', true],
  [1, 64.5, 35, 'link', true],
  [2, 1, 19, 'compile'],
  [2, 20.5, 14, 'compile'],
  [2, 35, 16, 'compile'],
  [3, 1, 8, 'compile'],
  [3, 9.5, 21, 'compile'],
  [3, 31, 10, 'compile'],
];

function sketch(): m.Children {
  const bars = SKETCH.map(([row, start, length, colour, isCritical]) =>
    m('span', {
      class: isCritical ? 'critical' : '',
      style: {
        top: `${row * 25}%`,
        left: `${start}%`,
        width: `${length}%`,
        background: `var(--${colour})`,
      },
    }),
  );
  return m('.sketch', {'aria-hidden': 'true'}, bars);
}

export function landing(app: App): m.Children {
  return m(
    '.landing',
    m(
      'article',
      m('h2', 'See why your build is slow'),
      m('p.lead', 'Put buildprof in front of the build command. This page opens when it ends.'),
      m(
        '.command',
        m('code', COMMAND),
        iconButton(mdiContentCopy, 'Copy the command', () => app.copy(COMMAND, 'the command')),
      ),
      m(
        'p.manual-links',
        m('a', {href: `${MANUAL_URL}#install`, target: '_blank'}, 'Install it'),
        ' · ',
        m('a', {href: MANUAL_URL, target: '_blank'}, 'Read the manual'),
      ),
      sketch(),
      m(
        '.points',
        POINTS.map(([title, text]) => m('div', m('h3', title), m('p', text))),
      ),
      m(
        '.actions',
        m(
          'button.button.primary',
          {onclick: () => app.run('file.open')},
          icon(mdiFolderOpenOutline),
          'Open a recording',
        ),
        m(
          'button.button',
          {onclick: () => app.run('file.example')},
          icon(mdiFlaskOutline),
          'Try the example: ripgrep',
        ),
      ),
      m(
        'p.muted',
        prose(
          'Or drop a file anywhere. A `.ninja_log` or a Chrome trace works too. It stays on this computer.',
        ),
      ),
    ),
  );
}
