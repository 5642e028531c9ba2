// One credential's way to every door. Any refusal throws.
import assert from "node:assert/strict";

export class Caller {
  #cookie = "";

  /** @param {string} url @param {string} token @param {string} project As `org/project`. @param {string} [agent] */
  constructor(url, token, project, agent = "script") {
    this.url = url;
    this.project = project;
    this.headers = { authorization: `Bearer ${token}`, "crewlist-session": agent, "crewlist-agent": agent };
  }

  /**
   * A path without a leading slash is under the project's REST address. With a body, it posts.
   * @param {string} path @param {unknown} [body] @returns {Promise<any>}
   */
  async send(path, body) {
    const url = this.url + (path.startsWith("/") ? path : `/api/v1/projects/${this.project}/${path}`);
    const headers = { ...this.headers, "content-type": "application/json" };
    const response = await fetch(url, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
    const text = await response.text();
    assert.ok(response.ok, `${path}: ${text}`);
    return text && JSON.parse(text);
  }

  /** @param {string} address @param {string} method @param {object} params */
  async rpc(address, method, params) {
    return (await this.send(address, { jsonrpc: "2.0", id: 1, method, params })).result;
  }

  /** Gives the first key in the answer. @param {string} name @param {object} args @returns {Promise<string>} */
  async tool(name, args) {
    const { isError, content } = await this.rpc(`/p/${this.project}/mcp`, "tools/call", { name, arguments: args });
    assert.ok(!isError, content[0].text);
    return content[0].text.match(/\b[A-Z]-[0-9a-z]{4}\b/)?.[0];
  }

  /** @param {string} query */
  async graphql(query) {
    const { data, errors } = await this.send("/graphql", { query });
    assert.equal(errors, undefined, JSON.stringify(errors));
    return data;
  }

  /** A page of the board; with fields, it sends them as a form. @param {string} path @param {Record<string, string>} [fields] */
  async page(path, fields) {
    const response = await fetch(this.url + path, {
      method: fields ? "POST" : "GET",
      headers: { cookie: this.#cookie, origin: this.url },
      body: fields && new URLSearchParams(fields),
      redirect: "manual",
    });
    assert.ok(response.status === 200 || (fields && response.status === 303), `${path}: ${response.status}`);
    this.#cookie = response.headers.getSetCookie()[0]?.split(";")[0] ?? this.#cookie;
    return response.text();
  }

  /** Connects an app by the device grant, as the person signed in. Gives its access token. */
  async connectApp() {
    const grant_type = "urn:ietf:params:oauth:grant-type:device_code";
    const app = { client_name: "Nightly report", grant_types: [grant_type, "refresh_token"] };
    const { client_id } = await this.send("/oauth/register", app);
    /** @param {string} path @param {Record<string, string>} fields */
    const post = async (path, fields) => (await fetch(this.url + path, { method: "POST", body: new URLSearchParams(fields) })).json();
    const { device_code, user_code } = await post("/oauth/device", { client_id });
    await this.page(`/device?user_code=${user_code}`, { decision: "allow", reach: "all" });
    const { access_token } = await post("/oauth/token", { client_id, device_code, grant_type });
    assert.ok(access_token);
    return access_token;
  }
}
