// Puts a little of everything that Crewlist stores into a server. All of it is made up.
import { once } from "node:events";
import { createServer } from "node:http";

import { Caller } from "./caller.js";

export const SECRET_KEY = "0123456789abcdef".repeat(4);
export const OWNER = { email: "owner@acme.test", password: "a long test password" };

/** @param {import("../rig/server.js").Server} server It must allow private URLs. @returns {Promise<string>} The owner's token. */
export async function fill(server) {
  await server.admin(["add-user", "--email", OWNER.email, "--name", "Owner", "--org", "acme", "--password-stdin"], OWNER.password);
  await server.admin(["add-user", "--email", "member@acme.test", "--name", "Member", "--org", "acme"]);
  for (const name of ["Ledger", "Web"]) await server.admin(["add-project", "--org", "acme", "--name", name]);
  const token = await server.admin(["add-token", "--email", OWNER.email, "--scope", "admin"]);
  const [owner, claude, codex] = ["script", "claude", "codex"].map((name) => new Caller(server.url, token, "acme/ledger", name));
  await owner.page("/login", OWNER);

  await fillProject(owner, claude, codex);
  await fillOrg(owner, new Caller(server.url, token, "acme/web", "claude"));
  return token;
}

/** Leaves no claim, since its lapse would change what is read later. @param {Caller} owner @param {Caller} claude @param {Caller} codex */
async function fillProject(owner, claude, codex) {
  const board = "/p/acme/ledger/items";
  await claude.tool("import", { text: "## This week\n- [x] Set up CI\n- [ ] Dark theme\n  - [ ] Pick the colours\n", source: "TODO.md" });
  /** @param {string} title */
  const ask = (title) => claude.tool("add", { kind: "question", title, options: ["SQLite: nothing to run", "Postgres: room to grow"], recommended: "1" });
  const [overturned, assumed, relayed] = [await ask("Which database?"), await ask("And for tests?"), await ask("And for the cache?")];
  await ask("And for the archive?");
  await claude.tool("assume", { key: overturned, why: "Nobody is in" });
  await claude.tool("assume", { key: assumed });
  await codex.tool("answer", { key: relayed, answer: "Neither" });
  const request = await claude.tool("add", { kind: "request", title: "Buy the domain", summary: "Needs a card", body: "1. Buy it\n2. Say **where**" });

  const stored = await claude.tool("add", { title: "Store invoices", section: "This week", needs: [overturned], fields: { prio: "high" } });
  await claude.tool("tick", { key: stored });
  await owner.page(`${board}/${overturned}/answer`, { answer: "2" });
  await claude.tool("add", { title: "Publish the beta", section: "Later", needs: [request, stored], fields: { for: "you" }, subtasks: ["Write the notes"] });
  await claude.tool("section", { kind: "task", name: "Later", before: "This week" });

  await codex.tool("lists", { name: "ideas" });
  const moved = await codex.tool("add", { title: 'Café "crème" 請求書を出力 🎉', fields: { area: "=SUM(A1)" } });
  await codex.tool("edit", { key: moved, kind: "ideas", add_note: "Moved here\n\nfor now" });
  await codex.tool("edit", { key: await codex.tool("add", { title: "Fax support", subtasks: ["Find a modem"] }), delete: true });
  await codex.tool("view", { name: "Sprint", layout: "board", kind: "task", group_by: "prio" });

  const csv = await finish(claude, "Export invoices as CSV", "passed", "42 passed");
  await finish(codex, "Retry failed payments", "failed", "2 failed, 40 passed");
  await owner.page(`${board}/${csv}/review`, { accepted: "true" });
  await codex.tool("message", { to: "all", text: "Leave theme.css to me?" });
  const { tasks } = await claude.send("branches");
  const pull_request = { number: 7, state: "open", ci: { state: "red", failing: ["lint"] } };
  await claude.send("branches", { tasks: [{ ...tasks.at(-1), state: "pushed", pull_request }] });
}

/** A task with evidence, as the program reports it. @param {Caller} agent @param {string} title @param {string} outcome @param {string} counting_line */
async function finish(agent, title, outcome, counting_line) {
  const place = { checkout: "ledger", checkout_id: outcome, clone_id: "clone", branch: `work-${outcome}`, head: "a".repeat(40) };
  const key = await agent.tool("claim", { key: await agent.tool("add", { title }) });
  const run = { type: "run", checks: [{ command: "pytest", kind: "test", outcome }], counting_line };
  for (const seen of [{ type: "edited", paths: ["ledger/invoice.py"] }, run]) {
    const { now } = await agent.send("reports", { place, watching: true });
    await agent.send("reports", { place, watching: true, reports: [{ id: now, at: now, seen }] });
  }
  return agent.tool("tick", { key, note: "Done" });
}

/** @param {Caller} owner @param {Caller} claude In the project `web`. */
async function fillOrg(owner, claude) {
  await owner.connectApp();
  await owner.graphql(`mutation {
    inviteMember(org: "acme", email: "guest@acme.test", projects: [{ project: "web", role: VIEWER }]) { __typename }
    addServiceAccount(org: "acme", name: "CI") { id }
  }`);

  const receiver = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (receiver.address());
  const made = await owner.graphql(`mutation { createWebhook(org: "acme", url: "http://127.0.0.1:${port}/") { webhook { id } } }`);
  const [key] = await Promise.all([claude.tool("add", { title: "Held at the backup" }), once(receiver, "request")]);
  // Switched off, so that a restored server calls nobody.
  await owner.graphql(`mutation { updateWebhook(org: "acme", id: "${made.createWebhook.webhook.id}", enabled: false) { id } }`);
  receiver.close();
  await claude.tool("claim", { key });
}

/** The reads whose answers do not depend on the day. @param {Caller} owner @returns {Promise<string[]>} */
export async function lastingReads(owner) {
  const listings = ["items?status=all", "items?status=deleted"];
  const pages = await Promise.all(listings.map((path) => owner.send(path)));
  const items = pages.flatMap((page) => page.items).flatMap(({ key }) => [`items/${key}`, `items/${key}/history`]);
  const searches = ["status=ready", "status=review", "find=invoice", "find=cafe", "find=請求", "fields=prio:high"];
  const org = `{ organization(slug: "acme") {
    members { nodes { id name email role isServiceAccount joinedAt } }
    tokens { nodes { id name scope createdAt } }
    webhooks { nodes { id url enabled } }
    auditLog(first: 100) { nodes { seq at action target details actorName } }
  } }`;
  return [org, ...listings, ...items, ...searches.map((query) => `items?${query}`), "lists", "sections", "views", "events?after=0", "/oauth/jwks"];
}

/** @param {Caller} owner @param {string} what A REST path or a GraphQL query. */
export async function read(owner, what) {
  const answer = await (what.startsWith("{") ? owner.graphql(what) : owner.send(what));
  return JSON.parse(JSON.stringify(answer).replaceAll(owner.url, ""));
}
