// The import and export page: a preview first, the same files again on confirming, and downloads.
import assert from "node:assert/strict";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { Stage } from "./stage.js";

let stage;
before(async () => (stage = await Stage.open()));
after(() => stage.close());

const press = (name) => stage.page.getByRole("button", { name, exact: true }).click();
const told = (text) => stage.page.locator("#import-result").getByText(text).waitFor();

test("a file is previewed, imported once, and exported", async () => {
  const { path, claude } = await stage.project();
  const page = await stage.visit(`${path}/import`);
  const sheet = "Title;Status\r\nCafé <b>menu</b>;Open\r\nRent;Done\r\nFax;Cancelled\r\n";
  const file = { name: "plan.csv", mimeType: "text/csv", buffer: Buffer.from(sheet, "latin1") };
  await page.getByLabel("Files", { exact: true }).setInputFiles(file);
  await press("Preview");
  await told("This would add 2 items, 1 of them done.");
  await told("Skipped: 1 cancelled.");
  await told("Café <b>menu</b>");
  assert.match(await claude.call("list", {}), /Nothing here yet/);

  await press("Import 2 items");
  await told("Added 2 items");
  assert.match(await claude.call("list", {}), /Dana \(human\) imported 2 items/);
  await page.getByLabel("Files", { exact: true }).setInputFiles(file);
  await press("Preview");
  await told("2 already there.");

  const saving = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download Markdown" }).click();
  assert.match(await readFile(await (await saving).path(), "utf8"), /- \[x\] Rent/);
});

test("a folder's files come with their paths", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "crewlist-backlog-"));
  t.after(() => rm(folder, { recursive: true }));
  for (const [index, place] of ["tasks", "completed", "archive/tasks"].entries()) {
    await mkdir(join(folder, place), { recursive: true });
    const task = `---\nid: task-${index}\ntitle: In ${place}\nstatus: To Do\n---\n`;
    await writeFile(join(folder, place, `task-${index}.md`), task);
  }
  const page = await stage.visit(`${(await stage.project()).path}/import`);
  await page.getByLabel("A folder").setInputFiles(folder);
  await press("Preview");
  await told("This would add 2 items, 1 of them done.");
  await told("Skipped: 1 archived.");
});

test("pasted text that can't be read is kept, and the line is named", async () => {
  const page = await stage.visit(`${(await stage.project()).path}/import`);
  const text = 'Title,Status\nDig,Open\n"Sow,Open';
  await page.getByLabel("Paste a list").fill(text);
  await press("Preview");
  await told("(line 3): a cell opens a quote that is never closed");
  assert.equal(await page.getByLabel("Paste a list").inputValue(), text);
});
