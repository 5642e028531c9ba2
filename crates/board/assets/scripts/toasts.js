// Short messages at the foot of the page, some with Undo.

import { make, one, parse } from "./dom.js";

const SHOWN_MS = 10_000;

/** @param {Node} content */
function show(content) {
  const toast = make("div", "toast");
  toast.append(content);
  one("#toasts")?.replaceChildren(toast);
  const fade = () => {
    if (toast.matches(":hover, :focus-within")) setTimeout(fade, 1000);
    else toast.remove();
  };
  setTimeout(fade, SHOWN_MS);
}

/** @param {string} text */
export function say(text) {
  show(make("span", "", text));
}

/** @param {string} html Drawn by the server. */
export function toast(html) {
  show(parse(html));
}
