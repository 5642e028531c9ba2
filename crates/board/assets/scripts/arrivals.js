// Holds back what others add or reorder while it would move the thing that a pointer or a finger is
// over. A button in the title bar says how much waits.

import { all, around, make, one } from "./dom.js";

const ENTRIES = ":is(article, li, tr)[id]";
/** A pointer that only crosses an edge has not left. */
const LEAVING_MS = 400;

/** @typedef {{ x: number, y: number }} Point */

/** @type {Point | null} Where the mouse is. */
let pointer = null;
/** Nothing tells where a finger is about to land. */
let isTouched = matchMedia("(pointer: coarse)").matches;
/** @type {string[]} The ids of the entries that wait. */
let waiting = [];
/** @type {Set<string | undefined>} */
let heldKeys = new Set();
let leaving = 0;

/**
 * Whether the page holds back the item with this key.
 * @type {(key: string) => boolean}
 */
export const isHeldBack = (key) => heldKeys.has(key.slice(0, 6));

/** The entry that has to stay where it is. */
function anchor() {
  const entries = all(`#content ${ENTRIES}`);
  const under = pointer && document.elementFromPoint(pointer.x, pointer.y);
  if (isTouched || around(under, "#arrivals")) {
    return entries.findLast((entry) => entry.getBoundingClientRect().top < innerHeight);
  }
  if (!pointer || !around(under, "#content")) return undefined;
  const { x, y } = pointer;
  return entries.find((entry) => {
    const { left, right, bottom } = entry.getBoundingClientRect();
    return left <= x && x <= right && y <= bottom;
  });
}

/**
 * The ids of a part's entries, in order.
 * @type {(part: Element | null) => string[]}
 */
const idsIn = (part) => (part ? all(ENTRIES, part).map((entry) => entry.id) : []);

/**
 * The entries that a drawing would put ahead of the anchor, or take from ahead of it to behind.
 * @type {(drawing: Document) => string[]}
 */
function intruders(drawing) {
  const held = anchor();
  const part = held?.closest(".lane, #content");
  if (!held || !part) return [];
  const [now, next] = [idsIn(part), idsIn(drawing.getElementById(part.id))];
  const places = new Map(next.map((id, at) => [id, at]));
  // One that is leaving hands its place to the next that stays.
  const at = now.findIndex((id, at) => at >= now.indexOf(held.id) && places.has(id));
  if (at < 0) return [];
  const [ahead, place] = [new Set(now.slice(0, at)), places.get(now[at]) ?? 0];
  return next.filter((id, to) => to !== place && to < place !== ahead.has(id));
}

/**
 * Takes an entry out of a drawing, with the section that came only for its sake.
 * @param {Element | null} entry
 */
function leaveOut(entry) {
  const isOnPage = (/** @type {Element} */ node) => document.getElementById(node.id) !== null;
  const section = entry?.closest("section[id], ul[id]");
  const isAlone = section && !isOnPage(section) && !all(ENTRIES, section).some(isOnPage);
  (isAlone ? section : entry)?.remove();
}

/**
 * Readies a drawing to be shown.
 * @param {Document} drawing
 * @param {boolean} isNews Otherwise the person asked for it, and nothing waits.
 */
export function holdArrivals(drawing, isNews) {
  waiting = isNews ? intruders(drawing) : [];
  const arrivals = waiting.filter((id) => !document.getElementById(id));
  heldKeys = new Set(arrivals.map((id) => drawing.getElementById(id)?.dataset.key));
  // Half of a new order would be no true picture, so then the whole content waits.
  one("#content")?.toggleAttribute("data-keep", arrivals.length < waiting.length);
  for (const id of arrivals) leaveOut(drawing.getElementById(id));

  if (waiting.length === 0) return one("#arrivals")?.remove();
  const button = one("#arrivals") ?? make("button", "button primary arrivals");
  button.textContent = arrivals.length > 0 ? `${arrivals.length} new` : "New order";
  if (button.isConnected) return;
  Object.assign(button, { id: "arrivals", type: "button" }).dataset.added = "";
  one("#actions")?.before(button);
}

/** @param {(isAsked: boolean) => Promise<unknown>} draw */
export function releaseArrivalsWith(draw) {
  document.addEventListener("click", async ({ target }) => {
    if (!around(target, "#arrivals")) return;
    const [first] = waiting;
    await draw(true);
    document.getElementById(first)?.scrollIntoView({ block: "nearest" });
  });

  /** @param {Point | null} to */
  function moved(to) {
    pointer = to;
    clearTimeout(leaving);
    if (waiting.length > 0) leaving = window.setTimeout(() => anchor() || draw(false), LEAVING_MS);
  }
  for (const type of /** @type {const} */ (["pointermove", "pointerdown"])) {
    addEventListener(type, ({ pointerType, clientX: x, clientY: y }) => {
      isTouched = pointerType !== "mouse";
      moved(isTouched ? null : { x, y });
    });
  }
  document.documentElement.addEventListener("pointerleave", () => moved(null));
  document.addEventListener("visibilitychange", () => moved(null));
}
