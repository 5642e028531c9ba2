// Selecting items by pointer, finger or key, and making one change to all of them.

import { isHeldBack } from "./arrivals.js";
import { all, around, one } from "./dom.js";
import { send } from "./forms.js";
import { say } from "./toasts.js";
import { refresh } from "./visits.js";

/**
 * An item as the page showed it. `key` has its version, and `state` says what can be done to it.
 * @typedef {{ key: string, state: string }} Subject
 * @typedef {{ subjects: Promise<Subject[]>, ahead: number }} Target
 *   `ahead` counts the person's own changes that the page had yet to show.
 */

const LONG_PRESS_MS = 500;
/** A finger that goes further than this is scrolling. */
const SLACK = 10;

/** @type {Record<string, (state: string) => boolean>} */
const APPLIES = {
  accept: (state) => state.startsWith("review"),
  tick: (state) => state === "open",
  start: (state) => state === "open",
  restore: (state) => state === "deleted",
  delete: (state) => state !== "deleted",
};

/**
 * By the part of a key that outlives a move to another list.
 * @type {Map<string, Subject>}
 */
let selected = new Map();
/** Whether the selection is of all that match, and so reaches past the page. */
let isWhole = false;
/** Where a range begins. */
let anchor = "";
/** The listing that the selection was made in. */
let listing = "";
/** @type {Promise<unknown>} */
let loading = Promise.resolve();
/** @type {Promise<unknown>} */
let changing = Promise.resolve();
let unshown = 0;
let drawings = 0;

/** @type {(key: string) => string} */
const idOf = (key) => key.slice(2, 6);
/** @type {(key: string) => number} */
const versionOf = (key) => parseInt(key.slice(7), 36);
/** @type {(element: HTMLElement) => Subject} */
const subjectOf = ({ dataset }) => ({ key: dataset.subject ?? "", state: dataset.state ?? "" });
/** @type {(subjects: Subject[]) => Map<string, Subject>} */
const byId = (subjects) => new Map(subjects.map((subject) => [idOf(subject.key), subject]));
/** @type {(box: HTMLElement) => string} */
const idOfBox = (box) => idOf(subjectOf(box).key);
const boxes = () => all("#content .select");

/** @type {(target: EventTarget | null) => HTMLElement | null} */
function boxAt(target) {
  const row = around(target, "#content :is([data-key], article)");
  return row && one(".select", row);
}

/** @param {HTMLElement} box */
function focusTitle(box) {
  const row = around(box, "[data-key], article");
  if (row) one(".title, .card-title a", row)?.focus({ preventScroll: true });
}

export const isSelecting = () => selected.size > 0;

function paint() {
  document.documentElement.classList.toggle("selecting", isSelecting());
  for (const box of boxes()) box.ariaChecked = `${selected.has(idOfBox(box))}`;
  const bar = one("#selection");
  if (!bar) return;
  if (!isSelecting() && bar.contains(document.activeElement)) one("#content")?.focus();
  bar.hidden = !isSelecting();
  const [status, count] = [one("[role=status]", bar), `${selected.size.toLocaleString()} selected`];
  if (status && status.textContent !== count) status.textContent = count;
  const states = [...selected.values()].map(({ state }) => state);
  for (const button of all("[data-pick]", bar)) button.hidden = states.some(APPLIES.restore);
  for (const button of all("[data-bulk]", bar)) {
    const some = states.filter(APPLIES[button.dataset.bulk ?? ""]).length;
    button.hidden = some === 0;
    one(".count", button)?.replaceChildren(some < states.length ? `${some}` : "");
  }
}

/** @returns {boolean} Whether anything was selected. */
export function selectNone() {
  const [had, box] = [isSelecting(), around(document.activeElement, ".select")];
  [selected, isWhole, anchor] = [new Map(), false, ""];
  if (box) focusTitle(box);
  paint();
  return had;
}

/** @type {(box: HTMLElement, isOn: boolean) => void} */
function set(box, isOn) {
  if (isOn) selected.set(idOfBox(box), subjectOf(box));
  else selected.delete(idOfBox(box));
}

