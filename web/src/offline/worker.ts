// The service worker. It answers from the page's cache once the server that sent the page is gone.

declare const self: ServiceWorkerGlobalScope;

async function respond(request: Request): Promise<Response> {
  const fresh = await fetch(request).catch(() => Response.error());
  if (fresh.ok) return fresh;
  const options = {cacheName: self.registration.scope, ignoreSearch: true, ignoreVary: true};
  return (await caches.match(request, options)) ?? fresh;
}

self.addEventListener('install', () => void self.skipWaiting());
self.addEventListener('activate', (event) => event.waitUntil(self.clients.claim()));
self.addEventListener('fetch', (event) => {
  const {request} = event;
  // A recording is left to the page, which shows its progress and keeps it apart.
  const isOurs = request.mode === 'navigate' || /\/(assets|examples)\/[^/]+$/.test(request.url);
  if (isOurs && request.url.startsWith(self.registration.scope))
    event.respondWith(respond(request));
});

export {};
