// A scripted model for real Claude Code and Codex: it makes the tool calls that a test has lined up.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

import { listen } from "./balancer.js";

/**
 * A call to one of Crewlist's tools, or `shell` with a line. Its arguments may be made from all that the model has been told.
 * @typedef {[string, (object | ((told: string) => object))?]} Call
 */

const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };

/** @type {(id: number, call?: [string, object]) => { type: string, [more: string]: unknown }[]} */
function anthropic(id, call) {
  const isShell = call?.[0] === "shell";
  const [block, delta] = call
    ? [
        { type: "tool_use", id: `toolu_${id}`, name: isShell ? "Bash" : `mcp__crewlist__${call[0]}`, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(isShell ? { command: call[1] } : call[1]) },
      ]
    : [{ type: "text", text: "" }, { type: "text_delta", text: "Over to you." }];
  return [
    { type: "message_start", message: { id: `msg_${id}`, type: "message", role: "assistant", model: "claude-sonnet-4-5", content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

/** Codex's models reach tools through JavaScript. @type {typeof anthropic} */
function openai(id, call) {
  const [tool, values] = call?.[0] === "shell" ? ["exec_command", { cmd: call[1], login: false }] : [`mcp__crewlist__${call?.[0]}`, call?.[1]];
  const item = call
    ? { type: "custom_tool_call", name: "exec", call_id: `call_${id}`, input: `text(await tools.${tool}(${JSON.stringify(values)}));` }
    : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Over to you." }] };
  return [
    { type: "response.created", response: { id: `resp_${id}` } },
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { id: `resp_${id}`, usage } },
  ];
}

/** How a runner's prompts begin. */
const PROMPT = /You work unattended|There is an answer for you|A check has failed on|Call news, and list with|You ended your turn/g;

export class Model {
  url = "";
  /** What every request is refused with, if anything. */
  status = 0;
  /**
   * In place of a script, for conversations that overlap: the calls that follow a runner's prompt.
   * @type {((turn: { key: string, prompt: string, told: string }) => [string, object?][]) | undefined}
   */
  plan;
  /** @type {Call[][]} The calls of each turn to come. A turn with none lined up just ends. */
  script = [];
  /** @type {{ began: number, told: any[], isOver: boolean }[]} With the conversation as it last stood. */
  turns = [];
  /** @type {Call[]} */
  #calls = [];
  #requests = 0;

  #server = createServer(async (request, response) => {
    const events = { "/v1/messages": anthropic, "/v1/responses": openai }[request.url?.split("?")[0] ?? ""];
    if (!events || request.method !== "POST") return void response.writeHead(404).end();
    const body = /** @type {any} */ (await json(request));
    if (this.status) return void response.writeHead(this.status, { "Content-Type": "application/json" }).end(JSON.stringify({ error: { message: "Refused" } }));
    // An agent also asks for titles and the like, and then offers no tools or wants a fixed form.
    const isTurn = events === anthropic ? body.tools?.length > 0 : !body.text?.format;
    const call = isTurn ? this.#next(body.messages ?? body.input) : undefined;
    const lines = events(++this.#requests, call).map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.writeHead(200, { "Content-Type": "text/event-stream" }).end(lines.join(""));
  });

  static async start() {
    const model = new Model();
    model.url = await listen(model.#server);
    return model;
  }

  /** @type {(told: any[]) => [string, object] | undefined} */
  #next(told) {
    if (this.plan) {
      const all = JSON.stringify(told);
      const prompt = all.slice([...all.matchAll(PROMPT)].at(-1)?.index);
      const made = prompt.match(/"type":"(tool_use|custom_tool_call)"/g)?.length ?? 0;
      const call = this.plan({ key: `${prompt.match(/B-\w{4}/)}`, prompt, told: all })[made];
      return call && [call[0], call[1] ?? {}];
    }
    if (this.turns.at(-1)?.isOver ?? true) {
      this.turns.push({ began: performance.now(), told, isOver: false });
      this.#calls = this.script.shift() ?? [];
    }
    const call = this.#calls.shift();
    Object.assign(this.turns[this.turns.length - 1], { told, isOver: !call });
    if (!call) return undefined;
    const [tool, values = {}] = call;
    return [tool, typeof values === "function" ? values(JSON.stringify(told)) : values];
  }

  get ended() {
    return this.turns.filter((turn) => turn.isOver).length;
  }

  close() {
    this.#server.close().closeAllConnections();
  }
}
