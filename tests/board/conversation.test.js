// Messages between a person and their agents, and who counts as at work.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import axe from "axe-core";

import { Stage, becomes } from "./stage.js";

let stage;
before(async () => {
  stage = await Stage.open();
  await stage.context.addInitScript(axe.source);
});
after(() => stage.close());

const button = (within, name) => within.getByRole("button", { name, exact: true });
const texts = (selector) => stage.page.locator(selector).allInnerTexts();
const faults = () =>
  stage.page.evaluate(async () => (await window.axe.run()).violations.map(({ id }) => id));

async function write(label, text) {
  await stage.page.getByRole("textbox", { name: label }).fill(text);
  await stage.page.keyboard.press("Enter");
}

test("a card shows the thread, and says heard only once the agent was told", async () => {
  const { path, claude, codex } = await stage.project();
  await claude.call("news");
  await codex.call("news");
  const page = await stage.visit(`${path}/agents`);
  const thread = (name) => page.locator("article", { hasText: `${name} for Dana` }).locator("ol");

  await write("Message every agent", "Is <b>main</b> green?");
  await thread("codex").getByText("Not yet heard").waitFor();
  assert.match(await claude.call("news"), /main<\/b> green\? \(to reply: message, to: Dana\)/);
  await thread("claude").getByText("Heard", { exact: true }).waitFor();
  assert.match(await thread("codex").innerText(), /Not yet heard\s+Is <b>main<\/b> green\?/);

  await claude.call("message", { to: "Dana", text: "Yes, since noon." });
  await thread("claude").getByText("Yes, since noon.").waitFor();
  assert.equal(await thread("codex").locator("li").count(), 1);
  assert.deepEqual(await faults(), []);
  await button(page, "Got it").click();
  await becomes(() => page.title(), "Agents · Project 1");
  assert.equal(await stage.wasReloaded(), false);
});

test("a reply and an unasked message wait in Needs you and on Home until dealt with", async () => {
  const { path, claude, codex } = await stage.project("Replies");
  await claude.call("news");
  const page = await stage.visit(`${path}/agents`);
  await write("Message claude", "How far along?");
  await claude.hears(/How far along/);
  await claude.call("message", { to: "you", text: "Half way." });
  await codex.call("message", { to: "you", text: "FYI: staging is down." });

  await stage.visit("/");
  await page.locator("#waiting").getByText("claude: Half way.").waitFor();
  await page.locator("#waiting").getByText("codex: FYI: staging is down.").click();
  await becomes(() => page.title(), "(2) Needs you · Replies");
  const [reply, unasked] = await texts("#messages article");
  assert.match(reply, /You: How far along\?\s+Half way\./);
  assert.doesNotMatch(unasked, /You:/);
  assert.deepEqual(await faults(), []);

  await write("Reply to claude", "Good, go on.");
  await claude.hears(/Dana \(human\): Good, go on/);
  await becomes(() => page.title(), "(1) Needs you · Replies");
  await stage.visit(path);
  await button(page, "Got it").click();
  await page.getByText("Nothing needs you").waitFor();
});

test("sending to a session that ended meanwhile says so", async () => {
  const { path, claude } = await stage.project();
  await claude.call("news");
  const page = await stage.visit(`${path}/agents`);
  await page.getByRole("textbox", { name: "Message claude" }).fill("One more thing");
  await claude.end();
  await page.keyboard.press("Enter");
  await page.locator("#toasts").getByText("claude’s session has ended").waitFor();
  await page.locator(".thread").getByText("Not heard").waitFor();
  assert.deepEqual(await texts("#crew > h2"), ["Ended"]);
});

test("names stand for session ids", async () => {
  const { path, claude, codex } = await stage.project();
  await claude.call("news");
  const [, id] = (await codex.call("message", { to: "claude", text: "Hi" })).match(/session (\w+)/);
  await codex.call("message", { to: id, text: "By id" });
  const page = await stage.visit(`${path}/agents`);
  await write("Message claude", "From the card");
  await page.locator(".thread").waitFor();
  assert.ok(!(await page.locator("#content").innerText()).includes(id));

  await stage.visit(`${path}/activity`);
  const history = await page.locator("#history").innerText();
  assert.equal(history.match(/sent a message to claude/g).length, 3);
  assert.ok(!history.includes(id), history);
});

test("idle sessions and scripts are not at work", async () => {
  const { path, claude, codex } = await stage.project("Crowded");
  await claude.call("claim", { key: await claude.add("Dark theme") });
  await codex.call("news");
  const asScript = { Authorization: `Bearer ${stage.server.token}` };
  await fetch(`${stage.server.url}/api/v1/projects/local/crowded/items`, {
    headers: { ...asScript, "Crewlist-Session": "run", "Crewlist-Agent": "nightly" },
  });

  const page = await stage.visit("/");
  const atWork = await texts("#at-work a");
  assert.equal(atWork.length, 1);
  assert.match(atWork[0], /claude Dark theme/);
  assert.match(await page.locator(".tiles a", { hasText: "Crowded" }).innerText(), /1 idle agent/);

  await stage.visit(`${path}/agents`);
  assert.deepEqual(await texts("#crew :is(h2, h3, #scripts b)"), [
    ...["At work", "claude for Dana", "Idle", "codex for Dana", "Scripts", "nightly"],
  ]);
  assert.equal(await page.locator("#nav-overview a", { hasText: "Agents" }).textContent(), "Agents2");
});
