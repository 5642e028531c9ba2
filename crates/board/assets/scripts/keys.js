// Keyboard shortcuts. Links and buttons name their own in `data-keys`.

import { all, around, one } from "./dom.js";
import { closeMenu, openDialog } from "./overlays.js";
import { act } from "./rows.js";

/** Speech input types letters unasked, so single keys can be switched off (WCAG 2.1.4). */
const SWITCHED_OFF = "crewlist.single-keys-off";

/** @type {Record<string, string>} */
const ROW_KEYS = { e: "rename", x: "tick", Delete: "delete", Backspace: "delete" };
/** @type {Record<string, string>} */
const MOVE_KEYS = { ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right" };

let previous = "";

/** @param {number} step */
function focusRow(step) {
  const stops = all("#content :is([data-key] .title, .card-title a, .node)");
  const here = around(document.activeElement, "[data-key], article, .node");
  const at = stops.findIndex((stop) => here?.contains(stop));
  stops[at < 0 ? 0 : at + step]?.focus();
}

/** @param {EventTarget | null} target */
function escape(target) {
  if (one("dialog[open], :popover-open") || closeMenu()) return;
  if (around(target, "input, textarea, select")) around(target, "[tabindex]")?.focus();
  else one("#close-panel")?.click();
}

/** @type {(key: string, target: EventTarget | null) => boolean} */
function single(key, target) {
  const row = around(target, "[data-key]");
  const named = (/** @type {string} */ keys) =>
    all("[data-keys]").findLast((element) => element.dataset.keys === keys);
  const control = named(`${previous} ${key}`) ?? named(key);
  const option = /^[1-9]$/.test(key) && around(target, "article, #panel");
  previous = key;
  if (control?.matches("input")) control.focus();
  else if (control) control.click();
  else if (option) all(".option", option)[Number(key) - 1]?.click();
  else if (key === "j" || (row && key === "ArrowDown")) focusRow(1);
  else if (key === "k" || (row && key === "ArrowUp")) focusRow(-1);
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
  else if (isTyping || command) return;
  else if (event.altKey && row && MOVE_KEYS[key]) act(MOVE_KEYS[key], row);
  else if (event.altKey || localStorage.getItem(SWITCHED_OFF) || !single(key, target)) return;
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
