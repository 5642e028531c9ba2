// Settings say what is so: about organisations, invitations, credentials, webhooks and the audit log.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, test } from "node:test";

import { Agent } from "./agent.js";
import { makeAccount, mutate, newApp, newBrowser, newMember } from "./people.js";
import { becomes, Stage } from "./stage.js";

let stage;
let ledger;
before(async () => {
  stage = await Stage.open({ CREWLIST_ALLOW_PRIVATE_URLS: "true" });
  ledger = await stage.project("Ledger");
});
after(() => stage.close());

const press = (within, name) => within.getByRole("button", { name, exact: true }).click();
const entry = (page, text) => page.getByRole("listitem").filter({ hasText: text });
const shows = (within, text) => within.getByText(text).first().waitFor();

/** The names of the projects that a token reaches. */
async function reached(token) {
  const headers = { authorization: `Bearer ${token}` };
  const answer = await (await fetch(`${stage.server.url}/api/v1/projects`, { headers })).json();
  return answer.projects.map((project) => project.name);
}

test("an invitation starts with every project ticked, and shows the role all the way", async () => {
  const page = await stage.visit("/o/local/members");
  const form = page.locator("#invite");
  assert.deepEqual(await Promise.all(["Ledger", "Work"].map((name) => form.getByLabel(name).isChecked())), [true, true]);
  await form.getByLabel("E-mail address").fill("vic@example.com");
  await form.getByLabel("Role").selectOption("Viewer");
  await form.getByLabel("Work").uncheck();
  await press(form, "Invite");
  await shows(page.locator("#revealed"), "They join as a viewer of Ledger.");
  await shows(entry(page, "vic@example.com"), "As a viewer of Ledger");

  const vic = await newBrowser(stage);
  await vic.goto(await page.locator("#revealed code").textContent());
  await shows(vic, "Dana invited you to local, as a viewer of Ledger.");
  await makeAccount(vic, "Vic");
  await shows(vic, "Read-only");
  await page.reload();
  await shows(entry(page, "vic@example.com"), "A viewer of Ledger");
});

test("an admin's invitation offers no project role to ignore", async () => {
  const page = await stage.visit("/o/local/members");
  const form = page.locator("#invite");
  assert.deepEqual(await form.locator("option").allTextContents(), ["Viewer", "Editor", "Admin", "Owner"]);
  await form.getByLabel("E-mail address").fill("ada@example.com");
  await form.getByLabel("Role").selectOption("Admin");
  await form.getByRole("group", { name: "Projects" }).waitFor({ state: "hidden" });
  await shows(form, "Admins and owners can edit every project");
  await press(form, "Invite");
  await shows(entry(page, "ada@example.com"), "As an admin, who can edit every project");
});

