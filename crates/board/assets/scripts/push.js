// Turns on notices in this browser, and keeps its channel going from one login to the next.

import { around } from "./dom.js";
import { say } from "./toasts.js";
import { refresh } from "./visits.js";

const LATER = "crewlist-push-later";
const LATER_MS = 14 * 24 * 3600_000;
const root = document.documentElement;
let isTurningOn = false;
/** @type {ServiceWorkerRegistration | undefined} */
let worker;

/**
 * Tells the server of a subscription, and gives whether notices now come here.
 * @type {(subscription: PushSubscription, more?: Record<string, string>) => Promise<boolean>}
 */
async function tell(subscription, more = {}) {
  const { endpoint = "", keys } = subscription.toJSON();
  const response = await fetch("/settings/notices/push", {
    method: "PUT",
    body: new URLSearchParams({ endpoint, ...keys, ...more }),
    headers: { Accept: "application/json" },
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.problem?.message ?? reply.detail);
  return reply.isOn;
}

async function findState() {
  if (Notification.permission !== "granted") return Notification.permission === "denied" ? "denied" : "off";
  worker = await navigator.serviceWorker.getRegistration();
  const subscription = await worker?.pushManager.getSubscription();
  return subscription && (await tell(subscription, { resume: "yes" })) ? "on" : "off";
}

/** @param {string} applicationServerKey */
async function turnOn(applicationServerKey) {
  // First of all, since Safari asks only while the tap is fresh.
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error("Allow this site’s notifications in the browser, then try again.");
  }
  await navigator.serviceWorker.register("/service-worker.js");
  const { pushManager } = (worker = await navigator.serviceWorker.ready);
  // An old one may be somebody else's, or for a key that the server no longer has.
  await (await pushManager.getSubscription())?.unsubscribe();
  await tell(await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey }));
  root.dataset.push = "on";
  say("Notices are on in this browser.");
  await refresh();
}

const look = () =>
  findState().then(
    (state) => (root.dataset.push = state),
    () => (root.dataset.push ??= "off"),
  );

if ("PushManager" in window && "Notification" in window && navigator.serviceWorker) {
  void look();
  root.toggleAttribute("data-push-later", Date.now() - Number(localStorage.getItem(LATER)) < LATER_MS);
  // Removing this browser's channel takes its card away.
  document.addEventListener("board:drawn", () => document.getElementById("this-browser") && look());
}

document.addEventListener("click", async ({ target }) => {
  if (around(target, "button[data-push-later]")) {
    localStorage.setItem(LATER, `${Date.now()}`);
    root.toggleAttribute("data-push-later", true);
  }
  const key = around(target, "button[data-push]")?.dataset.push;
  if (!key || isTurningOn) return;
  isTurningOn = true;
  await turnOn(key).catch((error) => {
    say(`Notices are not on. ${error.message}`);
    return look();
  });
  isTurningOn = false;
});

// No withdrawal reaches a browser that has signed out, and the next person there is not to read them.
document.addEventListener("submit", ({ target }) => {
  if (around(target, 'form[action="/logout"]')) worker?.active?.postMessage("signed out");
});
