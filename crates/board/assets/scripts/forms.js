// Sends forms without leaving the page, and shows a refusal beside its field.

import { awaitsEnter, stopAwaiting } from "./choosing.js";
import { confirm } from "./confirm.js";
import { all, around, isField, make, one, parse } from "./dom.js";
import { isDraft, letGo, settle } from "./morph.js";
import { changing, dropSteps, post } from "./outbox.js";
import { SETTLE_MS, steadily } from "./steady.js";
import { say, toast } from "./toasts.js";
import { refresh, visit } from "./visits.js";

/**
 * @typedef {import("./outbox.js").Problem} Problem
 * @typedef {import("./outbox.js").Reply} Reply
 */

/**
 * What each form has sent, until the result is drawn.
 * @type {WeakMap<HTMLFormElement, { request: string, isAnswered: boolean }>}
 */
const sending = new WeakMap();

/**
 * Forms that were saved again while their last save was under way.
 * @type {WeakSet<HTMLFormElement>}
 */
const overtaken = new WeakSet();

/** @param {Reply} reply */
export async function follow(reply) {
  const { toast: said, reveal } = reply;
  if (said) steadily(() => toast(said));
  if (reply.go) await visit(reply.go);
  else if (!(await refresh())) dropSteps();
  const slot = one("#revealed");
  if (reveal && slot) {
    steadily(() => slot.replaceChildren(parse(reveal)));
    slot.focus();
    document.dispatchEvent(new Event("board:drawn"));
  }
}

/**
 * Posts a change, and hands its reply to `then`: a second time, if it comes after a silence.
 * @param {import("./outbox.js").Post} change
 * @param {(reply: Reply) => Promise<unknown>} then
 */
function exchange(change, then) {
  const onLate = (/** @type {Reply} */ reply) => {
    one("#toasts")?.replaceChildren();
    void changing(() => then(reply));
  };
  return changing(async () => then(await confirmed({ ...change, onLate })));
}

/**
 * Posts a change. If the server asks first, puts that to the person, and posts their choice.
 * @type {(change: import("./outbox.js").Post) => Promise<Reply>}
 */
async function confirmed(change) {
  const reply = await post(change);
  if (reply.problem?.isStale && (await confirm(reply.problem.message, [{ label: "Sign in again", values: [] }]))) {
    location.assign(`/login?${new URLSearchParams({ again: "yes", next: location.pathname + location.search })}`);
  }
  if (!reply.problem?.choices) return reply;
  const choice = await confirm(reply.problem.message, reply.problem.choices);
  if (!choice) return { problem: { message: "Nothing was changed." } };
  const body = new URLSearchParams(change.body);
  for (const [name, value] of choice.values) body.set(name, value);
  const address = choice.action ? `${document.body.dataset.project}${choice.action}` : change.address;
  return confirmed({ ...change, address, body });
}

/**
 * Makes a change that no form stands for.
 * @param {string} address
 * @param {string | Record<string, string> | URLSearchParams} values
 */
export function send(address, values) {
  return exchange({ address, body: new URLSearchParams(values), sender: address }, async (reply) => {
    if (reply.problem) say(reply.problem.message);
    if (!reply.isOpen) await follow(reply);
  });
}

/** @param {HTMLFormElement} form */
export function clearProblem(form) {
  for (const problem of all(".problem", form)) problem.remove();
  for (const field of all("[aria-invalid]", form)) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-errormessage");
  }
}

/** @type {(form: HTMLFormElement, problem: Problem) => void} */
export function showProblem(form, { message, field, theirs, shown }) {
  const controls = all(".input", form);
  // Only typed words keep a form on the page once its item has moved on.
  if (controls.length === 0 || !form.isConnected || (shown && !isDraft(form))) return say(message);
  const named = controls.find((control) => control.getAttribute("name") === field);
  const control = named ?? (controls.length === 1 ? controls[0] : undefined);
  const note = make("p", "problem", message);
  note.id = `${form.getAttribute("id")}-problem`;
  note.role = "alert";
  note.dataset.added = "";
  if (theirs !== undefined) {
    note.append(make("q", "", theirs || "(nothing)"));
    // Having seen both, the person may send theirs again, and then it stands.
    one("[name=was]", form)?.setAttribute("value", theirs);
  }
  // The second half of a double Enter has read nothing, so it is refused like the first.
  if (shown) setTimeout(() => one("[name=shown]", form)?.setAttribute("value", shown), SETTLE_MS);
  if (!control) return form.append(note);
  control.after(note);
  control.setAttribute("aria-invalid", "true");
  control.setAttribute("aria-errormessage", note.id);
  control.focus();
}

/**
 * What a form would send, without the page's key: the outbox gives each post its own.
 * @type {(form: HTMLFormElement, submitter?: HTMLElement | null) => URLSearchParams}
 */
export function valuesOf(form, submitter) {
  const values = [...new FormData(form, submitter)].filter(([name]) => name !== "once");
  return new URLSearchParams(values.map(([name, value]) => [name, `${value}`]));
}

/**
 * What the person chose and typed, and for which address.
 * @type {(form: HTMLFormElement, submitter?: HTMLElement | null) => string}
 */
function requestOf(form, submitter) {
  const values = valuesOf(form, submitter);
  for (const name of ["shown", "was"]) values.delete(name);
  return `${form.getAttribute("action")} ${values}`;
}

