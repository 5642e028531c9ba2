// A tap acts once, and on what was shown: for a hurried person, on a live project and a bad link.
import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";

import axe from "axe-core";

import { ran } from "./agent.js";
import { becomes, Stage } from "./stage.js";

let stage;
before(async () => (stage = await Stage.open({}, { arrivalsWait: true })));
afterEach(async () => {
  await stage.page.unrouteAll({ behavior: "ignoreErrors" });
  await stage.context.setOffline(false);
  await stage.page.mouse.move(0, 0);
});
after(() => stage.close());

const YES_OR_NO = { kind: "question", options: ["Yes", "No"] };
const button = (name, within = stage.page) => within.getByRole("button", { name });
const card = (title) => stage.page.getByRole("article").filter({ hasText: title });
const cards = () => stage.page.locator("#content .card-title").allTextContents();
const titles = () => stage.page.locator("[data-key] .title").allTextContents();
const idle = () => becomes(() => stage.page.locator("[aria-busy], [data-settling]").count(), 0);

/** Collects the posts that a page makes from now on. */
function postsOf(page) {
  const posts = [];
  page.on("request", (request) => request.method() === "POST" && posts.push(request.url()));
  return posts;
}

async function middleOf(control) {
  const { x, y, width, height } = await control.first().boundingBox();
  return [x + width / 2, y + height / 2];
}

/** Presses Enter in a field, and once its refusal has been there long enough to read, again. */
async function insist(words, told, meanwhile) {
  const shown = () => words.evaluate((field) => field.form.elements.shown.value);
  const before = await shown();
  await words.press("Enter");
  await stage.page.getByRole("alert").getByText(told).waitFor();
  await meanwhile?.();
  await becomes(async () => (await shown()) === before, false);
  await words.press("Enter");
}

/** Keeps the page from being drawn again, as a slow link would, until what this gives is called. */
async function freeze(page) {
  let thaw;
  const thawed = new Promise((resolve) => (thaw = resolve));
  await page.route("**/p/**", async (route) => {
    if (route.request().method() === "GET") await thawed;
    await route.fallback();
  });
  return thaw;
}

/** The page's timers run only when told, so a gap between taps is exact on any machine. */
async function stoppedPage(t, address, options) {
  const storageState = await stage.context.storageState();
  const context = await stage.browser.newContext({ storageState, reducedMotion: "reduce", ...options });
  t.after(() => context.close());
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  await page.clock.install({ time: 0 });
  await page.goto(stage.server.url + address);
  await page.clock.pauseAt(3_600_000);
  return page;
}

const DOUBLE_TAPS = {
  "Looks good": ["/review", {}, "tick", "#content .approve"],
  "an option": ["", YES_OR_NO, null, "#content .option"],
  "Free claim": ["/agents", {}, "claim", "#content [action$=free] button"],
  "a tick circle": ["/lists/backlog", {}, null, "#content button.state"],
};

for (const [name, [rest, more, tool, selector]] of Object.entries(DOUBLE_TAPS)) {
  test(`a double tap on ${name} acts once, by mouse and by finger`, async (t) => {
    const { path, claude } = await stage.project();
    for (let n = 0; n < 6; n++) {
      const key = await claude.add(`Item ${n}`, more);
      if (tool) await claude.call(tool, { key });
    }
    for (const hasTouch of [false, true]) {
      const page = await stoppedPage(t, path + rest, { hasTouch });
      const [posts, controls] = [postsOf(page), page.locator(selector)];
      const tap = (at) => (hasTouch ? page.touchscreen.tap(...at) : page.mouse.click(...at));
      for (const [round, gap] of [150, 400].entries()) {
        const [at, count] = [await middleOf(controls), await controls.count()];
        await tap(at);
        await page.clock.runFor(110);
        await becomes(async () => (await controls.count()) < count, true);
        await page.clock.runFor(gap - 110);
        // The worst case, in which the next card's control lies just where the last one's did.
        await tap(await middleOf(controls));
        await page.clock.runFor(1000);
        await becomes(() => page.clock.runFor(600).then(() => page.locator("[aria-busy], [data-settling]").count()), 0);
        assert.equal(posts.length, round + 1, `${gap} ms apart`);
      }
    }
  });
}

