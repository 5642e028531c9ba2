// Tells the server what only the browser knows: its time zone, and whether somebody is looking.

import { refresh } from "./visits.js";

/** Well within the silence after which the server takes a person for gone. */
const REPEAT_MS = 60_000;
/** A board that was left open on a desk is not being looked at. */
const IDLE_MS = 5 * 60_000;
/** Well within the time for which a touch holds notices back. */
const TOUCH_MS = 20_000;

/**
 * The project that the person is at, and the last event that they had in front of them.
 * @type {{ project: string, through: string } | null}
 */
let place = null;
let lastInput = Date.now();
/** @type {Promise<unknown>} */
let reporting = Promise.resolve();
let hasToldZone = false;
let lastTouchTold = 0;

/** @type {(address: string, values: Record<string, string>) => Promise<boolean>} */
const put = (address, values) =>
  fetch(address, {
    method: "PUT",
    body: new URLSearchParams(values),
    headers: { Accept: "application/json" },
    keepalive: true,
  }).then(
    (response) => response.ok,
    () => false,
  );

/** @param {boolean} present */
function report(present) {
  if (!place) return;
  const { project, through } = place;
  const send = () => put(`${project}/visit`, { through, present: present ? "yes" : "" });
  // Reports go in order, but a page that is closing has no time to wait for its turn.
  reporting = document.hidden ? send() : reporting.then(send);
}

function look() {
  const { project, seq = "0" } = document.body.dataset;
  const at = document.hidden || Date.now() - lastInput > IDLE_MS ? undefined : project;
  const hasMoved = at !== place?.project;
  if (hasMoved) report(false);
  place = at ? { project: at, through: seq } : null;
  if (hasMoved) report(true);
}

function stir() {
  lastInput = Date.now();
  if (!place) look();
}

/** Once, since two browsers in different zones would otherwise take turns for ever. */
async function tellZone() {
  const { zone: stored } = document.body.dataset;
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const isDue = stored !== undefined && !hasToldZone;
  hasToldZone = stored !== undefined;
  if (!isDue || zone === stored) return;
  if (await put("/settings/time-zone/browser", { zone })) await refresh();
}

/** A pointer that only passes over the page is no sign that anybody looks at it. */
function touch() {
  if (Date.now() - lastTouchTold < TOUCH_MS) return;
  lastTouchTold = Date.now();
  void put("/settings/notices/touch", {});
}

for (const input of ["pointerdown", "keydown", "wheel"]) {
  document.addEventListener(input, touch, { capture: true, passive: true });
}
for (const input of ["pointerdown", "pointermove", "keydown", "wheel"]) {
  document.addEventListener(input, stir, { capture: true, passive: true });
}
document.addEventListener("visibilitychange", () => (document.hidden ? look() : stir()));
document.addEventListener("board:drawn", () => {
  look();
  void tellZone();
});
setInterval(() => {
  look();
  report(true);
}, REPEAT_MS);
