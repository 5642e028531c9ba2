// Opening and closing dialogs, menus and tooltips.

import { all, around, one } from "./dom.js";

/** @param {string} id */
export function openDialog(id) {
  const dialog = document.getElementById(id);
  if (!(dialog instanceof HTMLDialogElement) || dialog.open) return;
  for (const popover of all(":popover-open")) popover.hidePopover();
  dialog.showModal();
  one("input:not([type=hidden], [type=checkbox])", dialog)?.focus();
  dialog.dispatchEvent(new Event("board:dialog", { bubbles: true }));
}

/** @returns {boolean} Whether one was open. */
export function closeMenu() {
  const menu = one("details.menu[open]");
  menu?.removeAttribute("open");
  if (menu) one("summary", menu)?.focus();
  return menu !== null;
}

document.addEventListener("click", ({ target }) => {
  for (const menu of all("details.menu[open]")) {
    if (target instanceof Node && !menu.contains(target)) menu.removeAttribute("open");
  }
  const opened = around(target, "[data-opens]")?.dataset.opens;
  if (opened) openDialog(opened);
  around(target, "[data-closes]")?.closest("dialog")?.close();
});

// A dialog's content covers it wholly, so a press on the element itself is on its backdrop.
document.addEventListener("pointerdown", ({ target }) => {
  if (target instanceof HTMLDialogElement) target.close();
});

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (!(target instanceof HTMLDetailsElement && target.open)) return;
    one("[data-first]", target)?.focus();
    one(":scope > .menu-body", target)?.scrollIntoView({ block: "nearest" });
  },
  { capture: true },
);

// The server knows no time zone, so a time's tooltip is put into the reader's here.
document.addEventListener("pointerover", ({ target }) => {
  if (!(target instanceof HTMLTimeElement)) return;
  const time = new Date(target.dateTime);
  target.title = time.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
});
