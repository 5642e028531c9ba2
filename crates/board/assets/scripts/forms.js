// Sends forms without leaving the page, and shows a refusal beside its field.

import { all, around, isField, make, one, parse } from "./dom.js";
import { isDraft, settle } from "./morph.js";
import { say, toast } from "./toasts.js";
import { refresh, visit } from "./visits.js";

/**
 * @typedef {{ message: string, field?: string, theirs?: string }} Problem
 * @typedef {{ go?: string, toast?: string, reveal?: string, problem?: Problem }} Reply
 */

/**
 * Changes go one at a time, so that they are made in the order they were asked for.
 * @type {Promise<unknown>}
 */
let queue = Promise.resolve();

/**
 * Forms that were saved again while their last save was under way.
 * @type {WeakSet<HTMLFormElement>}
 */
const overtaken = new WeakSet();

/** @type {(address: string, body: URLSearchParams) => Promise<Reply>} */
function post(address, body) {
  const reply = queue
    .then(() => fetch(address, { method: "POST", body, headers: { Accept: "application/json" } }))
    .then((response) => response.json())
    .then((/** @type {Reply & { detail?: string }} */ answer) =>
      answer.detail ? { problem: { message: answer.detail } } : answer,
    )
    .catch(() => ({ problem: { message: "The server did not answer. Try again in a moment." } }));
  queue = reply;
  return reply;
}

/** @param {Reply} reply */
async function follow(reply) {
  if (reply.toast) toast(reply.toast);
  await (reply.go ? visit(reply.go) : refresh());
  const slot = one("#revealed");
  if (reply.reveal && slot) {
    slot.replaceChildren(parse(reply.reveal));
    slot.focus();
    document.dispatchEvent(new Event("board:drawn"));
  }
}

/**
 * Makes a change that no form stands for.
 * @param {string} address
 * @param {string | Record<string, string>} values
 */
export async function send(address, values) {
  const reply = await post(address, new URLSearchParams(values));
  if (reply.problem) say(reply.problem.message);
  await follow(reply);
}

/** @param {HTMLFormElement} form */
function clearProblem(form) {
  for (const problem of all(".problem", form)) problem.remove();
  for (const field of all("[aria-invalid]", form)) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-errormessage");
  }
}

/** @type {(form: HTMLFormElement, problem: Problem) => void} */
function showProblem(form, { message, field, theirs }) {
  const controls = all(".input", form);
  if (controls.length === 0 || !form.isConnected) return say(message);
  const named = controls.find((control) => control.getAttribute("name") === field);
  const control = named ?? (controls.length === 1 ? controls[0] : undefined);
  const note = make("p", "problem", message);
  note.id = `${form.id}-problem`;
  note.role = "alert";
  note.dataset.added = "";
  if (theirs !== undefined) {
    note.append(make("q", "", theirs || "(nothing)"));
    // Having seen both, the person may send theirs again, and then it stands.
    one("[name=was]", form)?.setAttribute("value", theirs);
  }
  if (!control) return form.append(note);
  control.after(note);
  control.setAttribute("aria-invalid", "true");
  control.setAttribute("aria-errormessage", note.id);
  control.focus();
}

/** @type {(data: FormData) => URLSearchParams} */
const encode = (data) => new URLSearchParams([...data].map(([name, value]) => [name, `${value}`]));

/** @type {(form: HTMLFormElement, submitter: HTMLElement | null) => Promise<void>} */
async function submit(form, submitter) {
  const data = new FormData(form, submitter);
  const typed = () => `${encode(new FormData(form))}`;
  // A line that adds items is free for the next one at once.
  const line = one("[data-rapid]", form);
  const text = isField(line) ? line.value : "";
  if (isField(line)) line.value = "";
  else form.ariaBusy = "true";
  const sent = typed();

  clearProblem(form);
  const reply = await post(form.getAttribute("action") ?? "", encode(data));
  form.ariaBusy = null;
  if (reply.problem) {
    if (isField(line)) {
      line.value = `${text} ${line.value}`.trim();
      line.dispatchEvent(new Event("input", { bubbles: true }));
    }
    overtaken.delete(form);
    return showProblem(form, reply.problem);
  }
  if (typed() === sent) settle(form);
  // What is typed on top of the person's own saved text does not collide with it.
  else one("[name=was]", form)?.setAttribute("value", `${data.get("title") ?? data.get("value")}`);
  if (overtaken.delete(form) && isDraft(form)) return submit(form, null);
  // The person has settled this card themselves, so words begun in it don't keep it here.
  form.closest("article")?.removeAttribute("data-holds-draft");
  if (!line) form.closest("details")?.removeAttribute("open");
  form.closest("dialog")?.close();
  form.closest(".toast")?.remove();
  form.dispatchEvent(new Event("board:sent"));
  await follow(reply);
}

/** @type {(form: HTMLFormElement, how: "push" | "replace") => void} */
function applyFilter(form, how) {
  const url = new URL(form.getAttribute("action") ?? "", location.href);
  const filled = [...encode(new FormData(form))].filter(([, value]) => value);
  url.search = `${new URLSearchParams(filled)}`;
  void visit(url, how);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.matches("[data-plain]")) return;
  event.preventDefault();
  if (form.getAttribute("method") !== "post") applyFilter(form, "push");
  else if (form.ariaBusy !== "true") void submit(form, event.submitter);
  else if (form.hasAttribute("data-autosave")) overtaken.add(form);
});

document.addEventListener("change", ({ target }) => {
  const form = around(target, "form[data-autosave]");
  if (!(form instanceof HTMLFormElement)) return;
  // After a collision, only Enter overwrites the other text; leaving the field does not.
  if (one(".problem q", form)) return;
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
  if (!isField(target) || !target.form || event.isComposing) return;
  const sends = event.metaKey || event.ctrlKey || target.hasAttribute("data-one-line");
  if (event.key === "Enter" && sends) {
    event.preventDefault();
    target.form.requestSubmit();
  } else if (event.key === "Escape" && target.form.matches("[data-autosave][method=post]")) {
    target.form.reset();
    settle(target.form);
    clearProblem(target.form);
    void refresh();
  }
});
