// Short messages at the foot of the page, some with Undo.

import { around, make, one, parse } from "./dom.js";

const SHOWN_MS = 10_000;

/** @param {Node} content */
function show(content) {
  const toast = make("div", "toast");
  toast.append(content);
  one("#toasts")?.replaceChildren(toast);
  const fade = () => {
    if (toast.matches(":hover, :focus-within")) setTimeout(fade, 1000);
    // It is only hidden, so that Z still reaches its Undo.
    else toast.hidden = true;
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

document.addEventListener("click", async ({ target }) => {
  const button = around(target, "[data-copy]");
  if (!button) return;
  const source = one("pre", button.parentElement ?? button);
  try {
    await navigator.clipboard.writeText(button.dataset.copy || (source?.textContent ?? ""));
    say("Copied");
  } catch {
    // Browsers offer no clipboard on plain http, other than on localhost.
    if (source) getSelection()?.selectAllChildren(source);
    say("This browser would not copy it. Copy it by hand.");
  }
});
