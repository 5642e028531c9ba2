//! The program's routes. Their bodies are the types of `evidence::wire`.

use axum::{Json, http::StatusCode};
use evidence::Unwatched;
use evidence::wire::{Batch, Branches, OLDEST_PROGRAM, Receipt, Status, Want};
use lists::{Outcome, Query, Seq};
use serde::Deserialize;
use tokio_util::sync::CancellationToken;
use tools::{Address, Reader};
use utoipa::IntoParams;
use utoipa_axum::routes;
use work::{Call, Presenter, ReplyContext, Reported, Worded};

use crate::{Body, InProject, Params, Problem, Routes, caller::header};

/// The most that an agent takes from a hook, in characters.
const ROOM: usize = 9_000;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(send_reports))
        .routes(routes!(list_branches, report_branches))
        .routes(routes!(get_status))
}

/// Report what a session did
///
/// For the `crewlist` program. Answers with the session's brief or news, if `want` asks for it.
#[utoipa::path(post, path = "/projects/{org}/{project}/reports", tag = "Program",
    request_body = Option<Batch>,
    responses((status = 200, description = "The server's time, and text for the agent", body = Receipt)))]
async fn send_reports(
    project: InProject,
    Body { form, bytes }: Body<Batch>,
) -> Result<Json<Receipt>, Problem> {
    let InProject { work, access, .. } = &project;
    let outdated = is_outdated(&project);
    let Reported { session, now } =
        work.report(access, project.identity(), &form, outdated).await??;
    let query = match form.want {
        Want::Nothing => return Ok(Json(Receipt { now, text: None })),
        Want::News => Query::News { wait: Default::default() },
        Want::Brief => Query::Items { filter: Default::default(), page: Default::default() },
    };
    let (command, retry) = (Ok(query.into()), project.retry(&bytes));
    let call = Call {
        access,
        session: &session,
        is_recalled: false,
        command,
        retry,
        cancel: CancellationToken::new(),
    };
    let text = work.call(call, &HookPresenter { public_url: work.accounts().public_url() }).await?;
    let upgrade = |brief| format!("Tell your human: {}\n{brief}", Unwatched::OldProgram.words());
    let text = if outdated && form.want == Want::Brief { text.map(upgrade) } else { text };
    Ok(Json(Receipt { now, text }))
}

fn is_outdated(project: &InProject) -> bool {
    let sender = header(&project.headers, "user-agent").unwrap_or_default();
    let Some(version) = sender.strip_prefix("crewlist/") else { return false };
    version.split('.').map(|number| number.parse().unwrap_or(0)).lt(OLDEST_PROGRAM)
}

/// An older program takes any later commit for the task's work.
fn refuse_if_outdated(project: &InProject) -> Result<(), Problem> {
    let detail = Unwatched::OldProgram.words();
    if is_outdated(project) {
        Err(Problem::new(StatusCode::CONFLICT, "program_outdated", detail))
    } else {
        Ok(())
    }
}

/// Words the brief or the news as the tools do. The rules are left for a tool's reply.
struct HookPresenter<'a> {
    public_url: &'a str,
}

impl Presenter for HookPresenter<'_> {
    type Reply = Option<String>;

    fn hears(&self) -> bool {
        true
    }

    fn tells_rules(&self) -> bool {
        false
    }

    fn is_deferred(&self) -> bool {
        true
    }

    fn word(&self, context: ReplyContext<'_>) -> Worded<Option<String>> {
        let project = &context.project.path();
        let reader = Reader {
            now: context.now,
            agent: context.me,
            project,
            address: Address::Project,
            public_url: self.public_url,
        };
        let to_tell = tools::Scene {
            result: context.result.as_ref(),
            from: None,
            rules_due: false,
            instructions: None,
            handed_out: None,
            unheard: context.news,
            elsewhere: &[],
            more: &[],
        };
        let (reply, told) = reader.reply_within(&to_tell, ROOM);
        let silent = matches!(context.result, Ok(Outcome::News)) && context.news.events.is_empty();
        Worded { reply: (!silent).then(|| reply.blocks.join("\n")), told }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct BranchQuery {
    /// The last `tick` of the page before.
    #[param(value_type = Option<i64>)]
    after: Option<Seq>,
    /// Gives the merged work instead, to look among it for what was reverted.
    merged: Option<bool>,
}

/// List the ticked work that follows git
///
/// For the `crewlist` program. An empty page is the last.
#[utoipa::path(get, path = "/projects/{org}/{project}/branches", tag = "Program", params(BranchQuery),
    responses((status = 200, description = "Up to 100 tasks, oldest tick first", body = Branches)))]
async fn list_branches(
    project: InProject,
    Params(query): Params<BranchQuery>,
) -> Result<Json<Branches>, Problem> {
    refuse_if_outdated(&project)?;
    let (after, merged) = (query.after.unwrap_or(0), query.merged.unwrap_or(false));
    Ok(Json(project.work.branches(&project.access, after, merged).await?))
}

/// Report what git shows of ticked work
///
/// For the `crewlist` program. The body is a page of the list, as it should now be.
#[utoipa::path(post, path = "/projects/{org}/{project}/branches", tag = "Program",
    request_body = Branches,
    responses((status = 204, description = "Taken in")))]
async fn report_branches(project: InProject, body: Body<Branches>) -> Result<StatusCode, Problem> {
    refuse_if_outdated(&project)?;
    project.work.report_branches(&project.access, &body.form, project.retry(&body.bytes)).await??;
    Ok(StatusCode::NO_CONTENT)
}

/// Read what the status line shows
///
/// For the `crewlist` program. It does not keep the session's claims alive.
#[utoipa::path(get, path = "/projects/{org}/{project}/status", tag = "Program",
    responses((status = 200, description = "What the session holds, and what waits for a person",
        body = Status)))]
async fn get_status(project: InProject) -> Result<Json<Status>, Problem> {
    Ok(Json(project.work.status(&project.access, &project.identity().key).await?))
}
