// What a person who comes back is shown: Since you left, Activity, and their own days and times.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import axe from "axe-core";

import { edited, ran } from "./agent.js";
import { Stage, becomes } from "./stage.js";

let stage;
before(async () => {
  stage = await Stage.open();
  await stage.context.addInitScript(axe.source);
});
after(() => stage.close());

const texts = (selector) => stage.page.locator(selector).allInnerTexts();
const faults = () =>
  stage.page.evaluate(async () => (await window.axe.run()).violations.map(({ id }) => id));

/** Resolves once the server knows that the person is at the project, or has gone. */
const reported = (path, present, page = stage.page) =>
  page.waitForResponse(
    (response) =>
      response.url().endsWith(`${path}/visit`) &&
      response.request().postData().endsWith("present=yes") === present,
  );

test("Home sums up what happened since the person left, and Activity has a line there", async () => {
  const { path, claude, codex } = await stage.project("Away");
  await claude.call("tick", { key: await claude.add("Seen before") });
  const page = await stage.visit(path);
  await page.locator("#switcher summary").click();
  await Promise.all([reported(path, false), page.getByRole("link", { name: "Home" }).click()]);
  assert.equal(await page.locator("#since-you-left").count(), 0);

  await claude.call("tick", { key: await claude.add("Dark theme") });
  await claude.finish(await claude.add("Retries"), {
    branch: "retries",
    seen: [edited("retry.rs"), ran("cargo test", "test", "failed", "1 failed")],
  });
  await claude.finish(await claude.add("Cache"), { branch: "cache", git: { state: "lost" } });
  const question = await claude.add("Which database?", { kind: "question" });
  await claude.call("assume", { key: question, option: "Postgres" });
  await codex.call("claim", { key: await codex.add("Search") });
  await codex.end();

  await stage.visit("/");
  assert.deepEqual(await texts("#since-you-left dl :is(dt, a)"), [
    ...["2 failed", "Cache", "Retries", "1 dropped", "Search"],
    ...["1 assumed", "Which database? Postgres", "1 finished", "Dark theme"],
  ]);
  assert.deepEqual(await faults(), []);

  const activity = page.locator("#since-you-left").getByRole("link", { name: "Activity" });
  await Promise.all([reported(path, true), activity.click()]);
  await stage.visit(`${path}/activity`);
  assert.match(
    await page.locator("#history").innerText(),
    /added Dark theme\s+\d\d:\d\d\s+Since you left, \w+ at \d\d:\d\d\s+(Yesterday\s+)?claude ticked Seen before/,
  );
  assert.deepEqual(await faults(), []);

  await stage.visit("/");
  await page.getByRole("button", { name: "Caught up" }).click();
  await page.locator("#since-you-left").waitFor({ state: "detached" });
});

test("a board that is left open with nobody at it has been left", async (t) => {
  const { path, claude } = await stage.project();
  const context = await stage.browser.newContext({ storageState: await stage.context.storageState() });
  t.after(() => context.close());
  const page = await context.newPage();
  await page.clock.install();
  await Promise.all([reported(path, true, page), page.goto(`${stage.server.url}${path}/activity`)]);
  await Promise.all([reported(path, false, page), page.clock.fastForward("06:00")]);
  await claude.add("While the desk was empty");
  await page.locator("#left-off").waitFor();
});

test("days and times are in the browser's zone, until the person chooses one", async (t) => {
  const { path, claude } = await stage.project();
  await claude.add("Dark theme");
  const storageState = await stage.context.storageState();
  const options = { storageState, baseURL: stage.server.url, timezoneId: "Asia/Kathmandu" };
  const context = await stage.browser.newContext(options);
  t.after(() => context.close());
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  async function shows(timeZone) {
    await page.goto(`${path}/activity`);
    const time = page.locator(".feed time");
    const at = new Date(await time.getAttribute("datetime"));
    const clock = at.toLocaleTimeString("en-GB", { timeZone, timeStyle: "short" });
    await becomes(() => time.innerText(), clock);
  }
  async function choose(zone) {
    await page.goto("/settings");
    await page.getByLabel("Show days and times in").selectOption(zone);
    await page.getByRole("button", { name: "Set time zone" }).click();
    await page.locator("#toasts").getByText("Saved").waitFor();
  }
  await shows("Asia/Kathmandu");
  await choose("America/St_Johns");
  await shows("America/St_Johns");
  await choose("");
  await shows("Asia/Kathmandu");
});

test("the chart counts a task once, and not while it is open again", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Dark theme");
  for (const done of [true, false, true]) await claude.call("tick", { key, done });
  const page = await stage.visit(`${path}/activity`);
  await page.getByRole("img", { name: "1 added and 1 done" }).waitFor();
  await claude.call("tick", { key, done: false });
  await page.getByRole("img", { name: "1 added and 0 done" }).waitFor();
});

test("Older opens at the top, and Back returns to the foot", async () => {
  const { path, claude } = await stage.project();
  const subtasks = Array.from({ length: 110 }, (_, number) => `Step ${number}`);
  await claude.add("Release", { subtasks });
  const page = await stage.visit(`${path}/activity`);
  const top = () => page.locator("#content").evaluate((content) => content.scrollTop);
  await page.getByRole("link", { name: "Older" }).click();
  await page.getByRole("link", { name: "Newest" }).waitFor();
  assert.equal(await page.locator(".feed li").count(), 50);
  assert.equal(await top(), 0);
  await page.goBack();
  await becomes(async () => (await top()) > 500, true);
});

test("a cut note shows that it is cut", async () => {
  const { path, claude } = await stage.project();
  await claude.call("tick", { key: await claude.add("Whole"), note: "All done." });
  await claude.call("tick", { key: await claude.add("Cut"), note: "Done.\nBut two tests fail." });
  const page = await stage.visit(`${path}/activity`);
  assert.deepEqual(await texts(".feed .quote"), ["Done. … Read the whole note", "All done."]);
  await page.getByRole("link", { name: "Read the whole note" }).click();
  await page.locator("#panel").getByText("But two tests fail.").first().waitFor();
});

test("a question's card keeps its first note", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Which database?", { kind: "question", body: "The background" });
  for (const add_note of ["One", "Two", "Three", "Four"]) await claude.call("edit", { key, add_note });
  const page = await stage.visit(path);
  assert.deepEqual(await texts("#waiting .prose"), ["The background", "Two", "Three", "Four"]);
  await page.getByRole("link", { name: "All 5 notes" }).waitFor();
});
