//! What the stand-in holds, and what people do there. Each change gives the delivery that tells of it.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    sync::LazyLock,
};

use chrono::{SecondsFormat, Utc};
use serde_json::{Value, json};

static EXAMPLES: LazyLock<Value> = LazyLock::new(|| {
    let package =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/node_modules/@octokit/webhooks-examples");
    let text = fs::read_to_string(format!("{package}/api.github.com/index.json"));
    serde_json::from_str(&text.expect("the examples, which `npm ci --prefix tests` installs"))
        .expect("JSON")
});

#[derive(Clone, Debug)]
pub struct Delivery {
    pub event: String,
    pub body: String,
}

/// One App, installed on `Codertocat/Hello-World`. Only `Codertocat` can write to that.
#[derive(Default)]
pub struct Hub {
    /// What is left of a limit of 5,000 requests.
    pub requests_left: u64,
    /// The method and address of each request under an installation's token.
    pub requests: Vec<String>,
    pub is_suspended: bool,
    pub name: String,
    pub pulls: BTreeMap<u64, Value>,
    pub issues: BTreeMap<u64, Value>,
    pub comments: HashMap<u64, Vec<Value>>,
    pub manifest: Value,
    pub(super) url: String,
    pub(super) commits: HashMap<u64, Vec<Value>>,
    pub(super) reviews: HashMap<u64, Vec<Value>>,
    /// By commit, and then by name.
    pub(super) statuses: HashMap<String, BTreeMap<String, Value>>,
    pub(super) check_runs: HashMap<String, BTreeMap<String, Value>>,
    serial: u64,
}

fn examples(event: &str) -> &'static [Value] {
    let found = EXAMPLES.as_array().into_iter().flatten().find(|it| it["name"] == event);
    found.and_then(|it| it["examples"].as_array()).expect("a known event")
}

fn example(event: &str, action: &str) -> Value {
    let all = examples(event);
    let mut found = all.iter().find(|it| it["action"] == action).unwrap_or(&all[0]).clone();
    if !action.is_empty() {
        found["action"] = action.into();
    }
    found
}

fn now() -> Value {
    Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true).into()
}

fn merge(into: &mut Value, changes: Value) {
    match changes {
        Value::Object(fields) => {
            fields.into_iter().for_each(|(name, value)| merge(&mut into[name], value));
        }
        value => *into = value,
    }
}

impl Hub {
    pub const INSTALLATION: u64 = 4242;
    pub const WRITER: &str = "Codertocat";

    pub(super) fn new(url: &str) -> Self {
        Self {
            url: url.into(),
            name: "Codertocat/Hello-World".into(),
            requests_left: 5_000,
            ..Self::default()
        }
    }

    pub fn hook_url(&self) -> String {
        self.manifest["hook_attributes"]["url"].as_str().expect("an App").to_owned()
    }

    pub(super) fn repository(&self) -> Value {
        let mut repository = examples("pull_request")[0]["repository"].clone();
        merge(
            &mut repository,
            json!({ "full_name": self.name, "html_url": format!("{}/{}", self.url, self.name) }),
        );
        repository
    }

    /// Every example of an event as it is published, but for the installation.
    pub fn published(&self, event: &str) -> Vec<Delivery> {
        let delivery = |example: &Value| {
            let mut body = example.clone();
            body["installation"]["id"] = Self::INSTALLATION.into();
            Delivery { event: event.into(), body: body.to_string() }
        };
        examples(event).iter().map(delivery).collect()
    }

    pub fn delivery(&self, event: &str, action: &str, changes: Value) -> Delivery {
        let mut body = example(event, action);
        merge(&mut body, json!({ "installation": { "id": Self::INSTALLATION } }));
        if body["repository"].is_object() {
            body["repository"] = self.repository();
        }
        merge(&mut body, changes);
        Delivery { event: event.into(), body: body.to_string() }
    }

