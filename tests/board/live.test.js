// An open page follows its project, and never at the cost of what the person is doing.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { becomes, Stage } from "./stage.js";

let stage;
before(async () => (stage = await Stage.open()));
after(() => stage.close());

test("typing a note is not disturbed while an agent changes the same item", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Dark theme");
  await claude.call("import", {
    items: Array.from({ length: 40 }, (_, n) => ({ title: `Task ${n}` })),
  });
  const page = await stage.visit(`${path}/items/${key}`);
  await page.locator("#content").evaluate((list) => list.scrollTo(0, 300));
  const note = page.getByRole("textbox", { name: "Add a note" });
  await note.click();
  await page.keyboard.type("Mind the  ratio");
  for (let step = 0; step < 6; step++) await page.keyboard.press("ArrowLeft");

  await Promise.all([
    page.keyboard.type("contrast", { delay: 150 }),
    claude.call("claim", { key }).then(() =>
      claude.call("edit", {
        key,
        title: "Night theme",
        add_note: "Started",
        fields: { area: "css" },
      }),
    ),
  ]);
  await page.locator("#panel").getByText("Started").waitFor();
  assert.equal(await page.locator("#panel").getByLabel("Title").inputValue(), "Night theme");
  await page.keyboard.type("!");
  assert.equal(await note.inputValue(), "Mind the contrast! ratio");
  assert.equal(await page.locator("#content").evaluate((list) => list.scrollTop), 300);

  // A draft also outlives closing the panel.
  await page.getByRole("link", { name: "Close" }).click();
  await page.getByRole("link", { name: "Night theme" }).click();
  await page.getByRole("button", { name: "Add note" }).click();
  await claude.hears(/Mind the contrast! ratio/);
  await becomes(() => note.inputValue(), "");
});

test("an edit that collides with an agent's keeps the person's text and shows both", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Dark theme");
  const page = await stage.visit(`${path}/items/${key}`);
  const title = page.locator("#panel").getByLabel("Title");
  await title.fill("Dark mode");
  await claude.call("edit", { key, title: "Night theme" });
  await page.getByRole("link", { name: "Night theme" }).waitFor();
  await title.press("Enter");
  await page.getByRole("alert").getByText("Night theme").waitFor();
  assert.equal(await title.inputValue(), "Dark mode");
  assert.match(await claude.call("list"), /Night theme/);

  await title.press("Enter");
  await page.getByRole("link", { name: "Dark mode" }).waitFor();

  // A change to another part of the item is no collision.
  await title.fill("Dim mode");
  await claude.call("edit", { key, fields: { prio: "high" } });
  await title.press("Enter");
  await page.getByRole("link", { name: "Dim mode" }).waitFor();
});

test("a second save made before the first is answered is neither lost nor a collision", async () => {
  const { path, claude } = await stage.project();
  const page = await stage.visit(`${path}/items/${await claude.add("Dark theme")}`);
  const title = page.locator("#panel").getByLabel("Title");
  const held = new Promise((hold) => page.route(/\/title$/, hold, { times: 1 }));
  await title.fill("Dark");
  await title.press("Enter");
  const first = await held;
  await title.fill("Dark mode");
  await title.press("Enter");
  await first.continue();
  await page.getByRole("link", { name: "Dark mode" }).waitFor();
});

test("an open board says that the server is away, keeps a draft, and catches up", async () => {
  const { path, claude } = await stage.project();
  const page = await stage.visit(`${path}/lists/backlog`);
  const node = await stage.server.sibling();
  await stage.server.stop();
  await page.getByText("Connection lost").waitFor();
  const adder = page.getByRole("textbox", { name: "Add a task" });
  await adder.fill("Typed in the dark");
  await adder.press("Enter");
  await page.getByText("The server did not answer").waitFor();
  claude.url = `${node.url}${path}/mcp`;
  await claude.add("Added meanwhile");

  await stage.server.resume();
  await page.getByRole("link", { name: "Added meanwhile" }).waitFor();
  await page.getByText("Connection lost").waitFor({ state: "detached" });
  await adder.press("Enter");
  await page.getByRole("link", { name: "Typed in the dark" }).waitFor();
  await claude.add("Added after");
  await page.getByRole("link", { name: "Added after" }).waitFor();
  await node.stop();
  assert.equal(await stage.wasReloaded(), false);
});

test("a hidden tab closes its stream, keeps its count, and catches up when shown", async () => {
  const { path, claude } = await stage.project("Hidden");
  await stage.page.clock.install();
  const opened = stage.page.waitForResponse((response) => response.url().endsWith(`${path}/live`));
  const page = await stage.visit(`${path}/lists/backlog`);
  const stream = (await opened).request();
  const setHidden = (hidden) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  const closed = page.waitForEvent("requestfailed", (request) => request === stream);
  await setHidden(true);
  await closed;
  await claude.add("Which font?", { kind: "question" });
  await becomes(() => page.clock.fastForward("01:00").then(() => page.title()), "(1) Backlog · Hidden");
  await claude.add("While away");
  await setHidden(false);
  await page.getByRole("link", { name: "While away" }).waitFor();
});
