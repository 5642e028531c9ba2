// Shows the notices that the server pushes, and sends back a tap on one's buttons.

/**
 * @typedef {object} Post
 * @property {string} tag The same for every change to one post.
 * @property {number} count How many notices it stands for. With none, it is withdrawn.
 * @property {string} title
 * @property {string} body
 * @property {string[]} reasons What the options say beyond their labels.
 * @property {string} link
 * @property {{ label: string, secret: string }[]} buttons
 * @property {boolean} isUpdate
 */

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const GLIMPSE_MS = 1500;
const PATIENCE_MS = 15_000;

// Chromium forgets a notification that is on its way to the screen while they are listed.
const LOCK = "notifications";
/** @type {(title: string, options: NotificationOptions) => Promise<void>} */
const display = async (title, options) => navigator.locks.request(LOCK, () => worker.registration.showNotification(title, options));
/** @type {(filter?: { tag: string }) => Promise<Notification[]>} */
const displayed = async (filter) => navigator.locks.request(LOCK, () => worker.registration.getNotifications(filter));

/** @type {(post: Post) => Promise<void>} */
async function show(post) {
  const { tag, title, buttons, isUpdate } = post;
  const body = [post.body, ...post.reasons].join("\n");
  // A few of the options would pass for the whole choice.
  const room = /** @type {{ maxActions?: number }} */ (Notification).maxActions ?? 0;
  const actions = buttons.length <= room ? buttons.map(({ label }, at) => ({ action: `${at}`, title: label })) : [];
  const options = { tag, body, actions, data: post, silent: isUpdate, requireInteraction: true };
  await display(title, options);
  await badge();
}

/**
 * A browser punishes a push that shows nothing, so the last word stays for a moment.
 * @type {(tag: string, title: string) => Promise<void>}
 */
async function dismiss(tag, title) {
  await display(title, { tag, silent: true });
  await badge();
  setTimeout(async () => {
    for (const shown of await displayed({ tag })) if (!shown.data) shown.close();
  }, GLIMPSE_MS);
}

async function badge() {
  const shown = await displayed();
  const count = shown.reduce((sum, { data }) => sum + (data?.count ?? 0), 0);
  await worker.navigator.setAppBadge?.(count).catch(() => {});
}

/** @type {(post: Post, button: number) => Promise<unknown>} */
async function tap(post, button) {
  const response = await fetch("/settings/notices/tap", {
    method: "PUT",
    body: new URLSearchParams({ secret: post.buttons[button].secret }),
    headers: { Accept: "application/json" },
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (reply?.done) return dismiss(post.tag, reply.done);
  if (response?.status === 401) return worker.clients.openWindow(post.link);
  if (response?.status === 403 || response?.status === 409) {
    // Under a tag of its own, which the post's withdrawal leaves be.
    const options = { tag: `${post.tag}-late`, body: reply?.problem.message, data: { link: post.link } };
    return display("Nothing was changed", options);
  }
  return show({ ...post, title: "The server did not answer. Tap again.", isUpdate: false });
}

worker.addEventListener("install", () => worker.skipWaiting());

worker.addEventListener("message", (event) => {
  if (event.data === "signed out") event.waitUntil(displayed().then((all) => all.forEach((it) => it.close())).then(badge));
});

worker.addEventListener("push", (event) => {
  /** @type {Post | undefined} */
  const post = event.data?.json();
  if (post) event.waitUntil(post.count > 0 ? show(post) : dismiss(post.tag, "Dealt with"));
});

worker.addEventListener("notificationclick", (event) => {
  const { notification, action } = event;
  notification.close();
  if (action) event.waitUntil(tap(notification.data, Number(action)));
  else if (notification.data) event.waitUntil(worker.clients.openWindow(notification.data.link));
});
