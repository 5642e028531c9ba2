// Going to a page, and bringing the open one up to date, both without a reload.

import { holdArrivals, releaseArrivalsWith } from "./arrivals.js";
import { all, around, one } from "./dom.js";
import { morph } from "./morph.js";
import { isChanging, PATIENCE_MS as UNTOLD_MS } from "./outbox.js";
import { steadily, unpressed } from "./steady.js";

/** A connection that died in silence must not hold back every later drawing. */
const PATIENCE_MS = 30_000;
/** The parts of a query that choose another page of something long, which opens at its top. */
const PAGING = ["from", "before", "session"];

/** Counts requests for a drawing, so that a slow one can't overwrite a newer one. */
let latest = 0;
/** The last of them that the person caused, and the one that is showing. */
let [asked, drawn] = [0, 0];
/** @type {Promise<boolean>} Ends when the one that was asked for is showing. */
let answering = Promise.resolve(true);
/** @type {Promise<unknown>} */
let travelling = Promise.resolve();
/** The address that the page shows, which differs from `location` just after Back. */
let shown = new URL(location.href);

/**
 * @param {URL} url
 * @returns {Promise<{ url: URL, drawing: Document | null, failed: boolean }>}
 *   Without a drawing if the answer is no page of this version of the board.
 */
async function load(url) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const slow = setTimeout(() => document.dispatchEvent(new Event("board:unreachable")), UNTOLD_MS);
  try {
    const response = await fetch(url, { headers: { Accept: "text/html" }, signal });
    const failed = response.status >= 500 || response.status === 429;
    const drawing = new DOMParser().parseFromString(await response.text(), "text/html");
    const fits = drawing.body.dataset.board === document.body.dataset.board;
    return { url: new URL(response.url), drawing: fits ? drawing : null, failed };
  } finally {
    clearTimeout(slow);
  }
}

/** @type {(drawing: Document, samePage: boolean, turn: number) => void} */
function show(drawing, samePage, turn) {
  const isNews = drawn >= asked && !isChanging();
  drawn = turn;
  const change = () => {
    holdArrivals(drawing, isNews);
    replacePage(drawing, samePage);
  };
  steadily(change, { isNews, isVisit: !samePage });
  document.dispatchEvent(new Event("board:drawn"));
}

/** @type {(drawing: Document, samePage: boolean) => void} */
function replacePage(drawing, samePage) {
  const rows = all("[data-key] .title");
  const at = rows.findIndex((row) => row.closest("[data-key]")?.contains(document.activeElement));
  const hadFocus = document.activeElement !== document.body;
  document.title = drawing.title;
  morph(document.body, drawing.body, samePage);
  if (hadFocus && document.activeElement === document.body) {
    const near = at < 0 ? [] : [...rows.slice(at), ...rows.slice(0, at).reverse()];
    const heir = near.find((row) => row.isConnected) ?? one("#panel") ?? one("#content");
    heir?.focus({ preventScroll: true });
  }
}

/**
 * Draws the open page again.
 * @param {boolean} [isAsked] Otherwise it is for others' changes, which may have to wait.
 * @returns {Promise<boolean>} Whether the server answered, once that or a later answer is showing.
 */
export async function refresh(isAsked = true) {
  for (let trip; trip !== travelling;) await (trip = travelling);
  const turn = ++latest;
  if (!isAsked) return redraw(turn);
  asked = turn;
  return (answering = redraw(turn));
}

releaseArrivalsWith(refresh);

/** @type {(turn: number) => Promise<boolean>} */
async function redraw(turn) {
  try {
    const { drawing, failed } = await load(new URL(location.href));
    if (failed) return false;
    await unpressed();
    if (turn < drawn) return true;
    if (turn < asked) return answering;
    if (drawing) show(drawing, true, turn);
    else if (!one("form :focus:is(input, textarea)")) location.reload();
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string | URL} address
 * @param {"push" | "replace" | "restore"} [how] What becomes of the browser's history.
 * @returns {Promise<void>}
 */
export function visit(address, how = "push") {
  const trip = travel(new URL(address, location.href), how);
  travelling = trip;
  answering = trip.then(() => true);
  return trip;
}

/** @type {(target: URL, how: string) => Promise<void>} */
async function travel(target, how) {
  const turn = (asked = ++latest);
  document.documentElement.classList.add("travelling");
  const answer = await load(target).catch(() => null);
  await unpressed();
  if (turn !== latest) return;
  document.documentElement.classList.remove("travelling");
  if (!answer) return void document.dispatchEvent(new Event("board:unreachable"));
  if (!answer.drawing) return location.assign(target);

  const [from, to] = [shown, answer.url];
  if (how === "push" && to.href !== location.href) {
    history.replaceState({ top: one("#content")?.scrollTop }, "");
    history.pushState(null, "", to);
  } else history.replaceState(history.state, "", to);
  shown = to;

  const openItem = one("#panel")?.dataset.item;
  for (const menu of all("details.menu[open]")) menu.removeAttribute("open");
  for (const popover of all(":popover-open")) popover.hidePopover();
  show(answer.drawing, false, turn);

  const panel = one("#panel");
  const isTurned = PAGING.some((name) => from.searchParams.get(name) !== to.searchParams.get(name));
  if (from.pathname !== to.pathname || (isTurned && how !== "replace")) {
    one("#content")?.scrollTo(0, history.state?.top ?? 0);
    (panel ?? one("#content"))?.focus({ preventScroll: true });
  } else if (panel && panel.dataset.item !== openItem) panel.focus();
  else if (!panel && openItem) one(`#content a[data-item="${openItem}"]`)?.focus();
}

/**
 * Opens an item's panel over the page that is showing.
 * @param {string} key
 */
export function openItem(key) {
  const url = new URL(one("#close-panel")?.getAttribute("href") ?? location.href, location.href);
  url.searchParams.set("item", key);
  return visit(url);
}

document.addEventListener("click", (event) => {
  const link = around(event.target, "a[href]");
  const modified = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
  if (!(link instanceof HTMLAnchorElement) || modified || event.defaultPrevented) return;
  if (link.origin !== location.origin || link.hash || link.matches("[download], [target]")) return;
  event.preventDefault();
  if (link.dataset.item) void openItem(link.dataset.item);
  else void visit(link.href, link.hasAttribute("data-more") ? "replace" : "push");
});

addEventListener("popstate", () => {
  const moved = location.pathname !== shown.pathname || location.search !== shown.search;
  if (moved) void visit(location.href, "restore");
});

// Reaching the end of a long list fetches more of it.
const nearEnd = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting && target instanceof HTMLElement) target.click();
  }
});
document.addEventListener("board:drawn", () => {
  nearEnd.disconnect();
  for (const link of all("a[data-more]")) nearEnd.observe(link);
});
