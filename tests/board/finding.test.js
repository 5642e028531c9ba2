// Searching on the board, and what rows and notes show.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { becomes, Stage } from "./stage.js";

let stage;
before(async () => (stage = await Stage.open()));
after(() => stage.close());

const texts = (selector) => stage.page.locator(selector).allTextContents();

async function search(path, find) {
  await stage.visit(`${path}/lists/backlog?${new URLSearchParams({ find })}`);
  return texts("[data-key] .title");
}

test("a search takes times, addresses, keys and the names on screen", async () => {
  const { path, claude } = await stage.project();
  const standup = await claude.add("Stand-up at 10:30", { fields: { prio: "high" } });
  await claude.add("Fix 30 of 10 bugs", { section: "Next week", fields: { area: "ui" } });
  await claude.add("Open localhost:3000");
  const paid = await claude.add("Pay", { kind: "request" });
  await claude.call("tick", { key: await claude.add("Finished") });
  for (const [find, title] of [
    ["10:30", "Stand-up at 10:30"],
    ["standup", "Stand-up at 10:30"],
    ["localhost:3000", "Open localhost:3000"],
    [standup.toLowerCase(), "Stand-up at 10:30"],
    [paid, "Pay"],
    ["Priority:HIGH", "Stand-up at 10:30"],
    ['Section:"next week"', "Fix 30 of 10 bugs"],
    ["AREA:UI", "Fix 30 of 10 bugs"],
    ["Status:Done", "Finished"],
  ]) {
    assert.deepEqual(await search(path, find), [title], find);
  }
  await stage.page.getByRole("link", { name: "Open", exact: true }).click();
  await becomes(async () => (await texts("[data-key] .title")).length, 3);
});

test("a match shows the text that matched, as text", async () => {
  const { path, claude } = await stage.project();
  await claude.add("Zebras cross");
  await claude.add("In a field", { fields: { animal: "a zebra" } });
  const key = await claude.add("In a note", { body: "Nothing here" });
  await claude.call("edit", { key, add_note: `${"So on. ".repeat(60)}\n\nA <b> zebra</b> ran` });
  const endings = Array.from({ length: 20 }, (_, n) => `zeb${"x".repeat(n + 1)}`);
  assert.equal((await search(path, "zebra")).length, 3);
  assert.deepEqual(await texts("mark"), ["Zebras", "zebra", "zebra</b"]);
  const [field, note] = await texts(".excerpt");
  assert.equal(field, "Animal: a zebra");
  assert.match(note, /^Note: ….*So on\. A <b> zebra<\/b> ran/);

  // So many words with one beginning are read as a range.
  await claude.add("Many endings", { body: endings.join(" ") });
  await search(path, "zeb");
  assert.equal((await texts(".excerpt")).length, 3);
});

test("the palette says when there is more, and shows it", async () => {
  const { path, claude } = await stage.project();
  const items = Array.from({ length: 20 }, (_, n) => ({ title: `Okapi ${n}`, done: n > 14 }));
  await claude.call("import", { items });
  const page = await stage.visit(path);
  await page.keyboard.press("Control+k");
  await page.keyboard.type("okapi");
  await becomes(() => texts("#palette [data-show]"), ["8 more. Show more"]);
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await becomes(async () => (await texts("#palette mark")).length, 20);
  await page.keyboard.press("Enter");
  await page.locator("#panel").waitFor();
  assert.equal(await page.locator("#panel").getByLabel("Title").inputValue(), "Okapi 12");
});

test("rows name what they wait on", async () => {
  const { path, claude } = await stage.project();
  const needs = [await claude.add("Buy the domain", { kind: "request" }), await claude.add("Logo")];
  await claude.add("Publish", { needs, fields: { for: "Dana" } });
  for (const layout of ["board", "table"]) await claude.call("view", { name: layout, layout });
  for (const rest of ["", "/lists/backlog", "/views/board", "/views/table"]) {
    await stage.visit(path + rest);
    assert.deepEqual(await texts(".waits-on"), ["Waits on Buy the domain +1"], rest);
  }
});

test("plain web addresses are links, outside code and other links", async () => {
  const { path, claude } = await stage.project();
  const body = [
    "See https://example.com/a_b_c?x=1&y=2, (https://example.com/b) and theme.css.",
    "[https://example.com/text](https://example.com/target) `https://example.com/code`",
    "javascript://example.com/%0Aalert(1) <i>",
    "```\nhttps://example.com/block\n```",
  ].join("\n\n");
  const key = await claude.add("Read", { body, fields: { link: "https://example.com/field" } });
  const page = await stage.visit(`${path}/items/${key}`);
  const links = await page
    .locator("#panel a[target]")
    .evaluateAll((all) => all.map((link) => link.href.replace("https://example.com", "")));
  assert.deepEqual(links.sort(), ["/a_b_c?x=1&y=2", "/b", "/field", "/target"]);
  assert.match(await page.locator("#panel div.prose").textContent(), /alert\(1\) <i>/);
});
