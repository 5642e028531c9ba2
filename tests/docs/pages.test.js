// The manual points only at what exists, and leaves out no page, command or setting.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";

import { readCommands } from "../compatibility/contracts.js";

const root = resolve(import.meta.dirname, "../..");
const listed = execFileSync("git", ["ls-files", ":(glob)*.md", ":(glob)*/*.md", "docs/*.md"], { cwd: root, encoding: "utf8" });
const pages = listed.trim().split("\n");
const text = (page) => readFileSync(resolve(root, page), "utf8");
const prose = (page) => text(page).replace(/^ *```[^]*?^ *```/gm, "");

/** As GitHub makes them. */
function anchors(page) {
  const headings = prose(page).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) => heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-"));
}

function resolves(page, link) {
  const [path, anchor] = link.split("#");
  const target = path ? join(root, dirname(page), path) : join(root, page);
  return existsSync(target) && (!anchor || anchors(target).includes(anchor));
}

test("every link within the project leads somewhere", () => {
  assert.ok(resolves("docs/deploying.md", "running.md#settings"));
  assert.ok(!resolves("docs/deploying.md", "running.md#nowhere") && !resolves("README.md", "running.md"));
  const dead = pages.flatMap((page) => {
    const links = prose(page).replace(/`[^`]*`/g, "").match(/(?<=\]\()(?!https?:|mailto:)[^)\s]+/g) ?? [];
    return links.filter((link) => !resolves(page, link)).map((link) => `${page}: ${link}`);
  });
  assert.deepEqual(dead, []);
});

test("every path of the project that a page names exists", () => {
  const named = /(?<=[`\s])(crates|services|scripts|deploy|migrations|openapi|load-tests|tests|docs)\/[\w./-]*[\w/](?=[`\s])/g;
  const missing = pages.flatMap((page) =>
    (text(page).match(named) ?? []).filter((path) => !path.endsWith("VERSION") && !existsSync(join(root, path))).map((path) => `${page}: ${path}`),
  );
  assert.deepEqual(missing, []);
});

test("the README lists every page", () => {
  assert.deepEqual(pages.filter((page) => page.startsWith("docs/") && !text("README.md").includes(`](${page})`)), []);
});

test("every command and setting is in the manual", async () => {
  const manual = pages.map(text).join("\n");
  const commands = { ...(await readCommands(["crewlist-server"])), ...(await readCommands(["crewlist"])) };
  const names = Object.entries(commands).flatMap(([command, { arguments: all }]) => [
    command.split(" ").at(-1),
    ...Object.values(all).flatMap(({ env }) => env ?? []),
  ]);
  assert.ok(names.includes("CREWLIST_LISTEN"));
  assert.deepEqual(names.filter((name) => !new RegExp(`\`[^\`\\n]*\\b${name}\\b[^\`\\n]*\``).test(manual)), []);
});
