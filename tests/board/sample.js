// A project in the middle of a working day, with something on every page. The work is made up.
import { edited, ran } from "./agent.js";

/** @param {import("./stage.js").Stage} stage */
export async function sampleProject(stage) {
  const { path, claude, codex } = await stage.project("Ledger");
  const now = (/** @type {object} */ more) => ({ section: "This week", ...more });
  const later = (/** @type {object} */ more) => ({ section: "Before the beta", ...more });

  const rounding = await claude.add("How should tax be rounded on an invoice?", {
    kind: "question",
    body: "The two ways differ by up to a cent a line, and `Invoice.total` has to match the PDF.",
    options: [
      "Per line: what most accounting packages do",
      "On the total: fewer stray cents",
      "A setting: about a day more",
    ],
    recommended: "1",
  });
  const domain = await codex.add("Verify the sending domain for invoice mail", {
    kind: "request",
    body: "1. Open the DNS settings of `ledger.example`.\n2. Add the two records in **docs/mail.md**.\n3. Press *Verify* at the mail provider.",
  });
  const dates = await codex.add("Which date format should exports use?", {
    kind: "question",
    options: ["ISO 8601: sorts as text", "The customer's locale: friendlier in a spreadsheet"],
    recommended: "1",
  });
  await codex.call("assume", { key: dates });

  const csv = await codex.add(
    "Export invoices as CSV",
    now({ needs: [dates], fields: { area: "exports" } }),
  );
  const retry = await claude.add(
    "Retry failed payment webhooks",
    now({ fields: { area: "payments", prio: "high" } }),
  );
  const refunds = await claude.add(
    "Partial refunds",
    now({
      fields: { prio: "urgent", area: "payments" },
      summary: "A refund is a credit note against one or more lines",
      body: "Keep the invoice as it was issued. A refund adds a **credit note** that points at its lines.\n\n- amounts are in minor units\n- never more than was paid",
      subtasks: [
        "Add the credit_notes table",
        "Refund through the payment provider",
        "Show refunds on the invoice",
      ],
    }),
  );
  const tax = await claude.add(
    "Compute tax on invoices",
    now({ needs: [rounding], fields: { prio: "high", area: "tax" } }),
  );
  const theme = await codex.add(
    "Dark theme for the customer portal",
    now({ fields: { area: "portal" } }),
  );
  await codex.add("Search customers by tax number", now({ fields: { area: "portal" } }));
  const pdf = await claude.add(
    "Print tax lines on the PDF",
    later({ needs: [tax], fields: { area: "tax" } }),
  );
  const report = await claude.add(
    "Quarterly tax report",
    later({ needs: [tax], fields: { area: "tax" } }),
  );
  const mail = await codex.add(
    "Send invoices by e-mail",
    later({ needs: [domain, pdf], fields: { area: "mail", prio: "high" } }),
  );
  await codex.add(
    "Remind customers of overdue invoices",
    later({ needs: [domain], fields: { area: "mail" } }),
  );
  await claude.add("Invite the first ten customers", later({ needs: [mail, report] }));
  await claude.add("Write the pricing page", later({ fields: { for: "you" } }));
  await codex.add(
    "Drop the legacy totals column",
    later({ fields: { prio: "low", area: "exports" } }),
  );
  await codex.call("lists", { name: "ideas" });
  await codex.add("Recurring invoices", { kind: "ideas" });
  await codex.add("Import from a spreadsheet", { kind: "ideas" });

  const pull = (/** @type {number} */ number, /** @type {object} */ ci) => ({
    state: "pushed",
    pull_request: { number, state: "open", url: `https://git.example/ledger/pull/${number}`, ci },
  });
  await codex.call("tick", {
    key: await codex.add("Document the export columns", now({})),
    note: "One table in `docs/exports.md`, with an example of each.",
  });
  await claude.finish(await claude.add("Cache exchange rates", later({})), {
    branch: "rates-cache",
    seen: [edited("src/rates.rs")],
    git: { state: "lost" },
  });
  await codex.finish(csv, {
    branch: "csv-export",
    seen: [
      edited("src/exports/csv.rs", "src/routes.rs", "tests/exports.rs"),
      ran("cargo test", "test", "failed", "1 failed, 211 passed"),
      ran("cargo test", "test", "passed", "212 passed"),
      ran("cargo clippy", "lint", "passed"),
    ],
    note: "Streams rows, so a year of invoices takes 40 MB less. Dates are ISO 8601, as assumed.",
    git: pull(41, { state: "green" }),
  });
  await claude.finish(retry, {
    branch: "webhook-retries",
    seen: [
      ran("cargo clippy", "lint", "passed"),
      edited("src/payments/retry.rs"),
      ran("cargo test payments", "test", "failed", "2 failed, 37 passed"),
    ],
    note: "Backs off for up to a day. A repeat is dropped by its event id; see `payments/retry.rs`.",
    git: pull(42, { state: "red", failing: ["test"] }),
  });
  await claude.report("partial-refunds");
  await codex.report("dark-theme");
  const first = (await claude.call("list", { key: refunds })).match(
    /(B-\w{4})@\w+ +Add the credit_notes/,
  )?.[1];
  await claude.call("tick", { key: first });
  await claude.call("claim", { key: refunds, force: true });
  await codex.call("claim", { key: theme });
  await codex.call("message", {
    to: refunds,
    text: "I am in portal/invoice.css until the theme is done.",
  });
  await claude.call("view", { name: "Sprint board", layout: "board", kind: "task" });
  await claude.call("view", {
    name: "By area",
    layout: "table",
    kind: "task",
    group_by: "area",
    columns: ["status", "prio", "section", "changed"],
  });
  await claude.call("view", {
    name: "Tax",
    layout: "list",
    fields: { area: "tax" },
    group_by: "section",
  });
  return { path, claude, codex, keys: { rounding, refunds, csv, dates, tax, retry } };
}
