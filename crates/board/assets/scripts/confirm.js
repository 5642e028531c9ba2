// Asks the person before a change does more than it says.

import { make } from "./dom.js";

/** @typedef {{ label: string, values: [string, string][], action?: string }} Choice */

/** The second half of a double tap must not answer a question that nobody has read. */
const UNREAD_MS = 500;

/**
 * @param {string} question
 * @param {Choice[]} choices
 * @returns {Promise<Choice | undefined>} Nothing if the person cancels.
 */
export function confirm(question, choices) {
  const dialog = document.createElement("dialog");
  const [body, text, buttons] = [make("div", "stack"), make("p", "", question), make("div", "cluster")];
  text.id = "confirm-question";
  Object.assign(dialog, { id: "confirm", role: "alertdialog" });
  dialog.setAttribute("aria-labelledby", text.id);
  dialog.dataset.added = "";

  const cancel = make("button", "button quiet", "Cancel");
  cancel.addEventListener("click", () => dialog.close());
  for (const [at, { label }] of choices.entries()) {
    const button = buttons.appendChild(make("button", "button", label));
    button.toggleAttribute("disabled", true);
    setTimeout(() => button.removeAttribute("disabled"), UNREAD_MS);
    button.addEventListener("click", () => dialog.close(`${at}`));
  }
  buttons.append(cancel);
  body.append(text, buttons);
  dialog.append(body);
  document.body.append(dialog);
  dialog.showModal();

  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue ? choices[Number(dialog.returnValue)] : undefined);
    });
  });
}
