// The organisation that the docs' examples speak of, and a script that calls it.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";

/**
 * Makes `acme`, with the project `ledger` and the owner Dana, and gives her admin token.
 * @param {import("../rig/server.js").Server} server
 */
export async function foundAcme(server) {
  const email = "dana@acme.test";
  await server.admin(["add-user", "--email", email, "--name", "Dana", "--org", "acme"]);
  await server.admin(["add-project", "--org", "acme", "--name", "Ledger"]);
  return server.admin(["add-token", "--email", email, "--scope", "admin"]);
}

/**
 * Posts JSON that must be taken, and gives the answer's.
 * @param {string} url
 * @param {string} token
 * @param {object} body
 */
export async function post(url, token, body) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
  const answer = await response.json();
  assert.ok(response.ok && !answer.errors, JSON.stringify(answer));
  return answer;
}

/**
 * The fenced blocks of a page of the docs, in order.
 * @param {string} page
 */
export async function examples(page) {
  const text = await readFile(join(import.meta.dirname, "../../docs", page), "utf8");
  return [...text.matchAll(/^```(\w+)\n(.*?)^```/gms)].map(([, language, code]) => ({ language, code }));
}
