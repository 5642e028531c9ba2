// Planning on the board: lists, the item panel and views, by pointer and by keyboard.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { becomes, Stage } from "./stage.js";

let stage;
before(async () => (stage = await Stage.open()));
after(() => stage.close());

const titles = (within = stage.page) => within.locator("[data-key] .title").allTextContents();
const link = (name) => stage.page.locator("#content").getByRole("link", { name, exact: true });
const focused = () => stage.page.evaluate(() => document.activeElement.textContent);

/** Drops on the upper part of the target. */
async function drag(source, target) {
  const [{ mouse }, from, to] = [
    stage.page,
    await source.boundingBox(),
    await target.boundingBox(),
  ];
  await mouse.move(from.x + 20, from.y + from.height / 2);
  await mouse.down();
  await mouse.move(to.x + 20, to.y + 6, { steps: 4 });
  await mouse.up();
}

test("adding, editing, dragging, deleting and undoing", async () => {
  const { path, claude } = await stage.project();
  await claude.call("section", { name: "Later" });
  const page = await stage.visit(`${path}/lists/backlog`);
  await page.keyboard.press("c");
  await page.keyboard.type("One\nTwo\nThree\n");
  await becomes(titles, ["One", "Two", "Three"]);

  await page
    .getByRole("listitem")
    .filter({ hasText: "Two" })
    .getByRole("button", { name: /Actions/ })
    .click();
  await page.getByRole("button", { name: /^Rename E/ }).click();
  await page.keyboard.type("Second\n");
  await becomes(titles, ["One", "Second", "Three"]);

  await drag(link("Three"), link("One"));
  await becomes(titles, ["Three", "One", "Second"]);
  assert.equal(await page.locator("#panel").count(), 0);
  await drag(link("One"), page.getByRole("heading", { name: "Later" }));
  await becomes(() => titles(page.locator("#section-Later")), ["One"]);

  await link("Second").click();
  await page.locator("#panel").getByRole("button", { name: "Delete" }).click();
  await page.getByRole("button", { name: "Undo" }).hover();
  await becomes(titles, ["Three", "One"]);
  await page.getByRole("button", { name: "Undo" }).click();
  await becomes(titles, ["Three", "Second", "One"]);
  assert.match(await claude.call("list"), /Three\n.*Second\n.*## Later\n.*One/);
  assert.equal(await stage.wasReloaded(), false);
});

test("on a phone, a finger drags by the grip and a tap opens the panel", async (t) => {
  const { path, claude } = await stage.project();
  for (const title of ["One", "Two"]) await claude.add(title);
  const phone = await stage.browser.newContext({
    storageState: await stage.context.storageState(),
    viewport: { width: 390, height: 844 },
    hasTouch: true,
    isMobile: true,
  });
  t.after(() => phone.close());
  const page = await phone.newPage();
  await page.goto(`${stage.server.url}${path}/lists/backlog`);
  const grips = page.locator(".grip");
  const [to, from] = [await grips.first().boundingBox(), await grips.last().boundingBox()];
  const screen = await phone.newCDPSession(page);
  const touch = (type, ...touchPoints) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x: from.x + 14, y: from.y + 18 });
  await touch("touchMove", { x: to.x + 14, y: to.y + 18 });
  await touch("touchMove", { x: to.x + 14, y: to.y });
  await touch("touchEnd");
  await becomes(() => titles(page), ["Two", "One"]);

  await page.getByRole("link", { name: "One", exact: true }).tap();
  await page.getByRole("button", { name: "Tick as done" }).tap();
  await claude.hears(/Dana \(human\) ticked B-\w+ "One"/);
});

