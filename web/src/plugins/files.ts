import {download} from '../base/browser';
import type {Plugin} from '../core/app';
import {readRoute} from '../core/route';
import {EXAMPLE_URL} from '../core/storage';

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
      {id: 'file.example', title: 'Open the example', run: () => app.loader.openUrl(EXAMPLE_URL)},
    );
  },
  onTraceLoad({commands, recording}, app) {
    const copyLink = () => {
      app.loader.updateRoute();
      const isLocal = readRoute().url === undefined;
      return app.copy(
        location.href,
        isLocal ? 'a link that works in this browser only' : 'a link to this view',
      );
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
