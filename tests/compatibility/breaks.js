// For each contract: the changes that would break somebody who relies on the released one.
import { buildSchema, findBreakingChanges } from "graphql";

import { resolve, schemaBreaks, without } from "./schemas.js";

/** @typedef {import("./schemas.js").Json} Json */

/**
 * Compares what has a name in both, and reports what has lost its name.
 * @param {Json | undefined} old @param {Json | undefined} now @param {string} prefix
 * @param {(old: any, now: any, at: string) => string[]} compare
 */
function each(old = {}, now = {}, prefix, compare) {
  return Object.entries(old).flatMap(([name, was]) => {
    const at = `${prefix} ${name}`.trim();
    return name in now ? compare(was, now[name], at) : [`${at} is gone`];
  });
}

/** @param {Json} old @param {Json} now */
function tools(old, now) {
  return each(old, now, "", (were, are, address) =>
    each(were, are, address, (was, is, at) => [
      ...schemaBreaks("sends", { root: {}, schema: was.inputSchema }, { root: {}, schema: is.inputSchema }, at),
      // Clients run a read-only tool without asking.
      ...(was.annotations?.readOnlyHint && !is.annotations?.readOnlyHint ? [`${at} is no longer read-only`] : []),
    ]),
  );
}

/** @param {Json} old @param {Json} now */
function openapi(old, now) {
  /** @param {"sends" | "gets"} use @returns {(was: Json, is: Json, at: string) => string[]} */
  const schemas = (use) => (was, is, at) =>
    schemaBreaks(use, { root: old, schema: was.schema ?? {} }, { root: now, schema: is.schema ?? {} }, at);
  /** @param {Json} root @param {Json} operation @returns {Json} */
  const inputs = (root, { parameters = [], requestBody }) => {
    const resolved = /** @type {Json[]} */ (parameters).map((one) => resolve(root, one));
    const named = resolved.map((one) => [`${one.in} ${one.name}`, one]);
    return Object.fromEntries(requestBody ? [...named, ["body", resolve(root, requestBody)]] : named);
  };
  /** @param {Json} all */
  const required = (all) => Object.keys(all).filter((name) => all[name].required);

  return each(old.paths, now.paths, "", (were, are, path) =>
    each(were, are, path, (was, is, operation) => {
      const [sent, taken] = [inputs(old, was), inputs(now, is)];
      const successes = Object.fromEntries(Object.entries(was.responses).filter(([status]) => status < "400"));
      const errors = Object.fromEntries(Object.entries(was.responses).filter(([status]) => status >= "400" && is.responses[status]));
      return [
        ...without(required(taken), required(sent)).map((name) => `${operation} ${name} is now required`),
        ...each(sent, taken, operation, (before, after, at) =>
          before.content ? each(before.content, after.content, at, schemas("sends")) : schemas("sends")(before, after, at),
        ),
        ...each({ ...successes, ...errors }, is.responses, operation, (before, after, at) => [
          ...each(resolve(old, before).content, resolve(now, after).content, at, schemas("gets")),
          ...each(resolve(old, before).headers, resolve(now, after).headers, at, () => []),
        ]),
      ];
    }),
  );
}

/** @param {string} old @param {string} now */
function graphql(old, now) {
  return findBreakingChanges(buildSchema(old), buildSchema(now)).map((change) => change.description);
}

/** @param {Json} old @param {Json} now */
function commands(old, now) {
  return each(old, now, "", (was, is, command) => [
    ...without(is.required, was.required).map((name) => `${command} ${name} is now required`),
    ...each(was.arguments, is.arguments, command, (before, after, at) => [
      ...["takesValue", "short", "env", "default"]
        .filter((part) => before[part] !== undefined && before[part] !== after[part])
        .map((part) => `${at} has another ${part}`),
      ...(after.values ? without(before.values, after.values) : []).map((value) => `${at} no longer takes ${value}`),
    ]),
  ]);
}

export const breaks = { tools, openapi, graphql, commands };
