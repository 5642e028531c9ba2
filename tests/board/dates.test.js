// Choosing dates, the pages that span projects, and moving an item to another.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { becomes, Stage } from "./stage.js";

let stage, here, there;
before(async () => {
  stage = await Stage.open();
  [here, there] = [await stage.project("Ledger"), await stage.project("Garden")];
});
after(() => stage.close());

test("a date is picked in words or from a calendar, and shows in Today and Upcoming", async () => {
  const { page } = stage;
  const key = await here.claude.add("File the tax return");
  await page.goto(`${here.path}/items/${key}`);
  await page.getByRole("button", { name: "Due: No due date" }).click();
  await page.keyboard.type("yesterday");
  await page.getByRole("option", { name: /^Yesterday · / }).click();
  await becomes(async () => /1 day overdue/.test(await here.claude.call("list")), true);
  await page.getByLabel("Start, from a calendar").fill("2135-06-01");
  await page.getByRole("button", { name: "Start: Wed 1 Jun 2135" }).waitFor();
  await page.getByRole("button", { name: "Repeat: No repeat" }).click();
  await page.getByRole("option", { name: "Every weekday" }).click();
  await page.getByRole("button", { name: "Repeat: every weekday" }).waitFor();

  await there.claude.add("Prune the roses", { fields: { due: "tomorrow" } });
  await page.goto("/today");
  await page.getByRole("link", { name: /File the tax return.*Was due yesterday.*Ledger/ }).waitFor();
  await page.getByRole("link", { name: "Upcoming" }).click();
  await page.getByText("Prune the roses").waitFor();
  assert.deepEqual(await page.locator("[id^=day-] h2").allTextContents(), ["Tomorrow", "1 Jun 2135"]);
});

test("Upcoming pages through a day with more than it shows", async () => {
  const { page } = stage;
  await there.claude.call("import", { items: Array.from({ length: 150 }, (_, n) => ({ title: `Bulb ${n}`, fields: { due: "2140-01-01" } })) });
  await page.goto("/upcoming?from=2140-01-01");
  const titles = await page.locator(".entries b").allTextContents();
  await page.getByRole("link", { name: "Later" }).click();
  await page.getByText("Bulb 149").waitFor();
  titles.push(...(await page.locator(".entries b").allTextContents()));
  assert.deepEqual(titles, Array.from({ length: 150 }, (_, n) => `Bulb ${n}`));
});

test("an item moves to another project, where Ctrl K then finds it", async () => {
  const { page } = stage;
  const key = await here.claude.add("Order a wheelbarrow");
  await page.goto(`${here.path}/items/${key}`);
  await page.getByText("Move to another project").click();
  await page.locator("#panel-transfer select").selectOption("local/garden");
  await page.getByRole("button", { name: "Move", exact: true }).click();
  await page.waitForURL(/\/garden\//);

  await page.goto(here.path);
  await page.keyboard.press("Control+k");
  await page.keyboard.type("wheelb");
  await page.getByRole("option", { name: /Order a wheelbarrow.*Garden/ }).click();
  await page.waitForURL(/\/garden\//);
});
