// No change may break what a release promised. Additions are free.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Server } from "../rig/server.js";
import { breaks } from "./breaks.js";
import { FILES, readContracts } from "./contracts.js";

const folder = join(import.meta.dirname, "releases");
const releases = readdirSync(folder);

function released(version, contract) {
  const text = readFileSync(join(folder, version, FILES[contract]), "utf8");
  return contract === "graphql" ? text : JSON.parse(text);
}

test("the built binaries keep every release's contracts", async (t) => {
  const server = await Server.start();
  t.after(() => server.close());
  const now = await readContracts(server);
  assert.ok(releases.length > 0);
  for (const version of releases) {
    for (const contract of Object.keys(FILES)) {
      assert.deepEqual(breaks[contract](released(version, contract), now[contract]), [], `${contract} of ${version}`);
    }
  }
});

const add = (tools) => tools["/mcp"].add.inputSchema;
const items = (api) => api.paths["/api/v1/projects/{org}/{project}/items"];
const limit = (api) => items(api).get.parameters.find(({ name }) => name === "limit");
const settings = (commands) => commands["crewlist-server"].arguments;

// A contract, a change to it, and what must be reported; nothing for a harmless change.
const PLANTED = [
  ["tools", (it) => delete it["/mcp"].tick, /tick is gone/],
  ["tools", (it) => delete add(it).properties.needs, /add.needs is gone/],
  ["tools", (it) => (add(it).properties.needs.items.type = "integer"), /needs\[\] no longer takes string/],
  ["tools", (it) => (add(it).required = ["title", "section"]), /section is now required/],
  ["tools", (it) => it["/mcp"].list.inputSchema.properties.status.enum.shift(), /status no longer takes open/],
  ["tools", (it) => (it["/mcp"].list.annotations.readOnlyHint = false), /no longer read-only/],
  ["tools", (it) => (add(it).properties.due = { type: "string" })],
  ["tools", (it) => (add(it).properties.title.description = "Reworded")],
  ["openapi", (it) => delete items(it).post, /items post is gone/],
  ["openapi", (it) => delete items(it).post.responses[201], /201 is gone/],
  ["openapi", (it) => (limit(it).name = "count"), /query limit is gone/],
  ["openapi", (it) => (limit(it).required = true), /query limit is now required/],
  ["openapi", (it) => (limit(it).schema.maximum = 5), /tighter maximum/],
  ["openapi", (it) => it.components.schemas.NewItem.required.push("section"), /section is now required/],
  ["openapi", (it) => delete it.components.schemas.Item.properties.ready, /ready is gone/],
  ["openapi", (it) => (it.components.schemas.Item.required = []), /title may now be missing/],
  ["openapi", (it) => (it.components.schemas.Item.properties.title.type = ["string", "null"]), /title may now be null/],
  ["openapi", (it) => it.components.schemas.Seen.oneOf.pop(), /type no longer takes changed/],
  ["openapi", (it) => it.components.schemas.Seen.oneOf.reverse()],
  ["openapi", (it) => (it.components.schemas.Item.properties.due = { type: "string" })],
  ["openapi", (it) => (it.components.schemas.NewItem.required = [])],
  ["graphql", (it) => it.replace("isServiceAccount:", "isRobot:"), /isServiceAccount was removed/],
  ["graphql", (it) => it.replace("createProject(", "createProject(why: String!, "), /required arg why/],
  ["graphql", (it) => it.replace("createProject(", "createProject(why: String, ")],
  ["commands", (it) => delete it["crewlist doctor"], /crewlist doctor is gone/],
  ["commands", (it) => delete it["crewlist login"].arguments["--device"], /--device is gone/],
  ["commands", (it) => (settings(it)["--listen"].env = "CREWLIST_BIND"), /--listen has another env/],
  ["commands", (it) => (settings(it)["--claim-lease"].default = "60"), /--claim-lease has another default/],
  ["commands", (it) => it["crewlist-server admin add-token"].required.push("--scope"), /--scope is now required/],
  ["commands", (it) => it["crewlist completions"].arguments["#1"].values.shift(), /no longer takes bash/],
  ["commands", (it) => (settings(it)["--colour"] = { takesValue: false })],
];

test("each planted break is caught, and no harmless change is", () => {
  for (const [contract, change, report] of PLANTED) {
    const [old, copy] = [released("0.1.0", contract), released("0.1.0", contract)];
    const edited = change(copy);
    const changed = contract === "graphql" ? edited : copy;
    assert.notDeepEqual(changed, old, `${change}`);
    assert.match(breaks[contract](old, changed).join("\n"), report ?? /^$/, `${change}`);
  }
});
