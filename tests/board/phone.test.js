// The board on a phone: everything is on the screen, can be read, and takes a finger.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { mutate, newApp, newBrowser, newMember } from "./people.js";
import { sampleProject } from "./sample.js";
import { Stage } from "./stage.js";

const UPRIGHT = { width: 390, height: 844 };
const PHONE = { viewport: UPRIGHT, hasTouch: true, isMobile: true };
const LONG = "Reconcile the ledger with every bank statement of the year, and write up what differs ".repeat(3).trim();

let stage;
let sample;
let page;
before(async () => {
  stage = await Stage.open({ CREWLIST_SIGNUP: "open", CREWLIST_ALLOW_PRIVATE_URLS: "true" });
  sample = await sampleProject(stage);
  // With a teammate's question, Needs you has its tabs.
  await newMember(stage, "Sam", [sample.path]);
  await sample.claude.add("Which logo?", { kind: "question", fields: { for: "Sam" } });
  await mutate(stage.page, `createWebhook(org: "local", url: "${stage.server.url}/hooks/a-rather-long-address") { secret }`);
  await sample.claude.add(LONG, { section: "This week", fields: { area: "audit" } });
  page = await newBrowser(stage, { ...PHONE, storageState: await stage.context.storageState() });
});
after(() => stage.close());

/** Runs in the page: what is too small for a finger, cut short, or off the screen. */
function inspect(within) {
  const found = new Set();
  const name = (element) => `${element.outerHTML.match(/^<[^>]*>/)[0].slice(0, 110)} ${element.textContent.slice(0, 30)}`;
  const isInSentence = (link) => {
    if (getComputedStyle(link).display !== "inline") return false;
    let line = link.parentElement;
    while (getComputedStyle(line).display === "inline") line = line.parentElement;
    return line.textContent.trim() !== link.textContent.trim();
  };
  const measure = (root) => {
    for (const control of root.querySelectorAll("a[href], button, summary, input, select, textarea, .grip, [role=option]")) {
      if (!control.checkVisibility({ visibilityProperty: true }) || control.matches(".skip, :disabled")) continue;
      if (control.matches("a") && isInSentence(control)) continue;
      const { width, height } = (control.closest("label") ?? control).getBoundingClientRect();
      if (Math.min(width, height) < 43.9) found.add(`${Math.round(width)} × ${Math.round(height)}: ${name(control)}`);
    }
  };
  const root = document.querySelector(within);
  measure(root);
  for (const fold of root.querySelectorAll("details:not([open])")) {
    if (!fold.checkVisibility({ visibilityProperty: true })) continue;
    fold.open = true;
    measure(fold);
    const { left, right } = fold.lastElementChild.getBoundingClientRect();
    if (left < 0 || right > innerWidth) found.add(`off the screen: ${name(fold.lastElementChild)}`);
    fold.open = false;
  }
  for (const part of document.querySelectorAll("html, .scroller, .bar")) {
    const isDiagram = part.querySelector(":scope > :is(.lanes, .graph, .view-table)");
    if (!isDiagram && part.scrollWidth > part.clientWidth) found.add(`scrolls sideways: ${name(part)}`);
  }
  for (const title of root.querySelectorAll("h1, .mention a, .nav-link .clip")) {
    if (title.scrollWidth > title.clientWidth) found.add(`cut short: ${name(title)}`);
  }
  return [...found];
}

async function checkPages(addresses, tab = page) {
  const found = [];
  for (const address of addresses) {
    assert.equal((await tab.goto(address)).status(), 200, address);
    found.push(...(await tab.evaluate(inspect, "body")).map((fault) => `${address}: ${fault}`));
  }
  assert.deepEqual(found, []);
}

function projectPages() {
  const { path, keys } = sample;
  return [
    ...["", "/review", "/agents", "/activity", "/figures", "/plan", "/connect", "/import", "/lists/backlog"],
    ...["/lists/backlog?status=done", "/rules", "/runs", "/views", "/views/Sprint board", "/views/By area", "/views/Tax"],
    ...[keys.refunds, keys.dates, keys.retry, keys.tax].map((key) => `/items/${key}`),
  ].map((rest) => path + rest);
}

