// Undo, notes that change, and the question before an action does more than it says.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { becomes, Stage } from "./stage.js";

let stage;
before(async () => (stage = await Stage.open()));
after(() => stage.close());

const button = (within, name) => within.getByRole("button", { name, exact: true });
const titles = () => stage.page.locator("[data-key] .title").allTextContents();
const link = (name) => stage.page.locator("#content").getByRole("link", { name, exact: true });
const told = (words) => stage.page.locator(".toast").getByText(words).waitFor();
const asked = () => stage.page.getByRole("alertdialog");

async function undo(words) {
  await stage.page.locator("#content").focus();
  await stage.page.keyboard.press("z");
  await told(words);
}

test("Z undoes a move, and only then the tick before it, also after a reload", async () => {
  const { path, claude } = await stage.project();
  for (const title of ["One", "Two", "Three"]) await claude.add(title);
  const page = await stage.visit(`${path}/lists/backlog`);
  await button(page, "Tick One").click();
  await becomes(titles, ["Two", "Three"]);
  await link("Three").focus();
  await page.keyboard.press("Alt+ArrowUp");
  await becomes(titles, ["Three", "Two"]);

  await undo("Undid moving “Three”");
  await becomes(titles, ["Two", "Three"]);
  await page.reload();
  await undo("Undid ticking “One”");
  await becomes(titles, ["One", "Two", "Three"]);
  await undo("Nothing to undo");
});

test("an undo that would overwrite an agent's change says so", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("One");
  const page = await stage.visit(`${path}/lists/backlog`);
  await link("One").focus();
  await page.keyboard.press("e");
  await page.keyboard.type("Mine\n");
  await claude.hears(/Mine/);
  await claude.call("edit", { key, title: "Theirs" });
  await becomes(titles, ["Theirs"]);
  await undo("“Theirs” has been renamed since");
  assert.deepEqual(await titles(), ["Theirs"]);
});

test("an answer is undone from its message, and the agent that heard it is corrected", async () => {
  const { path, claude } = await stage.project();
  await claude.add("Drop the table?", { kind: "question", options: ["Yes", "Keep it"] });
  const page = await stage.visit(path);
  await page.getByRole("button", { name: "Yes" }).click();
  await button(page, "Undo").hover();
  await claude.hears(/answered .*: Yes/);
  await button(page, "Undo").click();
  await claude.hears(/The answer "Yes" is taken back/);
  await page.getByRole("button", { name: "Keep it" }).waitFor();
});

test("a whole import, a removed section and a removed view come back as they were", async () => {
  const { path, claude } = await stage.project();
  await claude.add("One", { section: "Later" });
  await claude.call("view", { name: "Mine" });
  const page = await stage.visit(`${path}/import`);
  await page.getByLabel("Paste a list").fill("- [ ] Two\n- [ ] Three");
  await button(page, "Preview").click();
  await button(page, "Import 2 items").click();
  await page.getByRole("link", { name: "See the list" }).click();
  await becomes(titles, ["Two", "Three", "One"]);
  for (const [what, name] of [
    ["sections", "Later"],
    ["views", "Mine"],
  ]) {
    const removed = await page.request.post(`${path}/${what}`, { form: { name, remove: "yes" } });
    assert.ok(removed.ok());
  }

  await undo("Undid removing the view “Mine”");
  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Mine" }).waitFor();
  await undo("Undid removing the section “Later”");
  await page.locator("#section-Later").getByRole("link", { name: "One" }).waitFor();
  await undo("Undid importing 2 items");
  await becomes(titles, ["One"]);
});

test("a note is edited with its history, removed with Undo, and erased for good", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Export");
  const page = await stage.visit(`${path}/items/${key}`);
  const note = page.locator("#panel-notes article");
  await page.getByRole("textbox", { name: "Add a note" }).fill("Use hunter2");
  await button(page, "Add note").click();
  await note.getByText("Edit", { exact: true }).click();
  await page.getByRole("textbox", { name: "This note" }).fill("Use the vault");
  await button(page, "Save note").click();
  await note.getByRole("link", { name: "Edited" }).click();
  await note.locator(".findings").getByText("Use hunter2").waitFor();

  await note.getByLabel("Change this note").click();
  await button(page, "Remove this note").click();
  await button(page, "Undo").hover();
  await note.waitFor({ state: "detached" });
  await button(page, "Undo").click();
  await note.getByLabel("Change this note").click();
  await note.getByText("Erase for good…").click();
  await button(page, "Erase this note").click();
  await told("Erased the note");
  await page.goto(`${path}/activity`);
  assert.doesNotMatch(await page.content(), /hunter2|the vault/);
});

