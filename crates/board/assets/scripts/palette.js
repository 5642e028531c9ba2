// The command palette: whatever on the page is marked `data-command`, and a search of the items.

import { all, around, isField, make, one, parse } from "./dom.js";
import { openItem } from "./visits.js";

/** @typedef {{ option: HTMLElement, run: () => void, staysOpen?: boolean }} Entry */

/** @type {Entry[]} */
let entries = [];
let chosen = 0;
let searching = new AbortController();

/** @type {(words: string) => Entry[]} */
function commands(words) {
  const wanted = words.toLowerCase().split(/\s+/);
  // The project's own pages come before the menu of other projects and signing out.
  const marked = [...all("[data-command]:not(#switcher *)"), ...all("#switcher [data-command]")];
  const sources = new Map(marked.map((source) => [source.dataset.command, source]));
  return [...sources].flatMap(([name = "", source]) => {
    if (!wanted.every((word) => name.toLowerCase().includes(word))) return [];
    const option = make("li", "menu-item");
    const keys = source.dataset.keys?.split(" ") ?? [];
    option.append(
      one(".icon, .avatar", source)?.cloneNode(true) ?? "",
      make("span", "grow clip", name),
      ...keys.map((key) => make("kbd", "wide-only", key.toUpperCase())),
    );
    return [{ option, run: () => source.click() }];
  });
}

/** @type {(address: string, query: Record<string, string>, signal: AbortSignal) => Promise<Entry[]>} */
async function items(address, query, signal) {
  const response = await fetch(`${address}?${new URLSearchParams(query)}`, { signal }).catch(() => null);
  const found = response?.ok ? await response.text().catch(() => "") : "";
  return all("li", parse(found)).map((option) => {
    const { item, page, show } = option.dataset;
    if (item) return { option, run: () => void openItem(item) };
    if (page) return { option, run: () => location.assign(page) };
    return { option, run: () => void search(query.find, show), staysOpen: true };
  });
}

/** @param {number} index */
function choose(index) {
  chosen = (index + entries.length) % entries.length || 0;
  entries.forEach(({ option }, at) => (option.ariaSelected = `${at === chosen}`));
  const option = entries[chosen]?.option;
  option?.scrollIntoView({ block: "nearest" });
  one("#palette input")?.setAttribute("aria-activedescendant", option?.id ?? "");
}

/** @type {(found: Entry[], index: number) => void} */
function list(found, index) {
  entries = found;
  found.forEach(({ option }, at) => Object.assign(option, { id: `option-${at}`, role: "option" }));
  one("#palette ul")?.replaceChildren(...found.map(({ option }) => option));
  choose(index);
}

/**
 * @param {string} words
 * @param {string} [show] How many items to offer, when more of the same search is wanted.
 */
async function search(words, show = "") {
  searching.abort();
  const { signal } = (searching = new AbortController());
  if (!show) list(commands(words), 0);
  const { project = "" } = document.body.dataset;
  const own = project && words ? await items(`${project}/search`, { find: words, show }, signal) : [];
  if (signal.aborted) return;
  list([...commands(words), ...own], chosen);
  // The other projects' come later and below, so that nothing moves under the choice.
  const others = words ? await items("/search", { find: words, except: project }, signal) : [];
  if (signal.aborted) return;
  if (others.length > 0) list([...entries, ...others], chosen);
  one("#palette p")?.toggleAttribute("hidden", entries.length > 0);
}

/** @param {Entry | undefined} entry */
function run(entry) {
  const dialog = one("#palette");
  if (!entry || !(dialog instanceof HTMLDialogElement)) return;
  if (entry.staysOpen) one("input", dialog)?.focus();
  else dialog.close();
  entry.run();
}

document.addEventListener("board:dialog", ({ target }) => {
  const input = around(target, "#palette") && one("#palette input");
  if (isField(input)) void search((input.value = ""));
});

document.addEventListener("input", ({ target }) => {
  if (isField(target) && around(target, "#palette")) void search(target.value.trim());
});

document.addEventListener("keydown", (event) => {
  if (!around(event.target, "#palette") || event.isComposing) return;
  if (event.key === "ArrowDown") choose(chosen + 1);
  else if (event.key === "ArrowUp") choose(chosen - 1);
  else if (event.key === "Enter") run(entries[chosen]);
  else return;
  event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  const option = around(target, "#palette li");
  if (option) run(entries.find((entry) => entry.option === option));
});
