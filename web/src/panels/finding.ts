import {mdiContentCopy} from '@mdi/js';
import m from 'mithril';
import {copyText} from '../base/browser';
import * as format from '../base/format';
import type {App} from '../core/app';
import {NOTHING} from '../core/selection';
import type {Trace} from '../core/trace';
import type {Finding, Fix} from '../generated/protocol';
import {button, prose} from '../widgets/controls';
import {card, columns, heading} from '../widgets/layout';
import {processTable} from './process_table';

export function gain({saving_s}: Finding): m.Children {
  return m(
    'span.gain',
    {title: 'The wall time that the fix would gain'},
    m('b', format.duration(saving_s)),
    'to gain',
  );
}

export function fixCard({text, snippet}: Fix): m.Children {
  return card(
    'Fix',
    m('p', prose(text)),
    snippet !== null && [
      m('pre.snippet', snippet),
      m(
        'p',
        button('Copy the fix', () => copyText(snippet), mdiContentCopy),
      ),
    ],
  );
}

export function findingPanel(app: App, trace: Trace, index: number): m.Children {
  const finding = trace.findings?.[index];
  const processes = trace.latest('evidence', index);
  if (!finding || !processes) return null;
  const back = () => {
    trace.select(NOTHING);
    trace.viewport.show(trace.viewport.bounds);
  };
  return [
    heading(
      ['Finding', m('span.muted', `about ${format.duration(finding.saving_s)} to gain`)],
      button('Back to the summary', back),
    ),
    columns(
      [
        m('p', m('b', prose(finding.summary))),
        finding.caveat !== null && m('p.muted', finding.caveat),
        fixCard(finding.fix),
        finding.evidence.length > 0 &&
          card(
            'Evidence',
            m(
              'ul.bullets',
              finding.evidence.map((line) => m('li', prose(line))),
            ),
          ),
      ],
      processTable(app, trace, 'Processes', processes),
    ),
  ];
}
