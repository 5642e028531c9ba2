//! Doing the work: claiming, ticking, answering, and telling other agents.

use std::collections::BTreeMap;

use lists::{Aim, Change, Key};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::{Answer, Body, InProject, Problem, Routes, json};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(claim_next))
        .routes(routes!(claim_item))
        .routes(routes!(tick_item))
        .routes(routes!(answer_question))
        .routes(routes!(assume_answer))
        .routes(routes!(send_message))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ClaimNext {
    /// Only a task in this section.
    section: Option<String>,
    /// Only a subtask of this key, at any depth, and then the task itself.
    #[schema(value_type = Option<String>)]
    parent: Option<Key>,
    /// Only a task with these values.
    fields: Option<BTreeMap<String, String>>,
}

/// Claim the next task
///
/// Takes the ready, unclaimed task that comes first. Two callers never get the same one.
#[utoipa::path(post, path = "/projects/{org}/{project}/claim", tag = "Work",
    request_body = Option<ClaimNext>,
    responses((status = 200, description = "The claimed task", body = json::ChangedItem),
        (status = 204, description = "No task is ready")))]
async fn claim_next(project: InProject, Body { form, bytes }: Body<ClaimNext>) -> Answer {
    let aim =
        Aim { section: form.section, parent: form.parent, fields: form.fields.unwrap_or_default() };
    let is_aimed = aim != Aim::default();
    let change =
        if is_aimed { Change::ClaimAmong(aim) } else { Change::Claim { key: None, force: false } };
    project.write(change, &bytes).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ClaimItem {
    /// Takes it even if it is held, waits, or is for someone else.
    force: Option<bool>,
    /// Lets it go instead.
    release: Option<bool>,
    /// With `release`: how far the work got, for whoever takes it over.
    note: Option<String>,
}

/// Claim an item, or let it go
#[utoipa::path(post, path = "/projects/{org}/{project}/items/{key}/claim", tag = "Work",
    request_body = Option<ClaimItem>,
    responses((status = 200, description = "The item as it now is", body = json::ChangedItem)))]
async fn claim_item(project: InProject, Body { form, bytes }: Body<ClaimItem>) -> Answer {
    let (key, force) = (Some(project.key()?), form.force.unwrap_or_default());
    let change = match (form.release, form.note.filter(|note| !note.trim().is_empty())) {
        (Some(true), note) => Change::Release { key, note, force },
        (_, Some(_)) => {
            let detail = "`note` goes with `release`. Claim without it, and post it to `notes`.";
            return Err(Problem::invalid(detail));
        }
        _ => Change::Claim { key, force },
    };
    project.write(change, &bytes).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Tick {
    /// What was done, or why it opens again.
    note: Option<String>,
    /// `false` opens it again.
    done: Option<bool>,
    /// Ticks it even if another session holds it, and its open subtasks with it.
    force: Option<bool>,
}

/// Mark an item done, or open it again
///
/// A person's note that this session has not read refuses a tick once, with `unheard_notes` and
/// the note in `detail`.
#[utoipa::path(post, path = "/projects/{org}/{project}/items/{key}/tick", tag = "Work",
    request_body = Option<Tick>,
    responses((status = 200, description = "The item as it now is", body = json::ChangedItem)))]
async fn tick_item(project: InProject, Body { form, bytes }: Body<Tick>) -> Answer {
    let (key, note) = (project.key()?, form.note);
    let change = match form.done {
        Some(false) => Change::Reopen { key, note },
        _ => Change::Tick { key, note, force: form.force.unwrap_or_default() },
    };
    project.write(change, &bytes).await
}

/// An option's number (from 1), label or text.
#[derive(Deserialize, ToSchema)]
#[serde(untagged, expecting = "expected an option's number, label or text")]
pub(super) enum OptionName {
    Number(i64),
    Text(String),
}

impl From<OptionName> for String {
    fn from(name: OptionName) -> Self {
        match name {
            OptionName::Number(number) => number.to_string(),
            OptionName::Text(text) => text,
        }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RelayedAnswer {
    /// An option, or free words.
    answer: OptionName,
}

/// Relay a person's answer
///
/// It is shown as relayed, and can't replace an answer given on the board.
#[utoipa::path(post, path = "/projects/{org}/{project}/items/{key}/answer", tag = "Work",
    request_body = RelayedAnswer,
    responses((status = 200, description = "The answered question", body = json::ChangedItem)))]
async fn answer_question(project: InProject, Body { form, bytes }: Body<RelayedAnswer>) -> Answer {
    let (key, answer) = (project.key()?, form.answer.into());
    project.write(Change::Answer { key, answer, resting: lists::Resting::Reopen }, &bytes).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Assumption {
    /// The recommended one by default.
    option: Option<OptionName>,
    why: Option<String>,
}

/// Assume an answer
///
/// The question stays open for a person, and the work that needs it goes on.
#[utoipa::path(post, path = "/projects/{org}/{project}/items/{key}/assume", tag = "Work",
    request_body = Option<Assumption>,
    responses((status = 200, description = "The question as it now is", body = json::ChangedItem)))]
async fn assume_answer(project: InProject, Body { form, bytes }: Body<Assumption>) -> Answer {
    let (key, option) = (project.key()?, form.option.map(String::from));
    project.write(Change::Assume { key, option, why: form.why }, &bytes).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Message {
    /// An item's key (whoever is on it), a session's id, an agent's or a person's name, `you` (the
    /// caller's own person), or `all` (every agent).
    #[schema(example = "all")]
    to: String,
    #[schema(min_length = 1)]
    text: String,
}

/// Message agents or a person
#[utoipa::path(post, path = "/projects/{org}/{project}/messages", tag = "Work",
    request_body = Message,
    responses((status = 200, description = "Who will hear it", body = json::Sent)))]
async fn send_message(project: InProject, Body { form, bytes }: Body<Message>) -> Answer {
    project.write(Change::Message { to: form.to, text: form.text }, &bytes).await
}
