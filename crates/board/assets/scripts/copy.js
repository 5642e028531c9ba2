// Buttons that copy their `data-copy`, or else the snippet beside them.

import { around, one } from "./dom.js";
import { say } from "./toasts.js";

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
