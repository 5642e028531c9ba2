// Views: names as they stand on screen, pickers, and every lane with all of its items.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import axe from "axe-core";

import { becomes, Stage } from "./stage.js";

let stage;
before(async () => (stage = await Stage.open()));
after(() => stage.close());

const texts = (selector) => stage.page.locator(selector).allTextContents();
const titles = (within = "#content") => texts(`${within} [data-key] .title`);
const lanes = () => texts(".lane h2");
const many = (count, item) => Array.from({ length: count }, (_, n) => item(n));
const click = (name) => stage.page.getByRole("link", { name, exact: true }).click();

test("columns, lanes and a move between them take the names on screen", async () => {
  const { path, claude } = await stage.project();
  await claude.add("Theme", { section: "Later", fields: { prio: "high", "due date": "May" } });
  await claude.add("Export");
  const columns = ["Priority", "SECTION", "Status", "Due date"];
  await claude.call("view", { name: "Table", layout: "table", columns, sort: "Priority" });
  await claude.call("view", { name: "Lanes", layout: "board", group_by: "Priority" });
  await claude.call("view", { name: "Some", fields: { Priority: "High", Section: "later" } });

  await stage.visit(`${path}/views/Table`);
  const cells = ["High", "Later", "Ready", "May", "Normal", "", "Ready", ""];
  assert.deepEqual(await texts("#table td:not(:first-child)"), cells);
  await stage.visit(`${path}/views/Some`);
  assert.deepEqual(await titles(), ["Theme"]);

  const page = await stage.visit(`${path}/views/Lanes`);
  assert.deepEqual(await lanes(), ["Urgent 0", "High 1", "Normal 1", "Low 0"]);
  await page.getByRole("link", { name: "Theme" }).hover();
  await page.mouse.down();
  await page.locator("#lane-Low").hover();
  await page.mouse.up();
  await becomes(lanes, ["Urgent 0", "High 0", "Normal 1", "Low 1"]);
  assert.match(await claude.call("list"), /Theme {2}prio:low {2}due-date:May$/m);
});

test("a name that stands for nothing is pointed out", async () => {
  const { path, claude } = await stage.project();
  await claude.add("Theme");
  await claude.call("view", { name: "Table", layout: "table", columns: ["Priorty"] });
  await claude.call("view", { name: "Flow", layout: "board", columns: ["READY", "Doing"] });
  await stage.visit(`${path}/views/Table`);
  assert.deepEqual(await texts("#doubts"), ["No item has a field called “priorty”."]);
  await stage.visit(`${path}/views/Flow`);
  assert.deepEqual(await texts("#doubts"), ["No status is called “Doing”."]);
  assert.deepEqual(await lanes(), ["Ready 1"]);
});

test("the editor offers what there is to pick", async () => {
  const { path, claude } = await stage.project();
  await claude.add("Small", { fields: { size: "9", stage: "build" } });
  await claude.add("Big", { fields: { size: "10", stage: "build" } });
  const page = await stage.visit(`${path}/views`);
  const pick = (name, label) => page.getByLabel(name, { exact: true }).selectOption({ label });
  const tick = (name) => page.getByRole("checkbox", { name, exact: true });
  const save = () => page.getByRole("button", { name: /^Save/ }).click();
  const groupings = ["Nothing", "Status", "Priority", "Section", "List", "For", "Size", "Stage"];
  assert.deepEqual(await texts("[name=group_by] option"), groupings);

  await page.getByLabel("Name", { exact: true }).fill("Sizes");
  await pick("Layout", "Table");
  await pick("Sort by", "Size");
  await pick("Order", "Descending");
  for (const name of ["Priority", "Size"]) await tick(name).check();
  await save();
  await becomes(() => texts("#table thead th"), ["Item", "Priority", "Size"]);
  assert.deepEqual(await titles(), ["Big", "Small"]);

  await page.getByLabel("Change this view").click();
  await pick("Layout", "Board");
  await pick("Group by", "Stage");
  await save();
  await becomes(lanes, ["Build 2", "No stage 0"]);
  assert.deepEqual(await titles(), ["Big", "Small"]);

  await page.getByLabel("Change this view").click();
  await page.evaluate(axe.source);
  assert.deepEqual(await page.evaluate(async () => (await window.axe.run()).violations), []);
  await tick("No stage").uncheck();
  await page.getByLabel("New lane").fill("ship");
  await save();
  await becomes(lanes, ["Build 2", "Ship 0"]);
});

