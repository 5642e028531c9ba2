// `crewlist run` with real Claude Code and Codex, headless, under the scripted model.
import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { becomes } from "../board/stage.js";
import { Computer } from "../rig/computer.js";
import { openSite } from "../waking/site.js";

let site;
let projects = 0;
before(async () => (site = await openSite()));
after(() => site.close());

const CHECK = `import test from "node:test"; import fs from "node:fs"; test("sound", () => { if (fs.existsSync("broken")) throw new Error("broken"); });`;

/** A computer whose repository has a test, and is linked to a project of its own. */
async function setUp(agent, t) {
  const send = async (path, body) => {
    const headers = { Authorization: `Bearer ${site.token}`, "Content-Type": "application/json" };
    const response = await fetch(`${site.url}/api/v1/projects${path}`, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
    assert.ok(response.ok, await response.clone().text());
    return response.json();
  };
  const project = `local/${(await send("", { org: "local", name: `Night ${++projects}` })).slug}`;
  const computer = await Computer.setUp(agent, { ...site, project });
  t.after(() => computer.close());
  await writeFile(join(computer.repository, "package.json"), JSON.stringify({ scripts: { test: "node --test" } }));
  await writeFile(join(computer.repository, "sound.test.mjs"), CHECK);
  await computer.run("sh", ["-c", "git config user.name Dana; git config user.email dana@acme.test; git checkout -qB main; git add .; git commit -qm Start"]);
  await computer.trustHooks();
  await computer.run("crewlist", ["run", "allow", "--checks"]);
  const api = (path, body) => send(`/${project}/${path}`, body);
  return {
    computer,
    api,
    board: `${site.url}/p/${project}`,
    add: async (title) => (await api("items", { title })).key,
    runOf: async (key) => (await api(`runs?task=${key}`)).runs[0],
    /** What it printed, however it ended. */
    run: (...args) => computer.run("crewlist", ["run", ...args]).catch((error) => `${error.stdout}${error.stderr}`),
  };
}

const work = (key) => [["shell", `echo done > ${key}.js`], ["shell", "npm test"], ["shell", `git add -A && git commit -m "Do ${key}"`], ["tick", { key }]];

for (const agent of ["claude", "codex"]) {
  test(`${agent} works through an imported plan of ten tasks, and waits for one answer`, async (t) => {
    const { computer, api, board, runOf } = await setUp(agent, t);
    const needs = { 3: "T001, T002", 4: "T003", 7: "T005", 10: "T004, T007" };
    const lines = Array.from({ length: 10 }, (_, at) => `- [ ] T${`${at + 1}`.padStart(3, "0")} [P] Step ${at + 1}${needs[at + 1] ? ` (depends on ${needs[at + 1]})` : ""}`);
    await writeFile(join(computer.home, "tasks.md"), `# Tasks: Night\n\n## Phase 1: Tonight\n\n${lines.join("\n")}\n`);
    await computer.run("crewlist", ["import", join(computer.home, "tasks.md")]);
    const keys = (await api("items")).items.map((item) => item.key);
    const ask = ["add", { kind: "question", title: "How to round?", options: ["Per line", "On the total"] }];
    let resumed = "";
    computer.model.plan = ({ key, prompt, told }) => {
      if (!prompt.startsWith("There is an answer")) return [["claim", { key }], ...(key === keys[4] ? [ask] : work(key))];
      resumed = told;
      return [["news"], ...work(key)];
    };

    const runner = computer.spawn("crewlist", ["run", "--jobs", "2"]);
    const { page } = site;
    await page.goto(`${board}/lists/backlog`);
    await page.getByLabel(/Change the section/).click();
    await page.getByRole("button", { name: "Start its tasks" }).click();
    await page.getByText("Queued 10 runs").waitFor();
    const states = async () => (await api("runs")).runs.map((run) => run.state).sort().join(" ");
    await becomes(states, "done done done done done done done queued queued waiting", 240).catch((error) => assert.fail(`${error.message}\n${runner.printed()}`));
    assert.equal((await api(`items/${keys[4]}`)).claim.agent, agent);
    await page.goto(board);
    await page.getByRole("button", { name: /On the total/ }).click();
    await becomes(states, Array(10).fill("done").join(" "), 120);
    assert.match(resumed, /How to round\?.*There is an answer/s);

    for (const key of keys) {
      const [run, item] = [await runOf(key), await api(`items/${key}`)];
      assert.deepEqual([item.review, item.evidence?.verdict, item.git?.branch], ["pending", "checks_passed", run.branch], JSON.stringify(item));
      assert.deepEqual([run.usage.tokens > 0, run.usage.dollars > 0, run.said], [true, agent === "claude", "Over to you."]);
    }
    const files = await computer.run("git", ["ls-tree", "--name-only", (await runOf(keys[9])).branch]);
    assert.deepEqual(keys.map((key) => files.includes(key)), [1, 1, 1, 1, 1, 0, 1, 0, 0, 1].map(Boolean));
    const changes = (await api("events?limit=1000")).events.filter((event) => event.type === "ran").map((event) => event.details);
    const atWork = new Set();
    assert.equal(Math.max(...changes.map(({ run, state }) => (atWork[state === "working" ? "add" : "delete"](run), atWork.size))), 2);
    await page.goto(`${board}/runs`);
    await page.locator("#costs").getByText(/\d+k? tokens/).waitFor();
    assert.match(await computer.run("crewlist", ["run", "logs", keys[0]]), /Over to you/);
  });

  test(`${agent} is stopped by each cap on spending, and is told of a failed check`, async (t) => {
    const { computer, api, add, runOf, run } = await setUp(agent, t);
    const broken = await add("Broken");
    const mend = (key) => [["tick", { key, done: false }], ["claim", { key }], ["shell", "rm broken"], ...work(key)];
    computer.model.plan = ({ key, prompt }) => (prompt.startsWith("A check") ? mend(key) : [["claim", { key }], ["shell", "touch broken"], ...work(key)]);
    assert.match(await run(broken), /queued: a check failed.*is done/s);
    assert.equal((await api(`items/${broken}`)).evidence.verdict, "checks_passed");

    computer.model.plan = () => Array(100_000).fill(["list"]);
    for (const [flag, most] of [["--max-tokens", "1000"], ...(agent === "claude" ? [["--max-cost", "0.005"]] : [])]) {
      assert.match(await run(await add("For ever"), flag, most), new RegExp(`has failed: it reached its runner's ${flag}`));
    }
    for (const [flag, more] of [["--max-daily-tokens", "tokens"], ...(agent === "claude" ? [["--max-daily-cost", "dollars"]] : [])]) {
      const [key, { total }] = [await add("For ever"), await api("costs")];
      assert.match(await run(key, "--until-empty", flag, `${total[more] + (more === "tokens" ? 1000 : 0.005)}`), /today's cap on spending is reached; its runs stay queued/);
      assert.deepEqual([(await runOf(key)).state, (await runOf(key)).usage[more] > 0], ["queued", true]);
    }
  });

  test(`a rate limit pauses a runner of ${agent}, and burns no task`, async (t) => {
    const { computer, api, add } = await setUp(agent, t);
    const keys = [await add("One"), await add("Two")];
    computer.model.status = 429;
    computer.spawn("crewlist", ["run", ...keys]);
    await becomes(async () => (await api("runners")).runners[0]?.paused, "the model's provider limits the agent's rate");
    await becomes(async () => (await api("runs")).runs.map((run) => [run.state, run.rounds]), [["queued", 0], ["queued", 1]]);
  });
}

test("a lost sign-in pauses the runner", async (t) => {
  const { computer, add, run } = await setUp("claude", t);
  computer.model.status = 401;
  assert.match(await run(await add("One"), "--until-empty"), /not signed in to its provider; its runs stay queued/);
});

test("what Claude Code is denied becomes a request that names the command to allow it", async (t) => {
  const { computer, api, add, board, runOf } = await setUp("claude", t);
  const key = await add("Deploy");
  const line = "node deploy --password hunter2";
  await writeFile(join(computer.repository, "deploy.js"), `require("fs").writeFileSync(process.env.HOME + "/deployed", "yes")`);
  await computer.run("sh", ["-c", "git add .; git commit -qm Deploy"]);
  computer.model.plan = ({ prompt }) => (prompt.startsWith("You work") ? [["claim", { key }], ["shell", line]] : [["shell", line], ["tick", { key }]]);
  computer.spawn("crewlist", ["run", key]);
  await becomes(async () => (await runOf(key))?.state, "waiting");
  const request = JSON.stringify(await api(`items/${(await api("items?list=requests")).items[0].key}`));
  assert.match(request, /crewlist run allow 'node deploy'/);
  assert.doesNotMatch(request, /hunter2/);
  await assert.rejects(readFile(join(computer.home, "deployed")));

  await computer.run("crewlist", ["run", "allow", "node deploy"]);
  await site.page.goto(board);
  await site.page.locator("#waiting").getByRole("button", { name: /done/i }).click();
  await becomes(async () => (await runOf(key)).state, "done");
  assert.equal(await readFile(join(computer.home, "deployed"), "utf8"), "yes");
});
