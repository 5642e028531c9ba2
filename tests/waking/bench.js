// From a question to its push, and from the tap to the agent's next turn: `npm run --prefix tests bench`.
import { setTimeout as pause } from "node:timers/promises";

import { becomes } from "../board/stage.js";
import { Computer } from "../rig/computer.js";
import { openSite } from "./site.js";

const ROUNDS = 40;
const TARGET_MS = 1000;
/** For the agent to be idle, and its program to wait. */
const SETTLE_MS = 1000;

/** @type {(name: string, times: number[]) => void} */
function report(name, times) {
  const [median, p95] = [0.5, 0.95].map((share) => times.toSorted((a, b) => a - b)[Math.floor(times.length * share)]);
  console.log(`| ${name} | ${median.toFixed(0)} ms | **${p95.toFixed(0)} ms** | ${p95 < TARGET_MS ? "yes" : "**no**"} |`);
  if (p95 >= TARGET_MS) process.exitCode = 1;
}

const site = await openSite();
try {
  await site.turnOnPush();
  console.log("| From, to | Median | p95 | Under 1 s |\n|---|---|---|---|");
  /** @type {number[]} */
  const toPush = [];
  for (const agent of /** @type {const} */ (["claude", "codex"])) {
    const [computer, toTurn] = [await Computer.setUp(agent, site), /** @type {number[]} */ ([])];
    try {
      let asked = 0;
      const question = () => {
        asked = performance.now();
        return { kind: "question", title: `At ${asked}?`, options: ["Yes", "No"] };
      };
      computer.model.script = Array.from({ length: ROUNDS }, () => [["news"], ["add", question]]);
      await computer.start();
      for (let round = 1; round <= ROUNDS; round++) {
        await computer.ends(round);
        const body = `At ${asked}?`;
        await becomes(async () => (await site.push.shown()).some((shown) => shown[1] === body), true);
        toPush.push(Number(site.push.pushes.find(({ post }) => post.body === body)?.at) - asked);
        await pause(SETTLE_MS);
        const tapped = performance.now();
        await site.push.tap("Yes");
        await computer.ends(round + 1);
        toTurn.push(computer.model.turns[round].began - tapped);
      }
    } finally {
      await computer.close();
    }
    report(`The tap, to ${agent}'s next request to its model`, toTurn);
  }
  report("The model's question, to the push service", toPush);
} finally {
  await site.close();
}
