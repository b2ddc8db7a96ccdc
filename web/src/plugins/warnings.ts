import {mdiAlertOutline} from '@mdi/js';
import m from 'mithril';
import type {Plugin} from '../core/app';
import type {Warning} from '../generated/protocol';
import {icon, prose} from '../widgets/controls';
import {card} from '../widgets/layout';

export function warningNotice({message}: Warning): m.Children {
  return m('.notice.warning', icon(mdiAlertOutline), m('p', prose(message)));
}

export const warnings: Plugin = {
  onTraceLoad({drawer, overview}) {
    if (overview.warnings.length === 0) return;
    const view = () =>
      card('What this recording could not see', overview.warnings.map(warningNotice));
    drawer.register({id: 'warnings', title: 'Warnings', badge: overview.warnings.length, view});
  },
};
