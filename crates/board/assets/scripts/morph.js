// Turns the page into a newer drawing of it, sparing what the person is in the middle of.
//
// Elements are matched by id, and otherwise by position. Two marks opt out: the inside of
// `data-keep` belongs to a script (until the next visit, or "always"), and `data-added` is an
// element that a script put in. An update leaves in a `data-holds-draft` while it is typed in.

import { all, isField } from "./dom.js";

/**
 * Forms with unsent typing. They outlive a visit to another page, and return with theirs.
 * @type {Map<string, HTMLFormElement>}
 */
const drafts = new Map();

/** @type {(form: Element) => string} */
const draftName = (form) => `${form.id} ${form.getAttribute("action")}`;

/** @type {(node: Element) => boolean} */
export const isDraft = (node) => drafts.get(draftName(node)) === node;

/**
 * Lets the next drawing replace what a form holds.
 * @param {HTMLFormElement} form
 */
export function settle(form) {
  drafts.delete(draftName(form));
}

/** @type {(control: Element) => boolean} */
function isChanged(control) {
  if (control instanceof HTMLSelectElement) {
    const drawn = [...control.options].findIndex((option) => option.defaultSelected);
    return control.selectedIndex !== Math.max(drawn, 0);
  }
  if (control instanceof HTMLInputElement && control.checked !== control.defaultChecked)
    return true;
  return isField(control) && control.value !== control.defaultValue;
}

document.addEventListener("input", ({ target }) => {
  const form = isField(target) || target instanceof HTMLSelectElement ? target.form : null;
  if (!form || form.getAttribute("method") !== "post") return;
  if ([...form.elements].some(isChanged)) drafts.set(draftName(form), form);
  else settle(form);
});

/**
 * @param {HTMLElement} page
 * @param {HTMLElement} drawing
 * @param {boolean} samePage Whether this is an update, which must not take away a draft.
 */
export function morph(page, drawing, samePage) {
  const focused = document.activeElement;
  const known = new Map(all("[id]", page).map((element) => [element.id, element]));

  /** @type {(old: Element, next: Element) => void} */
  function update(old, next) {
    const keep = old.getAttribute("data-keep");
    if (isDraft(old) || keep === "always" || (samePage && keep !== null)) return;
    copyAttributes(old, next);
    updateChildren(old, next);
    copyValue(old, next);
  }

  /** @type {(next: Element) => Element | undefined} */
  function namesake(next) {
    const old = drafts.get(draftName(next)) ?? known.get(next.id);
    known.delete(next.id);
    const isOthersDraft = old && isDraft(old) && draftName(old) !== draftName(next);
    return old?.nodeName === next.nodeName && !isOthersDraft ? old : undefined;
  }

  /** @type {(node: Node) => boolean} */
  const isSpared = (node) =>
    samePage &&
    node instanceof Element &&
    (node.hasAttribute("data-added") || all("[data-holds-draft] form", node).some(isDraft));

  /** @type {(parent: Element, drawn: Element) => void} */
  function updateChildren(parent, drawn) {
    const unnamed = [...parent.childNodes].filter(
      (node) => !(node instanceof Element && (node.id || node.hasAttribute("data-added"))),
    );
    const pairs = [...drawn.childNodes].map((next) => {
      if (next instanceof Element && next.id) return { next, old: namesake(next) };
      const at = unnamed.findIndex((node) => node.nodeName === next.nodeName);
      return { next, old: at < 0 ? undefined : unnamed.splice(0, at + 1)[at] };
    });
    const staying = new Set(pairs.map(({ old }) => old));
    for (const node of [...parent.childNodes]) {
      if (!staying.has(node) && !isSpared(node)) node.remove();
    }
    let place = parent.firstChild;
    for (const { next, old } of pairs) {
      while (place && !staying.has(place)) place = place.nextSibling;
      const node = old ?? document.importNode(next, next instanceof HTMLTemplateElement);
      if (node === place) place = place.nextSibling;
      else parent.insertBefore(node, place);
      if (node instanceof Element && next instanceof Element) {
        if (old) update(node, next);
        else updateChildren(node, next);
      } else if (node.nodeValue !== next.nodeValue) node.nodeValue = next.nodeValue;
      // Filling the node may have adopted the sibling that marked the place.
      if (place && place.parentNode !== parent) place = node.nextSibling;
    }
  }

  /** @type {(old: Element, next: Element) => void} */
  function copyAttributes(old, next) {
    const isOurs = (/** @type {string} */ name) =>
      name === "open" && (samePage || old instanceof HTMLDialogElement);
    for (const { name, value } of next.attributes) {
      if (!isOurs(name) && old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    for (const name of old.getAttributeNames()) {
      if (!isOurs(name) && !next.hasAttribute(name)) old.removeAttribute(name);
    }
  }

  update(page, drawing);
  if (focused instanceof HTMLElement && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
}

/** @type {(old: Element, next: Element) => void} */
function copyValue(old, next) {
  if (old instanceof HTMLSelectElement && next instanceof HTMLSelectElement) old.value = next.value;
  if (!isField(old) || !isField(next) || old.type === "file") return;
  if (old instanceof HTMLInputElement) old.checked = old.defaultChecked;
  const isBeingSearched = old.type === "search" && old === document.activeElement;
  if (old.value !== next.value && !isBeingSearched) old.value = next.value;
}