test("all of it can be done by keyboard", async () => {
  const { path, claude } = await stage.project();
  for (const title of ["One", "Two", "Three"]) await claude.add(title);
  await claude.add("Which font?", { kind: "question", options: ["Serif", "Sans"] });
  const page = await stage.visit(path);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("j", "2");
  await claude.hears(/"Which font\?": Sans/);

  await press("g", "b");
  await becomes(titles, ["One", "Two", "Three"]);
  await press("j", "Alt+ArrowDown");
  await becomes(titles, ["Two", "One", "Three"]);
  assert.equal(await focused(), "One");
  await press("Alt+ArrowRight");
  await page.locator(".depth-1").waitFor();
  await press("Alt+ArrowLeft");
  await page.locator(".depth-1").waitFor({ state: "detached" });
  await press("e");
  await page.keyboard.type("First\n");
  await becomes(titles, ["Two", "First", "Three"]);
  await press("x");
  await becomes(titles, ["Two", "Three"]);
  assert.equal(await focused(), "Three");
  await press("Delete");
  await becomes(titles, ["Two"]);
  await press("z");
  await becomes(titles, ["Two", "Three"]);

  await press("Control+k");
  await page.keyboard.type("three");
  await page.getByRole("option", { name: /Three B-/ }).waitFor();
  await press("Enter");
  await page.locator("#panel:focus").waitFor();
  assert.match(page.url(), /lists\/backlog\?item=B-/);
  await press("Escape");
  await becomes(focused, "Three");
  await page.goBack();
  await page.locator("#panel").waitFor();
});

test("the panel changes fields, subtasks and needs, and refuses beside the field", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Publish the beta");
  await claude.add("Announce it", { needs: [key] });
  await claude.add("Write the changelog");
  const panel = (await stage.visit(`${path}/items/${key}`)).locator("#panel");
  const enter = async (label, text) => {
    await panel.getByRole("textbox", { name: label, exact: true }).fill(text);
    await stage.page.keyboard.press("Enter");
  };
  await panel.getByLabel("Priority").selectOption("High");
  await claude.hears(/prio/);
  await enter("Add a subtask", "Tag it");
  await panel.getByRole("link", { name: "Tag it" }).waitFor();
  const need = async (words) => {
    await panel.getByRole("button", { name: "Add a need" }).click();
    await stage.page.keyboard.type(`${words}\n`);
  };
  await need("announce");
  await stage.page.getByText("would wait on each other").waitFor();
  await need("changelog");
  await panel.getByRole("link", { name: "Write the changelog" }).waitFor();

  await enter("Title", "x".repeat(301));
  await panel.getByRole("alert").getByText("at most 300 characters").waitFor();
  assert.equal(await panel.getByLabel("Title").inputValue(), "x".repeat(301));
  assert.match(await claude.call("list"), /Publish the beta {2}prio:high.*waits on B-[^]*Tag it/);
});

test("search and filters have addresses, and a long list grows as it is scrolled", async () => {
  const { path, claude } = await stage.project();
  const items = Array.from({ length: 120 }, (_, n) => ({
    title: `Task ${n}`,
    fields: { size: n < 2 ? "very big" : "small" },
  }));
  await claude.call("import", { items });
  const page = await stage.visit(`${path}/lists/backlog`);
  assert.equal((await titles()).length, 50);
  await page.getByText("70 more").scrollIntoViewIfNeeded();
  await becomes(async () => (await titles()).length, 120);

  await page.keyboard.press("/");
  await page.keyboard.type('size:"very big"');
  await becomes(titles, ["Task 0", "Task 1"]);
  await page.getByRole("button", { name: "Tick Task 0" }).click();
  await page.getByRole("link", { name: "Done", exact: true }).click();
  await becomes(titles, ["Task 0"]);
  await page.reload();
  assert.deepEqual(await titles(), ["Task 0"]);
});

