// The official MCP clients, in the revisions with a session id and in the one without.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { Server } from "../rig/server.js";

let server;
before(async () => (server = await Server.start()));
after(() => server.close());

async function connect(client, Transport, path) {
  const requestInit = { headers: { Authorization: `Bearer ${server.token}` } };
  const transport = new Transport(new URL(path, server.url), { requestInit });
  await client.connect(transport);
  const call = async (name, args = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    const text = content.map((block) => block.text).join("\n");
    assert.equal(Boolean(isError), text.startsWith("Refused:"), text);
    return text;
  };
  return { client, transport, call };
}

const info = { name: "test-client", version: "1.0.0" };

test("the first TypeScript SDK keeps its claim over a restart, and frees it by DELETE", async () => {
  const one = await connect(new OldClient(info), OldTransport, "/p/local/work/mcp");
  const other = await connect(new OldClient(info), OldTransport, "/mcp");
  assert.equal(one.transport.protocolVersion, "2025-11-25");
  assert.match(one.client.getInstructions(), /claim/);
  assert.equal((await one.client.listTools()).tools.length, 13);
  assert.equal((await other.client.listTools()).tools.length, 15);

  const key = (await one.call("add", { title: "Export invoices" })).slice(0, 6);
  assert.match(await one.call("claim", { key }), /is yours/);
  await server.restart();
  assert.match(await other.call("claim", { key }), /^Refused: .* is claimed by test-client/);
  assert.match(await other.call("message", { to: key, text: "Nearly done?" }), /^Sent/);
  assert.match(await one.call("news"), /Message from test-client .*: Nearly done\?/);

  await one.transport.terminateSession();
  assert.match(await other.call("claim", { key }), /is yours/);
  await Promise.all([one.client.close(), other.client.close()]);
});

for (const [mode, revision] of [["legacy", "2025-11-25"], ["auto", "2026-07-28"]]) {
  test(`the second TypeScript SDK works in ${revision}`, async () => {
    const client = new Client(info, { versionNegotiation: { mode } });
    const { call } = await connect(client, StreamableHTTPClientTransport, "/mcp");
    assert.equal(client.getNegotiatedProtocolVersion(), revision);
    assert.equal((await client.listTools()).tools.length, 15);
    const key = (await call("add", { title: `TypeScript, ${mode}` })).slice(0, 6);
    const claimed = await call("claim", { key });
    assert.match(claimed, /is yours/);
    assert.equal(/Pass session/.test(claimed), mode === "auto");
    assert.match(await call("tick", { id: key }), /^Refused: .*use key/);
    assert.match(await call("tick", { key }), /is done/);
    await client.close();
  });

  test(`the Python SDK works in ${revision}`, async () => {
    const python = join(import.meta.dirname, "../.venv/bin/python");
    const args = [join(import.meta.dirname, "python_client.py"), `${server.url}/mcp`, mode];
    const { stdout } = await promisify(execFile)(python, args, { env: { CREWLIST_TOKEN: server.token } });
    const saw = JSON.parse(stdout);
    assert.deepEqual([saw.revision, saw.tools], [revision, 15]);
    assert.match(saw.claimed, /is yours/);
    assert.match(saw.refused, /^Refused: .*use key/);
    assert.match(saw.ticked, /is done/);
  });
}
