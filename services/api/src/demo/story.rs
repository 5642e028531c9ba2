//! What the demo's agents do. The project, its files and its test runs are made up.

use std::{convert::Infallible, time::Duration};

use evidence::{
    Check, Kind,
    Outcome::{self, Failed, Passed},
    Run, Seen,
};
use serde_json::json;
use tokio::time::sleep;

use super::agent::Agent;
use crate::serve::say;

const TODO: &str = "\
## This week
- [x] Set up CI
- [ ] Export invoices as CSV
- [ ] Dark theme for the portal
- [ ] Retry failed payments
- [ ] Search customers by name
";

/// How the work on one task goes.
struct Part {
    title: &'static str,
    branch: &'static str,
    files: &'static [&'static str],
    /// Each run of the tests, with its counting line.
    runs: &'static [(Outcome, &'static str)],
    note: &'static str,
}

const PARTS: [Part; 6] = [
    Part {
        title: "Export invoices as CSV",
        branch: "csv-export",
        files: &["ledger/export.py", "tests/test_export.py"],
        runs: &[(Failed, "1 failed, 41 passed"), (Passed, "42 passed")],
        note: "Rows are streamed, and dates are ISO 8601.",
    },
    Part {
        title: "Dark theme for the portal",
        branch: "dark-theme",
        files: &["portal/theme.css"],
        runs: &[],
        note: "Follows the system's setting.",
    },
    Part {
        title: "Retry failed payments",
        branch: "payment-retries",
        files: &["ledger/payments.py"],
        runs: &[(Failed, "2 failed, 40 passed")],
        note: "Done, and all is well.",
    },
    Part {
        title: "Search customers by name",
        branch: "customer-search",
        files: &["ledger/customers.py", "tests/test_customers.py"],
        runs: &[(Passed, "45 passed")],
        note: "Ignores case and accents.",
    },
    Part {
        title: TAX,
        branch: "tax",
        files: &["ledger/tax.py", "tests/test_tax.py"],
        runs: &[(Passed, "51 passed")],
        note: "Rounds the way you chose.",
    },
    Part {
        title: MAIL,
        branch: "invoice-mail",
        files: &["ledger/mail.py"],
        runs: &[(Passed, "53 passed")],
        note: "Sends from the domain that you verified.",
    },
];
const TAX: &str = "Compute tax on invoices";
const MAIL: &str = "Send invoices by e-mail";

/// For a task that the person added.
const UNSCRIPTED: Part = Part {
    title: "",
    branch: "your-task",
    files: &[],
    runs: &[],
    note: "A script can only pretend to do this. Connect a real agent, and it will get done.",
};

pub(super) async fn plan(claude: &Agent) -> anyhow::Result<()> {
    claude.call("import", json!({ "text": TODO, "source": "TODO.md" })).await.map(drop)
}

/// Goes on for ever, since the person may answer, open a task again or add one at any time.
pub(super) async fn play(
    claude: &Agent,
    codex: &Agent,
    pace: Duration,
) -> anyhow::Result<Infallible> {
    let asks_first = async {
        ask(claude, pace).await?;
        work(claude, pace).await
    };
    tokio::select! {
        stopped = asks_first => stopped,
        stopped = work(codex, pace) => stopped,
    }
}

async fn ask(agent: &Agent, pace: Duration) -> anyhow::Result<()> {
    let question = json!({
        "kind": "question",
        "title": "How should tax be rounded?",
        "body": "The two ways differ by up to a cent a line. Pick one, and an agent goes on.",
        "options": ["Per line: what most accounting packages do", "On the total: fewer stray cents"],
        "recommended": "1",
    });
    let request = json!({
        "kind": "request",
        "title": "Verify the domain that sends invoices",
        "body": "This takes a person's login at the registrar. Here, just mark it done.",
    });
    for (asked, held_up) in [(question, TAX), (request, MAIL)] {
        sleep(pace).await;
        let asked = agent.call("add", asked).await?;
        let task = json!({ "title": held_up, "section": "Before the beta", "needs": asked.key() });
        agent.call("add", task).await?;
    }
    Ok(())
}

/// For a person who has just turned on notices: a question that they can answer from one.
pub(super) async fn ask_by_notice(agent: &Agent, pace: Duration) -> anyhow::Result<()> {
    let task = json!({ "title": "Set the invoices' font", "fields": { "for": "gemini" } });
    let task = agent.call("add", task).await?;
    agent.call("claim", json!({ "key": task.key() })).await?;
    let question = json!({ "kind": "question", "title": "Which font for invoices?", "options": ["Serif", "Sans"] });
    agent.call("add", question).await?;
    say(format_args!(
        "\nLook away from the board. Since you have just used it, the notice comes in half a minute.\n"
    ));
    agent.idle().await?;
    agent.call("news", json!({})).await?;
    sleep(pace).await;
    agent
        .call("tick", json!({ "key": task.key(), "note": "In the font that you chose." }))
        .await
        .map(drop)
}

/// A refusal, as after the person deleted the task, only moves the agent on to the next.
async fn work(agent: &Agent, pace: Duration) -> anyhow::Result<Infallible> {
    loop {
        sleep(pace / 2).await;
        let claimed = agent.call("claim", json!({})).await?;
        let Some(key) = claimed.key() else {
            agent.call("news", json!({ "wait": 45 })).await?;
            continue;
        };
        let part = PARTS.iter().find(|part| claimed.mentions(part.title)).unwrap_or(&UNSCRIPTED);
        agent.report(part.branch, part.seen()).await?;
        sleep(pace * 3).await;
        agent.call("tick", json!({ "key": key, "note": part.note })).await?;
    }
}

impl Part {
    fn seen(&self) -> Vec<Seen> {
        let edits = self
            .files
            .iter()
            .map(|&path| Seen::Edited { paths: vec![path.to_owned()], packages: Vec::new() });
        let runs = self.runs.iter().map(|&(outcome, line)| {
            let check = Check {
                command: "pytest".to_owned(),
                kind: Kind::Test,
                outcome,
                scope: None,
                content: None,
            };
            Seen::Run(Run { checks: vec![check], counting_line: Some(line.to_owned()) })
        });
        edits.chain(runs).collect()
    }
}
