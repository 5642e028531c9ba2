// Lines that add one item after another. Each is free for the next title at once, so a title that
// could not be sent waits here, in sight, and goes when the server is back.

import { around, isField, make, one } from "./dom.js";
import { clearProblem, follow, showProblem, valuesOf } from "./forms.js";
import { settle } from "./morph.js";
import { changing, post } from "./outbox.js";

const RETRY_MS = 3000;

/**
 * @typedef {object} Add
 * @property {HTMLInputElement | HTMLTextAreaElement} line
 * @property {string} title
 * @property {string} address
 * @property {URLSearchParams} body
 * @property {boolean} isSending
 * @property {boolean} [isDelayed]
 * @property {string} [refusal]
 */

/** @type {Set<Add>} In the order they were typed. */
const adds = new Set();
let retry = 0;

function sendAll() {
  clearTimeout(retry);
  for (const add of adds) if (!add.isSending && !add.refusal) void changing(() => send(add));
}

/** @param {Add} add */
async function send(add) {
  add.isSending = true;
  const reply = await post({ address: add.address, body: add.body, sender: add });
  add.isSending = false;
  if (reply.isOpen) {
    add.isDelayed = true;
    clearTimeout(retry);
    retry = window.setTimeout(sendAll, RETRY_MS);
  } else if (reply.problem && !giveBack(add, reply.problem)) add.refusal = reply.problem.message;
  else adds.delete(add);
  draw();
  if (!reply.problem) await follow(reply);
}

/**
 * Puts a refused title back into its line, if that is there and free.
 * @type {(add: Add, problem: import("./outbox.js").Problem) => boolean}
 */
function giveBack({ line, title }, problem) {
  if (!line.form || !line.checkVisibility() || line.value !== "") return false;
  line.value = title;
  line.dispatchEvent(new Event("input", { bubbles: true }));
  showProblem(line.form, problem);
  return true;
}

/** @param {Add} add */
function refused(add) {
  const [entry, dismiss] = [make("div", "stack tight"), make("button", "button", "Dismiss")];
  dismiss.addEventListener("click", () => adds.delete(add) && draw());
  entry.append(make("b", "", add.title), make("p", "problem", `Not added. ${add.refusal}`), dismiss);
  return entry;
}

function draw() {
  const delayed = [...adds].filter((add) => add.isDelayed && !add.refusal);
  const why = "The server did not answer. These will be added when it does:";
  const list = make("ol", "");
  list.append(...delayed.map((add) => make("li", "clip", add.title)));
  one("#unsent")?.replaceChildren(
    ...[...adds].filter((add) => add.refusal).map(refused),
    ...(delayed.length > 0 ? [make("p", "warn", why), list] : []),
  );
}

document.addEventListener(
  "submit",
  (event) => {
    const form = around(event.target, "form");
    const line = form && one("[data-rapid]", form);
    if (!(form instanceof HTMLFormElement) || !isField(line)) return;
    event.preventDefault();
    const address = form.getAttribute("action") ?? "";
    adds.add({ line, title: line.value, address, body: valuesOf(form), isSending: false });
    line.value = "";
    settle(form);
    clearProblem(form);
    sendAll();
  },
  { capture: true },
);

addEventListener("online", sendAll);
addEventListener("beforeunload", (event) => {
  if (adds.size > 0) event.preventDefault();
});
