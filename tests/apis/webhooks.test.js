// A webhook as its page describes it, with the receiver that the page shows.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { on } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { becomes } from "../board/stage.js";
import { freePort } from "../rig/daemons.js";
import { Server } from "../rig/server.js";
import { examples, foundAcme, post } from "./org.js";

const shape = (value) => JSON.stringify(value, (_, part) => (typeof part === "object" ? part : typeof part));

test("the page's receiver announces questions and failed checks, also after an outage", { timeout: 180_000 }, async (t) => {
  const shown = Object.fromEntries((await examples("webhooks.md")).map(({ language, code }) => [language, code]));
  assert.ok(shown.js.split("\n").length < 40);
  const [server, PORT] = [await Server.start({ CREWLIST_ALLOW_PRIVATE_URLS: "true" }), await freePort()];
  t.after(() => server.close());
  const [token, url] = [await foundAcme(server), `http://127.0.0.1:${PORT}`];
  const graphql = async (query, variables) => (await post(`${server.url}/graphql`, token, { query, variables })).data;
  const api = (path, body = {}) => post(`${server.url}/api/v1/projects/acme/ledger/${path}`, token, body);
  const { secret: SECRET } = (await graphql(shown.graphql, { url })).createWebhook;
  const listed = `{ organization(slug: "acme") { webhooks { nodes { deliveries { nodes { state error } } } } } }`;
  const deliveries = async () => (await graphql(listed)).organization.webhooks.nodes[0].deliveries.nodes;

  const question = await api("items", { kind: "question", title: "Zoë’s “font” 🧾?", options: ["Serif", "Sans"], recommended: 2 });
  await becomes(async () => Boolean((await deliveries())[0]?.error), true);
  await server.stop("SIGKILL");
  // It has no token, so it could not call back.
  const receiver = spawn(process.execPath, ["--input-type=module", "-e", shown.js], { cwd: import.meta.dirname, env: { PORT, SECRET } });
  t.after(() => receiver.kill());
  const lines = on(createInterface(receiver.stdout), "line");
  const announced = async () => (await lines.next()).value[0];
  await server.resume();
  const link = ({ key }) => `${server.url}/p/acme/ledger/items/${key}`;
  assert.equal(await announced(), `Dana: Zoë’s “font” 🧾? Serif / Sans ${link(question)}`);
  const [event] = (await (await fetch(`${server.url}/api/v1/projects/acme/ledger/events`, { headers: { authorization: `Bearer ${token}` } })).json()).events;
  assert.equal(shape(event), shape(JSON.parse(shown.json).data.event));

  const forged = await fetch(url, { method: "POST", body: shown.json, headers: { "webhook-id": "a", "webhook-timestamp": `${Math.floor(Date.now() / 1000)}`, "webhook-signature": "v1,AAAA" } });
  assert.equal(forged.status, 400);

  let task;
  for (const outcome of ["passed", "failed"]) {
    task = await api("items", { title: `Its tests ${outcome}` });
    await api("reports", { place: { checkout: "ledger", checkout_id: "a", clone_id: "a", branch: "fix-tax" } });
    await api(`items/${task.key}/claim`);
    const seen = { type: "run", checks: [{ command: "cargo test", kind: "test", outcome }] };
    await api("reports", { watching: true, reports: [{ id: outcome, at: new Date(Date.now() + 1), seen }] });
    await api(`items/${task.key}/tick`);
  }
  assert.equal(await announced(), `A check failed on fix-tax: Its tests failed ${link(task)}`);
});
