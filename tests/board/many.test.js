// Many at once: selecting, one change to all, pickers, cells, the panel's J and K, and pasted lines.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import axe from "axe-core";

import { becomes, Stage } from "./stage.js";

let stage;
before(async () => {
  stage = await Stage.open();
  await stage.context.addInitScript(axe.source);
});
after(() => stage.close());

const titles = (within = stage.page) => within.locator("[data-key] .title").allTextContents();
const link = (name) => stage.page.locator("#content").getByRole("link", { name, exact: true });
const bar = (page = stage.page) => page.getByRole("region", { name: "Selection" });
const selected = (page = stage.page) =>
  page.locator("[data-key]:has([aria-checked=true]) .title").allTextContents();
const option = (name) => stage.page.locator("#picker").getByRole("option", { name });
const says = (words) => stage.page.locator("#toasts").getByText(words).waitFor();
const count = (text, pattern) => text.match(pattern)?.length ?? 0;

async function press(...keys) {
  for (const key of keys) await stage.page.keyboard.press(key);
}

async function backlog(items, address = "/lists/backlog") {
  const project = await stage.project();
  await project.claude.call("import", { items });
  return { ...project, page: await stage.visit(project.path + address) };
}

const numbered = (length, more = () => ({})) =>
  Array.from({ length }, (_, n) => ({ title: `Task ${n}`, ...more(n) }));

async function violations() {
  const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"];
  const found = await stage.page.evaluate((runOnly) => window.axe.run({ runOnly }), runOnly);
  return found.violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

function paste(text) {
  return stage.page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    const event = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true });
    return document.activeElement.dispatchEvent(event);
  }, text);
}

test("ten tasks get a new priority in under 15 key presses, as one piece of news", async () => {
  const { claude, page } = await backlog(numbered(12));
  await page.evaluate(() => {
    window.presses = 0;
    addEventListener("keydown", () => window.presses++, { capture: true });
  });
  await press("j");
  await page.keyboard.down("Shift");
  await press(...Array(9).fill("J"));
  await page.keyboard.up("Shift");
  await press("p", "2");
  await says("Changed 10 items");
  assert.equal(await page.evaluate(() => window.presses), 13);

  const news = await claude.call("news");
  assert.match(news, /Dana \(human\) edited 10 items: prio now "high"/);
  assert.equal(count(news, /^- /gm), 1);
  const list = await claude.call("list");
  assert.equal(count(list, /Task \d {2}prio:high/g), 10);
  assert.doesNotMatch(list, /Task 1\d {2}prio/);
});

test("Shift, S and Esc select and let go, and X still ticks", async () => {
  const { claude, page } = await backlog(numbered(5));
  await link("Task 1").click({ modifiers: ["Shift"] });
  await link("Task 3").click({ modifiers: ["Shift"] });
  assert.deepEqual(await selected(), ["Task 1", "Task 2", "Task 3"]);
  assert.equal(stage.context.pages().length + (await page.locator("#panel").count()), 1);
  await press("Shift+ArrowUp");
  assert.deepEqual(await selected(), ["Task 1", "Task 2"]);
  await press("j", "j", "s");
  await page.getByRole("checkbox", { checked: true }).first().click();
  assert.deepEqual(await selected(), ["Task 2", "Task 4"]);
  assert.deepEqual(await violations(), []);

  await claude.add("Arrives");
  await claude.call("tick", { key: await page.locator(".key").nth(2).textContent() });
  await bar().getByText("1 selected").waitFor();
  await press("Escape");
  await bar().waitFor({ state: "hidden" });

  await link("Task 0").press("s");
  await link("Task 3").press("s");
  await press("x");
  await says("Ticked 2 items");
  await claude.hears(/Dana \(human\) ticked 2 items \(B-\w+ "Task 0", B-\w+ "Task 3"\)/);
  await bar().waitFor({ state: "hidden" });
});

