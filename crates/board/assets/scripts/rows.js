// What can be done to an item where it stands in a list or on a board, by key or from its menu.

import { all, around, isField, one } from "./dom.js";
import { send } from "./forms.js";
import { settle } from "./morph.js";
import { inTurn } from "./outbox.js";
import { pick } from "./picker.js";
import { toggle } from "./selection.js";

/** @type {(row: HTMLElement, verb: string) => string} */
const addressOf = (row, verb) =>
  `${document.body.dataset.project}/items/${row.dataset.key}/${verb}`;

/** @type {(row: HTMLElement, verb: string, values?: string | Record<string, string>) => Promise<void>} */
function change(row, verb, values) {
  const body = new URLSearchParams(values);
  if (!body.has("shown")) body.set("shown", row.dataset.shown ?? "");
  return send(addressOf(row, verb), body);
}

/** @type {(row: HTMLElement, to: string | Record<string, string>) => Promise<void>} */
export const move = (row, to) => change(row, "move", to);

/** @type {(row: HTMLElement) => HTMLElement[]} */
function siblings(row) {
  const rows = all(":scope > [data-key]", row.parentElement ?? row);
  return rows.filter((other) => other.dataset.parent === row.dataset.parent);
}

/**
 * Moves a row to the next section or lane that takes drops.
 * @type {(row: HTMLElement, step: number) => void}
 */
function changeGroup(row, step) {
  // The row's own lane counts even if it takes none, or there would be no left and right of it.
  const groups = all("#content section").filter((it) => it.dataset.drop || it.contains(row));
  const group = groups[groups.findIndex((it) => it.contains(row)) + step];
  if (!group) return;
  const first = step > 0 && group.matches("[data-ordered]") && one("[data-key]", group);
  void move(row, first ? { before: first.dataset.key ?? "" } : (group.dataset.drop ?? ""));
}

/** @type {(row: HTMLElement, step: number) => void} */
function shift(row, step) {
  if (!row.closest("[data-ordered]")) return;
  const peers = siblings(row);
  const neighbour = peers[peers.indexOf(row) + step]?.dataset.key;
  if (neighbour) void move(row, { [step < 0 ? "before" : "after"]: neighbour });
  else if (!row.dataset.parent) changeGroup(row, step);
}

/** @type {(row: HTMLElement, step: number) => void} */
function shiftSideways(row, step) {
  if (row.closest(".lane")) return changeGroup(row, step);
  if (!row.closest("[data-ordered]")) return;
  const peers = siblings(row);
  const above = peers[peers.indexOf(row) - 1]?.dataset.key;
  if (step > 0 && above) void move(row, { parent: above });
  if (step < 0 && row.dataset.parent) void move(row, { after: row.dataset.parent });
}

/**
 * Puts a form in the place of what it changes, until that is saved or left as it was.
 * @param {HTMLElement} shown
 * @param {string} templateId
 * @param {string} verb
 * @param {Record<string, string>} values By the names of the form's inputs.
 */
function editInPlace(shown, templateId, verb, values) {
  const [row, template] = [around(shown, "[data-key]"), document.getElementById(templateId)];
  const isOpen = shown.nextElementSibling?.matches(".inline-form");
  if (!row || !(template instanceof HTMLTemplateElement) || isOpen) return;
  const form = document.importNode(template.content, true).firstElementChild;
  if (!(form instanceof HTMLFormElement)) return;
  form.setAttribute("id", [templateId, row.dataset.key, values.name].filter(Boolean).join("-"));
  form.setAttribute("action", addressOf(row, verb));
  for (const [name, value] of Object.entries(values)) {
    one(`[name=${name}]`, form)?.setAttribute("value", value);
  }
  const close = () => {
    const hadFocus = form.contains(document.activeElement);
    settle(form);
    form.remove();
    if (hadFocus) shown.focus();
  };
  const input = one(".input", form);
  if (!isField(input)) return;
  input.ariaLabel ??= values.name;
  form.addEventListener("board:sent", close);
  input.addEventListener("keydown", (event) => {
    if (!(event instanceof KeyboardEvent) || event.key !== "Escape") return;
    event.stopPropagation();
    input.value = input.defaultValue;
    close();
  });
  // Removing the form blurs the input, and an element can't be removed twice at once.
  input.addEventListener("blur", () => input.value === input.defaultValue && setTimeout(close));
  shown.after(form);
  input.focus();
  input.select();
}

/** @param {HTMLElement} row */
function rename(row) {
  const shown = one(".title", row);
  const title = shown?.textContent ?? "";
  if (shown) editInPlace(shown, "rename", "title", { title, was: title });
}

/** @param {HTMLElement} cell */
function editCell(cell) {
  const { field: name = "", value = "" } = cell.dataset;
  editInPlace(cell, "edit-cell", "field", { name, value, was: value });
}

/** @type {Record<string, (row: HTMLElement) => void>} */
const ACTIONS = {
  rename,
  select: toggle,
  prio: (row) => pick("prio", row, true),
  for: (row) => pick("for", row, true),
  tick: (row) => one("button.state", row)?.click(),
  up: (row) => inTurn(row, () => shift(row, -1)),
  down: (row) => inTurn(row, () => shift(row, 1)),
  left: (row) => inTurn(row, () => shiftSideways(row, -1)),
  right: (row) => inTurn(row, () => shiftSideways(row, 1)),
  delete: (row) => void change(row, "delete"),
};

/** @type {(action: string, row: HTMLElement | null) => void} */
export function act(action, row) {
  if (row && one(":not(.byline) > .select:not([data-state=deleted])", row)) ACTIONS[action]?.(row);
}

/** @type {HTMLElement | null} */
let menuRow = null;

/** @type {(button: HTMLElement, menu: HTMLElement) => void} */
function openMenu(button, menu) {
  menuRow = button.closest("[data-key]");
  for (const entry of all("[data-within]", menu)) {
    entry.hidden = !button.closest(entry.dataset.within ?? "");
  }
  button.focus();
  menu.showPopover();
  const { right, bottom, top } = button.getBoundingClientRect();
  const fitsBelow = bottom + menu.offsetHeight + 8 < innerHeight;
  menu.style.top = `${fitsBelow ? bottom + 4 : Math.max(8, top - menu.offsetHeight - 4)}px`;
  menu.style.left = `${Math.max(8, right - menu.offsetWidth)}px`;
  one("button", menu)?.focus();
}

document.addEventListener("click", ({ target }) => {
  const [menu, button] = [one("#row-menu"), around(target, "[data-key] .more")];
  const chosen = around(target, "#row-menu [data-action]")?.dataset.action;
  const cell = around(target, ".cell[data-field]");
  if (cell) editCell(cell);
  if (menu && button) openMenu(button, menu);
  if (menu && chosen) {
    menu.hidePopover();
    act(chosen, menuRow);
  }
});
