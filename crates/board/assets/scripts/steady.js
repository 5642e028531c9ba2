// Keeps a tap from landing on something other than what it was aimed at.
//
// Nothing is drawn during a press. A control that has just come, moved or changed its meaning is
// `data-settling` for a moment, in which the styles let no pointer reach it.

import { all, around, isField, one } from "./dom.js";

/** Longer than the gap in a double tap, and than it takes to stop a finger on its way. */
export const SETTLE_MS = 500;
/** A finger's click comes a little after it lifts. */
const CLICK_MS = 100;
/** A smaller shift leaves the same thing under the pointer. */
const SLACK = 4;

const CONTROLS = "button, select, summary, [type=checkbox], [type=radio], label.check";
const CONTROLS_AND_LINKS = `${CONTROLS}, #content a[href]`;
/** The single keys that change something. */
const ACTING_KEYS = /^([xz1-9]|Delete|Backspace)$/;

/** @type {{ ended: Promise<void>, end: () => void } | null} */
let press = null;
/** @type {{ x: number, y: number, control: Element | null } | null} Until a second can follow. */
let lastTap = null;
/** @type {WeakMap<Element, object>} The latest reason for each to settle. */
const settling = new WeakMap();
let keysWait = false;
let pressTimer = 0;
let tapTimer = 0;
let keysTimer = 0;

/** Waits until no button or finger is down. */
export async function unpressed() {
  while (press) await press.ended;
}

function endPress() {
  press?.end();
  press = null;
}

/**
 * @param {Element[]} controls
 * @param {"moved" | "spent"} why A spent one ignores Enter and Space too.
 */
function settle(controls, why) {
  if (controls.length === 0) return;
  const reason = {};
  for (const control of controls) {
    settling.set(control, reason);
    if (control.getAttribute("data-settling") !== "spent") control.setAttribute("data-settling", why);
  }
  setTimeout(async () => {
    // A press that began on a settling control must not end as a tap on it.
    await unpressed();
    for (const control of controls) {
      if (settling.get(control) === reason) control.removeAttribute("data-settling");
    }
  }, SETTLE_MS);
}

/** A menu or dialog that a tap closes uncovers a control which has not moved. */
function settleUncovered() {
  const under = lastTap && document.elementFromPoint(lastTap.x, lastTap.y);
  const control = around(under, CONTROLS);
  if (control && control !== lastTap?.control) settle([control], "moved");
}

/**
 * What using a control would do.
 * @param {Element} control
 */
function meaning(control) {
  const form = control.closest("form");
  const fixed = form ? all("[type=hidden]:not([name=once], [name=was])", form) : [];
  const values = [control, ...fixed].map((it) => it.getAttribute("value") ?? it.getAttribute("href"));
  return [form?.getAttribute("action"), ...values].join(" ");
}

/** What a single key would act on. */
function inFocus() {
  const item = around(document.activeElement, "[data-key], article, #panel");
  return item && (item.dataset.shown ?? one("[name=shown]", item)?.getAttribute("value") ?? item.id);
}

/** @param {string} selector */
function inSight(selector) {
  const placed = all(selector).map((control) => ({ control, box: control.getBoundingClientRect() }));
  return placed.filter(({ box }) => box.width > 0 && box.bottom > 0 && box.top < innerHeight);
}

/**
 * Changes the page, and lets whatever that puts in a new place settle.
 * @param {() => void} change
 * @param {{ isNews?: boolean, isVisit?: boolean }} [cause] News is others' work.
 */
export function steadily(change, { isNews = false, isVisit = false } = {}) {
  const selector = isVisit ? CONTROLS : CONTROLS_AND_LINKS;
  const before = new Map(
    inSight(selector).map(({ control, box }) => [control, { box, meant: meaning(control) }]),
  );
  const focused = inFocus();
  change();

  /** @type {[Element[], Element[]]} */
  const [moved, spent] = [[], []];
  for (const { control, box } of inSight(selector)) {
    const was = before.get(control);
    if (was && was.meant !== meaning(control)) (isVisit ? moved : spent).push(control);
    else if (!was || Math.hypot(box.x - was.box.x, box.y - was.box.y) > SLACK) moved.push(control);
  }
  settle(moved, "moved");
  settle(spent, "spent");
  settleUncovered();
  if (isNews && focused !== inFocus()) {
    keysWait = true;
    clearTimeout(keysTimer);
    keysTimer = window.setTimeout(() => (keysWait = false), SETTLE_MS);
  }
}

const FIRST = { capture: true };

addEventListener(
  "pointerdown",
  ({ button, target }) => {
    // A select's own menu keeps the release to itself.
    if (button !== 0 || around(target, "select")) return;
    clearTimeout(pressTimer);
    let end = () => {};
    press ??= { ended: new Promise((resolve) => (end = resolve)), end };
  },
  FIRST,
);

addEventListener(
  "pointerup",
  ({ pointerType }) => {
    pressTimer = window.setTimeout(endPress, pointerType === "mouse" ? 0 : CLICK_MS);
  },
  FIRST,
);

for (const type of ["pointercancel", "contextmenu", "board:lifted"]) {
  addEventListener(type, endPress, FIRST);
}
addEventListener("blur", endPress);
// The release was outside the window.
addEventListener("pointermove", (move) => move.pointerType === "mouse" && !move.buttons && endPress());

addEventListener(
  "click",
  ({ target, isTrusted, detail, clientX: x, clientY: y }) => {
    if (!isTrusted) return;
    const control = around(target, CONTROLS);
    // The first tap may be answered before the second comes.
    if (control?.matches("form[method=post] button:not([type=button])")) settle([control], "spent");
    if (detail === 0) return;
    lastTap = { x, y, control };
    clearTimeout(tapTimer);
    tapTimer = window.setTimeout(() => (lastTap = null), SETTLE_MS);
    setTimeout(settleUncovered);
  },
  FIRST,
);

addEventListener(
  "keydown",
  (event) => {
    const { key, repeat, target } = event;
    if (!(target instanceof Element) || isField(target) || target.matches("select")) return;
    const presses = (key === "Enter" || key === " ") && target.matches("button");
    const isSpent = presses && target.matches("[data-settling=spent]");
    if (isSpent || ((presses || ACTING_KEYS.test(key)) && (repeat || (keysWait && key !== "z")))) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  },
  FIRST,
);