test("a double tap makes one token, and brings a project back for good", async (t) => {
  const { path } = await stage.project("Shelved");
  await stage.context.request.post("/o/local/projects/shelved/archive", { form: { archived: "true" } });
  for (const [address, name, done] of [
    ["/o/local/projects/shelved", "Bring back", "[value=true][name=archived]"],
    [`${path}/connect`, "Make a token", "#revealed code"],
  ]) {
    const page = await stoppedPage(t, address);
    await button(name, page).evaluate((it) => it.scrollIntoView({ block: "center" }));
    const [posts, at] = [postsOf(page), await middleOf(button(name, page))];
    await page.mouse.click(...at);
    await page.clock.runFor(150);
    await becomes(() => page.locator(done).count(), 1);
    await page.mouse.click(...at);
    await page.keyboard.press("Enter");
    await page.clock.runFor(1000);
    assert.equal(posts.length, 1, name);
  }
});

test("a question that arrives waits while the pointer rests on a card", async () => {
  const { path, claude } = await stage.project();
  await claude.add("Use tabs?", YES_OR_NO);
  const page = await stage.visit(path);
  const at = await middleOf(button("Yes"));
  await page.mouse.move(...at);
  for (const title of ["Drop the table?", "Force-push?"]) {
    // Each comes with work that waits on it, so it goes to the top.
    const items = [{ ref: "q", title, ...YES_OR_NO }, { title: `After ${title}`, needs: ["q"] }];
    await claude.call("import", { items, source: title });
  }
  await button("2 new").waitFor();
  assert.deepEqual(await cards(), ["Use tabs?"]);
  await page.evaluate(axe.source);
  assert.deepEqual(await page.evaluate(async () => (await window.axe.run("#bar")).violations), []);

  await idle();
  await page.mouse.click(...at);
  await claude.hears(/answered Q-\w+ "Use tabs\?": Yes/);
  await becomes(async () => (await cards()).length, 2);
  assert.equal(await page.locator("#arrivals").count(), 0);
});

test("a tick that arrives waits until it is asked for, or the pointer leaves", async () => {
  const { path, claude } = await stage.project();
  const finish = async (title) => claude.call("tick", { key: await claude.add(title) });
  await finish("First");
  const page = await stage.visit(`${path}/review`);
  await button("Looks good").hover();
  await finish("Second");
  await button("1 new").click();
  await becomes(cards, ["Second", "First"]);

  await button("Looks good").first().hover();
  await finish("Third");
  await button("1 new").waitFor();
  await page.mouse.move(100, 500);
  await becomes(cards, ["Third", "Second", "First"]);
});

test("under a finger, arrivals and a new order wait too", async (t) => {
  const { path, claude } = await stage.project();
  await claude.add("Use tabs?", YES_OR_NO);
  const second = await claude.add("Use Vim?", YES_OR_NO);
  const storageState = await stage.context.storageState();
  const phone = await stage.browser.newContext({ storageState, hasTouch: true, isMobile: true, viewport: { width: 390, height: 844 } });
  t.after(() => phone.close());
  const page = await phone.newPage();
  await page.goto(stage.server.url + path);
  const shown = () => page.locator(".card-title").allTextContents();
  await claude.add("Set it up", { needs: [second] });
  await button("New order", page).waitFor({ timeout: 60_000 });
  assert.deepEqual(await shown(), ["Use tabs?", "Use Vim?"]);
  await button("New order", page).tap();
  await becomes(shown, ["Use Vim?", "Use tabs?"]);
});