test("the bar sets a section, a list, a person and any field, and deletes and restores", async () => {
  const { claude, page, path } = await backlog([...numbered(2), { title: "Stays" }]);
  await claude.call("lists", { name: "ideas" });
  const choose = async (button, ...steps) => {
    await bar().getByRole("button", { name: button, exact: true }).click();
    for (const typed of steps) await page.keyboard.type(`${typed}\n`);
    await page.locator("#picker").waitFor({ state: "hidden" });
  };
  await press("j", "Shift+J");
  await choose("Section", "Later");
  await becomes(() => titles(page.locator("#section-Later")), ["Task 0", "Task 1"]);
  await choose("For", "cod");
  await claude.hears(/edited 2 items: for now "codex"/);

  await bar().getByRole("button", { name: "Field" }).click();
  await page.keyboard.type("size\n");
  await option("Remove this field").waitFor();
  assert.deepEqual(await violations(), []);
  await page.keyboard.type("very big\n");
  await claude.hears(/edited 2 items: size now "very big"/);
  await choose("List", "ideas");
  await becomes(titles, ["Stays"]);

  await stage.visit(`${path}/lists/ideas`);
  await press("Control+a", "Delete");
  await says("Deleted 2 items");
  await stage.visit(`${path}/lists/ideas?status=deleted`);
  await press("Control+a");
  await bar().getByRole("button", { name: "Restore" }).click();
  await says("Restored 2 items");
  assert.match(await claude.call("list", { kind: "ideas" }), /Task 0 .*very big.*\n.*Task 1/);
});

test("all that match takes in what the page has not loaded, and nothing else", async () => {
  const items = numbered(1100, (n) => ({ fields: { size: n < 1050 ? "small" : "big" } }));
  const { claude } = await backlog(items, "/lists/backlog?find=size:small");
  await press("Control+a");
  await bar().getByText("1,050 selected").waitFor();
  await press("p", "4");
  await says("Changed 1050 items");
  await press("x");
  await says("Ticked 1050 items");
  assert.match(await claude.call("lists"), /backlog {2}\(50 open, 1050 done\)/);
  assert.doesNotMatch(await claude.call("list"), /prio:low|size:small/);
});

test("a change acts on the versions shown, and one's own changes follow each other", async (t) => {
  const { claude, page } = await backlog(numbered(2));
  const first = await page.locator(".key").first().textContent();
  await press("j", "Shift+J", "p");
  await claude.call("edit", { key: first, title: "Other work" });
  await press("1");
  await says("“Other work” was changed just now");
  assert.doesNotMatch(await claude.call("list"), /prio/);
  await becomes(selected, ["Other work", "Task 1"]);

  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route("**/bulk", (route) => released.then(() => route.continue()));
  t.after(() => page.unrouteAll());
  for (const keys of [
    ["p", "1"],
    ["f", "Enter"],
  ]) {
    await press(...keys);
    await page.locator("#picker").waitFor({ state: "hidden" });
  }
  release();
  await becomes(async () => count(await claude.call("list"), /prio:urgent +for:you/g), 2);
});

test("several are marked as looking good, but not a round that came after they were selected", async () => {
  const { path, claude } = await stage.project();
  const keys = [await claude.add("One"), await claude.add("Two"), await claude.add("Three")];
  await claude.call("tick", { key: keys });
  const page = await stage.visit(`${path}/review`);
  await page.getByRole("checkbox", { name: `Select ${keys[0]}` }).click();
  await bar().getByRole("button", { name: "Select all" }).click();
  await bar().getByText("3 selected").waitFor();
  assert.deepEqual(await violations(), []);
  await claude.call("tick", { key: keys[1], done: false });
  await claude.call("tick", { key: keys[1] });
  await bar().getByText("2 selected").waitFor();
  await bar().getByRole("button", { name: "Looks good" }).click();
  await claude.hears(/Dana \(human\) reviewed 2 items: looks good/);
  assert.deepEqual((await claude.call("list", { status: "review" })).match(/B-\w+/g), [keys[1]]);
});

