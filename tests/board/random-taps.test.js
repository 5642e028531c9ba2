// Random taps on pages that agents keep changing. None may act on an item, or a version of one,
// other than the one that was under the pointer when its press began.
//
// Each version has a title of its own, and the log has the title that an item had when a person
// acted on it. So the page's text and the log are enough to judge by.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";

import { becomes, Stage } from "./stage.js";

const SEED = Number(process.env.SEED ?? 14);
/** How many taps must have had an effect, on each page. */
const EFFECTS = 8;

let stage;
before(async () => (stage = await Stage.open({}, { arrivalsWait: true })));
after(() => stage.close());

/** Gives whole numbers below a bound. */
function randomFrom(seed) {
  return (bound) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * bound);
}

/** How an agent adds to each page, and how it makes a new version of what is there. */
const PAGES = {
  "Needs you": {
    rest: "",
    control: ".option",
    add: (agent, title) => agent.add(title, { kind: "question", options: ["Yes", "No"] }),
    revise: (agent, key, title) => agent.call("edit", { key, title }),
    remove: (agent, key) => agent.call("answer", { key, answer: "No" }),
  },
  "To review": {
    rest: "/review",
    control: ".approve",
    async add(agent, title) {
      const key = await agent.add(title);
      return agent.call("tick", { key }).then(() => key);
    },
    async revise(agent, key, title) {
      await agent.call("tick", { key, done: false });
      await agent.call("edit", { key, title });
      await agent.call("tick", { key });
    },
    remove: (agent, key) => agent.call("tick", { key, done: false }),
  },
  "a list": {
    rest: "/lists/backlog",
    control: "button.state",
    add: (agent, title) => agent.add(title),
    revise: (agent, key, title) => agent.call("edit", { key, title }),
    remove: (agent, key) => agent.call("tick", { key }),
  },
};

/** Runs in the page: notes what each press begins on, and what its release then sends. */
function watchPresses() {
  const presses = (window.presses = []);
  const began = ({ clientX, clientY }) => {
    const control = document.elementFromPoint(clientX, clientY)?.closest("#content button");
    const title = control?.closest("article, [data-key]")?.querySelector("a[data-item]");
    presses.push({ key: title?.dataset.item, title: title?.textContent, sent: [] });
  };
  addEventListener("pointerdown", began, { capture: true });
  addEventListener("submit", ({ target }) => presses.at(-1).sent.push(target.getAttribute("action")), { capture: true });
}

async function decisions(path) {
  const url = `${stage.server.url}/api/v1/projects/${path.slice(3)}/events?after=0&limit=1000`;
  const { events } = await (await fetch(url, { headers: { authorization: `Bearer ${stage.server.token}` } })).json();
  return events.filter((event) => event.actor.type === "person").map(({ item }) => `${item.key} ${item.title}`);
}

for (const [name, { rest, control, add, revise, remove }] of Object.entries(PAGES)) {
  test(`on ${name} (seed ${SEED})`, async (t) => {
    const { path, claude } = await stage.project();
    const [hand, crew] = [randomFrom(SEED), randomFrom(SEED + 1)];
    const page = await stage.visit(path + rest);
    await page.evaluate(watchPresses);
    // The link is uneven, so the page is often behind.
    const lag = randomFrom(SEED + 2);
    await page.route(`**${path + rest}`, (route) => pause(lag(400)).then(() => route.continue()));

    const keys = [];
    let [versions, isOver] = [0, false];
    const working = (async () => {
      while (!isOver) {
        const decided = await decisions(path);
        keys.splice(0, Infinity, ...keys.filter((key) => !decided.some((it) => it.startsWith(key))));
        const [deed, at, title] = [keys.length < 4 ? 0 : crew(4), crew(keys.length), `Version ${++versions}`];
        if (deed === 0) keys.push(await add(claude, title));
        // The person may have got there first, and then the agent is refused.
        else await (deed === 1 ? remove(claude, keys.splice(at, 1)[0]) : revise(claude, keys[at], title)).catch(() => {});
        await pause(crew(900));
      }
    })();

    try {
      for (let taps = 0; (await decisions(path)).length < EFFECTS; taps++) {
        assert.ok(taps < 400, "taps have stopped having effects");
        const boxes = await page.locator(`#content ${control}`).evaluateAll((all) => all.slice(0, 4).map((it) => it.getBoundingClientRect().toJSON()));
        const box = boxes[hand(boxes.length)];
        if (box) await page.mouse.move(box.x + box.width / 2, box.y + box.height / 2);
        await pause(hand(700));
        for (let presses = box ? 1 + hand(2) : 0; presses > 0; presses--) {
          await page.mouse.down();
          // Left to chance, the agent would seldom strike the very item that is being pressed.
          const key = hand(3) === 0 && (await page.evaluate(() => window.presses.at(-1).key));
          if (key) await revise(claude, key, `Version ${++versions}`).catch(() => {});
          await pause(hand(500));
          await page.mouse.up();
          await pause(150 + hand(250));
        }
        if (await page.locator("#panel").count()) await page.keyboard.press("Escape");
      }
    } finally {
      isOver = true;
      await working;
    }
    await becomes(() => page.locator("[aria-busy]").count(), 0);
    await page.unrouteAll({ behavior: "ignoreErrors" });

    const presses = await page.evaluate(() => window.presses);
    for (const { key, sent } of presses) {
      assert.ok(sent.length <= 1 && sent.every((action) => action.includes(`/${key}/`)), `a press on ${key} sent ${sent}`);
    }
    const aimedAt = presses.filter(({ sent }) => sent.length > 0).map(({ key, title }) => `${key} ${title}`);
    const decided = await decisions(path);
    assert.deepEqual(decided.filter((it) => !aimedAt.includes(it)), []);
    t.diagnostic(`${presses.length} presses, ${aimedAt.length} sent, ${decided.length} done, ${versions} changes by the agent`);
  });
}
