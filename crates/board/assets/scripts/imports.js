// Sends the import form without leaving the page, since no page can give chosen files back.

import { all, around, isField, make, one, parse } from "./dom.js";
import { PATIENCE_MS } from "./outbox.js";
import { refresh } from "./visits.js";

const LARGEST = 256 * 2 ** 20;

/** @param {string} message */
function showProblem(message) {
  one("#import-result")?.replaceChildren(make("p", "problem", message));
}

/** @type {(form: HTMLFormElement, submitter: HTMLElement | null) => Promise<void>} */
async function send(form, submitter) {
  const body = new FormData(form, submitter);
  const size = [...body.values()].reduce((sum, part) => sum + new Blob([part]).size, 0);
  if (size > LARGEST)
    return showProblem(
      "An import can have at most 20 MB, and a Crewlist export 256 MB. Split the file.",
    );

  const result = one("#import-result");
  const doing = submitter?.getAttribute("name") === "confirm" ? "Importing…" : "Reading…";
  result?.replaceChildren(make("p", "faint small", doing));
  form.ariaBusy = "true";
  // A large import does take this long, so it goes on.
  const slow = setTimeout(() => {
    form.ariaBusy = null;
    showProblem("The server has not answered yet. Wait, or try again; nothing is imported twice.");
  }, PATIENCE_MS);
  const page = await fetch(form.action, { method: "POST", body })
    .then((response) => response.text())
    .catch(() => "");
  clearTimeout(slow);
  form.ariaBusy = null;

  const drawn = one("#import-result", parse(page));
  if (!drawn)
    return showProblem(
      "The server did not take it. Reload the page and try again; nothing is imported twice.",
    );
  const isImported = one("[data-imported]", drawn) !== null;
  result?.replaceChildren(...drawn.childNodes);
  result?.focus();
  if (isImported) {
    // The list, the format and the source stay as chosen, for the next file.
    for (const input of all("textarea, [type=file]", form)) if (isField(input)) input.value = "";
    await refresh();
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.id !== "import-form") return;
  event.preventDefault();
  if (form.ariaBusy !== "true") void send(form, event.submitter);
});

// A preview stands only for what was in the form when it was made.
document.addEventListener("input", ({ target }) => {
  if (around(target, "#import-form")) one("#import-result")?.replaceChildren();
});

document.addEventListener("dragover", (event) => {
  if (one("#import-form") && event.dataTransfer?.types.includes("Files")) event.preventDefault();
});

document.addEventListener("drop", (event) => {
  const input = one("#import-files");
  const files = event.dataTransfer?.files;
  if (!(input instanceof HTMLInputElement) || !files?.length) return;
  event.preventDefault();
  if ([...(event.dataTransfer?.items ?? [])].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
    return showProblem("A folder can't be dropped. Choose it under “A folder”.");
  }
  input.files = files;
  input.form?.requestSubmit();
});
