// What people pass on to the next session: their rules, and their answers.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { Stage } from "./stage.js";

let stage;
before(async () => (stage = await Stage.open()));
after(() => stage.close());

test("standing instructions and the gate are set on Rules, and agents hear both", async () => {
  const { path, claude, codex } = await stage.project();
  const schema = await claude.add("Schema");
  await claude.add("Import", { needs: [schema] });
  await claude.call("tick", { key: schema });
  const page = await stage.visit(`${path}/rules`);

  for (const text of ["Never push to main.\nAsk first.", "Never push to main.\nUse pnpm."]) {
    await page.getByRole("textbox", { name: "Standing instructions" }).fill(text);
    await page.getByRole("button", { name: "Save" }).click();
    await claude.hears(new RegExp(text.split("\n")[1]));
    await page.locator(`[name=was][value$="${text.split("\n")[1]}"]`).waitFor({ state: "attached" });
  }
  assert.match(await codex.call("list"), /from Dana \(human\):\n +Never push to main.\n +Use pnpm/);

  await page.getByLabel("The gate holds").selectOption("unreviewed");
  await page.getByRole("button", { name: "Set the gate" }).click();
  await claude.hears(/Dana \(human\) set the project's gate/);
  await stage.visit(`${path}/lists/backlog`);
  await page.getByTitle(`Waits on review of ${schema}`).waitFor();
});

test("an answer is kept for the next agent until one has heard it", async () => {
  const { path, claude, codex } = await stage.project();
  await claude.add("Which logo?", { kind: "question" });
  await claude.end();
  const page = await stage.visit(path);
  await page.getByRole("textbox", { name: /Which logo/ }).fill("The round one");
  await page.keyboard.press("Enter");
  await page.getByText("Kept for the next agent").waitFor();
  assert.match(await codex.call("list"), /Answered by Dana \(human\): The round one/);
  await page.getByText("Heard by codex").waitFor();
  assert.equal(await stage.wasReloaded(), false);
});
