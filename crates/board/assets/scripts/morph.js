// Turns the page into a newer drawing of it, sparing what the person is in the middle of.
//
// Elements are matched by id, and otherwise by position. Two marks opt out: the inside of
// `data-keep` belongs to a script (until the next visit, or "always"), and `data-added` is an
// element that a script put in. An update leaves in a form that is typed in, with the
// `data-holds-draft` card around it.
//
// A form's controls shadow its properties by their names, `id` and `remove` among them.

import { all, isField } from "./dom.js";

/**
 * Forms with unsent typing. They outlive a visit to another page, and return with theirs.
 * @type {Map<string, HTMLFormElement>}
 */
const drafts = new Map();

/** @type {WeakSet<Element>} Drafts that an update may take off the page. */
const abandoned = new WeakSet();

/** The attributes that scripts keep on what the server drew. */
const MARKS = ["aria-busy", "data-settling"];

/** @type {(node: Node) => string} */
const idOf = (node) => (node instanceof Element && node.getAttribute("id")) || "";

/** @type {(form: Element) => string} */
const draftName = (form) => `${idOf(form)} ${form.getAttribute("action")}`;

/** @type {(node: Element) => boolean} */
export const isDraft = (node) => drafts.get(draftName(node)) === node;

/**
 * Lets the next drawing replace what a form holds.
 * @param {HTMLFormElement} form
 */
export function settle(form) {
  drafts.delete(draftName(form));
}

/**
 * Lets a draft leave with its card. It still returns if its form does.
 * @param {Element} form
 */
export function letGo(form) {
  abandoned.add(form);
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
  abandoned.delete(form);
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
  const known = new Map(all("[id]", page).map((element) => [idOf(element), element]));
  const drawnForms = new Set(drafts.size > 0 ? all("form", drawing).map(draftName) : []);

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
    const old = drafts.get(draftName(next)) ?? known.get(idOf(next));
    known.delete(idOf(next));
    const isOthersDraft = old && isDraft(old) && draftName(old) !== draftName(next);
    return old?.nodeName === next.nodeName && !isOthersDraft ? old : undefined;
  }

  /** @type {(form: Element) => boolean} */
  const isStranded = (form) =>
    isDraft(form) && !abandoned.has(form) && !drawnForms.has(draftName(form));

  /** @type {(part: Element) => boolean} */
  const holdsStranded = (part) => isStranded(part) || all("form", part).some(isStranded);

  /**
   * Whether a node that is not in the drawing stays. The other cards in it go all the same.
   * @param {Node} node
   */
  function spare(node) {
    if (!(node instanceof Element)) return false;
    if (node.hasAttribute("data-added")) return true;
    if (!holdsStranded(node)) return false;
    const cards = all("[data-holds-draft], [data-key]", node);
    for (const card of cards) if (!holdsStranded(card)) card.remove();
    for (const part of cards.length > 0 ? cards.filter(holdsStranded) : [node]) {
      part.setAttribute("data-stranded", "");
    }
    return true;
  }

  /** @type {(parent: Element, drawn: Element) => void} */
  function updateChildren(parent, drawn) {
    const unnamed = [...parent.childNodes].filter(
      (node) => !(node instanceof Element && (idOf(node) || node.hasAttribute("data-added"))),
    );
    const pairs = [...drawn.childNodes].map((next) => {
      if (next instanceof Element && idOf(next)) return { next, old: namesake(next) };
      const at = unnamed.findIndex((node) => node.nodeName === next.nodeName);
      return { next, old: at < 0 ? undefined : unnamed.splice(0, at + 1)[at] };
    });
    const staying = new Set(pairs.map(({ old }) => old));
    for (const node of [...parent.childNodes]) {
      if (!staying.has(node) && !(samePage && spare(node))) parent.removeChild(node);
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
      MARKS.includes(name) || (name === "open" && (samePage || old instanceof HTMLDialogElement));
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
