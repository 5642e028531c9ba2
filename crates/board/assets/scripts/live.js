// Keeps the page current. The stream says only which event the project is at; we fetch the rest.

import { all, make, one } from "./dom.js";
import { refresh } from "./visits.js";

/** The server repeats itself every 20 seconds, so a longer silence is a dead connection. */
const SILENCE_MS = 50_000;
/** Ages and who is at work change without an event. */
const IDLE_SECONDS = 30;
/** A hidden tab has no stream, but its title should still show what waits. */
const HIDDEN_SECONDS = 60;
/** The least time between two drawings while agents are busy. */
const BREATH_MS = 250;

/** @type {EventSource | null} */
let stream = null;
let announced = 0;
let failures = 0;
let catchingUp = false;
let streamTimer = 0;
let pollTimer = 0;

/** @param {boolean} offline */
function setOffline(offline) {
  const banner = one("#offline");
  if (!banner || banner.hasChildNodes() === offline) return;
  const line = make("p", "", "Connection lost. Reconnecting…");
  line.prepend(make("span", "dot waiting"));
  banner.replaceChildren(...(offline ? [line] : []));
}

async function catchUp() {
  if (catchingUp) return;
  catchingUp = true;
  do {
    const wanted = announced;
    const isDragging = document.documentElement.classList.contains("dragging");
    const reached = isDragging || (await refresh(false));
    setOffline(!reached);
    await new Promise((resolve) => setTimeout(resolve, BREATH_MS));
    if (!reached || (!isDragging && wanted === announced)) break;
  } while (!document.hidden);
  catchingUp = false;
  schedulePoll();
}

function schedulePoll() {
  clearTimeout(pollTimer);
  const asked = all("[data-poll]").map((element) => Number(element.dataset.poll));
  const seconds = one("#offline")?.hasChildNodes() ? 2 : Math.min(IDLE_SECONDS, ...asked);
  pollTimer = window.setTimeout(catchUp, (document.hidden ? HIDDEN_SECONDS : seconds) * 1000);
}

function disconnect() {
  clearTimeout(streamTimer);
  stream?.close();
  stream = null;
}

function connect() {
  disconnect();
  const address = document.body.dataset.live;
  if (!address || document.hidden) return;
  stream = new EventSource(address);
  streamTimer = window.setTimeout(connect, SILENCE_MS);
  stream.onmessage = ({ data }) => {
    clearTimeout(streamTimer);
    streamTimer = window.setTimeout(connect, SILENCE_MS);
    announced = Number(data);
    if (failures > 0 || announced > Number(document.body.dataset.seq)) void catchUp();
    failures = 0;
  };
  // A browser gives up for good on an error status, so the retrying is ours.
  stream.onerror = () => {
    disconnect();
    const delay = Math.min(500 * 2 ** failures++, 8000);
    streamTimer = window.setTimeout(connect, delay * (0.5 + Math.random()));
    if (failures > 1) void catchUp();
  };
}

function wake() {
  connect();
  if (document.hidden) schedulePoll();
  else void catchUp();
}

/** @type {string | undefined} */
let following;
document.addEventListener("board:drawn", () => {
  if (following !== document.body.dataset.live) connect();
  following = document.body.dataset.live;
  schedulePoll();
  navigator.setAppBadge?.(Number(document.body.dataset.waiting)).catch(() => {});
});
document.addEventListener("board:unreachable", () => {
  setOffline(true);
  schedulePoll();
});
document.addEventListener("visibilitychange", wake);
addEventListener("online", wake);
addEventListener("offline", () => void catchUp());
