// The admin API under the GraphQL project's own audits and clients, and its explorer in a browser.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { buildClientSchema, buildSchema, getIntrospectionQuery, validateSchema } from "graphql";
import { auditServer } from "graphql-http";
import { createClient } from "graphql-ws";
import WebSocket from "ws";

import { launchBrowser } from "../rig/browser.js";
import { Server } from "../rig/server.js";
import { foundAcme, post } from "./org.js";

let server, token, url;
before(async () => {
  server = await Server.start();
  token = await foundAcme(server);
  url = `${server.url}/graphql`;
});
after(() => server.close());

const add = (title) => post(`${server.url}/api/v1/projects/acme/ledger/items`, token, { title });

function socket(t, secret) {
  const connectionParams = { Authorization: `Bearer ${secret}` };
  const client = createClient({ url: url.replace("http", "ws"), webSocketImpl: WebSocket, connectionParams, lazy: false, retryAttempts: 0, onNonLazyError() {} });
  t.after(() => client.dispose().catch(() => {}));
  return client;
}

test("every audit of GraphQL over HTTP passes", async () => {
  const fetchFn = (address, init) => fetch(address, { ...init, headers: { ...init?.headers, authorization: `Bearer ${token}` } });
  const results = await auditServer({ url, fetchFn });
  assert.ok(results.length > 50);
  assert.deepEqual(results.filter(({ status }) => status !== "ok").map(({ name, reason }) => `${name}: ${reason}`), []);
});

test("the reference implementation finds the schema valid, as introspected and as checked in", async () => {
  const served = buildClientSchema((await post(url, token, { query: getIntrospectionQuery() })).data);
  const checkedIn = buildSchema(await readFile(join(import.meta.dirname, "../../openapi/admin.graphql"), "utf8"));
  assert.deepEqual([validateSchema(served), validateSchema(checkedIn)], [[], []]);
});

test("a WebSocket carries events until its token is revoked, and nothing after", { timeout: 120_000 }, async (t) => {
  const create = `mutation { createToken(name: "watcher", scope: ADMIN) { secret token { id } } }`;
  const made = (await post(url, token, { query: create })).data.createToken;
  const client = socket(t, made.secret);
  const ask = async (query) => (await client.iterate({ query }).next()).value;
  const partly = await ask(`{ organization(slug: "local") { id } viewer { name } }`);
  assert.deepEqual(partly.data, { organization: null, viewer: { name: "Dana" } });
  assert.equal(partly.errors[0].extensions.code, "NOT_FOUND");

  const events = client.iterate({ query: `subscription { projectEvents(org: "acme", project: "ledger", after: 0) { title } }` });
  await add("Seen live");
  assert.equal((await events.next()).value.data.projectEvents.title, "Seen live");
  await post(url, token, { query: `mutation { revokeToken(id: "${made.token.id}") }` });
  await add("Never seen");
  assert.equal((await events.next()).done, true);
  assert.equal((await ask("{ viewer { name } }")).errors[0].extensions.code, "UNAUTHENTICATED");
});

test("a WebSocket is closed on a stranger, and on a token without the admin scope", { timeout: 120_000 }, async (t) => {
  for (const secret of ["crw_unknown", await server.admin(["add-token", "--email", "dana@acme.test"])]) {
    await assert.rejects(socket(t, secret).iterate({ query: "{ __typename }" }).next(), ({ reason }) => /admin scope/.test(reason));
  }
});

test("the explorer runs as whoever is signed in, and asks no other host for anything", async (t) => {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const origins = new Set();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  await page.goto(server.link);
  await Promise.all([page.waitForURL((address) => address.pathname !== "/welcome"), page.getByRole("button").click()]);
  await page.goto(url);
  await page.getByRole("button", { name: "Run" }).click();
  await page.getByRole("log").getByText('"slug": "work"').waitFor();
  await page.getByPlaceholder("Find a type").fill("redeliver");
  assert.doesNotMatch(await page.locator("#schema").innerText(), /type Query/);
  assert.deepEqual([...origins], [server.url]);
});
