// The card's half of MCP Apps: it greets the host, asks it for drawings, and sends it taps.

const EVERY_MS = 10_000;
const PATIENCE_MS = 20_000;
/** After this long without a touch, an old card stops asking. */
const IDLE_MS = 30 * 60_000;
/** What the model may have asked of `list` that the card shows too. */
const FILTERS = ["kind", "status", "section", "find", "fields", "since"];

const [card, said] = ["card", "said"].map((id) => /** @type {HTMLElement} */ (document.getElementById(id)));
/** @type {Map<number, (answer: any) => void>} */
const awaited = new Map();
/** @type {Record<string, unknown>} */
let asked = {};
let [requests, newest, touched] = [0, 0, Date.now()];
let [drawn, isReady, isSeen, isTapping] = ["", false, true, false];

/** @type {(message: object) => void} */
const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

/** Gives nothing if the host refuses or stays silent. @type {(method: string, params: object) => Promise<any>} */
function request(method, params) {
  const id = ++requests;
  post({ id, method, params });
  return new Promise((resolve) => {
    awaited.set(id, resolve);
    setTimeout(resolve, PATIENCE_MS);
  }).finally(() => awaited.delete(id));
}

/** @type {(result: any) => string} */
const textOf = (result) => result.content[0].text.replace(/^Refused: /, "");

async function draw() {
  const turn = ++newest;
  const result = await request("tools/call", { name: "list", arguments: { ...asked, card: "" } });
  if (turn !== newest || isTapping) return;
  card.setAttribute("aria-busy", `${!result}`);
  if (result?.isError) card.textContent = drawn = textOf(result);
  else if (result && textOf(result) !== drawn) card.innerHTML = drawn = textOf(result);
}

/** @param {HTMLButtonElement} button */
async function answer(button) {
  const { project, key, shown } = button.parentElement?.dataset ?? {};
  isTapping = true;
  card.setAttribute("aria-busy", "true");
  const result = await request("tools/call", { name: "answer", arguments: { project, key, answer: button.value, card: shown } });
  said.textContent = result ? textOf(result) : "The app gave no reply. Look at the board to see whether it was answered.";
  isTapping = false;
  await draw();
}

/** @param {{ theme?: string } | undefined} context */
function follow(context) {
  if (context?.theme) document.documentElement.style.colorScheme = context.theme;
}

/** @type {Record<string, (params: any) => void>} */
const listeners = {
  "ui/notifications/host-context-changed": follow,
  "ui/notifications/tool-input"(input) {
    asked = Object.fromEntries(Object.entries(input.arguments ?? {}).filter(([name]) => FILTERS.includes(name)));
  },
  "ui/notifications/tool-result"(result) {
    asked.project = result._meta?.["crewlist/project"];
    isReady = true;
    void draw();
  },
  "ui/resource-teardown": () => (isReady = false),
};

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  if (!data.method) return awaited.get(data.id)?.(data.result);
  listeners[data.method]?.(data.params);
  if (data.id !== undefined) post({ id: data.id, result: {} });
});

card.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const [link, option] = [target.closest("a"), target.closest("button")];
  // A second click of a double one may land on what has taken the first one's place.
  if (option && !isTapping && event.detail < 2) void answer(option);
  if (!link) return;
  event.preventDefault();
  void request("ui/open-link", { url: link.href });
});

addEventListener("pointermove", () => (touched = Date.now()));
new IntersectionObserver(([{ isIntersecting }]) => (isSeen = isIntersecting) && (touched = Date.now())).observe(card);
setInterval(() => {
  const isStale = Date.now() - touched > IDLE_MS;
  if (isStale) card.setAttribute("aria-busy", "true");
  else if (isReady && isSeen && !document.hidden) void draw();
}, EVERY_MS);

const host = await request("ui/initialize", { appInfo: { name: "crewlist", version: "1" }, appCapabilities: {}, protocolVersion: "2026-01-26" });
follow(host?.hostContext);
post({ method: "ui/notifications/initialized" });
new ResizeObserver(() => {
  post({ method: "ui/notifications/size-changed", params: { height: Math.ceil(document.body.getBoundingClientRect().height) } });
}).observe(document.body);

export {};