/** @param {HTMLFormElement} form */
function revert(form) {
  form.reset();
  settle(form);
  stopAwaiting(form);
}

/** @type {(form: HTMLFormElement, submitter: HTMLElement | null) => Promise<void>} */
function submit(form, submitter) {
  const [body, typed] = [valuesOf(form, submitter), requestOf(form)];
  const sent = { request: requestOf(form, submitter), isAnswered: false };
  sending.set(form, sent);
  form.ariaBusy = "true";
  clearProblem(form);
  stopAwaiting(form);
  const address = form.getAttribute("action") ?? "";
  return exchange({ address, body, sender: form }, async (reply) => {
    sent.isAnswered = true;
    clearProblem(form);
    // A menu that was put back after a silence is no longer what was sent, yet nothing was typed.
    const isAsSent = requestOf(form) === typed || !isDraft(form);
    const drawn = reply.problem ? refused(form, reply) : accepted(form, reply, isAsSent ? null : body);
    if (!reply.problem) await drawn;
    if (sending.get(form) === sent) {
      sending.delete(form);
      form.ariaBusy = null;
    }
    await drawn;
  });
}

/** @type {(form: HTMLFormElement, reply: Reply) => Promise<void>} */
async function refused(form, { problem, isOpen }) {
  overtaken.delete(form);
  // A menu or a box that saves by itself must not go on showing what was not saved.
  if (form.matches("[data-autosave]") && !one(":is(input, textarea).input", form)) revert(form);
  const focused = document.activeElement;
  if (problem) showProblem(form, problem);
  // No field is at fault, and Enter must send the very same again.
  if (isOpen && focused instanceof HTMLElement && form.contains(focused)) focused.focus();
  if (problem?.shown) await refresh();
}

/**
 * @param {HTMLFormElement} form
 * @param {Reply} reply
 * @param {URLSearchParams | null} saved What was sent, if more has been typed since.
 */
async function accepted(form, reply, saved) {
  if (!saved) settle(form);
  // What is typed on top of the person's own saved text does not collide with it.
  else {
    const text = saved.get("title") ?? saved.get("value") ?? saved.get("text") ?? saved.get("body");
    one("[name=was]", form)?.setAttribute("value", text ?? "");
  }
  if (overtaken.delete(form) && isDraft(form)) return submit(form, null);
  // The person has settled this card themselves, so words begun in it don't keep it here.
  for (const other of all("form", form.closest("article") ?? form)) if (other !== form) letGo(other);
  steadily(() => {
    form.closest("details")?.removeAttribute("open");
    form.closest("dialog")?.close();
    form.closest(".toast")?.remove();
    form.dispatchEvent(new Event("board:sent"));
  });
  await follow(reply);
}

/** @type {(form: HTMLFormElement, how: "push" | "replace") => void} */
function applyFilter(form, how) {
  const url = new URL(form.getAttribute("action") ?? "", location.href);
  const filled = [...valuesOf(form)].filter(([, value]) => value);
  url.search = `${new URLSearchParams(filled)}`;
  void visit(url, how);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.matches("[data-plain]")) return;
  if (event.defaultPrevented) return;
  event.preventDefault();
  if (form.getAttribute("method") !== "post") return applyFilter(form, "push");
  const sent = sending.get(form);
  // A second Z sends what the first did, and means the change before it.
  const isRepeatable = form.hasAttribute("data-repeatable");
  const isAnother = sent?.isAnswered && (isRepeatable || sent.request !== requestOf(form, event.submitter));
  if (!sent || isAnother) void submit(form, event.submitter);
  else if (!sent.isAnswered && form.hasAttribute("data-autosave")) overtaken.add(form);
});

document.addEventListener("change", ({ target }) => {
  const form = around(target, "form[data-autosave]");
  if (!(form instanceof HTMLFormElement)) return;
  // After a collision, only Enter overwrites the other text; leaving the field does not.
  if (one(".problem q", form) || awaitsEnter(target, form)) return;
  if (form.getAttribute("method") !== "post" || isDraft(form)) form.requestSubmit();
});

let searchTimer = 0;
document.addEventListener("input", ({ target }) => {
  if (!isField(target) || target.type !== "search" || !target.form) return;
  const { form } = target;
  clearTimeout(searchTimer);
  searchTimer = window.setTimeout(() => form.isConnected && applyFilter(form, "replace"), 200);
});

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (!isField(target) && !(target instanceof HTMLSelectElement)) return;
  if (!target.form || event.isComposing) return;
  const sends = event.metaKey || event.ctrlKey || target.hasAttribute("data-one-line");
  if (event.key === "Enter" && sends) {
    event.preventDefault();
    target.form.requestSubmit();
  } else if (event.key === "Escape" && target.form.matches("[data-autosave][method=post]")) {
    revert(target.form);
    clearProblem(target.form);
    void refresh();
  }
});

// Words begun as an answer become the reason, when the person says no instead.
document.addEventListener("click", ({ target }) => {
  const [fold, card] = [around(target, "summary")?.parentElement, around(target, "article, #panel")];
  if (!fold || !card) return;
  const [reason, words] = [one("[action$='/decline'] [name=reason]", fold), one("input[name=answer]", card)];
  if (isField(reason) && isField(words) && !reason.value) reason.value = words.value;
});