test("on a phone, a long press selects and taps add to it", async (t) => {
  const { path, claude } = await stage.project();
  await claude.call("import", { items: numbered(3) });
  const phone = await stage.browser.newContext({
    storageState: await stage.context.storageState(),
    viewport: { width: 390, height: 844 },
    hasTouch: true,
    isMobile: true,
  });
  phone.setDefaultTimeout(60_000);
  t.after(() => phone.close());
  const page = await phone.newPage();
  await page.goto(`${stage.server.url}${path}/lists/backlog`);
  const title = (name) => page.getByRole("link", { name, exact: true });
  const before = await title("Task 0").boundingBox();
  const screen = await phone.newCDPSession(page);
  const touch = (type, ...touchPoints) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x: before.x + 20, y: before.y + 20 });
  await bar(page).waitFor();
  await touch("touchEnd");
  assert.deepEqual(await title("Task 0").boundingBox(), before);
  await title("Task 2").tap();
  await becomes(() => selected(page), ["Task 0", "Task 2"]);
  assert.equal(await page.locator("#panel").count(), 0);
  await bar(page).getByRole("button", { name: "Priority" }).tap();
  await page.getByRole("option", { name: "Urgent" }).tap();
  await claude.hears(/edited 2 items: prio now "urgent"/);
});

test("P and F set one row, and For takes no name that is nobody's", async () => {
  const { claude, page, path } = await backlog(numbered(2));
  await press("j", "j", "p", "4");
  await claude.hears(/edited B-\w+ "Task 1": prio now "low"/);
  await press("f", "Enter");
  await claude.hears(/edited B-\w+ "Task 1": for now "Dana"/);

  const key = await claude.add("Which bank?", { kind: "question", fields: { for: "Dnaa" } });
  await stage.visit(`${path}?item=${key}`);
  await link("Which bank?").waitFor();
  await page.getByRole("button", { name: "For: Dnaa" }).click();
  await option("Dana").waitFor();
  assert.equal(await option("claude").count(), 0);
  await page.keyboard.type("Dnaa\n");
  await page.locator("#picker").getByText("Nothing matches").waitFor();
  await page.locator("#picker input").fill("da");
  await press("Enter");
  await page.getByRole("button", { name: "For: Dana" }).waitFor();
});

test("a need is picked from the items that match", async () => {
  const { path, claude } = await stage.project();
  const [key, second] = [await claude.add("Publish"), await claude.add("Write the guide")];
  await claude.add("Write the changelog");
  const page = await stage.visit(`${path}/items/${key}`);
  const offered = () => page.locator("#picker li .grow").allTextContents();
  await page.getByRole("button", { name: "Add a need" }).click();
  await becomes(offered, ["Write the guide", "Write the changelog"]);
  await page.keyboard.type("gui");
  await becomes(offered, ["Write the guide"]);
  await press("Enter");
  await claude.hears(new RegExp(`needs now "${second}"`));
  await page.getByRole("button", { name: "Add a need" }).click();
  await becomes(offered, ["Write the changelog"]);
});

test("a table's cells are changed in place", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Export", { fields: { size: "small" } });
  await claude.call("view", { name: "All", layout: "table", columns: ["prio", "size", "due"] });
  const page = await stage.visit(`${path}/views/All`);
  const cell = (at) => page.locator(".cell").nth(at);
  await cell(0).click();
  await option("High").click();
  await cell(0).getByText("High").waitFor();
  await cell(2).click();
  assert.deepEqual(await violations(), []);
  await page.keyboard.type("1 June 2135\n");
  await cell(2).getByText("2135").waitFor();
  await cell(1).click();
  await page.keyboard.type("never");
  await press("Escape", "Enter");
  await page.keyboard.type("big");
  await claude.call("edit", { key, fields: { size: "medium" } });
  await press("Enter");
  await page.getByRole("alert").getByText("medium").waitFor();
  await press("Enter");
  await cell(1).getByText("big").waitFor();
  await link("Export").press("e");
  await page.keyboard.type("Export CSV\n");
  await link("Export CSV").waitFor();
  assert.match(await claude.call("list"), /Export CSV {2}prio:high +due:2135-06-01 +size:big/);
});

