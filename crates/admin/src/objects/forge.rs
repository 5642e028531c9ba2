//! Connections to forges, and their repositories.

use accounts::manage::OrgAccess;
use async_graphql::{Enum, ID, SimpleObject};
use lists::Time;

use crate::visit::Visit;

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "forges::ForgeKind")]
enum ForgeKind {
    #[graphql(name = "GITHUB")]
    GitHub,
    /// Or Forgejo.
    Gitea,
}

/// A connection to GitHub, Gitea or Forgejo.
#[derive(SimpleObject)]
pub(crate) struct Forge {
    id: ID,
    kind: ForgeKind,
    url: String,
    /// The token's user, or where the App is installed.
    account: String,
    /// Whether it closes the issues of finished tasks.
    may_write: bool,
    /// Where the forge posts its webhooks.
    delivery_url: String,
    /// About when the last of those came.
    delivered_at: Option<Time>,
    /// The page on which an admin makes and installs the GitHub App. Null once that is done.
    setup_url: Option<String>,
    /// Why it is switched off.
    disabled_reason: Option<String>,
    /// Until when the forge's rate limit forbids any request.
    paused_until: Option<Time>,
    created_at: Time,
}

impl Forge {
    pub fn new(visit: &Visit, org: &OrgAccess, forge: forges::Forge) -> Self {
        let page = addresses::forge_page(&org.org().slug, forge.id, "");
        Self {
            id: forge.id.into(),
            kind: forge.kind.into(),
            delivery_url: visit.forges.delivery_url(org, &forge),
            setup_url: (!forge.is_set_up()).then(|| visit.accounts().url_of(&page)),
            url: forge.url,
            account: forge.account,
            may_write: forge.may_write,
            delivered_at: forge.delivered_at,
            disabled_reason: forge.disabled_reason,
            paused_until: forge.paused_until,
            created_at: forge.created_at,
        }
    }
}

/// A repository whose pull requests and issues go to a project.
#[derive(SimpleObject)]
pub(crate) struct Repository {
    id: ID,
    forge: ID,
    /// `owner/name`
    name: String,
    url: String,
    /// The project's slug.
    project: String,
    /// Issues with this label come in as tasks.
    issue_label: Option<String>,
    /// Nothing that Crewlist knows to have changed is yet to be read.
    caught_up: bool,
    /// Why something can't be read or written.
    failure: Option<String>,
    failing_since: Option<Time>,
}

impl From<forges::Repository> for Repository {
    fn from(repository: forges::Repository) -> Self {
        Self {
            id: repository.id.into(),
            forge: repository.forge.into(),
            name: repository.name,
            url: repository.url,
            project: repository.project,
            issue_label: repository.issue_label,
            caught_up: !repository.is_behind,
            failure: repository.failure,
            failing_since: repository.failing_since,
        }
    }
}