test("a new project goes to one's own organisation, and its starter can rename it in any", async () => {
  const page = await newMember(stage, "Zoe", [ledger.path]);
  const start = async (name, org) => {
    await page.goto("/");
    await page.getByText("New project").click();
    await page.getByLabel("Project’s name").fill(name);
    if (org) await page.getByLabel("Organisation").selectOption(org);
    await press(page, "Start project");
    await page.waitForURL(/\/p\//);
    return new URL(page.url()).pathname;
  };
  assert.equal(await start("Garden"), "/p/zoe/garden");
  assert.equal(await start("Recipse", "local"), "/p/local/recipse");

  await page.goto("/o/local/projects");
  assert.equal(await page.getByLabel("Name of Ledger").count(), 0);
  await page.getByLabel("Name of Recipse").fill("Recipes");
  await press(page, "Rename");
  await page.getByRole("link", { name: "Recipes local/recipse" }).waitFor();
  const forged = await page.request.post("/o/local/projects/ledger", { form: { name: "Mine" } });
  assert.equal(forged.status(), 403);
});

test("an organisation can have a taken name, and namesakes are told apart", async () => {
  const page = await newMember(stage, "Noor", [ledger.path]);
  await page.goto("/settings");
  await page.getByLabel("New organisation’s name").fill("Local");
  await press(page, "Start");
  await page.waitForURL(/\/o\/local-\w+\/members/);
  const slug = new URL(page.url()).pathname.split("/")[2];
  await page.getByRole("heading", { name: `Local (${slug})` }).waitFor();
  await page.getByRole("link", { name: /^local \(local\)$/i }).waitFor();

  await mutate(page, `createProject(org: "${slug}", name: "Ledger") { slug }`);
  for (const [address, names] of [
    ["/settings", "#orgs a"],
    ["/settings/tokens", "#token-reach option"],
    ["/", "#new-project-org option"],
    ["/", "#nav-projects a"],
    ["/", "#switcher a"],
  ]) {
    await page.goto(address);
    const labels = (await page.locator(names).allTextContents()).map((label) => label.toLowerCase());
    assert.ok(labels.join().includes(slug), `${names}: ${labels}`);
    assert.equal(new Set(labels).size, labels.length, `${names}: ${labels}`);
  }
});

test("a token and an app that an admin revoked say so to their owner", async () => {
  const page = await newMember(stage, "Sam", [ledger.path]);
  await mutate(page, `createToken(name: "Sam's laptop") { secret }`);
  const app = await newApp(stage, "Sam's editor");
  await page.goto(app.address);
  await app.allow(page);

  const admin = await stage.visit("/o/local/access");
  for (const name of ["Sam's laptop", "Sam's editor"]) {
    await shows(entry(admin, name), "local/ledger");
    await admin.getByLabel(`Change ${name}`).click();
    await press(entry(admin, name), "Revoke");
    await entry(admin, name).waitFor({ state: "detached" });
    await admin.reload();
  }
  const bothShow = async (...texts) => {
    for (const [address, name] of [["tokens", "Sam's laptop"], ["connections", "Sam's editor"]]) {
      await page.goto(`/settings/${address}`);
      for (const text of texts) await shows(entry(page, name), text);
    }
  };
  await bothShow(/An admin or a rule has shut it out of local\./i, "Reaches no project");
  await mutate(page, `createProject(org: "sam", name: "Own") { slug }`);
  await bothShow(/An admin or a rule has shut it out of local\./i, /^sam\/own ·/);
  await mutate(page, `deleteOrganization(org: "sam")`);
  await bothShow(/^Revoked$/);
});

test("a service account's token says what it reaches, and reaches that", async () => {
  const { page } = stage;
  const tokenOf = async (name, projects) => {
    await page.goto("/o/local/members");
    const service = page.locator("#service");
    await service.getByLabel("Name").fill(name);
    for (const box of await service.getByRole("checkbox").all()) await box.uncheck();
    for (const project of projects) await service.getByLabel(project).check();
    await press(service, "Add");
    await entry(page, name).waitFor();
    await page.goto("/o/local/access");
    await page.getByLabel("Name", { exact: true }).fill(`${name} job`);
    await page.getByLabel("Service account", { exact: true }).selectOption(name);
    await press(page, "Make token");
    return page.locator("#revealed code").textContent();
  };
  assert.deepEqual(await reached(await tokenOf("Nightly", ["Ledger"])), ["Ledger"]);
  await shows(entry(page, "Nightly job"), /^local\/ledger ·/);

  assert.deepEqual(await reached(await tokenOf("Idle", [])), []);
  await shows(page.locator("#revealed"), "Idle is on no project, so this token reaches none yet.");
  await shows(entry(page, "Idle job"), "Reaches no project");
});

test("Connect turns green only when a call has reached the project", async () => {
  const { path } = await stage.project();
  const page = await stage.visit(`${path}/connect`);
  await press(page, "Make a token");
  const [token] = (await page.locator("#revealed code").textContent()).match(/crw_\w+/);
  const status = page.locator("#step-status");
  await assert.rejects(new Agent(`${stage.server.url}${path}-typo/mcp`, token, "claude").call("list"), /no project/);
  await shows(status, "no call has reached this project");
  assert.equal(await status.getByText("Connected").count(), 0);

  await new Agent(`${stage.server.url}${path}/mcp`, token, "claude").call("list");
  await shows(entry(status, "Claude Code token"), "Connected");
});

test("Settings, Tokens and Connect lead to both APIs", async () => {
  for (const [address, link, path] of [
    ["/settings", "REST API", "/api"],
    ["/settings", "GraphQL admin API", "/graphql"],
    ["/settings/tokens", "GraphQL explorer", "/graphql"],
    [`${ledger.path}/connect`, "REST reference", "/api"],
  ]) {
    const page = await stage.visit(address);
    await page.getByRole("link", { name: link }).click();
    await page.waitForURL(stage.server.url + path);
    assert.match(await page.title(), /API|GraphQL/);
  }
});

test("a delivery names its event, and shows without a reload", async (t) => {
  const receiver = createServer((_, response) => response.end());
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  t.after(() => receiver.close().closeAllConnections());
  const url = `http://127.0.0.1:${receiver.address().port}/`;
  await mutate(stage.page, `createWebhook(org: "local", project: "ledger", url: "${url}") { secret }`);

  const page = await stage.visit("/o/local/webhooks");
  const key = await ledger.claude.add("Print <b>labels</b>");
  await ledger.claude.call("tick", { key });
  const lines = () => page.locator("[id^=delivery-]").evaluateAll((all) =>
    all.map((line) => `${line.querySelector(".chip").textContent}: ${line.querySelector("p").textContent}`),
  );
  await becomes(lines, ["Ticked", "Added"].map((type) => `Delivered: ${type} ${key} Print <b>labels</b>`));
  assert.equal(await stage.wasReloaded(), false);
});

test("the audit log is in sentences", async () => {
  const { page } = stage;
  await stage.project("Audited");
  const project = `org: "local", project: "audited"`;
  const bot = await mutate(page, `addServiceAccount(org: "local", name: "Bot") { id }`);
  const token = await mutate(page, `createToken(name: "Spare", scope: READ) { token { id } }`);
  const hook = await mutate(page, `createWebhook(${project}, url: "${stage.server.url}/hook") { webhook { id } }`);
  for (const change of [
    `updateWebhook(org: "local", id: "${hook.webhook.id}", enabled: false) { id }`,
    `setProjectMember(${project}, member: "${bot.id}", role: VIEWER) { slug }`,
    `removeProjectMember(${project}, member: "${bot.id}") { slug }`,
    `setMemberRole(org: "local", member: "${bot.id}", role: ADMIN) { id }`,
    `renameProject(${project}, name: "Checked") { slug }`,
    `inviteMember(org: "local", email: "kim@example.com", projects: [{ project: "audited", role: VIEWER }]) { id }`,
    `revokeToken(id: "${token.token.id}")`,
    `setLimits(org: "local", projects: 70, members: 80, callsPerMinute: 0) { slug }`,
  ]) {
    await mutate(page, change);
  }

  await page.goto("/o/local/audit");
  const sentences = await page.locator("#audit li p:first-child").allTextContents();
  assert.deepEqual(sentences.slice(0, 12).reverse(), [
    "Dana started the project local/audited",
    "Dana added the service account Bot as a member",
    "Dana made the token Spare, which can only read",
    "Dana added a webhook to 127.0.0.1",
    "Dana changed the webhook to 127.0.0.1, which is now off",
    "Dana made Bot a viewer of local/audited",
    "Dana took Bot off local/audited",
    "Dana changed Bot from a member to an admin",
    "Dana renamed local/audited from Audited to Checked",
    "Dana invited kim@example.com as a member",
    "Dana revoked the token Spare",
    "Dana set the limits to 70 projects, 80 members and any number of calls",
  ]);
  await shows(entry(page, "kim@example.com"), "Viewer of Checked");
  await page.request.get("/o/local/export?format=csv");
  await page.reload();
  await shows(page, "Dana exported local/audited as CSV, with the whole organisation");
  assert.doesNotMatch(await page.locator("#audit ul").innerText(), /\b(null|true|false|did “)|\w_\w|\d{10}/);
});
