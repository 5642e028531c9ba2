// Keyboard shortcuts. Links and buttons name their own in `data-keys`.

import { all, around, one } from "./dom.js";
import { closeMenu, openDialog } from "./overlays.js";
import { pick } from "./picker.js";
import { act } from "./rows.js";
import { actOnSelection, extend, isSelecting, selectAll, selectNone, toggle } from "./selection.js";
import { openItem } from "./visits.js";

/** Speech input types letters unasked, so single keys can be switched off (WCAG 2.1.4). */
const SWITCHED_OFF = "crewlist.single-keys-off";

/** @type {Record<string, string>} */
const ROW_KEYS = { e: "rename", x: "tick", Delete: "delete", Backspace: "delete" };
/** @type {Record<string, string>} */
const PICKER_KEYS = { p: "prio", f: "for", m: "section", l: "list", "=": "field" };
/** @type {Record<string, number>} */
const STEPS = { j: 1, k: -1, J: 1, K: -1, ArrowDown: 1, ArrowUp: -1 };
/** @type {Record<string, string>} */
const MOVE_KEYS = { ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right" };

let previous = "";

/** The item whose panel is on its way, from which the next step counts. */
let opening = "";
/** The items in the page's order when it last had the open one, which may since have been ticked. */
let trail = /** @type {string[]} */ ([]);

const stops = () => all("#content :is([data-key] .title, .card-title a, .node)");
/** @type {(stop: HTMLElement) => string} */
const itemOf = (stop) => stop.dataset.item ?? "";

/** @param {number} step */
function focusRow(step) {
  const shown = stops();
  const here = around(document.activeElement, "[data-key], article, .node");
  const at = shown.findIndex((stop) => here?.contains(stop));
  shown[at < 0 ? 0 : at + step]?.focus();
}

/**
 * Opens the panel of the next or the previous item on the page.
 * @param {number} step
 */
async function turnPanel(step) {
  const shown = stops().map(itemOf);
  const from = opening || (one("#panel")?.dataset.item ?? "");
  const order = shown.includes(from) ? shown : trail;
  const at = order.indexOf(from);
  const onward = step > 0 ? order.slice(at + 1) : order.slice(0, Math.max(at, 0)).reverse();
  const key = at < 0 ? shown[0] : onward.find((key) => key !== from && shown.includes(key));
  if (!key) return;
  opening = key;
  stops()[shown.indexOf(key)].scrollIntoView({ block: "nearest" });
  await openItem(key);
  if (opening === key) opening = "";
}

document.addEventListener("board:drawn", () => {
  const shown = stops().map(itemOf);
  if (shown.includes(one("#panel")?.dataset.item ?? "")) trail = shown;
});

/** @type {(step: number, selects: boolean) => void} */
function stepOn(step, selects) {
  const from = document.activeElement;
  if (one("#panel") && !selects && !around(from, "#content")) return void turnPanel(step);
  focusRow(step);
  if (selects) extend(from, document.activeElement);
}

/** @param {EventTarget | null} target */
function escape(target) {
  if (one("dialog[open], :popover-open") || closeMenu()) return;
  if (around(target, "input, textarea, select")) around(target, "[tabindex]")?.focus();
  else if (around(target, "#panel") || !selectNone()) one("#close-panel")?.click();
}

/** @type {(event: KeyboardEvent) => boolean} */
function single({ key, target, shiftKey }) {
  const row = around(target, "[data-key]");
  const isOfSelection = isSelecting() && !around(target, "#panel") && key !== "e";
  const named = (/** @type {string} */ keys) =>
    all("[data-keys]").findLast((element) => element.dataset.keys === keys);
  const control = named(`${previous} ${key}`) ?? named(key);
  const option = /^[1-9]$/.test(key) && around(target, "article, #panel");
  previous = key;
  if (control?.matches("input")) control.focus();
  else if (control) control.click();
  else if (option) all(".option", option)[Number(key) - 1]?.click();
  else if (STEPS[key] && (row || key.length === 1)) stepOn(STEPS[key], shiftKey);
  else if (key === "s") return toggle(target);
  else if (PICKER_KEYS[key]) return pick(PICKER_KEYS[key], target);
  else if (isOfSelection && ROW_KEYS[key]) actOnSelection(ROW_KEYS[key]);
  else if (key === "/") openDialog("palette");
  else if (row && ROW_KEYS[key]) act(ROW_KEYS[key], row);
  else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.defaultPrevented || event.isComposing) return;
  if (key === "Escape") return escape(target);
  // Until the next frame, the focus is still in a dialog that has just closed.
  const isTyping =
    around(target, "input, textarea, select, dialog") && !around(target, "dialog:not([open])");
  const row = around(target, "[data-key]");
  const command = event.metaKey || event.ctrlKey;
  if (command && key === "k") openDialog("palette");
  else if (isTyping || (command && key !== "a")) return;
  else if (command) {
    if (around(target, "#panel") || !selectAll()) return;
  } else if (event.shiftKey && row && /^Arrow(Up|Down)$/.test(key)) stepOn(STEPS[key], true);
  else if (event.altKey && row && MOVE_KEYS[key]) act(MOVE_KEYS[key], row);
  else if (event.altKey || localStorage.getItem(SWITCHED_OFF) || !single(event)) return;
  event.preventDefault();
});

document.addEventListener("board:dialog", () => {
  const box = one("#single-keys");
  if (box instanceof HTMLInputElement) box.checked = !localStorage.getItem(SWITCHED_OFF);
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || target.id !== "single-keys") return;
  localStorage.setItem(SWITCHED_OFF, target.checked ? "" : "yes");
});
