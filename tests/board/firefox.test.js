// The main paths, in the machine's own Firefox.
import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";

import { launchFirefox } from "../rig/browser.js";
import { Server } from "../rig/server.js";
import { Agent } from "./agent.js";
import { becomes } from "./stage.js";

let server, browser, page, claude;
const errors = [];
const PROJECT = "/p/local/work";

before(async () => {
  [server, browser] = await Promise.all([Server.start({ USER: "Dana", CREWLIST_RATE_LIMIT: "0" }), launchFirefox()]);
  [page] = await browser.pages();
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => errors.push(String(error)));
  claude = new Agent(`${server.url}${PROJECT}/mcp`, server.token, "claude");
});
afterEach(() => page.mouse.move(1, 1));
after(async () => {
  await browser.close();
  await server.close();
  assert.deepEqual(errors, []);
});

const visit = (rest) => page.goto(server.url + PROJECT + rest);
const texts = (selector) => page.$$eval(selector, (all) => all.map((it) => it.textContent));
const titles = () => texts("#content [data-key] .title");
const cards = () => texts("#content .card-title");

/** Finds a control, once it has settled. */
async function ready(selector) {
  const control = await page.waitForSelector(selector, { visible: true });
  await page.waitForFunction((it) => getComputedStyle(it).pointerEvents !== "none", { polling: 50 }, control);
  return control;
}

const click = async (selector, options) => (await ready(selector)).click(options);

async function withAlt(key, times) {
  await page.keyboard.down("Alt");
  while (times-- > 0) await page.keyboard.press(key);
  await page.keyboard.up("Alt");
}

test("a double click on the first-start link signs in", async () => {
  await page.goto(server.link);
  await click("button.primary", { count: 2 });
  await becomes(() => page.url(), server.url + PROJECT);
});

test("a question arrives live, another waits under the pointer, and a double click answers one", async () => {
  await visit("");
  const question = { kind: "question", options: ["Yes", "No"] };
  await claude.add("Use tabs?", question);
  await (await ready(".option")).hover();
  const waiting = { title: "Migrate", needs: ["q"] };
  await claude.call("import", { items: [{ ref: "q", title: "Drop the table?", ...question }, waiting] });
  await page.waitForSelector("#arrivals");
  assert.equal((await cards())[0], "Use tabs?");
  await click(".option", { count: 2, delay: 100 });
  await claude.hears(/answered Q-\w+ "Use tabs\?": Yes/);
  await becomes(async () => (await cards())[0], "Drop the table?");

  await page.type("#content article .inline-form [name=answer]", "2\n");
  await claude.hears(/"Drop the table\?": 2/);
});

test("work is reviewed, and opened again with a reason", async () => {
  for (const title of ["Export", "Import"]) await claude.call("tick", { key: await claude.add(title) });
  await visit("/review");
  await click(".approve");
  await claude.hears(/Dana \(human\).*"Import".*looks good|looks good.*"Import"/i);
  await becomes(cards, ["Export"]);
  await click("#content .actions summary");
  await becomes(() => page.evaluate(() => document.activeElement.name), "reason");
  await page.keyboard.type("No header\n");
  await claude.hears(/reopened.*No header/);
});

test("a list is added to, reordered, dragged, renamed and ticked", async () => {
  for (const [key] of (await claude.call("list", { kind: "backlog" })).matchAll(/B-\w{4}(?=@)/g)) {
    await claude.call("edit", { key, delete: true });
  }
  await claude.add("Export");
  await visit("/lists/backlog");
  await page.keyboard.type("cOne\nTwo\nThree\n");
  await becomes(titles, ["Export", "One", "Two", "Three"]);
  await page.focus("[data-key] .title");
  await withAlt("ArrowDown", 2);
  await becomes(titles, ["One", "Two", "Export", "Three"]);
  await page.keyboard.type("eFirst\n");
  await becomes(titles, ["One", "Two", "First", "Three"]);

  const rows = await page.$$("[data-key] .title");
  const [from, to] = [await rows[3].boundingBox(), await rows[0].boundingBox()];
  await page.mouse.move(from.x + 20, from.y + 20);
  await page.mouse.down();
  await page.mouse.move(to.x + 20, to.y + 6, { steps: 4 });
  await page.mouse.up();
  await becomes(titles, ["Three", "One", "Two", "First"]);
  await click("[data-key] button.state");
  await becomes(titles, ["One", "Two", "First"]);
});

test("the panel keeps a draft through an agent's change, and its menus wait for Enter", async () => {
  const key = await claude.add("Dark theme");
  await visit(`/items/${key}`);
  await page.type("#panel textarea[name=body]", "Mind the");
  await claude.call("edit", { key, title: "Night theme" });
  await becomes(() => page.$eval("#panel [name=title]", (it) => it.value), "Night theme");
  await page.keyboard.type(" contrast");
  await click("#panel ::-p-text(Add note)");
  await claude.hears(/Mind the contrast/);

  await page.focus("#panel select[aria-label=Priority]");
  for (let times = 0; times < 2; times++) await page.keyboard.press("ArrowUp");
  await page.waitForSelector(".unsaved");
  await page.keyboard.press("Enter");
  await claude.hears(/urgent/);
  assert.doesNotMatch((await texts("#panel-history")).join(), /high/i);
});