/**
 * @param {EventTarget | null} target Anything in a row.
 * @returns {boolean} Whether the row can be selected.
 */
export function toggle(target) {
  const box = boxAt(target);
  if (!box) return false;
  anchor = idOfBox(box);
  set(box, !selected.has(anchor));
  if (isSelecting()) paint();
  else selectNone();
  return true;
}

/**
 * Moves the end of the range from one row to another, so that going back shrinks it.
 * @type {(from: EventTarget | null, to: EventTarget | null) => void}
 */
export function extend(from, to) {
  const [shown, end] = [boxes(), boxAt(to)];
  if (!end) return;
  const last = boxAt(from) ?? end;
  const start = shown.find((box) => idOfBox(box) === anchor && selected.has(anchor)) ?? last;
  const upTo = (/** @type {HTMLElement} */ box) => {
    const ends = [shown.indexOf(start), shown.indexOf(box)];
    return shown.slice(Math.min(...ends), Math.max(...ends) + 1);
  };
  anchor = idOfBox(start);
  for (const box of upTo(last)) set(box, false);
  for (const box of upTo(end)) set(box, true);
  paint();
}

/** @returns {Promise<Subject[]>} None, with a message, if the server can't say. */
async function matching() {
  const query = new URLSearchParams({ filter: one("#matching")?.dataset.filter ?? "" });
  try {
    const response = await fetch(`${document.body.dataset.project}/matching?${query}`, {
      headers: { Accept: "application/json" },
      signal: AbortSignal.timeout(30_000),
    });
    const answer = await response.json();
    if (response.ok) return answer.map((/** @type {string[]} */ [key, state]) => ({ key, state }));
    say(answer.problem?.message ?? answer.detail);
  } catch {
    say("The server did not answer, so nothing is selected. Try again in a moment.");
  }
  return [];
}

/**
 * Replaces the selection with those matches that `keeps`, unless it is dropped meanwhile.
 * @param {(subject: Subject) => boolean} keeps
 */
async function load(keeps) {
  const before = selected;
  const found = await matching();
  if (selected !== before) return;
  selected = byId(found.filter(keeps));
  takeShown();
}

/** @returns {boolean} Whether the page has anything to select. */
export function selectAll() {
  selected = byId(boxes().map(subjectOf));
  isWhole = isSelecting() && one("#matching") !== null;
  if (isWhole) loading = load(({ key }) => !isHeldBack(key));
  paint();
  return isSelecting();
}

/** Takes the versions that the page shows, and lets go of what has left it or its state. */
function takeShown() {
  const shown = byId(boxes().map(subjectOf));
  for (const [id, subject] of selected) {
    const now = shown.get(id) ?? (isWhole ? subject : undefined);
    if (now?.state === subject.state) selected.set(id, now);
    else selected.delete(id);
  }
  isWhole &&= isSelecting();
  paint();
}

/** In the order of the page, which a move then keeps. */
function inOrder() {
  if (isWhole) return [...selected.values()];
  return boxes().flatMap((box) => selected.get(idOfBox(box)) ?? []);
}

/**
 * What a key or a button at `origin` acts on: the panel's item from within the panel, and
 * elsewhere the selection, or else the row.
 * @param {EventTarget | null} origin
 * @param {boolean} [isAlone] Passes over the selection.
 * @returns {Target | null}
 */
export function targetAt(origin, isAlone = false) {
  const inPanel = around(origin, "#panel");
  if (isSelecting() && !isAlone && !inPanel) {
    return { subjects: loading.then(inOrder), ahead: unshown };
  }
  const own = inPanel ? one("#panel-properties[data-subject]") : boxAt(origin);
  return own && { subjects: Promise.resolve([subjectOf(own)]), ahead: unshown };
}

/**
 * Makes one change to the target's items, at the versions that were shown.
 * @param {Target} target
 * @param {string} change As a form would post it.
 */
