// Every operation is sent for server-sent events, so a subscription shows its answers as they come.

const form = /** @type {HTMLFormElement} */ (document.getElementById("request"));
const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const answer = /** @type {HTMLElement} */ (document.getElementById("answer"));
const schema = /** @type {HTMLElement} */ (document.getElementById("schema"));
const definitions = (schema.textContent ?? "").split(/(?<=^\}\n|^scalar \w+\n)/m);
let running = new AbortController();

/** @param {string} json */
function show(json) {
  answer.append(`${JSON.stringify(JSON.parse(json), null, 2)}\n`);
}

/** @param {AbortSignal} signal */
async function run(signal) {
  const { query, variables, token } = Object.fromEntries(new FormData(form));
  const response = await fetch("/graphql", {
    method: "POST",
    headers: {
      accept: "text/event-stream",
      "content-type": "application/json",
      ...(token ? { authorization: `Bearer ${token}` } : {}),
    },
    body: JSON.stringify({ query, variables: JSON.parse(String(variables).trim() || "{}") }),
    signal,
  });
  if (!response.ok || !response.body) return show(await response.text());

  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data: {")) show(line.slice("data: ".length));
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  running.abort();
  running = new AbortController();
  answer.textContent = "";
  run(running.signal).catch((error) => {
    if (error.name !== "AbortError") answer.append(String(error));
  });
});

form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});

filter.addEventListener("input", () => {
  const word = filter.value.trim().toLowerCase();
  schema.textContent = definitions.filter((text) => text.toLowerCase().includes(word)).join("");
});
