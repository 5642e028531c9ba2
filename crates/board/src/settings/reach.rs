//! What a token or a connected app reaches now, which may be less than it was given.

use accounts::{
    Access, Membership, OrgRole, Scope,
    manage::{Connection, Token},
};
use maud::{Markup, html};

use super::roles::Roster;
use crate::{
    look,
    web::{PageError, SignedIn},
};

/// Whose eyes a list of credentials is for, with what tells how far their owners get.
pub enum Reader {
    Owner { orgs: Vec<Membership>, projects: Vec<Access> },
    Admin { org: String, roster: Roster },
}

pub struct Reach {
    pub words: String,
    /// The names of the orgs whose admins have revoked it.
    revoked_in: Vec<String>,
    /// No org is left in which it works.
    is_revoked: bool,
    /// Which rule of which orgs keeps it out, if one does.
    kept_out: Option<String>,
}

const NOTHING: &str = "Reaches no project";

impl Reader {
    pub async fn owner(visit: &SignedIn) -> Result<Self, PageError> {
        let (accounts, caller) = (visit.accounts(), &visit.caller);
        let orgs = accounts.memberships(caller).await?;
        Ok(Self::Owner { orgs, projects: accounts.projects(caller).await? })
    }

    pub fn token(&self, token: &Token) -> Reach {
        let path = token.org.as_ref().zip(token.project.as_ref());
        let paths = path.map(|(org, project)| vec![format!("{org}/{project}")]);
        let reach =
            self.reach(token.owner, token.org.as_deref(), paths.as_deref(), &token.revoked_in);
        reach.kept_out_of(&token.kept_out_of, "it is older than is allowed there")
    }

    pub fn app(&self, app: &Connection) -> Reach {
        let reach = self.reach(app.owner, None, app.projects.as_deref(), &app.revoked_in);
        reach.kept_out_of(
            &app.kept_out_of,
            &format!("apps from {} are not allowed there", app.origin),
        )
    }

    /// The credential is limited to the org `only_in`, or to `chosen` projects, or to neither.
    fn reach(
        &self,
        owner: lists::PersonId,
        only_in: Option<&str>,
        chosen: Option<&[String]>,
        revoked_in: &[String],
    ) -> Reach {
        let is_chosen = |path: &String| chosen.is_none_or(|chosen| chosen.contains(path));
        let listed = |mut paths: Vec<String>| {
            paths.retain(is_chosen);
            if paths.is_empty() { NOTHING.to_owned() } else { paths.join(", ") }
        };
        match self {
            Self::Admin { org, roster } => {
                let owner = roster.members.iter().find(|member| member.id == owner);
                let path = |slug: &str| format!("{org}/{slug}");
                let words = match owner {
                    Some(owner) if owner.role == OrgRole::Member => {
                        let own = roster.projects_of(owner);
                        listed(own.iter().map(|(project, _)| path(&project.slug)).collect())
                    }
                    _ if chosen.is_none() => format!("All of {org}"),
                    _ => listed(roster.projects.iter().map(|it| path(&it.slug)).collect()),
                };
                Reach { words, revoked_in: Vec::new(), is_revoked: false, kept_out: None }
            }
            Self::Owner { orgs, projects } => {
                let (closed, open): (Vec<_>, Vec<_>) = orgs
                    .iter()
                    .filter(|org| only_in.is_none_or(|slug| slug == org.slug))
                    .partition(|org| revoked_in.contains(&org.slug));
                let reached = projects.iter().map(Access::project);
                let reached = reached.filter(|it| open.iter().any(|org| org.org == it.org));
                let reached: Vec<_> = reached.map(|project| project.path()).collect();
                let words = match (open.as_slice(), chosen) {
                    ([org], None) if only_in.is_some() && org.role > OrgRole::Member => {
                        format!("All of {}", org.slug)
                    }
                    (_, None) if only_in.is_none() && closed.is_empty() => "All my projects".into(),
                    _ => listed(reached),
                };
                Reach {
                    words,
                    revoked_in: closed.iter().map(|org| org_name(org, orgs)).collect(),
                    is_revoked: open.is_empty() && !closed.is_empty(),
                    kept_out: None,
                }
            }
        }
    }
}

pub fn org_name(org: &Membership, all: &[Membership]) -> String {
    look::distinct(&org.name, &org.slug, all.iter().map(|other| other.name.as_str()))
}

impl Reach {
    fn kept_out_of(self, orgs: &[String], why: &str) -> Self {
        let words = format!("It does not work in {}: {why}.", orgs.join(" or "));
        Self { kept_out: (!orgs.is_empty()).then_some(words), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.words == NOTHING
    }

    /// Word of an admin's revocation or of a rule, if either stops it somewhere.
    pub fn warning(&self) -> Markup {
        html! {
            @if let Some(words) = &self.kept_out { p.hint.bad { (words) } }
            @if !self.revoked_in.is_empty() {
                p.hint.bad {
                    "An admin or a rule has shut it out of " (self.revoked_in.join(", "))
                    ". To work there again, connect anew."
                }
            }
        }
    }

    pub fn chip(&self, scope: Scope) -> Markup {
        html! { @if self.is_revoked { span.chip.bad { "Revoked" } } @else { span.chip { (scope) } } }
    }
}
