// A stand-in for Slack, written from its documentation. Bolt judges the signatures that it makes.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

import { isValidSlackRequest } from "@slack/bolt";

import { listen } from "../rig/balancer.js";

const [TOKEN, SECRET] = ["xoxb-test", "a signing secret"];

export class Slack {
  url = "";
  /** @type {Map<string, any>} The messages that show, by their time. */
  messages = new Map();
  /** @type {string[]} What was said to whoever tapped. */
  responses = [];
  #sent = 0;

  #server = createServer(async (request, response) => {
    const body = /** @type {any} */ (await json(request));
    if (request.url === "/response") this.responses.push(body.blocks[0].text.text);
    const isKnown = request.headers.authorization === `Bearer ${TOKEN}`;
    response.end(JSON.stringify(isKnown ? this.#call(request.url ?? "", body) : { ok: false, error: "invalid_auth" }));
  });

  /** @type {(method: string, body: any) => object} */
  #call(method, body) {
    const ts = method === "/api/chat.postMessage" ? `1700000000.${++this.#sent}` : body.ts;
    // Only a new message may be addressed to a user. The rest need the conversation.
    if (body.ts && !(this.messages.has(ts) && body.channel.startsWith("D"))) return { ok: false, error: "message_not_found" };
    if (method === "/api/chat.delete") this.messages.delete(ts);
    else this.messages.set(ts, body);
    return { ok: true, channel: body.channel.replace(/^U/, "D"), ts };
  }

  static async start() {
    const slack = new Slack();
    slack.url = await listen(slack.#server);
    return slack;
  }

  get settings() {
    return { CREWLIST_SLACK_URL: this.url, CREWLIST_SLACK_BOT_TOKEN: TOKEN, CREWLIST_SLACK_SIGNING_SECRET: SECRET };
  }

  /**
   * Posts a form as Slack does, and checks that the server believes it exactly if Bolt does.
   * @type {(server: string, form: Record<string, string>, forgery?: { secret?: string, age?: number }) => Promise<string>}
   */
  async post(server, form, { secret = SECRET, age = 0 } = {}) {
    const [body, time] = [`${new URLSearchParams(form)}`, Math.floor(Date.now() / 1000) - age];
    const signature = `v0=${createHmac("sha256", secret).update(`v0:${time}:${body}`).digest("hex")}`;
    const signed = { "x-slack-signature": signature, "x-slack-request-timestamp": time };
    const headers = { ...signed, "x-slack-request-timestamp": `${time}`, "content-type": "application/x-www-form-urlencoded" };
    const response = await fetch(`${server}/slack`, { method: "POST", headers, body });
    assert.equal(response.status, isValidSlackRequest({ signingSecret: SECRET, body, headers: signed }) ? 200 : 401);
    return response.text();
  }

  /** @type {(button: object, user: string, team?: string) => { payload: string }} */
  tapOn(button, user, team = "T1") {
    const tap = { type: "block_actions", team: { id: team }, user: { id: user }, actions: [button], response_url: `${this.url}/response` };
    return { payload: JSON.stringify(tap) };
  }

  close() {
    this.#server.close().closeAllConnections();
  }
}
