//! Who and what reaches a project, and what removing a member would do.

use accounts::manage;
use async_graphql::{Enum, ID, SimpleObject};
use lists::Time;

use super::Member;
use crate::paging::{CountedPage, Paging};

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "manage::ReacherKind")]
enum ReacherKind {
    Person,
    ServiceAccount,
    /// A person's browser.
    Login,
    Token,
    App,
    /// ntfy, Slack or a calendar.
    Channel,
    Runner,
    /// The credential of one run's agent.
    Run,
    Webhook,
    Forge,
    /// It reaches nothing until it is accepted.
    Invitation,
}

/// Someone or something that can see a project's work.
#[derive(SimpleObject)]
pub(crate) struct Reacher {
    kind: ReacherKind,
    id: ID,
    name: String,
    /// The member whom it is, or acts for.
    holder: Option<Member>,
    can_write: bool,
    /// It can change who reaches the project, or delete it.
    can_manage: bool,
    /// A sentence.
    why: String,
    /// The names of all who made it: directly, or by making a token that did.
    made_by: Vec<String>,
    created_at: Option<Time>,
    /// In any project, and right to within five minutes.
    last_used_at: Option<Time>,
}

impl Reacher {
    pub fn page(paging: &Paging, all: Vec<manage::Reacher>) -> CountedPage<Self> {
        paging.cut(all, |it| format!("{:02}-{:x}", it.kind as u8, it.id)).into_page(|it| Self {
            kind: it.kind.into(),
            id: it.id.into(),
            name: it.name,
            holder: it.holder.map(Member::from),
            can_write: it.can_write,
            can_manage: it.can_manage,
            why: it.why,
            made_by: it.made_by,
            created_at: it.created_at,
            last_used_at: it.last_used_at,
        })
    }
}

/// What removing a member would do.
#[derive(SimpleObject)]
pub(crate) struct Offboarding {
    member: Member,
    /// Where they have anything, by slug.
    projects: Vec<Workload>,
    /// The names of their own tokens and apps, which stop reaching the organisation.
    credentials: Vec<String>,
    /// What they made, which is closed unless it is kept. `madeBy` has the same with ids.
    made: Vec<String>,
    /// Who could take over all their tasks and questions.
    successors: Vec<Member>,
}

/// What is open and a member's in one project.
#[derive(SimpleObject)]
struct Workload {
    /// Its slug.
    project: String,
    tasks: i64,
    /// And requests.
    questions: i64,
    /// What their agents hold.
    claims: i64,
}

impl From<manage::Offboarding> for Offboarding {
    fn from(all: manage::Offboarding) -> Self {
        let workload = |it: manage::Workload| Workload {
            project: it.slug,
            tasks: it.tasks,
            questions: it.asks,
            claims: it.claims,
        };
        Self {
            member: all.member.into(),
            projects: all.projects.into_iter().map(workload).collect(),
            credentials: all
                .tokens
                .into_iter()
                .map(|it| it.name)
                .chain(all.apps.into_iter().map(|it| it.name))
                .collect(),
            made: all.made.iter().map(ToString::to_string).collect(),
            successors: all.successors.into_iter().map(Member::from).collect(),
        }
    }
}
