// Posts changes: one at a time, in the order they were asked for, and each once.
//
// Each carries a key that the server knows it by. One that got no answer keeps its key, so sending
// it again does nothing twice.

import { all } from "./dom.js";

/**
 * @typedef {object} Problem
 * @property {string} message
 * @property {string} [field]
 * @property {string} [theirs]
 * @property {string} [shown]
 * @property {boolean} [isStale] A fresh sign-in would let it through.
 * @property {import("./confirm.js").Choice[]} [choices] With these, the message is a question.
 *
 * @typedef {object} Reply
 * @property {string} [go]
 * @property {string} [toast]
 * @property {string} [reveal]
 * @property {Problem} [problem]
 * @property {boolean} [isOpen] The server neither did it nor refused it, as far as we know.
 *
 * @typedef {object} Post
 * @property {string} address
 * @property {URLSearchParams} body
 * @property {unknown} sender What would send it again: a form, or else the address.
 * @property {(reply: Reply) => void} [onLate] Gets a reply that comes after we gave up on it.
 *
 * @typedef {{ request: string, key: string, line: AbortController }} Attempt
 */

/** How long a person waits before being told. The request goes on, in case it is only slow. */
export const PATIENCE_MS = 10_000;
const LONGEST_MS = 60_000;

/** @type {Reply} */
const SILENCE = {
  isOpen: true,
  problem: { message: "The server did not answer. Try again; nothing is done twice." },
};

/** @type {(Post & { resolve: (reply: Reply) => void })[]} */
const queue = [];
/** @type {Map<unknown, Attempt>} By sender. */
const unanswered = new Map();
/** @type {{ row: HTMLElement, shown: string, run: () => void }[]} */
const steps = [];
/** The person's changes that are not yet answered and drawn. */
let underWay = 0;

/**
 * @param {Post} change
 * @returns {Promise<Reply>}
 */
export function post(change) {
  return new Promise((resolve) => {
    if (queue.push({ ...change, resolve }) === 1) void drain();
  });
}

async function drain() {
  while (queue.length > 0) {
    const reply = await attempt(queue[0]);
    if (reply.problem) dropSteps();
    // What waits behind an open question would overtake it, or wait as long again.
    const ended = queue.splice(0, reply.isOpen ? queue.length : 1);
    for (const { resolve } of ended) resolve(reply);
  }
}

/** @type {(change: Post) => Promise<Reply>} */
async function attempt({ address, body, sender, onLate }) {
  const [request, earlier] = [`${address} ${body}`, unanswered.get(sender)];
  earlier?.line.abort();
  const key = earlier?.request === request ? earlier.key : newKey();
  const mine = { request, key, line: new AbortController() };
  unanswered.set(sender, mine);

  const keyed = new URLSearchParams([...body, ["once", key]]);
  const signal = AbortSignal.any([mine.line.signal, AbortSignal.timeout(LONGEST_MS)]);
  return new Promise((resolve) => {
    /** @type {Post["onLate"]} */
    let tell = resolve;
    const timer = setTimeout(() => {
      resolve(SILENCE);
      tell = (reply) => reply.isOpen || onLate?.(reply);
    }, PATIENCE_MS);
    void ask(address, keyed, signal).then((reply) => {
      clearTimeout(timer);
      if (!reply.isOpen && unanswered.get(sender) === mine) unanswered.delete(sender);
      tell?.(reply);
    });
  });
}

/** `randomUUID` is missing on plain http. */
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** @type {(address: string, body: URLSearchParams, signal: AbortSignal) => Promise<Reply>} */
async function ask(address, body, signal) {
  try {
    const headers = { Accept: "application/json" };
    const response = await fetch(address, { method: "POST", body, headers, signal });
    /** @type {Reply & { detail?: string }} */
    const { detail, ...reply } = await response.json();
    const [before, after] = response.headers.get("Crewlist-Shown")?.split(" ") ?? [];
    if (after) countAsShown(before, after);
    const isOpen = response.status >= 500 || response.status === 429;
    return detail ? { isOpen, problem: { message: detail } } : { ...reply, isOpen };
  } catch {
    return SILENCE;
  }
}

/**
 * What is said of an item's words and standing. The claim that follows them is never a person's work.
 * @type {(shown?: string) => string}
 */
const withoutClaim = (shown = "") => shown.slice(0, shown.lastIndexOf(".") + 1);

/**
 * A person knows their own change before it is drawn, so it must not refuse their next.
 * @type {(before: string, after: string) => void}
 */
function countAsShown(before, after) {
  const [from, to] = [withoutClaim(before), withoutClaim(after)];
  const updated = (/** @type {string} */ shown) => shown.replace(from, to);
  for (const { body } of queue) {
    if (body.has("shown")) body.set("shown", updated(body.get("shown") ?? ""));
  }
  for (const step of steps) step.shown = updated(step.shown);
  for (const name of ["value", "data-shown"]) {
    for (const element of all(`[${name}^="${from}"]`)) {
      element.setAttribute(name, updated(element.getAttribute(name) ?? ""));
    }
  }
}

/** Whether a drawing may be the result of what the person did. */
export const isChanging = () => underWay > 0;

/**
 * Runs all of one change, from its post to the drawing of its result.
 * @param {() => Promise<unknown>} change
 */
export async function changing(change) {
  underWay++;
  try {
    await change();
  } finally {
    underWay--;
    takeSteps();
  }
}

/**
 * Runs a move such as "one down" once the changes before it are drawn, since they decide where to.
 * @param {HTMLElement} row
 * @param {() => void} run
 */
export function inTurn(row, run) {
  steps.push({ row, shown: withoutClaim(row.dataset.shown), run });
  takeSteps();
}

/** After a change that failed or was not drawn, the moves behind it would start from a wrong place. */
export function dropSteps() {
  steps.length = 0;
}

function takeSteps() {
  for (let step; underWay === 0 && (step = steps.shift());) {
    if (step.row.isConnected && withoutClaim(step.row.dataset.shown) === step.shown) step.run();
  }
}
