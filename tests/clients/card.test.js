// The card in Chromium, in a sandboxed frame with the default policy, under the official host bridge.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { AppBridge } from "@modelcontextprotocol/ext-apps/app-bridge";

import { Agent, ran } from "../board/agent.js";
import { becomes } from "../board/stage.js";
import { launchBrowser } from "../rig/browser.js";
import { Server } from "../rig/server.js";

const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
const NASTY = `<img src=x onerror="document.title='hit'"> </script> & "quotes"?`;
let server, browser, client, codex;

before(async () => {
  [server, browser] = await Promise.all([Server.start({ USER: "Dana" }), launchBrowser()]);
  const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };
  client = new Client({ name: "claude", version: "1" }, { capabilities: { extensions } });
  const requestInit = { headers: { Authorization: `Bearer ${server.token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit }));
  codex = new Agent(`${server.url}/p/local/work/mcp`, server.token, "codex");
  await codex.finish(await codex.add("Round the tax"), { branch: "tax", seen: [ran("cargo test", "test", "failed")] });
  await codex.add("Export invoices", { fields: { due: "yesterday" } });
});

after(async () => {
  await Promise.all([client.close(), browser.close()]);
  await server.close();
});

const call = async (name, args = {}) => client.callTool({ name, arguments: args });

/** Does what a host does when its model calls the tool. */
async function show(name, args, t) {
  const { resourceUri: uri } = (await client.listTools()).tools.find((tool) => tool.name === name)._meta.ui;
  const [{ text, mimeType }] = (await client.readResource({ uri })).contents;
  assert.equal(mimeType, "text/html;profile=mcp-app");
  const page = await browser.newPage({ viewport: { width: 360, height: 900 } });
  t.after(() => page.close());
  const seen = { heights: [], links: [], errors: [] };
  page.on("pageerror", (error) => seen.errors.push(error));
  page.on("console", (line) => line.type() === "error" && seen.errors.push(line.text()));

  const bridge = new AppBridge(client, { name: "host", version: "1" }, { openLinks: {}, serverTools: {} }, { hostContext: { theme: "light" } });
  const transport = {
    start: async () => {},
    close: async () => {},
    send: (message) => page.evaluate((message) => frames[0].postMessage(message, "*"), message).catch(() => {}),
  };
  bridge.onsizechange = ({ height }) => seen.heights.push(height);
  bridge.onopenlink = async ({ url }) => (seen.links.push(url), {});
  const greeted = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(transport);
  await page.exposeFunction("toHost", (message) => transport.onmessage(message));
  await page.setContent(`<body style="margin:0"><iframe sandbox="allow-scripts" style="border:0;width:100%;height:880px"></iframe>`);
  await page.evaluate((html) => {
    addEventListener("message", ({ data }) => window.toHost(data));
    document.querySelector("iframe").srcdoc = html;
  }, text.replace("<head>", `<head><meta http-equiv="Content-Security-Policy" content="${POLICY}">`));
  await greeted;

  const result = await call(name, args);
  await bridge.sendToolInput({ arguments: args });
  await bridge.sendToolResult(result);
  return { card: page.frames()[1], page, bridge, seen, result };
}

test("the card greets its host, fits a phone in both themes, and its answer reaches the agent", async (t) => {
  await call("add", { kind: "question", title: NASTY, options: ["<b>Left</b>: shorter", "Right"], recommended: "2" });
  const { card, bridge, seen, result } = await show("list", {}, t);
  assert.match(result.content[0].text, /Export invoices/);
  assert.equal(result.structuredContent, undefined);

  await card.getByText(NASTY).waitFor();
  await card.getByRole("list", { name: "Evidence" }).getByText("cargo test").waitFor();
  await card.getByText("Was due yesterday").first().waitFor();
  assert.equal(await card.locator("img, .option b b").count(), 0);
  await becomes(async () => seen.heights.at(-1), await card.evaluate(() => Math.ceil(document.body.getBoundingClientRect().height)));
  assert.ok(seen.heights.at(-1) > 200);
  assert.equal(await card.evaluate(() => document.documentElement.scrollWidth), 360);

  const ink = () => card.evaluate(() => getComputedStyle(document.body).color);
  assert.equal(await ink(), "rgb(27, 28, 34)");
  bridge.setHostContext({ theme: "dark" });
  await becomes(ink, "rgb(236, 237, 241)");

  await card.getByRole("link", { name: "Review on the board" }).click();
  await becomes(async () => seen.links.map((link) => link.replace(/B-\w+$/, "")), [`${server.url}/p/local/work/items/`]);
  await card.getByRole("button", { name: "Right" }).dblclick();
  await card.getByText(/Q-\w{4} is answered/).waitFor();
  await card.getByRole("button", { name: "Right" }).waitFor({ state: "detached" });
  const news = (await call("news")).content[0].text;
  assert.match(news, /Dana's card in claude \(not proved human\) answered .*: Right/);
  assert.deepEqual(seen.errors, []);
});

test("today's card spans the projects, and follows what happens", async (t) => {
  await call("new_project", { name: "Garden" });
  await call("add", { title: "Water the roses", fields: { prio: "urgent" } });
  const { card, seen } = await show("projects", {}, t);
  for (const words of ["Today", "Round the tax", "Water the roses"]) await card.getByText(words, { exact: true }).waitFor();
  await codex.add("Which colour?", { kind: "question", options: ["Red", "Blue"] });
  await card.getByRole("button", { name: "Blue" }).waitFor();
  assert.deepEqual(seen.errors, []);
});
