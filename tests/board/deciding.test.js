// What a person comes to the board for: connecting, answering, reviewing and inviting.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { Agent, edited, ran } from "./agent.js";
import { becomes, Stage } from "./stage.js";

let stage;
before(async () => (stage = await Stage.open()));
after(() => stage.close());

const button = (within, name) => within.getByRole("button", { name });
const question = {
  kind: "question",
  options: ["SQLite: no server", "Postgres: many writers"],
  recommended: "1",
};

test("the first-start link opens a working board, once", async () => {
  const { page, server } = stage;
  assert.equal(new URL(page.url()).pathname, "/p/local/work");
  await page.getByRole("link", { name: "Add a task" }).click();
  await page.getByRole("textbox", { name: "Add a task" }).fill("Try the board");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "Try the board" }).waitFor();
  assert.match(
    await new Agent(`${server.url}/mcp`, server.token, "claude").call("list"),
    /Try the board/,
  );
  assert.equal((await fetch(server.link)).status, 410);
});

test("a token made on Connect is shown once, and turns to connected", async () => {
  const { path } = await stage.project();
  const page = await stage.visit(`${path}/connect`);
  await button(page, "Make a token").click();
  const command = await page.locator("#revealed code").textContent();
  const [, url, token] = command.match(
    /^claude mcp add --scope user --transport http crewlist (\S+) --header 'Authorization: Bearer (\w+)'$/,
  );
  const status = page.getByRole("listitem").filter({ hasText: "Claude Code token" }).last();
  await status.getByText("Waiting for the first call").waitFor();

  await new Agent(url, token, "claude").call("list");
  await status.getByText("Connected").waitFor();
  assert.equal(await page.locator("#revealed code").textContent(), command);
  assert.equal(await stage.wasReloaded(), false);
  await page.reload();
  assert.ok(!(await page.content()).includes(token));

  await page.getByRole("link", { name: "ChatGPT" }).click();
  await page.getByText("CREWLIST_PUBLIC_URL").waitFor();
});

test("a question appears live, takes one tap, and is heard on another node", async (t) => {
  const node = await stage.server.sibling();
  t.after(() => node.stop());
  const { path } = await stage.project();
  const claude = new Agent(`${node.url}${path}/mcp`, stage.server.token, "claude");
  const page = await stage.visit(path);

  await claude.add("Which database?", question);
  await button(page, /SQLite.*Recommended/).waitFor();
  assert.match(await page.title(), /^\(1\) Needs you/);
  const waiting = claude.call("news", { wait: 45 });
  await button(page, /Postgres/).click();
  assert.match(await waiting, /Dana \(human\) answered Q-\w+ "Which database\?": Postgres/);
  await page.getByText("Heard by claude").waitFor();
  assert.match(await page.title(), /^Needs you/);
  assert.equal(await stage.wasReloaded(), false);
});

test("what holds up most comes first, and an answer is unheard until the agent calls", async () => {
  const { path, claude } = await stage.project();
  await claude.add("Which logo?", { kind: "question" });
  const domain = await claude.add("Buy the domain", { kind: "request", body: "1. Pay" });
  await claude.add("Announce", { needs: [await claude.add("Publish", { needs: [domain] })] });
  const page = await stage.visit(path);
  assert.deepEqual(await page.locator("article h3").allTextContents(), [
    "Buy the domain",
    "Which logo?",
  ]);
  await page.getByText("Holds up 2 tasks").waitFor();
  await page.getByRole("link", { name: "Buy the domain" }).click();
  await page.locator("#panel-title + article").getByText("Pay", { exact: true }).waitFor();
  await page.keyboard.press("Escape");
  await page.locator("#panel").waitFor({ state: "detached" });

  await page.getByRole("textbox", { name: /Which logo/ }).fill("The round one");
  await page.keyboard.press("Enter");
  await page.getByText("Not yet heard by claude").waitFor();
  await claude.hears(/The round one/);
  await page.getByText("Heard by claude", { exact: true }).waitFor();
  await button(page, "Tick as done").click();
  await claude.hears(/Dana \(human\) ticked R-/);
});

test("overturning an assumption opens the work that rested on it", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Which database?", question);
  await claude.call("assume", { key });
  const schema = await claude.add("Write the schema", { needs: [key] });
  await claude.call("tick", { key: schema });
  const page = await stage.visit(path);
  const card = page.getByRole("article");
  await card.getByText("A different answer opens this work again").waitFor();
  await card.getByRole("link", { name: "Write the schema" }).waitFor();

  await button(card, /Postgres/).click();
  await page.getByText("That opened 1 task again").waitFor();
  await claude.hears(new RegExp(`Postgres[^]*${schema}|${schema}[^]*Postgres`));
  assert.match(await claude.call("list"), /\[ \] B-\w+@\w+ {2}Write the schema/);
});