test("a round that was never shown is not approved, and a note is no new round", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Export as CSV");
  await claude.call("tick", { key, note: "Round one" });
  const page = await stage.visit(`${path}/review`);
  let thaw = await freeze(page);
  await claude.call("tick", { key, done: false });
  await claude.finish(key, { branch: "csv", note: "Round two", seen: [ran("pytest", "test", "failed")] });
  await button("Looks good").click();
  await page.getByText("was ticked by claude").waitFor();
  thaw();
  await card("Export as CSV").getByText("Round two").waitFor();
  assert.doesNotMatch(await claude.call("news"), /looks good/i);

  thaw = await freeze(page);
  await claude.call("edit", { key, add_note: "By the way", fields: { area: "export" } });
  await button("Looks good").click();
  await claude.hears(/looks good/i);
  thaw();
});

test("a question that was reworded unseen is not answered", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Use tabs?", YES_OR_NO);
  const page = await stage.visit(path);
  const thaw = await freeze(page);
  await claude.call("edit", { key, title: "Drop the table?" });
  await button("Yes").click();
  await page.getByText("“Drop the table?” was reworded").waitFor();
  thaw();
  await becomes(cards, ["Drop the table?"]);
  assert.doesNotMatch(await claude.call("news"), /answered/);
});

test("a person's own rename does not refuse the tick that waits behind it", async () => {
  const { path, claude } = await stage.project();
  const page = await stage.visit(`${path}/items/${await claude.add("Dark theme")}`);
  const held = new Promise((hold) => page.route(/\/title$/, hold, { times: 1 }));
  await page.locator("#panel").getByLabel("Title").fill("Night theme");
  await button("Tick as done").click();
  await (await held).continue();
  await claude.hears(/ticked B-\w+ "Night theme"/);
});

async function membersPage(...names) {
  for (const name of names) await stage.context.request.post("/o/local/service-accounts", { form: { name } });
  return stage.visit("/o/local/members");
}

async function rolesOf(...names) {
  const page = await stage.visit("/o/local/members");
  return Promise.all(names.map((name) => page.getByLabel(`Role of ${name}`).inputValue()));
}

test("a role that was refused or not sent is put back, and never goes to someone else", async () => {
  const page = await membersPage("Yan", "Zoe");
  await page.getByLabel("Role of Dana").selectOption("member");
  await page.getByRole("alert").getByText(/owner/).waitFor();
  assert.equal(await page.getByLabel("Role of Dana").inputValue(), "owner");
  await page.route(/\/role$/, (route) => route.abort(), { times: 1 });
  await page.getByLabel("Role of Yan").selectOption("admin");
  await page.getByText("The server did not answer").waitFor();

  await page.getByRole("link", { name: "Projects" }).click();
  await page.getByRole("heading", { name: "New project" }).waitFor();
  await page.getByRole("link", { name: "Members" }).click();
  await page.getByLabel("Role of Zoe").selectOption("admin");
  await page.getByText("Zoe’s role is now").waitFor();
  assert.deepEqual(await rolesOf("Dana", "Yan", "Zoe"), ["owner", "member", "admin"]);
});

test("arrow keys on a menu save nothing until Enter", async () => {
  const page = await membersPage("Ada");
  const posts = postsOf(page);
  await page.getByLabel("Role of Ada").press("ArrowDown");
  await button("Save").waitFor();
  await page.keyboard.press("Escape");
  assert.equal(await page.getByLabel("Role of Ada").inputValue(), "member");

  const { path, claude } = await stage.project();
  await claude.call("list");
  await stage.context.request.post(`${path}/lists`, { form: { name: "ideas" } });
  await stage.visit(`${path}/items/${await claude.add("Dark theme")}`);
  const menu = page.locator("#panel").getByLabel("List", { exact: true });
  while ((await menu.inputValue()) !== "I") await menu.press("ArrowDown");
  assert.deepEqual(posts, []);
  await page.keyboard.press("Enter");
  await claude.hears(/moved .* ideas/);
  assert.equal(posts.length, 1);
});