    fn next(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    fn next_number(&self) -> u64 {
        self.pulls.keys().last().max(self.issues.keys().last()).map_or(1, |last| last + 1)
    }

    /// Anyone but the writer opens it from a fork.
    pub fn open_pull(&mut self, user: &str, branch: &str, body: &str) -> (u64, Delivery) {
        let (number, mut pull) =
            (self.next_number(), example("pull_request", "opened")["pull_request"].take());
        let url = format!("{}/{}/pull/{number}", self.url, self.name);
        merge(
            &mut pull,
            json!({ "number": number, "html_url": url, "body": body, "user": { "login": user }, "head": { "ref": branch } }),
        );
        if user != Self::WRITER {
            pull["head"]["repo"]["id"] = 1.into();
        }
        self.pulls.insert(number, pull);
        self.push(number);
        (number, self.change_pull(number, "opened", json!({})))
    }

    pub fn change_pull(&mut self, number: u64, action: &str, changes: Value) -> Delivery {
        let pull = self.pulls.get_mut(&number).expect("a pull request");
        merge(pull, changes);
        pull["updated_at"] = now();
        let changes = json!({ "number": number, "pull_request": pull });
        self.delivery("pull_request", action, changes)
    }

    pub fn push(&mut self, number: u64) -> Delivery {
        let commit = json!({ "sha": format!("{:040x}", self.next()) });
        self.commits.entry(number).or_default().push(commit.clone());
        self.change_pull(number, "synchronize", json!({ "head": commit }))
    }

    pub fn head(&self, number: u64) -> String {
        self.pulls[&number]["head"]["sha"].as_str().expect("a commit").to_owned()
    }

    pub fn close_pull(&mut self, number: u64, merged: bool) -> Delivery {
        let merged_at = if merged { now() } else { Value::Null };
        self.change_pull(number, "closed", json!({ "state": "closed", "closed_at": now(), "merged": merged, "merged_at": merged_at }))
    }

    pub fn set_status(&mut self, commit: &str, name: &str, state: &str) -> Delivery {
        let status = json!({ "sha": commit, "context": name, "state": state, "target_url": "https://ci.example/1" });
        self.statuses.entry(commit.into()).or_default().insert(name.into(), status.clone());
        self.delivery("status", "", status)
    }

    /// Without a conclusion it is still running.
    pub fn run_check(&mut self, commit: &str, name: &str, conclusion: Option<&str>) -> Delivery {
        let action = if conclusion.is_some() { "completed" } else { "created" };
        let mut run = example("check_run", action)["check_run"].take();
        merge(
            &mut run,
            json!({ "id": self.next(), "head_sha": commit, "name": name, "conclusion": conclusion }),
        );
        self.check_runs.entry(commit.into()).or_default().insert(name.into(), run.clone());
        self.delivery("check_run", action, json!({ "check_run": run }))
    }

    pub fn review(&mut self, number: u64, user: &str, state: &str) -> Delivery {
        let mut review = example("pull_request_review", "submitted")["review"].take();
        merge(
            &mut review,
            json!({ "user": { "login": user }, "state": state, "commit_id": self.head(number) }),
        );
        self.reviews.entry(number).or_default().push(review.clone());
        self.delivery(
            "pull_request_review",
            "submitted",
            json!({ "review": review, "pull_request": { "number": number } }),
        )
    }

    pub fn open_issue(&mut self, user: &str, title: &str, label: &str) -> (u64, Delivery) {
        let number = self.next_number();
        self.issues.insert(number, example("issues", "opened")["issue"].take());
        let url = format!("{}/{}/issues/{number}", self.url, self.name);
        let own = json!({ "number": number, "html_url": url, "title": title, "user": { "login": user }, "labels": [{ "name": label }] });
        (number, self.change_issue(number, "opened", own))
    }

    pub fn change_issue(&mut self, number: u64, action: &str, changes: Value) -> Delivery {
        let issue = self.issues.get_mut(&number).expect("an issue");
        merge(issue, changes);
        issue["closed_at"] = if issue["state"] == "closed" { now() } else { Value::Null };
        issue["updated_at"] = now();
        let changes = json!({ "issue": issue });
        self.delivery("issues", action, changes)
    }
}
