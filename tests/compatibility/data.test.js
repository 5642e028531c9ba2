// Every release's database and export must open whole.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";

import { Server } from "../rig/server.js";
import { Caller } from "./caller.js";
import { OWNER, SECRET_KEY, read } from "./fill.js";

/** `now` without the fields that `old` did not have yet. */
function asOf(old, now) {
  if (!old || !now || typeof old !== "object" || typeof now !== "object") return now;
  if (Array.isArray(now)) return now.map((one, index) => asOf(old[index], one));
  return Object.fromEntries(Object.keys(old).map((name) => [name, asOf(old[name], now[name])]));
}

/** What an import keeps. Authors are shown as imported, and nothing is up for review. */
function content({ key, list, section, title, done, ready, fields, needs, parent, notes, question }) {
  const said = notes.map(({ summary, body }) => [summary, body]);
  return { key, list, section, title, done, ready, fields, needs, parent, said, choice: [question?.options, question?.choice?.text] };
}

const releases = join(import.meta.dirname, "releases");
for (const version of readdirSync(releases)) {
  const stored = (file) => JSON.parse(readFileSync(join(releases, version, file), "utf8"));

  test(`the data of ${version}`, async (t) => {
    const server = new Server(await mkdtemp("/tmp/crewlist-test-"), { CREWLIST_SECRET_KEY: SECRET_KEY });
    t.after(() => server.close());
    await server.run(["restore", join(releases, version, "database.backup")]);
    await server.resume();
    const { token, answers } = stored("database.json");
    const owner = new Caller(server.url, token, "acme/ledger");

    await t.test("its database gives the answers that it gave then", async () => {
      for (const [what, old] of Object.entries(answers)) assert.deepEqual(asOf(old, await read(owner, what)), old, what);
    });

    await t.test("its password, evidence and signing key work, and work goes on", async () => {
      await owner.page("/login", OWNER);
      assert.match(await owner.page("/p/acme/ledger/review"), /2 failed, 40 passed/);
      for (const page of ["", "/activity", "/agents", "/plan", "/views/Sprint"]) await owner.page(`/p/acme/ledger${page}`);
      for (const page of ["/members", "/access", "/webhooks", "/usage", "/audit"]) await owner.page(`/o/acme${page}`);

      const app = new Caller(server.url, await owner.connectApp(), "acme/web");
      const [held] = (await app.send("items")).items;
      await app.tool("claim", { key: held.key, force: true });
      await app.tool("tick", { key: held.key });
      await owner.tool("import", { text: "## This week\n- [ ] Dark theme\n", source: "TODO.md" });
      assert.equal((await owner.send("items?find=dark")).items.length, 1, "an import knows its rows again");
    });

    await t.test("its export gives the same items in a new project", async () => {
      await owner.send("/api/v1/projects", { name: "Copy", org: "acme" });
      const copy = new Caller(server.url, token, "acme/copy");
      const { skipped, warnings } = await copy.send("import", stored("export.json"));
      assert.deepEqual([skipped, warnings], [0, []]);
      for (const what of Object.keys(answers).filter((what) => /^items\/[^/]+$/.test(what))) {
        assert.deepEqual(content(await read(copy, what)), content(answers[what]), what);
      }
      for (const what of ["lists", "sections"]) assert.deepEqual(asOf(answers[what], await read(copy, what)), answers[what]);
      assert.equal((await copy.send("views")).views.length, answers.views.views.length);
    });
  });
}