test("a number in a person's own words is not an option's number", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("How many retries?", { kind: "question", options: ["5", "10", "None"] });
  const page = await stage.visit(`${path}/items/${key}`);
  await page.locator("#panel").getByRole("textbox", { name: /Your answer/ }).fill("3");
  await page.keyboard.press("Enter");
  await claude.hears(/"How many retries\?": 3/);
  await page.locator("#panel-answer").getByText("Dana answered 3").waitFor();
  assert.equal(await page.locator("#panel .favoured").count(), 0);
});

test("typed words do not replace an answer that came meanwhile, until that has been shown", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Which logo?", { kind: "question" });
  const page = await stage.visit(path);
  const words = page.getByRole("textbox", { name: /Which logo/ });
  await words.fill("The round one");
  await stage.context.request.post(`${path}/items/${key}/answer`, { form: { answer: "The square one" } });
  await page.locator("#settled").waitFor();
  await insist(words, "The square one", async () => {
    assert.equal(await words.inputValue(), "The round one");
    assert.doesNotMatch(await claude.call("list", { key }), /round/);
  });
  await claude.hears(/The round one/);
});

test("typed words outlast someone else's tick or reopening, and are then kept as a note", async () => {
  const { path, claude } = await stage.project();
  const [request, task] = [await claude.add("Pay", { kind: "request" }), await claude.add("Export")];
  await claude.call("tick", { key: task });
  for (const [key, verb, address, name, told] of [
    [request, "tick", path, /A note on/, "was ticked by Dana"],
    [task, "reopen", `${path}/items/${task}`, "Why it opens again", "was opened again by Dana"],
  ]) {
    const page = await stage.visit(address);
    if (verb === "reopen") await page.getByText("Open again…").click();
    const words = page.getByRole("textbox", { name });
    await words.fill(`My words on ${key}`);
    await stage.context.request.post(`${path}/items/${key}/${verb}`, { form: { reason: "Theirs" } });
    await page.locator("[data-stranded]").waitFor();
    await insist(words, told);
    await page.getByText("your words are now a note").waitFor();
    assert.match(await claude.call("list", { key }), new RegExp(`My words on ${key}`));
  }
});

test("without the script, a stale answer is refused and its words are given back", async (t) => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Which logo?", { kind: "question" });
  const plain = await stage.browser.newContext({ storageState: await stage.context.storageState(), javaScriptEnabled: false });
  t.after(() => plain.close());
  const page = await plain.newPage();
  await page.goto(stage.server.url + path);
  await claude.call("edit", { key, title: "Which font?" });
  await page.getByRole("textbox", { name: /Which logo/ }).fill("The round one");
  await page.keyboard.press("Enter");
  await page.getByText("was reworded").waitFor();
  await page.getByText("The round one").waitFor();
});

test("a draft keeps only its own card, while the others change and go", async () => {
  const { path, claude } = await stage.project();
  const keys = [];
  for (const title of ["One?", "Two?", "Three?"]) keys.push(await claude.add(title, { kind: "question" }));
  const page = await stage.visit(path);
  const words = card("Two?").getByRole("textbox");
  await words.fill("Perhaps");
  await claude.call("answer", { key: keys[1], answer: "No" });
  await claude.call("edit", { key: keys[0], title: "First?" });
  await becomes(async () => (await cards()).sort(), ["First?", "Three?", "Two?"]);
  for (const key of [keys[0], keys[2]]) await claude.call("answer", { key, answer: "No" });
  await becomes(cards, ["Two?"]);
  await claude.add("Four?", { kind: "question" });
  await becomes(async () => (await cards()).sort(), ["Four?", "Two?"]);
  assert.equal(await words.inputValue(), "Perhaps");
  assert.equal(await page.locator("#waiting").count(), 1);
});

test("three tasks typed offline become three tasks, in order", async () => {
  const { path } = await stage.project();
  const page = await stage.visit(`${path}/lists/backlog`);
  await stage.context.setOffline(true);
  await page.getByRole("textbox", { name: "Add a task" }).pressSequentially("One\nTwo\nThree\n");
  await becomes(() => page.locator("#unsent li").allTextContents(), ["One", "Two", "Three"]);
  await stage.context.setOffline(false);
  await becomes(titles, ["One", "Two", "Three"]);
  await page.locator("#unsent:empty").waitFor({ state: "attached" });
});