test("every lane is there, with a true count and its own more", async () => {
  const { path, claude } = await stage.project();
  await claude.call("view", { name: "Flow", layout: "board" });
  await stage.visit(`${path}/views/Flow`);
  assert.deepEqual(await lanes(), ["Waiting 0", "Ready 0", "Claimed 0", "Done 0"]);

  const first = many(260, (n) => ({ title: `Task ${n}`, section: "Now" }));
  const late = { title: "Late", section: "Later", fields: { prio: "urgent", stage: "ship" } };
  const done = { title: "Old", done: true, fields: { stage: "design" } };
  await claude.call("import", { items: [...first, late, done] });
  await claude.call("section", { name: "Someday" });
  for (const [group_by, expected] of [
    ["section", ["No section 0", "Now 260", "Later 1", "Someday 0"]],
    ["list", ["Backlog 261", "Requests 0", "Questions 0"]],
    ["for", ["Dana 0", "For anyone 261"]],
    ["stage", ["Design 0", "Ship 1", "No stage 260"]],
    ["prio", ["Urgent 1", "High 0", "Normal 260", "Low 0"]],
  ]) {
    await claude.call("view", { name: "Flow", group_by });
    await stage.visit(`${path}/views/Flow`);
    assert.deepEqual(await lanes(), expected);
  }

  const foot = () => texts("#lane-Normal .more-rows span");
  assert.deepEqual(await foot(), ["235 more"]);
  for (const left of ["135 more", "35 more"]) {
    await click("Show more in Normal");
    await becomes(foot, [left]);
  }
  await click("Next page in Normal");
  await becomes(
    () => titles("#lane-Normal"),
    many(25, (n) => `Task ${225 + n}`),
  );
  assert.deepEqual(await titles("#lane-Urgent"), ["Late"]);
});

test("a board by status is the same from its indexes as from a pass over its items", async () => {
  const { path, claude } = await stage.project();
  const need = await claude.add("Need");
  const blocked = many(30, (n) => ({ title: `Blocked ${n}`, needs: [need] }));
  await claude.call("import", { items: [...blocked, ...many(27, (n) => `Free ${n}`)] });
  await claude.add("Parent", { subtasks: ["Child"] });
  await claude.add("Both", { needs: [need], subtasks: ["Blocked child"] });
  await claude.call("claim", { key: await claude.add("Taken") });
  await claude.call("tick", { key: await claude.add("Finished") });
  await claude.add("Pay", { kind: "request" });
  await claude.add("Which?", { kind: "question", needs: [need] });
  const guessed = await claude.add("Guessed?", { kind: "question", options: ["Yes", "No"] });
  await claude.call("assume", { key: guessed, option: "Yes" });
  const expected = ["Waiting 33", "Ready 29", "Claimed 1", "Needs an answer 1", "Assumed 1"];
  const seen = [];
  for (const sort of [undefined, "added"]) {
    await claude.call("view", { name: "Flow", layout: "board", sort });
    await stage.visit(`${path}/views/Flow`);
    assert.deepEqual(await lanes(), [...expected, "Needs a person 1", "Done 1"]);
    seen.push(await titles());
  }
  assert.deepEqual(seen[0], seen[1]);
});

test("a sorted view sorts all of its items, and many groups come in pages", async () => {
  const { path, claude } = await stage.project();
  const sized = many(1050, (n) => ({ title: `Task ${n}`, fields: { size: `${n}` } }));
  await claude.call("import", { items: ["Unsized", ...sized] });
  await claude.call("view", { name: "Sizes", sort: "-Size" });
  await stage.visit(`${path}/views/Sizes`);
  assert.deepEqual((await titles()).slice(0, 2), ["Task 1049", "Task 1048"]);
  assert.deepEqual(await texts("#more span"), ["1001 more"]);
  await stage.visit(`${path}/views/Sizes?skip=1049`);
  assert.deepEqual(await titles(), ["Task 0", "Unsized"]);

  await claude.call("view", { name: "Sizes", group_by: "size" });
  await stage.visit(`${path}/views/Sizes`);
  assert.deepEqual(await texts("#other-groups span"), ["1011 more groups"]);
  await click("Next groups");
  await becomes(async () => (await titles())[0], "Task 40");
});

test("Done shows the newest, in a lane and in a list", async () => {
  const { path, claude } = await stage.project();
  const early = await claude.add("Early in the list", { fields: { area: "ui" } });
  await claude.call("import", { items: many(60, (n) => ({ title: `Old ${n}`, done: true })) });
  const late = await claude.add("Late in the list", { fields: { area: "ui" } });
  for (const key of [early, late]) await claude.call("tick", { key });
  await claude.call("view", { name: "Flow", layout: "board" });
  await claude.call("view", { name: "Sorted", layout: "board", sort: "title" });
  const lists = ["lists/backlog?status=done", "lists/backlog?find=Status:Done+area:ui"];
  for (const rest of [...lists, "views/Sorted", "views/Flow"]) {
    await stage.visit(`${path}/${rest}`);
    assert.deepEqual((await titles()).slice(0, 2), ["Late in the list", "Early in the list"], rest);
  }
  assert.equal((await lanes()).at(-1), "Done 62");
});
