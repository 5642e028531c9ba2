// Has the browser make or use a passkey before a form is sent. It stands alone, since the pages
// before the board load no other script.

/** The form that is being sent with its answer, or whose answer is awaited. */
let [answered, isAsking] = [/** @type {HTMLFormElement | null} */ (null), false];

/**
 * What the server takes as the form's `passkey`.
 * @param {"create" | "get"} what
 */
async function answer(what) {
  if (!window.PublicKeyCredential?.parseRequestOptionsFromJSON) throw new Error("This browser has no passkeys. Use another.");
  const address = what === "create" ? "/settings/security/passkeys" : "/login/passkey";
  const response = await fetch(address, { method: "PUT", headers: { Accept: "application/json" } });
  const { options, state, problem, detail } = await response.json();
  if (!response.ok) throw new Error(problem?.message ?? detail);
  const credential = await (what === "create"
    ? navigator.credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(options) })
    : navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(options) }));
  return JSON.stringify({ state, credential });
}

/** @type {(button: HTMLElement, error: Error) => void} */
function explain(button, error) {
  const said = {
    NotAllowedError: "No passkey was given. Try again, or use another way.",
    InvalidStateError: "This device has a passkey for your account already.",
  }[error.name];
  const note = Object.assign(document.createElement("p"), { className: "problem", role: "alert" });
  note.textContent = said ?? error.message;
  note.dataset.added = "";
  button.closest("form")?.append(note);
}

document.addEventListener(
  "submit",
  async (event) => {
    const { target: form, submitter } = event;
    const field = form instanceof HTMLFormElement ? form.elements.namedItem("passkey") : null;
    if (!(form instanceof HTMLFormElement && field instanceof HTMLInputElement) || form === answered) return;
    field.value = "";
    const what = submitter?.dataset.passkey;
    if (!submitter || (what !== "create" && what !== "get")) return;
    event.preventDefault();
    if (isAsking) return;
    isAsking = true;
    form.querySelectorAll(".problem").forEach((note) => note.remove());
    try {
      field.value = await answer(what);
      answered = form;
      form.requestSubmit(submitter);
    } catch (error) {
      explain(submitter, /** @type {Error} */ (error));
    }
    [answered, isAsking] = [null, false];
  },
  { capture: true },
);
