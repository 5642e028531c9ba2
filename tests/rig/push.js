// A stand-in for a browser's push service. Chromium's own can't be reached, so this one decrypts each
// push with an independent library, and hands it to the real service worker.
import assert from "node:assert/strict";
import { createECDH, createPublicKey, randomBytes, verify } from "node:crypto";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { buffer } from "node:stream/consumers";

import { listen } from "./balancer.js";

const ece = createRequire(import.meta.url)("http_ece");

export class PushService {
  url = "";
  /** @type {{ at: number, post: any }[]} */
  pushes = [];
  /** @type {unknown[]} What was wrong with any push. */
  errors = [];
  #keys = createECDH("prime256v1");
  #auth = randomBytes(16);
  #serverKey = "";
  /** @type {(data: string) => Promise<unknown>} */
  #deliver = () => Promise.resolve();
  /** @type {import("playwright-core").BrowserContext | undefined} */
  #browser;

  #server = createServer(async (request, response) => {
    try {
      const [body, at] = [await buffer(request), performance.now()];
      assert.ok(body.length <= 4096 && Number(request.headers.ttl) > 0);
      assert.equal(request.headers["content-encoding"], "aes128gcm");
      assert.match(`${request.headers.topic}`, /^[\w-]{1,32}$/);
      this.#checkVapid(request.headers.authorization ?? "");
      const data = `${ece.decrypt(body, { version: "aes128gcm", privateKey: this.#keys, authSecret: this.#auth })}`;
      this.pushes.push({ at, post: JSON.parse(data) });
      await this.#deliver(data);
      response.writeHead(201).end();
    } catch (error) {
      this.errors.push(error);
      response.writeHead(400).end();
    }
  });

  /** @param {string} header */
  #checkVapid(header) {
    const [, head, claims, signature, k] = header.match(/^vapid t=([^.]+)\.([^.]+)\.([^,]+), k=(.+)$/) ?? [];
    assert.equal(k, this.#serverKey);
    const point = Buffer.from(k, "base64url");
    const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString("base64url"));
    const key = createPublicKey({ format: "jwk", key: { kty: "EC", crv: "P-256", x, y } });
    assert.ok(verify("sha256", Buffer.from(`${head}.${claims}`), { key, dsaEncoding: "ieee-p1363" }, Buffer.from(signature, "base64url")));
    const { aud, exp, sub } = JSON.parse(`${Buffer.from(claims, "base64url")}`);
    const hoursLeft = (exp - Date.now() / 1000) / 3600;
    assert.ok(aud === this.url && hoursLeft > 0 && hoursLeft <= 24 && /^(mailto|https):/.test(sub));
  }

  /**
   * Makes the browser's subscriptions lead here.
   * @param {import("playwright-core").BrowserContext} browser
   * @param {string} origin
   */
  static async serve(browser, origin) {
    const service = new PushService();
    [service.url, service.#browser] = [await listen(service.#server), browser];
    const keys = { p256dh: service.#keys.generateKeys("base64url"), auth: service.#auth.toString("base64url") };
    await browser.grantPermissions(["notifications"], { origin });
    await browser.exposeFunction("serverKey", (/** @type {string | undefined} */ key) => (service.#serverKey = key ?? service.#serverKey));
    await browser.addInitScript((json) => {
      const { serverKey } = /** @type {any} */ (window);
      const subscription = { toJSON: () => json, unsubscribe: () => serverKey("") };
      Object.assign(window.PushManager?.prototype ?? {}, {
        subscribe: async (/** @type {any} */ options) => (await serverKey(options.applicationServerKey)) && subscription,
        getSubscription: async () => ((await serverKey()) ? subscription : null),
      });
    }, { endpoint: `${service.url}/browser`, keys });

    const devtools = await browser.newCDPSession(browser.pages()[0]);
    devtools.on("ServiceWorker.workerRegistrationUpdated", ({ registrations: [{ registrationId } = { registrationId: "" }] }) => {
      service.#deliver = (data) => devtools.send("ServiceWorker.deliverPushMessage", { origin, registrationId, data });
    });
    await devtools.send("ServiceWorker.enable");
    return service;
  }

  get #worker() {
    const worker = this.#browser?.serviceWorkers().at(-1);
    assert.ok(worker, "no service worker runs");
    return worker;
  }

  /** Each notification that Chromium shows: its title, its body and its buttons. */
  shown() {
    return this.#worker.evaluate(async () => {
      /** @type {any[]} Under the worker's own lock. */
      const all = await navigator.locks.request("notifications", () => /** @type {any} */ (self).registration.getNotifications());
      return all.map((it) => [it.title, it.body, ...it.actions.map((/** @type {any} */ action) => action.title)]);
    });
  }

  /**
   * Fires a notification's action in the service worker. Without a label, the last one again.
   * @param {string} [label]
   */
  tap(label) {
    return this.#worker.evaluate(async (label) => {
      const worker = /** @type {any} */ (self);
      for (const notification of await navigator.locks.request("notifications", () => worker.registration.getNotifications())) {
        const button = notification.actions.find((/** @type {any} */ it) => it.title === label);
        if (button) worker.tapped = { notification, action: button.action };
      }
      // Only the browser's own events may be extended.
      await new Promise((waitUntil) => worker.dispatchEvent(Object.assign(new worker.NotificationEvent("notificationclick", worker.tapped), { waitUntil })));
    }, label);
  }

  close() {
    this.#server.close().closeAllConnections();
    assert.deepEqual(this.errors, []);
  }
}
