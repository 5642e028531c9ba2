// One question on three channels: Chromium, a real ntfy, and Slack's stand-in.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { becomes } from "../board/stage.js";
import { startNtfy } from "../rig/daemons.js";
import { openSite } from "./site.js";
import { Slack } from "./slack.js";

const TITLE = "Ship <!channel> & <b>it</b>?";
let site, ntfy, slack, topic, claude;

/** The topic's messages that have not been cleared. */
async function onNtfy() {
  const events = (await (await fetch(`${topic}/json?poll=1`)).text()).split("\n").filter(Boolean).map((line) => JSON.parse(line));
  return [...new Map(events.map((event) => [event.sequence_id, event])).values()].filter(({ event }) => event === "message");
}

const press = ({ url, method, body }) => fetch(url, { method, body });
const submit = (name) => site.page.getByRole("button", { name }).dispatchEvent("click");
const counts = async () => [(await site.push.shown()).length, (await onNtfy()).length, slack.messages.size];

async function ask() {
  const key = await claude.add(TITLE, { kind: "question", options: ["Yes: today", "No"] });
  await becomes(counts, [1, 1, 1]);
  const [message] = slack.messages.values();
  return { key, message, fromNtfy: (await onNtfy())[0], inSlack: message.blocks[1].elements };
}

async function tapInSlack(button, user, team) {
  const earlier = slack.responses.length;
  await slack.post(site.url, slack.tapOn(button, user, team));
  await becomes(async () => slack.responses.length, earlier + 1);
  return slack.responses.at(-1);
}

before(async () => {
  [ntfy, slack] = await Promise.all([startNtfy(), Slack.start()]);
  site = await openSite(slack.settings);
  claude = site.agent("claude");
  await site.turnOnPush();
  const { page } = site;
  await page.goto("/settings/notices");
  await page.getByText("Notices are on here.").waitFor();
  await page.getByLabel("Server").fill(ntfy.url);
  await page.getByLabel("Topic", { exact: true }).fill("dana");
  await submit("Add ntfy");
  await page.getByText("Anyone who guesses that topic").waitFor();
  // To fill in nothing would press a key, which holds notices back.
  await page.getByLabel("Topic", { exact: true }).fill(" ");
  await submit("Add ntfy");
  topic = await page.locator("#channels code").textContent();

  await submit("Link my Slack user");
  const text = (await page.locator("#revealed code").textContent()).replace("/crewlist ", "");
  const command = (user_id) => slack.post(site.url, { command: "/crewlist", team_id: "T1", user_id, user_name: "dana", text });
  assert.match(await command("U1"), /Linked/);
  assert.match(await command("U2"), /unknown, used or too old/);
});

after(async () => {
  slack.close();
  await ntfy.close();
  await site.close();
});

test("ntfy's button answers once, is marked as what it is, and the other notices go", async () => {
  const { key, fromNtfy, inSlack } = await ask();
  assert.deepEqual([fromNtfy.message, ...fromNtfy.actions.map(({ label }) => label)], [`${TITLE}\nYes: today`, "Yes", "No"]);
  const [yes, no] = fromNtfy.actions;
  for (const preview of [yes.url, `${yes.url}?${yes.body}`, fromNtfy.click]) await fetch(preview);
  assert.match(await claude.call("news"), /No news/);

  assert.equal(await (await press(no)).text(), "Answered: No");
  await becomes(counts, [0, 0, 0]);
  for (const again of [await press(no), await press(yes)]) {
    assert.deepEqual([again.status, await again.text()], [409, `${key} was already answered. This tap changed nothing.`]);
  }
  assert.match(await tapInSlack(inSlack[0], "U1"), /already answered/);
  const news = await claude.call("news");
  assert.match(news, /Dana's ntfy button \(no sign-in\) answered .*: No$/);
  assert.doesNotMatch(news, /\(human\)/);
  await site.page.goto(fromNtfy.click);
  await site.page.getByText("An ntfy button gave, with no sign-in, the answer No").waitFor();
});

test("a tap in Slack answers only if Slack signed it and its user is the linked one", async () => {
  const { message, fromNtfy, inSlack } = await ask();
  assert.ok(!message.text.includes("<") && message.blocks[0].text.type === "plain_text");
  const [yes, no] = inSlack;
  for (const forgery of [{ secret: "a guess" }, { age: 400 }]) await slack.post(site.url, slack.tapOn(no, "U1"), forgery);
  for (const [user, team] of [["U2"], ["U1", "T2"]]) assert.match(await tapInSlack(no, user, team), /not yours/);
  assert.equal((await press({ ...fromNtfy.actions[0], body: no.value })).status, 403);

  assert.equal(await tapInSlack(yes, "U1"), "Answered: Yes");
  await becomes(counts, [0, 0, 0]);
  assert.match(await tapInSlack(no, "U1"), /already answered by Dana. This tap changed nothing/);
  assert.match(await claude.call("news"), /Dana \(human\) answered .*: Yes$/);
});

test("the small page answers, and a second tap on a push says that it changed nothing", async () => {
  const { fromNtfy } = await ask();
  await site.page.goto(fromNtfy.click);
  await site.page.getByRole("heading", { name: TITLE }).waitFor();
  await submit("Yes today");
  await site.page.getByText("Dana answered Yes").waitFor();
  await becomes(counts, [0, 0, 0]);

  const { key } = await ask();
  await site.push.tap("No");
  await site.push.tap();
  await becomes(() => site.push.shown(), [["Nothing was changed", `${key} was already answered by Dana. This tap changed nothing.`]]);
});

test("signing out takes this browser's notices off its screen", async () => {
  await ask();
  await site.page.goto("/settings/notices");
  await site.page.getByText("Notices are on here.").waitFor();
  await site.page.locator('form[action="/logout"] button').dispatchEvent("click");
  await becomes(async () => (await site.push.shown()).some(([title]) => title === "Question in Work"), false);
});