test("a refused title never joins the one that is being typed", async () => {
  const { path } = await stage.project();
  const page = await stage.visit(`${path}/lists/backlog`);
  const held = new Promise((hold) => page.route(/\/items$/, hold, { times: 1 }));
  const [line, long] = [page.getByRole("textbox", { name: "Add a task" }), "x".repeat(301)];
  await line.fill(long);
  await line.pressSequentially("\nNext");
  await (await held).continue();
  await page.locator("#unsent").getByText(long).waitFor();
  assert.equal(await line.inputValue(), "Next");
  await button("Dismiss").click();
});

test("four presses of Alt+Down on a slow link are four moves", async () => {
  const { path, claude } = await stage.project();
  for (const title of "ABCDEF") await claude.add(title);
  const page = await stage.visit(`${path}/lists/backlog`);
  const held = new Promise((hold) => page.route(/\/move$/, hold, { times: 1 }));
  await page.keyboard.press("j");
  for (let times = 0; times < 4; times++) await page.keyboard.press("Alt+ArrowDown");
  await (await held).continue();
  await becomes(titles, [..."BCDEAF"]);
});

test("a key does not act on the row that has just taken the focus from one that an agent ticked", async (t) => {
  const { path, claude } = await stage.project();
  const first = await claude.add("One");
  await claude.add("Two");
  const page = await stoppedPage(t, `${path}/lists/backlog`);
  const posts = postsOf(page);
  await page.keyboard.press("j");
  await page.clock.runFor(1000);
  await claude.call("tick", { key: first });
  await becomes(() => page.clock.runFor(20).then(() => page.locator("[data-key]").count()), 1);
  await page.keyboard.press("x");
  await page.clock.runFor(600);
  assert.deepEqual(posts, []);
  await page.keyboard.press("x");
  await claude.hears(/ticked B-\w+ "Two"/);
});

test("a request that hangs gives an error in ten seconds, and sending it again adds nothing", async (t) => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Dark theme");
  const page = await stoppedPage(t, `${path}/items/${key}`);
  const done = new Promise((done) => page.route(/\/notes$/, (route) => done(route.fetch()), { times: 1 }));
  await page.getByRole("textbox", { name: "Add a note" }).fill("Mind the contrast");
  await page.keyboard.press("Control+Enter");
  await done;
  await page.clock.runFor(10_000);
  await becomes(() => page.getByText("The server did not answer").count(), 1);

  await page.keyboard.press("Control+Enter");
  await becomes(() => page.getByRole("textbox", { name: "Add a note" }).inputValue(), "");
  assert.equal(await page.locator("#panel-notes article").count(), 1);
});

test("an answer that comes after the error takes the error away, and a page that hangs says so", async (t) => {
  const { path, claude } = await stage.project();
  const page = await stoppedPage(t, `${path}/items/${await claude.add("Dark theme")}`);
  const held = new Promise((hold) => page.route(/\/notes$/, hold, { times: 1 }));
  await page.getByRole("textbox", { name: "Add a note" }).fill("Mind the contrast");
  await page.keyboard.press("Control+Enter");
  const route = await held;
  await page.clock.runFor(10_000);
  await becomes(() => page.getByText("The server did not answer").count(), 1);
  await route.continue();
  await becomes(() => page.getByRole("textbox", { name: "Add a note" }).inputValue(), "");
  assert.equal(await page.getByText("The server did not answer").count(), 0);

  const asked = new Promise((hold) => page.route(/\/plan$/, hold));
  await page.getByRole("link", { name: "Plan" }).press("Enter");
  await asked;
  await page.clock.runFor(10_000);
  await becomes(() => page.getByText("Connection lost").count(), 1);
});
