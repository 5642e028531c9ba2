// An SMTP server on loopback that keeps what it is sent.
import { EventEmitter, on, once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";

export async function openMailbox() {
  const arrivals = new EventEmitter();
  const letters = on(arrivals, "letter");
  const server = createServer((socket) => {
    /** @type {string[] | null} */
    let letter = null;
    socket.write("220 ready\r\n");
    const lines = createInterface({ input: socket, crlfDelay: Infinity });
    lines.on("error", () => socket.destroy());
    lines.on("line", (line) => {
      if (letter && line !== ".") return void letter.push(line);
      if (letter) arrivals.emit("letter", letter.join("\n"));
      letter = line === "DATA" ? [] : null;
      if (line === "QUIT") socket.end("221 bye\r\n");
      else socket.write(letter ? "354 go on\r\n" : "250 ok\r\n");
    });
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    settings: { CREWLIST_SMTP_URL: `smtp://127.0.0.1:${port}`, CREWLIST_MAIL_FROM: "crewlist@example.com" },
    /**
     * Waits for a letter with a one-time link to this page, and gives the link.
     * @param {string} page
     */
    async link(page) {
      for (;;) {
        const [letter] = (await letters.next()).value;
        const unfolded = letter.replaceAll("=\n", "").replaceAll("=3D", "=");
        const link = unfolded.match(new RegExp(`http\\S+/${page}\\?code=\\S+`));
        if (link) return link[0];
      }
    },
    close: () => void server.close(),
  };
}
