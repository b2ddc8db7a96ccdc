import m from 'mithril';
import type {Trace} from '../core/trace';
import type {FileRef, Listed, ProcessRef} from '../generated/protocol';
import {count} from '../base/format';
import {swatch} from './controls';

export function link(content: m.Children, onclick: () => unknown, title?: string): m.Children {
  return m('button.link', {onclick, title}, content);
}

export function processLink(trace: Trace, process: ProcessRef, text = process.label): m.Children {
  const colour = process.failed ? 'failed' : (trace.overview.colours[process.colour] ?? '');
  const onclick = () => trace.goTo({kind: 'process', id: process.id});
  return link([swatch(colour), m('span', text)], onclick, process.label);
}

export function processLinks(trace: Trace, {shown, total}: Listed<ProcessRef>): m.Children {
  const more = total > shown.length && m('span.muted', `${count(total)} in all`);
  return m(
    'span.links',
    shown.map((process) => processLink(trace, process)),
    more,
  );
}

/** When room is short the folder gives way, not the name. */
export function path(text: string): m.Children {
  const split = text.lastIndexOf('/') + 1;
  return m('span.path', m('span.folder', text.slice(0, split)), m('span', text.slice(split)));
}

export function fileLink(trace: Trace, file: FileRef, content = path(file.short)): m.Children {
  return link(content, () => trace.select({kind: 'file', id: file.id, at: file.at}), file.path);
}
