//! What an org's export has beside its projects. Like `archive`, it is a promise to every file ever
//! exported. None of it is a secret, and an import believes none of it further than an admin's form.

use chrono::NaiveDate;
use lists::{EventFilter, Time, figures};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Org {
    pub slug: String,
    pub name: String,
    pub members: Vec<Member>,
    /// Tells it from another under the same slug.
    pub id: String,
    pub exported_at: Time,
    pub invitations: Vec<Member>,
    pub webhooks: Vec<Webhook>,
    /// Its rules, sign-on, tokens, apps and forges. No import reads them.
    #[serde(skip_deserializing)]
    pub for_the_record: Value,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Member {
    pub name: String,
    /// None for a service account.
    pub email: Option<String>,
    pub role: String,
    pub projects: Vec<ProjectRole>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProjectRole {
    /// Its slug.
    pub project: String,
    pub role: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Webhook {
    /// Only its scheme and host, since the rest is often a secret.
    pub url: String,
    pub project: Option<String>,
    pub audit_log: bool,
    #[serde(flatten)]
    pub events: EventFilter,
}

/// An entry in one of the lists that follow the projects.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Record {
    Audit(Value),
    Usage(OfProject<Calls>),
    Figures(OfProject<Figures>),
}

impl Record {
    pub(crate) fn list(&self) -> &'static str {
        match self {
            Self::Audit(_) => "audit_log",
            Self::Usage(_) => "usage",
            Self::Figures(_) => "figures",
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct OfProject<T> {
    /// Its slug.
    pub project: String,
    /// Tells it from a deleted one of that slug.
    pub project_id: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub project_deleted: bool,
    #[serde(flatten)]
    pub row: T,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Calls {
    pub day: NaiveDate,
    pub agent: String,
    pub calls: i64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Figures {
    pub day: NaiveDate,
    /// A name, or empty for nobody.
    pub person: String,
    /// Tells them from a namesake.
    pub person_id: String,
    pub agent: String,
    #[serde(flatten)]
    pub counts: figures::Counts,
}

/// What an import keeps of an audit entry.
#[derive(Debug, Deserialize)]
pub struct AuditEntry {
    pub seq: i64,
    pub at: Time,
    pub action: String,
    pub target: String,
    pub details: serde_json::Map<String, Value>,
    pub actor: Named,
    pub address: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Named {
    pub name: String,
}
