import type m from 'mithril';
import * as format from '../base/format';
import type {App} from '../core/app';
import type {Trace} from '../core/trace';
import type {Access, UsedFile} from '../generated/protocol';
import {choice} from '../widgets/controls';
import {remainder} from '../widgets/layout';
import {fileLink, processLinks} from '../widgets/links';
import {column, table} from '../widgets/table';

let access: Access = 'read';

export function processFiles(app: App, trace: Trace, process: number): m.Children {
  const answer = trace.latest('process_files', {process, access});
  if (!answer) return null;
  const options = (['read', 'written', 'deleted'] as const).map((each): [Access, string] => [
    each,
    `${format.count(answer[each])} ${each}`,
  ]);
  return [
    table<UsedFile>({
      app,
      title: 'Files',
      toolbar: choice('Access', options, access, (chosen) => (access = chosen)),
      rows: answer.files.shown,
      columns: [
        column.text(
          'File',
          ({file}) => file.path,
          ({file}) => fileLink(trace, file),
        ),
        column.text(
          access === 'written' ? 'Read by' : 'Made by',
          ({related}) => related.shown.map(({label}) => label).join('; '),
          ({related}) => processLinks(trace, related),
        ),
      ],
    }),
    remainder(answer.files),
  ];
}
