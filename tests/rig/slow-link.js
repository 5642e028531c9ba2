// A link to a server on which a post arrives at once, and its answer only when the test lets it.
import { createServer, request } from "node:http";
import { buffer } from "node:stream/consumers";

import { listen } from "./balancer.js";

/**
 * @typedef {{ status: number, headers: import("node:http").IncomingHttpHeaders, body: Buffer }} Answer
 * @typedef {{ path: string, headers: string[], body: Buffer, answer: Promise<Answer> }} Post
 */

/** @type {(node: string, post: Omit<Post, "answer">) => Promise<Answer>} */
export function deliver(node, { path, headers, body }) {
  return new Promise((resolve, reject) => {
    const onward = request(node, { method: "POST", path, headers, agent: false }, (response) => {
      const { statusCode: status = 502, headers } = response;
      buffer(response).then((body) => resolve({ status, headers, body }), reject);
    });
    onward.on("error", reject).end(body);
  });
}

export class SlowLink {
  url = "";
  node = "";
  /** @type {Post[]} Since the last `hold`. */
  posts = [];
  release = () => {};
  #released = Promise.resolve();

  #server = createServer(async (incoming, outgoing) => {
    const { method, url: path = "/", rawHeaders: headers } = incoming;
    if (method !== "POST") {
      const onward = request(this.node, { method, path, headers, agent: false }, (response) => {
        response.pipe(outgoing.writeHead(response.statusCode ?? 502, response.rawHeaders));
      });
      outgoing.on("close", () => onward.destroy());
      return void onward.on("error", () => outgoing.destroy()).end();
    }
    try {
      const post = { path, headers, body: await buffer(incoming) };
      const answer = deliver(this.node, post);
      this.posts.push({ ...post, answer });
      const [{ status, headers: theirs, body }] = await Promise.all([answer, this.#released]);
      outgoing.writeHead(status, theirs).end(body);
    } catch {
      outgoing.destroy();
    }
  });

  /** @param {string} node */
  static async to(node) {
    const link = new SlowLink();
    [link.node, link.url] = [node, await listen(link.#server)];
    return link;
  }

  /** Keeps the answers to posts back until `release`. */
  hold() {
    this.release();
    this.posts = [];
    this.#released = new Promise((resolve) => (this.release = resolve));
  }

  close() {
    this.release();
    this.#server.close().closeAllConnections();
  }
}
