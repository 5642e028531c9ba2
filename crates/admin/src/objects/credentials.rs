//! Tokens and connected apps.

use accounts::manage::{self, Connection};
use async_graphql::{Enum, ID, SimpleObject};
use lists::Time;

use crate::paging::{CountedPage, Paging, by_age};

/// Each scope includes the ones before it.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "accounts::Scope")]
pub(crate) enum Scope {
    Read,
    Write,
    /// Opens this API, as far as the owner's role goes.
    Admin,
}

/// An API token that has not been revoked.
#[derive(SimpleObject)]
pub(crate) struct Token {
    id: ID,
    name: String,
    scope: Scope,
    owner_id: ID,
    owner_name: String,
    /// The slug of the one organisation that it reaches. Null if it reaches all its owner's.
    org: Option<String>,
    /// The slug of the one project that it reaches, if it is limited to one.
    project: Option<String>,
    created_at: Time,
    expires_at: Option<Time>,
    /// Right to within five minutes.
    last_used_at: Option<Time>,
    /// Why it does not work for now. `resumeToken` switches it on again.
    paused_reason: Option<String>,
    /// The slugs of the organisations whose admins have revoked it there. Only its owner is told.
    revoked_in: Vec<String>,
    /// The slugs of the organisations whose rules keep it out. An admin is told only of their own.
    kept_out_of: Vec<String>,
}

impl Token {
    pub fn page(paging: &Paging, tokens: Vec<manage::Token>) -> CountedPage<Self> {
        paging.cut(tokens, |token| by_age(token.created_at, token.id.0)).into_page(Self::from)
    }
}

impl From<manage::Token> for Token {
    fn from(token: manage::Token) -> Self {
        Self {
            id: token.id.into(),
            name: token.name,
            scope: token.scope.into(),
            owner_id: token.owner.into(),
            owner_name: token.owner_name,
            org: token.org,
            project: token.project,
            created_at: token.created_at,
            expires_at: token.expires_at,
            last_used_at: token.last_used_at,
            paused_reason: token.paused_reason,
            revoked_in: token.revoked_in,
            kept_out_of: token.kept_out_of,
        }
    }
}

/// An app that someone has connected by OAuth.
#[derive(SimpleObject)]
pub(crate) struct ConnectedApp {
    id: ID,
    /// What the app calls itself.
    name: String,
    client_id: String,
    /// The host that stands behind it, or `local`. An organisation allows apps by this.
    origin: String,
    scope: Scope,
    owner_id: ID,
    owner_name: String,
    /// The chosen projects that the caller can see, as `org/project`. Null for all its owner's.
    projects: Option<Vec<String>>,
    created_at: Time,
    /// Right to within five minutes.
    last_used_at: Option<Time>,
    /// The slugs of the organisations whose admins have revoked it there. Only its owner is told.
    revoked_in: Vec<String>,
    /// The slugs of the organisations whose rules keep it out. An admin is told only of their own.
    kept_out_of: Vec<String>,
}

impl ConnectedApp {
    pub fn page(paging: &Paging, apps: Vec<Connection>) -> CountedPage<Self> {
        paging.cut(apps, |app| by_age(app.created_at, app.id.0)).into_page(|app| Self {
            id: app.id.into(),
            name: app.name,
            client_id: app.client_id,
            origin: app.origin,
            scope: app.scope.into(),
            owner_id: app.owner.into(),
            owner_name: app.owner_name,
            projects: app.projects,
            created_at: app.created_at,
            last_used_at: app.last_used_at,
            revoked_in: app.revoked_in,
            kept_out_of: app.kept_out_of,
        })
    }
}
