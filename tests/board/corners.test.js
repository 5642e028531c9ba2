// A project's less-trodden paths: archiving, odd names, a second import, and refusals.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { mutate } from "./people.js";
import { Stage } from "./stage.js";

let stage;
before(async () => (stage = await Stage.open()));
after(() => stage.close());

const press = (name) => stage.page.getByRole("button", { name, exact: true }).click();
const shows = (text) => stage.page.getByText(text).first().waitFor();

test("nothing waits in an archived project, until it is brought back", async () => {
  const { path, claude } = await stage.project("Old");
  await claude.add("Which database?", { kind: "question" });
  await claude.call("tick", { key: await claude.add("Finished") });
  const { page } = stage;
  const archive = (archived) =>
    mutate(page, `archiveProject(org: "local", project: "old", archived: ${archived}) { slug }`);

  await archive(true);
  for (const [address, text] of [
    ["/", "Nothing needs you right now."],
    [path, "This project is archived"],
    [`${path}/review`, "This project is archived"],
  ]) {
    await page.goto(address);
    await shows(text);
    assert.doesNotMatch(await page.title(), /^\(/);
    assert.equal(await page.locator(".count.urgent").count(), 0);
    assert.equal(await page.locator("#waiting, #projects").getByText(/Which database|to review/).count(), 0);
  }
  await page.goto(`${path}/lists/Q`);
  await shows("Which database?");

  await archive(false);
  await page.goto("/");
  await page.locator("#waiting").getByText("Which database?").waitFor();
});

test("a view opens and can be removed, whatever its name", async () => {
  const { path, claude } = await stage.project();
  for (const name of ["..", ".", "a/../b", "%2e%2e", "?#\\"]) {
    await claude.call("view", { name, layout: "list" });
    const page = await stage.visit(`${path}/views`);
    await page.locator("#nav-views").getByRole("link", { name, exact: true }).click();
    await page.getByRole("heading", { name, exact: true, level: 1 }).waitFor();
    await page.reload();
    await page.getByLabel("Change this view").click();
    await press("Remove this view");
    await shows("No views yet");
  }
});

test("an import previews its list and fields, and the next one goes into the same list", async () => {
  const { path, claude } = await stage.project();
  await claude.call("lists", { name: "ideas" });
  const page = await stage.visit(`${path}/import`);
  const result = page.locator("#import-result");
  await page.getByLabel("Into").selectOption("Ideas");
  for (const title of ["Kites", "Boats"]) {
    await page.getByLabel("Paste a list").fill(`Title,Priority,Size\n${title},High,Large`);
    await press("Preview");
    await result.getByRole("heading", { name: "Ideas" }).waitFor();
    assert.deepEqual(await result.locator(".chip").allTextContents(), ["Priority: high", "Size: Large"]);
    await press("Import 1 item");
    await result.getByText("Added 1 item").waitFor();
    assert.equal(await page.getByLabel("Paste a list").inputValue(), "");
  }
  await page.getByRole("link", { name: "See the list" }).click();
  await page.getByRole("heading", { name: "Ideas", level: 1 }).waitFor();
  assert.deepEqual(await page.locator(".row .title").allTextContents(), ["Kites", "Boats"]);
});

test("a refusal beside a field is in a person's words", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Paint the shed");
  const page = await stage.visit(`${path}/items/${key}`);
  await page.locator("#panel").getByLabel("Title", { exact: true }).fill("  ");
  await page.keyboard.press("Enter");
  await shows("The title is empty. Type a few words.");
});

test("no refusal on the board names an agent's tools or arguments", async () => {
  const { path, claude } = await stage.project();
  const question = await claude.add("Which paint?", { kind: "question" });
  const request = await claude.add("Buy paint", { kind: "request" });
  const parent = await claude.add("Paint the shed", { section: "Outside" });
  const [child, other] = [await claude.add("Sand it", { parent }), await claude.add("Mow")];
  await claude.call("lists", { name: "ideas" });
  const page = await stage.visit(path);
  const at = (key, verb) => `${path}/items/${key}/${verb}`;
  for (const [address, form, expected] of [
    [`${path}/lists`, { name: "ideas", rename: " " }, "The name is empty. Type a few words."],
    [`${path}/sections`, { list: "B", name: " " }, "The name is empty. Type a few words."],
    [`${path}/items`, { title: "x".repeat(301) }, "A title can have at most 300 characters. Shorten it"],
    [at(other, "notes"), { remove: "7" }, "That note has been removed."],
    [at(other, "review"), { accepted: "true" }, `${other} no longer waits for review. Open it`],
    [at(other, "move"), { parent: question }, `Open the task, and add ${question} under Needs.`],
    [`${path}/items`, { title: "Pay", list: "B", parent: request }, `Only a request can be a subtask of ${request}.`],
    [at(child, "move"), { parent, section: "Inside" }, `Move ${parent}, or move this out of its parent first.`],
    [at(parent, "move"), { after: child }, "Move it somewhere else."],
    [at(other, "move"), { after: parent, section: "Inside" }, `${parent} has just moved.`],
    ["/settings/tokens/revoke", { id: "12345" }, "That token is not there, or no longer. Reload the page"],
    ["/o/local/webhooks/delete", { id: "12345" }, "That webhook is not there, or no longer. Reload the page"],
    ["/o/local/leave", {}, "Make someone else an owner under Members"],
  ]) {
    const answer = await page.request.post(address, { form, headers: { accept: "application/json" } });
    const message = (await answer.json()).problem?.message;
    assert.ok(message?.includes(expected), `${address}: ${message}`);
  }
  await page.goto("/oauth/authorize?client_id=none");
  await shows("Start again from the app.");
});
