// The whole loop, with real agents in a terminal and a real browser.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { becomes } from "../board/stage.js";
import { Computer } from "../rig/computer.js";
import { openSite } from "./site.js";

let site;
before(async () => {
  site = await openSite();
  await site.turnOnPush();
});
after(() => site.close());

async function computerFor(agent, t) {
  const computer = await Computer.setUp(agent, site);
  t.after(() => computer.close());
  return computer;
}

/** Runs `step`, and then waits for the program to begin one more wait. */
async function untilIdle(step) {
  await step();
  await becomes(async () => site.balancer.requests.findLast(({ path }) => /\/(wakes|mcp)$/.test(path)).path.endsWith("wakes"), true);
}

/** All that the model was told as the user's own words, or beside them. */
const asTheUser = (told) =>
  JSON.stringify(told.filter((it) => it.role && it.role !== "assistant").flatMap((it) => it.content ?? []).filter((it) => it.type !== "tool_result"));

for (const agent of ["claude", "codex"]) {
  test(`${agent} asks, a tap answers, and it goes on with no key pressed, also past a killed node`, async (t) => {
    const [computer, planner] = [await computerFor(agent, t), site.agent("planner")];
    const task = await planner.add(`Round the tax, ${agent}`);
    const question = (title) => ["add", { kind: "question", title, options: ["Per line: as others do", "On the total"] }];
    computer.model.script = [
      [["claim", { key: task }], question("How to round?")],
      [["list"], question("And for refunds?")],
      [["news"], ["tick", { key: task }]],
    ];
    await untilIdle(() => computer.start().then(() => computer.ends(1)));
    await becomes(() => site.push.shown(), [["Question in Work", "How to round?\nPer line: as others do", "Per line", "On the total"]]);
    assert.match(await computer.run("crewlist", ["doctor"]), /ok +Waking: on/);
    await site.push.tap("On the total");
    await untilIdle(() => computer.ends(2));
    const { told } = computer.model.turns[1];
    // `list` has a card for other hosts. These must still get its answer, and the news under it, as text.
    assert.match(JSON.stringify(told), /Crewlist has news for you: your question Q-\w{4} was answered.*backlog.*Round the tax.*Dana \(human\) answered.*On the total/);
    assert.doesNotMatch(asTheUser(told), /Dana \(human\) answered/);

    const holder = site.nodes.find((node) => node.url === site.waits().at(-1));
    await holder.stop("SIGKILL");
    site.balancer.nodes = site.balancer.nodes.filter((url) => url !== holder.url);
    t.after(() => holder.resume().then(() => site.balancer.nodes.push(holder.url)));
    await becomes(() => site.push.shown(), [["Question in Work", "And for refunds?\nPer line: as others do", "Per line", "On the total"]]);
    await site.push.tap("Per line");
    await computer.ends(3);
    assert.match(await planner.call("list", { key: task }), new RegExp(`Done by ${agent}`));
    await becomes(() => site.push.shown(), []);
  });
}

for (const agent of ["claude", "codex"]) {
  test(`a wait that ${agent} gives up uses up no answer, though the proxy keeps it open`, async (t) => {
    const computer = await computerFor(agent, t);
    const title = `Which way, ${agent}?`;
    computer.model.script = [[["add", { kind: "question", title, options: ["Left", "Right"] }], ["news", { wait: 45 }]], [["news"]]];
    const earlier = site.balancer.requests.length;
    const calls = async () => site.balancer.requests.slice(earlier).filter(({ path }) => path.endsWith("/mcp")).map(({ status }) => status);
    await computer.start();
    await becomes(calls, [200, undefined]);
    await becomes(async () => (await site.push.shown()).some((shown) => shown[1] === title), true);
    await computer.interrupt();
    await becomes(calls, [200, 200, 202]);
    await site.push.tap("Right");
    await computer.type("Go on");
    await computer.ends(2);
    assert.match(JSON.stringify(computer.model.turns[1].told), /Dana \(human\) answered[^"]*"Which way[^:]*: Right/);
  });
}

test("real agents that keep messaging each other stop at the bound, and the board says so", async (t) => {
  const computers = [await computerFor("claude", t), await computerFor("codex", t)];
  const [claude, codex] = computers;
  await untilIdle(() => codex.start().then(() => codex.ends(1)));
  for (const [{ model }, to] of [[claude, "codex"], [codex, "claude"]]) {
    model.script = Array.from({ length: 50 }, () => [["news"], ["message", { to, text: "And you?" }]]);
  }
  await site.page.goto("/p/local/work/agents");
  await claude.start();
  await site.page.getByText("Agents woke it 10 times in a row").waitFor({ timeout: 180_000 });
  await claude.ends(11);
  assert.equal(codex.model.ended, 11);
});

test("a run with one prompt ends, and a repository can switch waking off", async (t) => {
  const computer = await computerFor("claude", t);
  assert.match(await computer.run("claude", ["-p", "Hello"]), /Over to you/);

  await untilIdle(() => computer.start().then(() => computer.ends(2)));
  const waiters = async () => (await computer.run("ps", ["-eww", "-o", "args="])).split("\n").filter((line) => line.startsWith(`${computer.home}/bin/crewlist wait`));
  await becomes(async () => (await waiters()).length, 1);
  assert.match(await computer.run("crewlist", ["wake", "trust", "Sam@example.com"]), /and by sam@example.com/);
  assert.match(await computer.run("crewlist", ["wake", "off"]), /Waking is off/);
  await becomes(waiters, []);
});
