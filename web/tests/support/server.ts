import {once} from 'node:events';
import {createReadStream, statSync} from 'node:fs';
import {createServer, type RequestListener} from 'node:http';
import type {AddressInfo} from 'node:net';
import path from 'node:path';

const TYPES: Partial<Record<string, string>> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

export interface Server {
  origin: string;
  close: () => void;
}

/** A plain web server on loopback. Each key is a path prefix, and its value the folder behind it. */
export function serve(folders: Record<string, string>): Promise<Server> {
  return listen((request, response) => {
    const name = new URL(request.url ?? '/', 'http://host').pathname.replace(/\/$/, '/index.html');
    const [prefix = '', folder] =
      Object.entries(folders).find(([start]) => name.startsWith(start)) ?? [];
    const file = folder && path.join(folder, name.slice(prefix.length));
    const stats = file ? statSync(file, {throwIfNoEntry: false}) : undefined;
    if (!file || !stats?.isFile()) return response.writeHead(404).end();
    const type = TYPES[path.extname(file)] ?? 'application/octet-stream';
    return createReadStream(file).pipe(
      response.writeHead(200, {'content-type': type, 'content-length': stats.size}),
    );
  });
}

export async function listen(answer: RequestListener): Promise<Server> {
  const server = createServer(answer);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {origin, close: () => server.close().closeAllConnections()};
}