test("J and K turn an open panel, also past an item that has left the list", async () => {
  const { page, claude } = await backlog(numbered(5));
  const shows = (title) => becomes(() => page.locator("#panel h2").textContent(), title);
  await link("Task 0").click();
  await page.locator("#panel:focus").waitFor();
  await press("j", "j", "j", "k");
  await shows("Task 2");
  await press("p", "1");
  await claude.hears(/"Task 2": prio now "urgent"/);
  await claude.call("tick", { key: await page.locator("#panel").getAttribute("data-item") });
  await link("Task 2").waitFor({ state: "detached" });
  await press("j");
  await shows("Task 3");
  await press("k");
  await shows("Task 1");
});

test("pasted lines become tasks, all at once or not at all", async () => {
  const { claude, page } = await backlog([{ title: "Plan" }]);
  const lines = page.locator("#paste textarea");
  await press("c");
  assert.equal(await paste("One line\n"), true, "a single line is left to the input");
  await paste(`- [ ] Design\r\n\t1. Sketch\n\t2. <b>Review</b>\n\n* 3.5 GB\n${"x".repeat(301)}\nPlan`);
  await page.getByRole("button", { name: "Add 6 items" }).waitFor();
  assert.deepEqual(await violations(), []);
  await press("Enter");
  await page.getByRole("alert").getByText("Line 6 has over 300 characters").waitFor();
  assert.deepEqual(await titles(), ["Plan"]);
  await lines.fill((await lines.inputValue()).replace(/x+\n/, ""));
  await page.getByRole("button", { name: "Add 5 items" }).click();
  await becomes(titles, ["Plan", "Design", "Sketch", "<b>Review</b>", "3.5 GB", "Plan"]);
  assert.equal(await page.locator(".depth-1").count(), 2);
  assert.equal(count(await claude.call("news"), /^- Dana \(human\) added 5 items/gm), 1);

  await link("3.5 GB").click();
  await page.getByLabel("Add a subtask").focus();
  await paste("Buy a disk\nCopy");
  await press("Enter");
  await page.locator("#panel-subtasks").getByRole("link", { name: "Copy" }).waitFor();
});

test("what the page holds back is not among all that match", async (t) => {
  const patient = await Stage.open({}, { arrivalsWait: true });
  t.after(() => patient.close());
  const { path, claude } = await patient.project();
  for (const title of ["One", "Two"]) await claude.add(title, { section: "Later" });
  const page = await patient.visit(`${path}/lists/backlog`);
  await page.getByRole("link", { name: "Two" }).hover();
  await claude.add("Unseen");
  await page.locator("#arrivals").waitFor();
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Delete");
  await page.locator("#toasts").getByText("Deleted 2 items").waitFor();
  assert.match(await claude.call("list", {}), /Unseen/);
});

test("pasted lines whose answer was lost are added once by Enter again, and rules are left out", async () => {
  const { page } = await backlog([{ title: "Plan" }]);
  await page.route("**/lines", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await press("c");
  await paste("One\n---\nTwo");
  await press("Enter");
  await page.getByRole("alert").getByText("nothing is done twice").waitFor();
  await page.locator("#paste .primary:not([data-settling])").waitFor();
  await press("Enter");
  await says("Added 2 items");
  await becomes(titles, ["Plan", "One", "Two"]);
});

test("the field picker makes no field called status", async () => {
  const { path, page } = await backlog([{ title: "Plan" }]);
  const offered = async (find) => (await page.request.get(`${path}/picker`, { params: { of: "field", find } })).text();
  assert.match(await offered("Size"), /New field/);
  assert.doesNotMatch(await offered("Status"), /New field/);
});