test("a view that an agent saves appears, and dragging between its columns sets the field", async () => {
  const { path, claude } = await stage.project();
  await claude.add("Dark theme", { fields: { stage: "design" } });
  await claude.add("CSV export", { fields: { stage: "build" } });
  const page = await stage.visit(path);
  const view = {
    name: "Now / next",
    layout: "board",
    group_by: "stage",
    columns: ["design", "build", "ship"],
  };
  const address = (await claude.call("view", view)).match(/http\S+\/views\/[\w%]+/)[0];
  await page.getByRole("link", { name: "Now / next" }).click();
  await becomes(
    () => page.locator(".lane h2 .clip").allTextContents(),
    ["Design", "Build", "Ship"],
  );
  assert.equal(page.url(), address);

  await drag(link("Dark theme"), page.locator("#lane-Ship"));
  await becomes(() => titles(page.locator("#lane-Ship")), ["Dark theme"]);
  await link("CSV export").focus();
  await page.keyboard.press("Alt+ArrowLeft");
  await becomes(() => titles(page.locator("#lane-Design")), ["CSV export"]);
  assert.match(await claude.call("list"), /Dark theme {2}stage:ship\n.*CSV export {2}stage:design/);

  await page.getByLabel("Change this view").click();
  await page.getByLabel("Layout").selectOption("Table");
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("table").waitFor();
  assert.match(await claude.call("view"), /table/);
});

test("on a board by status, a move does what its column stands for, or says why not", async () => {
  const { path, claude } = await stage.project();
  const [schema, theme] = [await claude.add("Schema"), await claude.add("Theme")];
  await claude.add("Queries", { needs: [schema] });
  for (const key of [schema, theme]) await claude.call("claim", { key });
  await claude.call("view", { name: "Flow", layout: "board" });
  const page = await stage.visit(`${path}/views/Flow`);
  const lane = (name) => () => titles(page.locator(`#lane-${name}`));

  await link("Queries").press("Alt+ArrowRight");
  await page.getByText(`It waits on ${schema}`).waitFor();
  await link("Theme").press("Alt+ArrowLeft");
  await becomes(lane("Ready"), ["Theme"]);
  await claude.hears(/Dana \(human\) freed your claim on B-\w+ "Theme"/);
  await link("Schema").press("Alt+ArrowRight");
  await becomes(lane("Done"), ["Schema"]);
  await link("Schema").press("Alt+ArrowLeft");
  await becomes(lane("Ready"), ["Schema", "Theme"]);
});

test("a person makes a list, sections and a view, and reads the plan and the activity", async () => {
  const { path, claude } = await stage.project();
  const schema = await claude.add("Schema");
  await claude.add("Screens", { needs: [await claude.add("Queries", { needs: [schema] })] });
  await claude.call("tick", { key: await claude.add("Spike") });
  const page = await stage.visit(`${path}/plan`);
  await page.getByText("Schema holds up the most: 2 tasks").waitFor();
  const lefts = await page
    .locator(".node")
    .evaluateAll((nodes) => nodes.map((node) => node.getBoundingClientRect().x));
  assert.ok(lefts.length === 3 && lefts[0] < lefts[1] && lefts[1] < lefts[2], `${lefts}`);

  await page.getByLabel("Add a list").click();
  await page.getByLabel("New list").fill("bugs");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Bugs" }).waitFor();
  await page.getByLabel("Sections and list").click();
  await page.getByLabel("New section").fill("Crashes");
  await page.keyboard.press("Enter");
  await page.getByLabel("Add to Crashes").click();
  await page.getByPlaceholder("Title, then Enter").fill("On start");
  await page.keyboard.press("Enter");
  await becomes(() => titles(page.locator("#section-Crashes")), ["On start"]);
  await page.getByLabel("Sections and list").click();
  await page.getByRole("link", { name: "Save as a view" }).click();
  await page.getByLabel("Name", { exact: true }).fill("Open bugs");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Open bugs" }).waitFor();
  assert.deepEqual(await titles(), ["On start"]);

  await page.getByRole("link", { name: "Activity" }).click();
  await page.getByRole("img", { name: "5 added and 1 done" }).waitFor();
  await page.getByLabel("What", { exact: true }).selectOption("Added");
  await becomes(() => page.locator(".feed li").count(), 5);
  await page.getByLabel("Who", { exact: true }).selectOption("Dana");
  await becomes(() => page.locator(".feed .grow").allTextContents(), ["Dana added On start"]);
});
