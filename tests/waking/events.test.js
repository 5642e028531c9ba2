// MCP Events by webhook, with the AI SDK's client and its receiver.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { after, before, test } from "node:test";

import { createMCPClient, experimental_createMCPEventWebhook as createWebhook } from "@ai-sdk/mcp";

import { becomes, Stage } from "../board/stage.js";
import { listen } from "../rig/balancer.js";

let stage;
before(async () => (stage = await Stage.open({ CREWLIST_ALLOW_PRIVATE_URLS: "true" })));
after(() => stage.close());

const post = (path, form) => stage.page.request.post(path, { form, headers: { Accept: "application/json" } });

/** An app that the person has approved, by the device flow. */
async function grant(name) {
  const { url } = stage.server;
  const send = async (path, form) => (await fetch(url + path, { method: "POST", body: new URLSearchParams(form) })).json();
  const grant_type = "urn:ietf:params:oauth:grant-type:device_code";
  const app = { client_name: name, token_endpoint_auth_method: "none", grant_types: [grant_type] };
  const { client_id } = await (await stage.page.request.post("/oauth/register", { data: app })).json();
  const { verification_uri_complete, device_code } = await send("/oauth/device", { client_id });
  await stage.page.goto(verification_uri_complete);
  await Promise.all([stage.page.waitForResponse((it) => it.request().method() === "POST"), stage.page.getByRole("button", { name: "Allow" }).click()]);
  const { access_token, refresh_token } = await send("/oauth/token", { grant_type, client_id, device_code });
  const revoke = () => fetch(`${url}/oauth/revoke`, { method: "POST", body: new URLSearchParams({ client_id, token: refresh_token }) });
  return { token: access_token, revoke };
}

async function chat(t, name) {
  const [{ token, revoke }, kept, events, requests] = [await grant(name), new Map(), [], []];
  const store = {
    get: async (key) => kept.get(key),
    getById: async (id) => [...kept.values()].find((it) => it.id === id),
    set: async (it) => void kept.set(it.key, it),
    update: async (key, patch) => void Object.assign(kept.get(key), patch),
    delete: async (key) => void kept.delete(key),
  };
  const [receive, failures] = [createWebhook({ store, onEvent: ({ event }) => void events.push(event) }), []];
  const receiver = createServer(async (request, response) => {
    const { url, method, headers } = request;
    const body = await buffer(request);
    requests.push(JSON.parse(body));
    if (failures.length > 0) return response.writeHead(failures.shift()).end();
    const answer = await receive(new Request(`http://127.0.0.1${url}`, { method, headers, body }));
    response.writeHead(answer.status).end(await answer.text());
  });
  const delivery = { mode: "webhook", url: await listen(receiver), allowInsecureLocalhost: true };
  const transport = { type: "http", url: `${stage.server.url}/mcp`, headers: { Authorization: `Bearer ${token}` } };
  const client = await createMCPClient({ transport, experimental_events: { store } });
  t.after(() => client.close().finally(() => receiver.close().closeAllConnections()));
  const ask = async (title) => {
    const { content } = await client.callTool({ name: "add", arguments: { project: "local/work", kind: "question", title } });
    return content[0].text.match(/Q-\w{4}/)[0];
  };
  const subscribe = (more) => client.experimental_events.subscribe({ name: "news.for_you", arguments: { project: "local/work" }, delivery, ...more });
  return { client, ask, subscribe, revoke, requests, failures, heard: async () => events.map(({ data }) => data.key) };
}

const answer = async (key) => assert.ok((await post(`/p/local/work/items/${key}/answer`, { answer: "Yes" })).ok());

test("a client is verified, gets signed events in order through a failure, and none once revoked", async (t) => {
  const [app, witness] = [await chat(t, "A chat"), await chat(t, "Another")];
  app.failures.push(404);
  await assert.rejects(app.subscribe(), /answered 404 Not Found to the verification/);
  await Promise.all([app.subscribe(), witness.subscribe()]);
  assert.deepEqual(app.requests.map(({ type }) => type), ["verification", "verification"]);

  const keys = [];
  for (let n = 0; n < 6; n++) keys.push(await app.ask(`Question ${n}?`));
  const last = keys.pop();
  app.failures.push(500);
  for (const key of keys) await answer(key);
  await becomes(app.heard, keys);

  assert.ok((await app.revoke()).ok);
  const [received, later] = [app.requests.length, await witness.ask("Still there?")];
  await answer(last);
  await answer(later);
  await becomes(witness.heard, [later]);
  assert.equal(app.requests.length, received);
});

test("410 drops one event only, and a cursor brings back what was missed", async (t) => {
  const app = await chat(t, "A third");
  const keys = [await app.ask("One?"), await app.ask("Two?"), await app.ask("Three?")];
  const { id } = await app.subscribe({ ttlMs: 3_600_000 });
  app.failures.push(410);
  await answer(keys[0]);
  await answer(keys[1]);
  await becomes(app.heard, [keys[1]]);
  const renewed = await app.client.experimental_events.refresh({ id });
  assert.equal(renewed.id, id);

  await app.client.experimental_events.unsubscribe({ id });
  await answer(keys[2]);
  await app.subscribe({ cursor: app.requests.at(-1).cursor });
  await becomes(app.heard, [keys[1], keys[2]]);
});
