// Menus that save by themselves. Arrow keys and letters choose each option that they pass, so what
// they choose waits for Enter.

import { around, make, one } from "./dom.js";
import { isDraft } from "./morph.js";

const MENUS = "form[data-autosave][method=post] :is(select, [type=radio])";
/** These open the menu's list or close it, and a choice from that list is meant. */
const LIST_KEYS = [" ", "Enter", "F4", "Tab", "Escape"];

let isBrowsing = false;

/**
 * Whether a change came from such a key. The form then gets a button that saves it.
 * @type {(control: EventTarget | null, form: HTMLFormElement) => boolean}
 */
export function awaitsEnter(control, form) {
  const menu = around(control, MENUS);
  if (!menu || !isBrowsing) return false;
  if (!isDraft(form)) stopAwaiting(form);
  else if (!one(".unsaved", form)) {
    const button = make("button", "button unsaved", "Save");
    button.title = "Enter saves, Esc puts it back";
    button.dataset.added = "";
    menu.after(button);
  }
  return true;
}

/** @param {HTMLFormElement} form */
export function stopAwaiting(form) {
  const button = one(".unsaved", form);
  if (button === document.activeElement) one(MENUS, form)?.focus();
  button?.remove();
}

document.addEventListener("keydown", (event) => {
  const form = around(event.target, MENUS)?.closest("form");
  isBrowsing = Boolean(form) && !event.altKey && !LIST_KEYS.includes(event.key);
  if (form && event.key === "Enter" && isDraft(form)) {
    event.preventDefault();
    form.requestSubmit();
  }
});

for (const type of ["keyup", "pointerdown"]) {
  document.addEventListener(type, () => (isBrowsing = false));
}