test("a project's pages", () => checkPages(["/", ...projectPages()]));

test("the same with the phone on its side", async (t) => {
  await page.setViewportSize({ width: UPRIGHT.height, height: UPRIGHT.width });
  t.after(() => page.setViewportSize(UPRIGHT));
  await checkPages(projectPages());
});

test("settings", () => {
  const ofOrg = ["members", "projects", "projects/ledger", "access", "forges", "webhooks", "usage", "audit"];
  ofOrg.push("projects/ledger/access", "sign-in", "figures");
  return checkPages([
    ...["/settings", "/settings/security", "/settings/tokens", "/settings/connections", "/o/local"],
    ...ofOrg.map((rest) => `/o/local/${rest}`),
  ]);
});

test("the ways in", async () => {
  await checkPages(["/device", (await newApp(stage, "An editor")).address]);
  await checkPages(["/login", "/sign-up", "/forgot"], await newBrowser(stage, PHONE));
});

test("the sidebar, the dialogs and a row's menu", async () => {
  for (const [buttons, opened] of [
    [["Menu"], "#side"],
    [["Menu", "Search and commands"], "#palette"],
    [["Add an item"], "#compose"],
    [[`Actions for ${sample.keys.tax}`], "#row-menu"],
  ]) {
    await page.goto(`${sample.path}/lists/backlog`);
    for (const name of buttons) await page.getByRole("button", { name, exact: true }).tap();
    await page.locator(opened).waitFor();
    assert.deepEqual(await page.evaluate(inspect, opened), []);
  }
});

test("a page's title is whole beside its tabs", async () => {
  await page.goto(sample.path);
  await page.getByRole("link", { name: "Everyone’s" }).waitFor();
  const title = page.getByRole("heading", { name: "Needs you", level: 1 });
  assert.ok(await title.evaluate((h1) => h1.scrollWidth <= h1.clientWidth && h1.clientHeight < 30));
});

test("one long title leaves a table's columns in sight", async () => {
  for (const tab of [page, stage.page]) {
    await tab.goto(`${sample.path}/views/By area`);
    await tab.getByRole("link", { name: LONG }).waitFor();
    const column = tab.locator("thead th").nth(tab === page ? 1 : -1);
    const { x, width } = await column.boundingBox();
    assert.ok(x + width <= tab.viewportSize().width, `the column ends at ${x + width}`);
  }
});

test("a toast does not cover the panel", async () => {
  for (const tab of [page, stage.page]) {
    await tab.goto(`${sample.path}/items/${await sample.claude.add("Sweep up")}`);
    await tab.getByRole("button", { name: "Tick as done" }).click();
    await tab.locator(".toast").waitFor();
    const [toast, panel] = await Promise.all([".toast", "#panel"].map((part) => tab.locator(part).boundingBox()));
    assert.ok(toast.y >= panel.y + panel.height - 0.5 || toast.x + toast.width <= panel.x);
    assert.ok(toast.y + toast.height <= tab.viewportSize().height + 0.5);
  }
  assert.deepEqual(await page.evaluate(inspect, "#toasts"), []);
});

test("a webhook's Delete opens on the screen, also at the screen's foot", async () => {
  await page.goto("/o/local/webhooks");
  const menu = page.getByLabel("Change this webhook");
  await page.setViewportSize({ width: UPRIGHT.width, height: 400 });
  await menu.evaluate((button) => button.scrollIntoView({ block: "end" }));
  await menu.tap();
  await page.waitForFunction(() => {
    const { left, right, bottom } = document.querySelector("details[open] .menu-item").getBoundingClientRect();
    return left >= 0 && right <= innerWidth && bottom <= innerHeight;
  });
  await page.getByRole("button", { name: "Delete" }).tap();
  await page.getByText("Deleted the webhook").waitFor();
});
