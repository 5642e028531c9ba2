// A webhook as its page describes it, checked with the Standard Webhooks library.
import assert from "node:assert/strict";
import { on } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { listen } from "../rig/balancer.js";
import { Server } from "../rig/server.js";
import { examples, foundAcme, post } from "./org.js";

const shape = (value) => JSON.stringify(value, (_, part) => (typeof part === "object" ? part : typeof part));

test("a webhook outlives its receiver being down and a killed node, and its signature verifies", { timeout: 180_000 }, async (t) => {
  const shown = Object.fromEntries((await examples("webhooks.md")).map(({ language, code }) => [language, code]));
  const source = shown.js.replace('"standardwebhooks"', JSON.stringify(import.meta.resolve("standardwebhooks")));
  const { receive } = await import(`data:text/javascript,${encodeURIComponent(source)}`);

  const server = await Server.start({ CREWLIST_ALLOW_PRIVATE_URLS: "true" });
  const receiver = createServer();
  t.after(async () => {
    receiver.close().closeAllConnections();
    await server.close();
  });
  const [token, url] = [await foundAcme(server), await listen(receiver)];
  const graphql = async (query, variables) => (await post(`${server.url}/graphql`, token, { query, variables })).data;
  const { secret } = (await graphql(shown.graphql, { url })).createWebhook;

  let isDown = true;
  receiver.on("connection", (socket) => isDown && socket.destroy());
  const requests = on(receiver, "request");
  await post(`${server.url}/api/v1/projects/acme/ledger/items`, token, { title: "Zoë’s “export” 🧾" });
  const deliveries = `{ organization(slug: "acme") { webhooks { nodes { deliveries { nodes { id error } } } } } }`;
  let delivery;
  while (!delivery?.error) {
    await new Promise((go) => setTimeout(go, 100));
    [delivery] = (await graphql(deliveries)).organization.webhooks.nodes[0].deliveries.nodes;
  }
  await server.stop("SIGKILL");
  isDown = false;
  await server.resume();

  const [request, response] = (await requests.next()).value;
  const body = await text(request);
  response.end();
  const payload = receive(secret, request.headers, body);
  assert.equal(request.headers["webhook-id"], `msg_${delivery.id}`);
  assert.equal(payload.data.event.item.title, "Zoë’s “export” 🧾");
  assert.equal(shape(payload), shape(JSON.parse(shown.json)));
  assert.throws(() => receive(secret, request.headers, body.replace("added", "ticked")), /signature/);
});
