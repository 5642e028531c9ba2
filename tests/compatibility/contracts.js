// Reads the contracts off the built binaries.
import { execFile } from "node:child_process";
import { promisify } from "node:util";

import { buildClientSchema, getIntrospectionQuery, printSchema } from "graphql";

import { built } from "../rig/server.js";
import { Caller } from "./caller.js";

/** @typedef {import("./schemas.js").Json} Json */

/** Each contract's file in a release's folder. */
export const FILES = { tools: "tools.json", openapi: "openapi.json", graphql: "admin.graphql", commands: "commands.json" };

/** @param {import("../rig/server.js").Server} server On a private Postgres, after its first start. */
export async function readContracts(server) {
  const token = await server.admin(["add-token", "--email", "me@crewlist.localhost", "--scope", "admin"]);
  const caller = new Caller(server.url, token, "local/work");
  /** @param {string} address */
  const tools = async (address) => {
    const listed = /** @type {Json[]} */ ((await caller.rpc(address, "tools/list", {})).tools);
    return Object.fromEntries(listed.map(({ name, inputSchema, annotations }) => [name, { inputSchema, annotations }]));
  };
  return {
    tools: { "/mcp": await tools("/mcp"), "/p/{org}/{project}/mcp": await tools("/p/local/work/mcp") },
    openapi: await caller.send("/openapi.json"),
    graphql: printSchema(buildClientSchema(await caller.graphql(getIntrospectionQuery()))),
    commands: { ...(await readCommands(["crewlist-server"])), ...(await readCommands(["crewlist"])) },
  };
}

/**
 * A command and all below it, from their help. What a command inherits is left out.
 * @param {string[]} words @param {Json} inherited @returns {Promise<Json>}
 */
export async function readCommands(words, inherited = {}) {
  const { stdout } = await promisify(execFile)(built(words[0]), [...words.slice(1), "--help"], { env: {} });
  const all = readArguments(stdout);
  const own = Object.entries(all).filter(([name, it]) => !(it.env && name in inherited) && name !== "--help");
  const usage = stdout.match(/^Usage: (.*)/m)?.[1] ?? "";
  let position = 0;
  const needed = usage.replace(/\[.*?\]/g, "").match(/--[\w-]+( <.*?>)?|<(?!COMMAND).*?>/g) ?? [];
  const required = needed.map((one) => (one.startsWith("<") ? `#${++position}` : one.split(" ")[0]));

  const commands = { [words.join(" ")]: { required, arguments: Object.fromEntries(own) } };
  const listed = stdout.match(/^Commands:\n((?: .*\n)+)/m)?.[1].match(/(?<=^ {2})[\w-]+/gm) ?? [];
  for (const name of listed.filter((name) => name !== "help")) {
    Object.assign(commands, await readCommands([...words, name], all));
  }
  return commands;
}

/** Flags go by their long name, and other arguments by their place: `#1`. @param {string} help @returns {Json} */
function readArguments(help) {
  let position = 0;
  const entries = help.split(/\n(?= {2}(?:-\w, --| {4}--|[<[]))/).slice(1);
  return Object.fromEntries(
    entries.map((entry) => {
      const text = entry.replace(/\s+/g, " ").trim();
      const [, short, long, value] = text.match(/^(?:(-\w), )?(--[\w-]+)(\[?[ =]\[?<)?/) ?? [];
      const facts = {
        takesValue: !long || Boolean(value),
        short,
        env: text.match(/\[env: (\w+)/)?.[1],
        // A default of several words is prose.
        default: text.match(/\[default: (\S+)\]/)?.[1],
        values: text.match(/\[possible values: (.*?)\]/)?.[1].split(", "),
      };
      return [long ?? `#${++position}`, facts];
    }),
  );
}