export function apply({ subjects, ahead }, change) {
  const body = new URLSearchParams(change);
  const action = body.get("action");
  unshown++;
  changing = changing.then(async () => {
    const shown = byId(all("[data-subject]").map(subjectOf));
    for (const { key, state } of await subjects) {
      if (action && !APPLIES[action](state)) continue;
      const now = shown.get(idOf(key)) ?? selected.get(idOf(key));
      // Each of the person's own changes has raised the version by one at most.
      const isOwn = now?.state === state && versionOf(now.key) - versionOf(key) <= ahead;
      // A property is set on a match beyond the page whatever else has happened to it.
      const isBeyond = !action && isWhole && !shown.has(idOf(key));
      body.append("key", isBeyond ? key.slice(0, 6) : isOwn ? now.key : key);
    }
    if (body.has("key")) await post(body);
    else if (action === "tick") say("None of these can be ticked. A question takes an answer.");
    unshown--;
  });
}

/**
 * Whether the row is one of several that are selected.
 * @type {(row: HTMLElement) => boolean}
 */
export const isAmongSelected = (row) => selected.size > 1 && selected.has(idOf(row.dataset.key ?? ""));

/** @param {URLSearchParams} body */
async function post(body) {
  await send(`${document.body.dataset.project}/bulk`, `${body}`);
  // A drawing gives way to any later request, and the next change needs the new versions.
  for (let tries = 3, before = drawings; tries > 0 && drawings === before; tries--) await refresh();
  if (isWhole) await load(({ key, state }) => selected.get(idOf(key))?.state === state);
}

/**
 * Ticks, deletes, restores or approves those of the selected items to which that applies.
 * @param {string} action
 */
export function actOnSelection(action) {
  const target = targetAt(null);
  if (target) apply(target, `action=${action}`);
}

document.addEventListener("board:drawn", () => {
  drawings++;
  const here = `${document.body.dataset.project} ${one("#matching")?.dataset.filter ?? location.pathname}`;
  if (here === listing) return takeShown();
  listing = here;
  selectNone();
});

let isTouch = false;
/** The press has selected its row, so neither a click nor a menu follows from it. */
let isSpent = false;

/** @param {PointerEvent} press */
function awaitLongPress(press) {
  const holding = new AbortController();
  const { signal } = holding;
  const timer = setTimeout(() => (isSpent = toggle(press.target)), LONG_PRESS_MS);
  signal.onabort = () => clearTimeout(timer);
  const onMove = (/** @type {PointerEvent} */ { clientX, clientY }) =>
    Math.hypot(clientX - press.clientX, clientY - press.clientY) > SLACK && holding.abort();
  const onMenu = (/** @type {Event} */ event) => event.preventDefault();
  addEventListener("pointermove", onMove, { signal });
  addEventListener("contextmenu", onMenu, { signal });
  for (const end of ["pointerup", "pointercancel"]) {
    addEventListener(end, () => holding.abort(), { signal });
  }
}

/** @type {(target: EventTarget | null) => boolean} */
const isOnRow = (target) =>
  boxAt(target) !== null && !around(target, "article, button, form, .grip");

document.addEventListener("pointerdown", (event) => {
  [isTouch, isSpent] = [event.pointerType !== "mouse", false];
  if (isTouch && isOnRow(event.target)) awaitLongPress(event);
});
document.addEventListener("keydown", () => ([isTouch, isSpent] = [false, false]));

// With Shift a press would select text, and take the focus from the row where the range begins.
document.addEventListener("mousedown", (event) => {
  const { shiftKey, target } = event;
  if (shiftKey && (isOnRow(target) || around(target, ".select"))) event.preventDefault();
});

document.addEventListener(
  "click",
  (event) => {
    const { target, shiftKey } = event;
    const box = boxAt(target);
    const selects = around(target, ".select") || (isOnRow(target) && (shiftKey || (isTouch && isSelecting())));
    if (isSpent) isSpent = false;
    else if (!box || !selects) return;
    else {
      if (shiftKey) extend(document.activeElement, box);
      else toggle(box);
      if (event.detail > 0) focusTitle(box);
    }
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

document.addEventListener("click", ({ target }) => {
  const { selects, bulk } = around(target, "#selection button")?.dataset ?? {};
  if (selects) void (selects === "all" ? selectAll() : selectNone());
  if (bulk) actOnSelection(bulk);
});
