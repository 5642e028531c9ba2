// Dragging an item to another place, section, lane or list. `rows.js` has the way by keyboard.

import { around, make, one } from "./dom.js";
import { move } from "./rows.js";
import { isAmongSelected } from "./selection.js";
import { say } from "./toasts.js";

/** How far the pointer goes before a press is a drag, and how near an edge starts scrolling. */
const SLACK = 6;
const EDGE = 48;

/** @typedef {{ element: HTMLElement, over: string, to: string }} Landing */

/** @type {(row: HTMLElement, x: number, y: number) => Landing | null} */
function landingAt(row, x, y) {
  const under = document.elementFromPoint(x, y);
  const other = around(under, "[data-ordered] [data-key]");
  if (other === row) return null;
  if (other) {
    const { top, height } = other.getBoundingClientRect();
    const over = y < top + height / 2 ? "before" : "after";
    return { element: other, over, to: `${over}=${other.dataset.key}` };
  }
  const group = around(under, "[data-drop]");
  if (!group || group.contains(row)) return null;
  return { element: group, over: "into", to: group.dataset.drop ?? "" };
}

/** @type {(at: number, low: number, high: number) => number} */
const push = (at, low, high) => (at > high - EDGE ? 12 : at > low && at < low + EDGE ? -12 : 0);

/** @type {(row: HTMLElement, press: PointerEvent) => void} */
function track(row, press) {
  const ghost = make("div", "ghost clip", one(".title", row)?.textContent ?? "");
  const tracking = new AbortController();
  const { signal } = tracking;
  const { shown = "" } = row.dataset;
  let { clientX: x, clientY: y } = press;
  /** @type {Landing | null} */
  let landing = null;

  function aim() {
    const left = Math.min(x + 12, innerWidth - ghost.offsetWidth - 8);
    ghost.style.translate = `${left}px ${y + 8}px`;
    landing?.element.removeAttribute("data-over");
    landing = landingAt(row, x, y);
    landing?.element.setAttribute("data-over", landing.over);
  }

  function scroll() {
    const content = one("#content");
    if (signal.aborted || !content) return;
    const { left, right, top, bottom } = content.getBoundingClientRect();
    content.scrollBy(push(x, left, right), push(y, top, bottom));
    aim();
    requestAnimationFrame(scroll);
  }

  /** @param {PointerEvent} event */
  function onMove(event) {
    ({ clientX: x, clientY: y } = event);
    if (ghost.isConnected) return aim();
    if (Math.hypot(x - press.clientX, y - press.clientY) < SLACK) return;
    ghost.dataset.added = "";
    document.body.append(ghost);
    document.documentElement.classList.add("dragging");
    row.classList.add("lifted");
    row.dispatchEvent(new Event("board:lifted"));
    scroll();
  }

  /** @param {boolean} dropped */
  function end(dropped) {
    tracking.abort();
    if (!ghost.isConnected) return;
    ghost.remove();
    document.documentElement.classList.remove("dragging");
    row.classList.remove("lifted");
    landing?.element.removeAttribute("data-over");
    // The release that ends a drag must not also open the item.
    const once = { capture: true, signal: AbortSignal.timeout(50) };
    addEventListener("click", (click) => click.preventDefault(), once);
    if (!dropped || !landing) return;
    if (isAmongSelected(row)) say("A drag moves one item. Use the bar to move all that are selected.");
    else void move(row, `${landing.to}&shown=${shown}`);
  }

  addEventListener("pointermove", onMove, { signal });
  addEventListener("pointerup", () => end(true), { signal });
  addEventListener("pointercancel", () => end(false), { signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && end(false), { signal });
  addEventListener("dragstart", (event) => event.preventDefault(), { signal });
}

document.addEventListener("pointerdown", (event) => {
  const row = around(event.target, "[data-key]:has(.more)");
  // A finger anywhere but on the grip is scrolling.
  const grips = event.pointerType === "mouse" || around(event.target, ".grip");
  if (row && grips && event.button === 0 && !around(event.target, "button, form"))
    track(row, event);
});
