import {download, isLoopback} from '../base/browser';
import type {Plugin} from '../core/app';
import {EXAMPLE_URL} from '../core/page_copy';
import {isFromCommandLine, keyOf, type Source} from '../core/recording';

function describeLink(sources: Source[]): string {
  const urls = sources.flatMap((source) =>
    source.url === undefined ? [] : new URL(keyOf(source)),
  );
  const places = [location, ...urls];
  if (urls.length < sources.length || places.some(isFromCommandLine)) {
    return 'a link that works in this browser only. To share the build, download it and send the file.';
  }
  return places.some(isLoopback)
    ? 'a link that works on this computer only'
    : 'a link to this view';
}

export const files: Plugin = {
  onActivate(app) {
    app.commands.push(
      {
        id: 'file.open',
        title: 'Open a recording',
        hotkeys: ['Mod+O'],
        whileTyping: true,
        run: () => app.pickFile(),
      },
      {id: 'file.example', title: 'Open the example', run: () => app.router.openUrl(EXAMPLE_URL)},
    );
  },
  onTraceLoad({commands, recording, comparison, engine, overview}, app) {
    const openEarlier = async () => {
      const [, log = '', back = '0'] = /^(.*?)(?:~(\d+))?$/.exec(recording.name) ?? [];
      const bytes = await engine.call('earlierLog', recording.content);
      await app.router.openFiles([new File([bytes], `${log}~${Number(back) + 1}`)]);
    };
    if (overview.has_earlier_build) {
      commands.push({
        id: 'file.earlier',
        title: 'Open the build before this one',
        run: openEarlier,
      });
    }
    const copyLink = () => {
      app.router.flush();
      const sources = [recording, comparison.other].flatMap((each) => each?.source ?? []);
      return app.copy(location.href, describeLink(sources));
    };
    commands.push(
      {
        id: 'file.download',
        title: 'Download the recording',
        run: () => download(recording.content, recording.name),
      },
      {id: 'link.copy', title: 'Copy a link to this view', run: copyLink},
    );
  },
};