test("Looks good, Undo and Open again are each heard by the agent", async () => {
  const { path, claude } = await stage.project();
  const key = await claude.add("Export as CSV");
  await claude.call("tick", { key, note: "Dates are ISO" });
  const page = await stage.visit(`${path}/review`);
  await page.getByText("Tests may well have run").waitFor();
  await page.getByRole("article").getByText("Dates are ISO").waitFor();

  await button(page, "Looks good").click();
  // The message stays for as long as the pointer is on it.
  await button(page, "Undo").hover();
  await page.getByText("Nothing to review").waitFor();
  await claude.hears(/Dana \(human\).*looks good/i);
  await button(page, "Undo").click();
  await claude.hears(new RegExp(`Dana \\(human\\).*${key}`));

  await page.getByText("Open again…").click();
  await button(page, "Open again").click();
  await page.getByRole("alert").getByText("Say why").waitFor();
  await page.keyboard.type("The header row is missing");
  await page.keyboard.press("Enter");
  await claude.hears(/Dana \(human\) reopened.*The header row is missing/);
  await page.getByText("Nothing to review").waitFor();
});

test("ticks are grouped worst first, and lost work goes to Needs you", async () => {
  const { path, claude, codex } = await stage.project();
  const finish = async (title, work) =>
    claude.finish(await claude.add(title), { branch: title, ...work });
  await finish("failing", { seen: [ran("pytest", "test", "failed", "1 failed")] });
  await finish("passing", { seen: [ran("pytest", "test", "passed"), edited("late.md")] });
  await finish("stale", { seen: [ran("pytest", "test", "passed"), edited("late.py")] });
  await finish("lost", { git: { state: "lost" } });
  await codex.call("tick", { key: await codex.add("unwatched") });
  const page = await stage.visit(`${path}/review`);
  assert.deepEqual(await page.locator("#content :is(h2, h3)").allTextContents(), [
    ...["A check failed 1", "failing", "Changed since the tests passed 1", "stale"],
    ...["No test run seen 1", "lost"],
    ...["Nothing reported 1", "unwatched", "Checks passed 1", "passing"],
  ]);
  await page.getByText("Changed after the last passing check: late.md").waitFor();

  await page.getByRole("link", { name: "Needs you 1" }).click();
  await page.getByRole("heading", { name: "Deleted before it was merged" }).waitFor();
  await button(page, "Count it done").click();
  await claude.hears(/Dana \(human\) counted B-\w+ "lost" as done/);
  await page.getByText("Nothing needs you").waitFor();
});

test("a person messages an agent and frees its claim", async () => {
  const { path, claude } = await stage.project();
  await claude.call("claim", { key: await claude.add("Dark theme") });
  const page = await stage.visit(`${path}/agents`);
  await page.getByRole("textbox", { name: "Message claude" }).fill("Stop for today");
  await page.keyboard.press("Enter");
  await claude.hears(/Dana \(human\).*Stop for today/);
  await button(page, "Free claim").click();
  await page.getByText("Holds no item").waitFor();
  await claude.hears(/Dana \(human\) freed your claim on B-\w+ "Dark theme"/);
  assert.match(await claude.call("list", { status: "ready" }), /Dark theme/);
});

test("an invited member makes an account, and sees everyone's a tap away", async (t) => {
  const { path, claude } = await stage.project("Shared");
  await claude.add("Which font?", question);
  const page = await stage.visit("/o/local/members");
  const form = page.locator("#invite");
  await form.getByLabel("E-mail address").fill("me@crewlist.localhost");
  await button(form, "Untick all").click();
  await form.getByLabel("Shared").check();
  await button(form, "Invite").click();
  await form.getByRole("alert").getByText("already a member").waitFor();
  assert.equal(await form.getByLabel("E-mail address").inputValue(), "me@crewlist.localhost");
  await form.getByLabel("E-mail address").fill("sam@example.com");
  await button(form, "Invite").click();
  const link = await page.locator("#revealed code").textContent();

  const elsewhere = await stage.browser.newContext({ javaScriptEnabled: false });
  t.after(() => elsewhere.close());
  const sam = await elsewhere.newPage();
  await sam.goto(link);
  await sam.getByLabel("Your name").fill("Sam");
  await sam.getByLabel("Password").fill("short");
  await button(sam, "Make account and join").click();
  await sam.getByRole("alert").getByText("A password needs").waitFor();
  assert.equal(await sam.getByLabel("Your name").inputValue(), "Sam");
  await sam.getByLabel("Password").fill("a few words in a row");
  await button(sam, "Make account and join").click();
  await sam.getByText("Nothing needs you").waitFor();
  assert.equal(new URL(sam.url()).pathname, path);

  await sam.getByRole("link", { name: /Everyone/ }).click();
  await button(sam, /SQLite/).click();
  await claude.hears(/Sam \(human\) answered/);
  await page.reload();
  await becomes(() => page.locator("#members li b").allTextContents(), ["Dana", "Sam"]);
});
