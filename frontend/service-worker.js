// Keeps the app's files and its empty shell, so that it starts with no network. Pages that the
// server renders hold people's notes, and are never kept.

/* global RELEASE, Response, URL, caches, fetch, self */

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
/** The server puts this before the script, so each release is a new worker with a new cache. */
const { name, shell, files } = /** @type {{ name: string, shell: string, files: string[] }} */ (
  // @ts-expect-error It is declared by the server.
  RELEASE
);
const SERVER_ONLY = /^\/(api|oauth|p|\.well-known)\//;
/** What a proxy answers when the server is down. */
const UNREACHABLE = [502, 503, 504];

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  const { method, mode, url } = event.request;
  const { origin, pathname } = new URL(url);
  if (method !== "GET" || origin !== worker.location.origin) return;
  if (files.includes(pathname)) event.respondWith(file(event.request));
  else if (mode === "navigate" && !SERVER_ONLY.test(pathname))
    event.respondWith(page(event.request));
});

/** @returns {Promise<void>} */
async function install() {
  await (await caches.open(name)).addAll([shell, ...files]);
  await worker.skipWaiting();
}

/** @returns {Promise<void>} */
async function activate() {
  const older = (await caches.keys()).filter((other) => other !== name);
  await Promise.all(older.map((other) => caches.delete(other)));
  await worker.clients.claim();
}

/**
 * @param {Request} request
 * @returns {Promise<Response>}
 */
async function file(request) {
  return (await kept(request)) ?? fetch(request);
}

/**
 * @param {Request} request
 * @returns {Promise<Response>}
 */
async function page(request) {
  const response = await fetch(request).catch(() => Response.error());
  const isAnswered = response.type !== "error" && !UNREACHABLE.includes(response.status);
  return isAnswered ? response : ((await kept(shell)) ?? response);
}

/**
 * @param {Request | string} request
 * @returns {Promise<Response | undefined>}
 */
function kept(request) {
  return caches.match(request, { cacheName: name, ignoreVary: true });
}