test("own words on an assumption ask whether the finished work stands", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Which database?", { kind: "question" });
  await claude.call("assume", { key, option: "Postgres" });
  const schema = await claude.add("Write the schema", { needs: [key] });
  await claude.call("tick", { key: schema });
  const page = await stage.visit(`${path}?item=${key}`);
  await page.locator("#panel").getByText("A different answer opens this work again").waitFor();

  const words = page.locator("#panel").getByRole("textbox", { name: /Your answer/ });
  await words.fill("Yes, Postgres is fine");
  await words.press("Enter");
  await button(asked(), "Cancel").click();
  assert.equal(await words.inputValue(), "Yes, Postgres is fine");
  await words.press("Enter");
  await button(asked(), "The work stands").click();
  await claude.hears(/answered .*Yes, Postgres is fine/);
  assert.match(await claude.call("list", { key: schema }), /^\[x\]/);
});

test("moving an answered question to the backlog says what becomes of its answer", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Which logo?", { kind: "question", section: "Launch" });
  await claude.call("answer", { key, answer: "The round one" });
  const page = await stage.visit(`${path}/items/${key}`);
  await page.getByRole("combobox", { name: "List" }).selectOption("B");
  await asked().getByText("Its options and answer become a note").waitFor();
  await button(asked(), "Move it").click();
  await page.locator("#panel-notes").getByText("answered: The round one").waitFor();
  assert.equal(await page.getByRole("combobox", { name: "Section" }).inputValue(), "Launch");
});

test("No keeps the work waiting, and deleting offers it first", async () => {
  const { path, claude } = await stage.project();
  const push = await claude.add("May I force-push?", { kind: "question" });
  const pay = await claude.add("Pay for the domain", { kind: "request" });
  await claude.add("Force-push", { needs: [push] });
  await claude.add("Publish", { needs: [pay] });
  const page = await stage.visit(`${path}?item=${push}`);
  await button(page.locator("#panel"), "Delete").click();
  await asked().getByText("lets agents start what waits on it: “Force-push”").waitFor();
  await button(asked(), "Say No / Can’t instead").click();
  await claude.hears(/said no to .*May I force-push/);

  const card = page.locator("#content").getByRole("article").filter({ hasText: "Pay for" });
  await card.getByText("No / Can’t…").click();
  await card.getByRole("textbox", { name: /Why not/ }).fill("No card yet");
  await page.keyboard.press("Enter");
  await claude.hears(/said no to .*No card yet/);
  assert.match(await claude.call("claim"), /Nothing to claim/);
});

test("after Free claim, the same agent takes another task", async () => {
  const { path, claude } = await stage.project();
  for (const title of ["One", "Two"]) await claude.add(title);
  await claude.call("claim");
  const page = await stage.visit(`${path}/agents`);
  await page.getByRole("button", { name: /Free/ }).click();
  await told("Freed");
  assert.match(await claude.call("claim"), /is yours: Two/);
});

test("words begun as an answer become the reason for a No, and a held Z undoes once", async () => {
  const { path, claude } = await stage.project();
  await claude.add("May I force-push?", { kind: "question" });
  await stage.context.request.post(`${path}/items`, { form: { title: "Mine", list: "B" } });
  const page = await stage.visit(path);
  await page.getByLabel("Your answer to: May I force-push?").fill("Not on main");
  await page.getByText("No / Can’t…").click();
  await button(page, "Say no").click();
  await claude.hears(/said no to .*Not on main/);

  await page.locator("#settled").click({ position: { x: 2, y: 2 } });
  await page.keyboard.down("z");
  await page.locator("#toasts").getByText("Undid saying no").waitFor();
  await page.locator("#undo button:not([data-settling])").waitFor({ state: "attached" });
  await page.keyboard.down("z");
  await page.keyboard.up("z");
  await undo("Undid adding “Mine”");
});
