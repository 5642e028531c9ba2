// Connecting a forge as an admin does, and watching its word arrive on the board.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import axe from "axe-core";

import { startGitea } from "../rig/daemons.js";
import { startHost } from "../rig/outside.js";
import { Stage } from "./stage.js";

let stage, gitea, host;
before(async () => {
  [stage, gitea, host] = await Promise.all([Stage.open({ CREWLIST_ALLOW_PRIVATE_URLS: "on" }), startGitea(), startHost()]);
  await stage.context.addInitScript(axe.source);
});
after(() => Promise.all([stage.close(), gitea.close(), host.close()]));

const violations = (page) => page.evaluate(async () => (await window.axe.run()).violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`));

test("Gitea is connected on the board, and its checks move a task between groups with no reload", async () => {
  const { path, claude } = await stage.project("Ledger");
  const page = await stage.visit("/o/local/forges");
  await page.getByLabel("Forge’s address").fill(gitea.url);
  await page.getByLabel("Token", { exact: true }).fill("a-wrong-one");
  await page.getByRole("button", { name: "Connect Gitea" }).click();
  await page.getByText("The forge does not take that token.").waitFor();
  await page.getByLabel("Token", { exact: true }).fill(gitea.token);
  await page.getByRole("button", { name: "Connect Gitea" }).click();
  await page.locator("#revealed code").first().waitFor();
  const [url, secret] = await page.locator("#revealed code").allTextContents();
  const config = { url, secret, content_type: "json" };
  await gitea.ask("POST", "hooks", { type: "gitea", active: true, events: ["pull_request", "status"], config });
  await page.getByLabel("Repository", { exact: true }).fill("dana/ledger");
  await page.getByLabel("Project", { exact: true }).selectOption("ledger");
  await page.getByRole("button", { name: "Map repository" }).click();
  await page.getByText("Caught up").waitFor();
  assert.deepEqual(await violations(page), []);

  const key = await claude.add("Export invoices", { body: "## Done when\n- [ ] It opens in Excel\n- [ ] The `test` check passes" });
  const { commit } = await gitea.ask("POST", "contents/export.py", { content: btoa("pass"), new_branch: key });
  await gitea.ask("POST", "pulls", { head: key, base: "main", title: "<img src=x> Export" });
  await claude.call("tick", { key });
  await stage.visit(`${path}/review`);
  await page.locator("#unreported").getByRole("link", { name: "#1 <img src=x> Export" }).waitFor();
  await gitea.ask("POST", `statuses/${commit.sha}`, { context: "test", state: "failure", target_url: "https://ci.example/1" });
  const criteria = page.locator("#failed").getByRole("list", { name: "Done when" }).getByRole("listitem");
  assert.match(await criteria.nth(1).innerText(), /^The test check passes · not met/);
  assert.deepEqual(await violations(page), []);
  await gitea.ask("POST", `statuses/${commit.sha}`, { context: "test", state: "success" });
  await page.locator("#passed").getByText("Export invoices").waitFor();
  assert.equal(await stage.wasReloaded(), false);
});

test("the browser may post the App's manifest to GitHub", async () => {
  const page = await stage.visit("/o/local/forges");
  await page.getByLabel("Organisation on GitHub").fill("acme");
  await page.getByLabel("Enterprise Server’s address").fill(host.url);
  await page.getByRole("button", { name: "Connect GitHub" }).click();
  const posting = page.waitForRequest((request) => request.url().startsWith(`${host.url}/organizations/acme/settings/apps/new?state=`));
  await page.getByRole("button", { name: /^Make the App/ }).click();
  const manifest = JSON.parse((await posting).postDataJSON().manifest);
  assert.equal(manifest.default_permissions.issues, "read");
  await page.waitForURL(`${host.url}/**`);
});
