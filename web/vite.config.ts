import {readFileSync} from 'node:fs';
import subsetFont from 'subset-font';
import {defineConfig, type Plugin} from 'vite';

const LICENCES = [
  'mithril/LICENSE',
  '@mdi/js/LICENSE',
  '@fontsource-variable/roboto-condensed/LICENSE',
  '@sqlite.org/sqlite-wasm/LICENSE.md',
];

/** Adds the licences of what the page ships, and the list of files that it keeps for a reload. */
const extraFiles: Plugin = {
  name: 'extra-files',
  generateBundle(_, bundle) {
    const assets = Object.keys(bundle).filter((name) => name.startsWith('assets/'));
    this.emitFile({type: 'asset', fileName: 'assets.json', source: JSON.stringify(assets.sort())});
    const licences = LICENCES.map(
      (name) => `== ${name} ==\n\n${readFileSync(`node_modules/${name}`, 'utf8')}`,
    );
    this.emitFile({type: 'asset', fileName: 'licenses.txt', source: licences.join('\n\n')});
  },
};

/** The page uses few of the font's weights, and the rest would be two fifths of its file. */
const narrowFont: Plugin = {
  name: 'narrow-font',
  async generateBundle(_, bundle) {
    const allLetters = String.fromCharCode(...Array(0x10000).keys());
    for (const file of Object.values(bundle)) {
      if (file.type !== 'asset' || !file.fileName.endsWith('.woff2')) continue;
      file.source = await subsetFont(Buffer.from(file.source), allLetters, {
        targetFormat: 'woff2',
        variationAxes: {wght: {min: 400, max: 600}},
      });
    }
  },
};

/** The entry imports its other chunks late, but they should be on their way from the start. */
const preloadChunks: Plugin = {
  name: 'preload-chunks',
  transformIndexHtml(_, {chunk}) {
    return (chunk?.dynamicImports ?? []).map((name) => ({
      tag: 'link',
      attrs: {rel: 'modulepreload', crossorigin: true, href: `./${name}`},
      injectTo: 'head',
    }));
  },
};

export default defineConfig({
  base: './',
  logLevel: 'warn',
  plugins: [extraFiles, narrowFont, preloadChunks],
  worker: {format: 'es'},
  optimizeDeps: {exclude: ['@sqlite.org/sqlite-wasm']},
  build: {
    assetsInlineLimit: (file) => file.endsWith('.svg'),
    modulePreload: false,
    rolldownOptions: {
      input: {index: 'index.html', offline: 'src/offline/worker.ts'},
      output: {
        // A service worker controls only the folder that it is in.
        entryFileNames: ({name}) => (name === 'offline' ? 'offline.js' : 'assets/[name]-[hash].js'),
      },
    },
  },
});
