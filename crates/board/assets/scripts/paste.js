// Several lines pasted where an item is added become one item each, once the person has seen them.

import { around, isField, one } from "./dom.js";
import { openDialog } from "./overlays.js";

/**
 * The input that the lines were pasted into.
 * @type {HTMLInputElement | HTMLTextAreaElement | null}
 */
let source = null;

/** @type {(text: string) => number} */
const countLines = (text) => text.split(/[\r\n]/).filter((line) => /[^\s=*_-]/.test(line)).length;

/** @param {string} lines */
function label(lines) {
  const count = countLines(lines);
  one("#paste .primary")?.replaceChildren(`Add ${count} ${count === 1 ? "item" : "items"}`);
}

function clearSource() {
  if (!source) return;
  source.value = "";
  source.dispatchEvent(new Event("input", { bubbles: true }));
  source.closest("dialog")?.close();
}

document.addEventListener("paste", (event) => {
  const { target } = event;
  const input = around(target, "input, textarea, dialog, #panel")
    ? around(target, "[data-rapid], #compose [name=title]")
    : one("#content .adder [data-rapid]");
  const [form, pasted] = [one("#paste-form"), event.clipboardData?.getData("text/plain") ?? ""];
  if (!isField(input) || !input.form || !(form instanceof HTMLFormElement)) return;
  if (countLines(pasted) < 2) return;
  event.preventDefault();
  source = input;
  const { value, selectionStart, selectionEnd } = input;
  const lines = value.slice(0, selectionStart ?? 0) + pasted + value.slice(selectionEnd ?? 0);
  const place = new FormData(input.form);
  place.set("lines", lines);
  for (const name of ["list", "section", "parent", "lines"]) {
    const field = one(`[name=${name}]`, form);
    if (isField(field)) field.value = `${place.get(name) ?? ""}`;
  }
  form.setAttribute("action", `${document.body.dataset.project}/lines`);
  form.addEventListener("board:sent", clearSource);
  one(".problem", form)?.remove();
  label(lines);
  openDialog("paste");
  one(".primary", form)?.focus();
});

document.addEventListener("input", ({ target }) => {
  if (isField(target) && around(target, "#paste")) label(target.value);
});
