// Choosing a priority, person, section, list, field or need from what the server offers.

import { all, around, isField, one, parse } from "./dom.js";
import { send } from "./forms.js";
import { openDialog } from "./overlays.js";
import { apply, targetAt } from "./selection.js";

/** @type {import("./selection.js").Target | null} */
let target = null;
/** Names the property that is being chosen. */
let query = "";
let chosen = 0;
/** A choice has been made, and waits for the options. */
let isChoosing = false;
let asking = new AbortController();
/**
 * A choice waits for the options of what was typed before it, so nobody has to wait for them.
 * @type {Promise<unknown>}
 */
let offered = Promise.resolve();

const options = () => all("#picker li");

/** @param {number} index */
function highlight(index) {
  const shown = options();
  chosen = (index + shown.length) % shown.length || 0;
  shown.forEach((option, at) => {
    Object.assign(option, { id: `choice-${at}`, ariaSelected: `${at === chosen}` });
  });
  shown[chosen]?.scrollIntoView({ block: "nearest" });
  one("#picker input")?.setAttribute("aria-activedescendant", shown[chosen]?.id ?? "");
}

/** @type {(found: HTMLElement[], otherwise: string) => void} */
function list(found, otherwise) {
  one("#picker ul")?.replaceChildren(...found);
  const note = one("#picker p");
  note?.replaceChildren(found.length > 0 ? "" : otherwise);
  note?.toggleAttribute("hidden", !note.textContent);
  highlight(0);
}

/** @param {string} find */
async function offer(find) {
  asking.abort();
  const { signal } = (asking = new AbortController());
  const subjects = (await target?.subjects) ?? [];
  const key = subjects[0]?.key ?? "";
  const about = new URLSearchParams({ find, key, list: key.slice(0, 1) });
  try {
    const response = await fetch(`${document.body.dataset.project}/picker?${query}&${about}`, {
      headers: { Accept: "application/json" },
      signal,
    });
    const text = await response.text();
    if (signal.aborted) return;
    if (!response.ok) return list([], JSON.parse(text).problem.message);
    const drawn = parse(text);
    const whose = subjects.length > 1 ? `${subjects.length.toLocaleString()} items` : key.slice(0, 6);
    one("#picker h2")?.replaceChildren(`${one("ul", drawn)?.dataset.heading} · ${whose}`);
    list(all("li", drawn), "Nothing matches. Try other words.");
  } catch {
    if (!signal.aborted) list([], "The server did not answer. Try again in a moment.");
  }
}

/** @type {(property: string, typed?: string) => void} */
function ask(property, typed = "") {
  const input = one("#picker input");
  if (isField(input)) input.value = typed;
  query = property;
  list([], "");
  offered = offer(typed);
}

/**
 * @param {string} of A property, as `data-pick` names it.
 * @param {EventTarget | null} origin See `targetAt`.
 * @param {boolean} [isAlone]
 * @returns {boolean} Whether there is an item to set it on.
 */
export function pick(of, origin, isAlone = false) {
  target = targetAt(origin, isAlone);
  if (!target) return false;
  one("#picker h2")?.replaceChildren("Choose");
  ask(`of=${of}`);
  openDialog("picker");
  return true;
}

/** @param {() => HTMLElement | undefined} find */
async function choose(find) {
  const [dialog, input, own, asked] = [one("#picker"), one("#picker input"), target, query];
  if (!(dialog instanceof HTMLDialogElement) || !isField(input)) return;
  const typed = input.value.length;
  isChoosing = true;
  await offered;
  isChoosing = false;
  if (!dialog.open || !own || own !== target || asked !== query) return;
  const { post, next } = find()?.dataset ?? {};
  // What was typed while the options were on their way belongs to the next step.
  if (next) return ask(next, input.value.slice(typed));
  if (!post) return void (input.value.length > typed && (offered = offer(input.value)));
  dialog.close();
  if (asked !== "of=need") return apply(own, post);
  const [{ key }] = await own.subjects;
  await send(`${document.body.dataset.project}/items/${key.slice(0, 6)}/needs`, post);
}

document.addEventListener("input", ({ target }) => {
  if (isField(target) && around(target, "#picker") && !isChoosing) offered = offer(target.value);
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!around(target, "#picker[open]") || event.isComposing) return;
  // After P, the digit may come before the options do.
  const hasDigits = query === "of=prio" || options().some(({ dataset }) => dataset.digit);
  const isDigit = hasDigits && /^\d$/.test(key);
  if (key === "ArrowDown" || key === "ArrowUp") {
    void offered.then(() => highlight(chosen + (key === "ArrowDown" ? 1 : -1)));
  } else if (key === "Enter") void choose(() => options()[chosen]);
  else if (isDigit) void choose(() => options().find(({ dataset }) => dataset.digit === key));
  else return;
  event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  const [option, button] = [around(target, "#picker li"), around(target, "[data-pick]")];
  if (option) void choose(() => option);
  if (button) pick(button.dataset.pick ?? "", button, !around(button, "#selection"));
});
