//! The parts of the forges' answers that are read. Where GitHub and Gitea differ, both are taken.

use lists::{Time, text};
use serde::{Deserialize, de::IgnoredAny};

const LONGEST_NAME: usize = 250;
const LONGEST_LINK: usize = 2_000;

/// A name, fit to store and to show.
pub fn name(given: &str) -> String {
    text::shorten(&text::one_line(given), LONGEST_NAME)
}

/// An address, if it is one that a page may link to. Gitea gives those of its own Actions as paths.
pub fn link(given: &str, base: &str) -> Option<String> {
    let url = url::Url::parse(base).ok()?.join(Some(given).filter(|it| !it.is_empty())?).ok()?;
    (matches!(url.scheme(), "https" | "http") && url.as_str().len() <= LONGEST_LINK)
        .then(|| url.into())
}

#[derive(Clone, Deserialize)]
pub struct User {
    pub login: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
}

#[derive(Deserialize)]
pub struct Installation {
    pub id: i64,
    pub app_id: i64,
    pub account: Option<User>,
}

#[derive(Deserialize)]
pub struct Repository {
    pub id: i64,
    pub full_name: String,
    pub html_url: String,
    pub default_branch: String,
    #[serde(default)]
    pub permissions: Permissions,
}

#[derive(Default, Deserialize)]
pub struct Permissions {
    pub admin: bool,
}

#[derive(Deserialize)]
pub struct Permission {
    pub permission: String,
}

/// A list inside an object.
#[derive(Deserialize)]
pub struct Wrapped<T> {
    #[serde(alias = "check_runs", default = "Option::default")]
    pub statuses: Option<Vec<T>>,
}

#[derive(Deserialize)]
pub struct Pull {
    pub number: u32,
    pub html_url: String,
    pub title: String,
    pub body: Option<String>,
    pub user: Option<User>,
    pub state: String,
    #[serde(default)]
    pub draft: bool,
    pub updated_at: Time,
    pub closed_at: Option<Time>,
    pub merged_at: Option<Time>,
    pub head: Branch,
    pub base: Branch,
    pub additions: Option<u32>,
    pub deletions: Option<u32>,
}

#[derive(Deserialize)]
pub struct Branch {
    #[serde(rename = "ref")]
    pub name: String,
    pub label: Option<String>,
    pub sha: String,
    /// Missing once a fork is deleted.
    pub repo: Option<Repository>,
}

impl Branch {
    /// Gitea keeps a deleted branch's name only in its label.
    pub fn name(&self) -> String {
        name(
            self.label
                .as_ref()
                .filter(|_| self.name.starts_with("refs/pull/"))
                .unwrap_or(&self.name),
        )
    }
}

#[derive(Deserialize)]
pub struct Commit {
    pub sha: String,
}

#[derive(Deserialize)]
pub struct Status {
    pub context: String,
    #[serde(alias = "status")]
    pub state: String,
    pub target_url: Option<String>,
}

#[derive(Deserialize)]
pub struct CheckRun {
    pub id: i64,
    pub name: String,
    pub conclusion: Option<String>,
    pub html_url: Option<String>,
}

#[derive(Deserialize)]
pub struct Review {
    pub user: Option<User>,
    pub state: String,
    pub commit_id: Option<String>,
    #[serde(default)]
    pub dismissed: bool,
}

#[derive(Deserialize)]
pub struct Issue {
    pub number: u32,
    pub html_url: String,
    pub title: String,
    pub body: Option<String>,
    pub user: Option<User>,
    pub state: String,
    pub state_reason: Option<String>,
    pub closed_at: Option<Time>,
    pub labels: Option<Vec<Label>>,
    /// Set if it is a pull request.
    pub pull_request: Option<IgnoredAny>,
}

impl Issue {
    pub fn has_label(&self, label: &str) -> bool {
        self.labels.iter().flatten().any(|own| own.name.to_lowercase() == label.to_lowercase())
    }
}

#[derive(Deserialize)]
pub struct Label {
    pub name: String,
}

#[derive(Deserialize)]
pub struct Comment {
    pub body: Option<String>,
}
