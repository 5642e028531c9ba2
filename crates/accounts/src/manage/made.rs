//! What a person or a token has made that lets someone in or events out, and closing it.

use std::fmt;

use lists::{OrgId, PersonId, Time};
use serde_json::json;
use store::{
    Directory,
    directory::{Author, NewAuditEntry},
    forges::Forge,
    manage::Maker,
};

use super::{OpenInvitation, Token, Webhook, tokens, webhooks};
use crate::{Fault, Membership, OrgRole, Reach, manage::Connection};

#[derive(Clone, Debug)]
pub enum Made {
    Token(Token),
    App(Connection),
    /// An identity at an outside provider, under the provider's key.
    SignIn {
        person: PersonId,
        key: String,
        label: String,
    },
    /// An identity at an org's provider, under an address that is not the account's.
    OrgSignIn {
        person: PersonId,
        org: OrgId,
        slug: String,
        email: String,
    },
    Webhook {
        org: OrgId,
        slug: String,
        webhook: Webhook,
    },
    Forge {
        org: OrgId,
        slug: String,
        forge: Forge,
    },
    Invitation {
        org: OrgId,
        slug: String,
        invitation: OpenInvitation,
    },
}

/// What is to go on working.
#[derive(Clone, Debug)]
pub enum Keep {
    All,
    /// By [`Made::id`].
    Only(Vec<String>),
}

impl Keep {
    pub const NOTHING: Self = Self::Only(Vec::new());

    pub fn keeps(&self, made: &Made) -> bool {
        match self {
            Self::All => true,
            Self::Only(ids) => ids.contains(&made.id()),
        }
    }
}

impl From<bool> for Keep {
    fn from(all: bool) -> Self {
        if all { Self::All } else { Self::NOTHING }
    }
}

impl Made {
    pub fn id(&self) -> String {
        match self {
            Self::Token(token) => token.id.to_string(),
            Self::App(app) => app.id.to_string(),
            Self::SignIn { key, .. } => key.clone(),
            Self::OrgSignIn { org, .. } => org.to_string(),
            Self::Webhook { webhook, .. } => webhook.id.to_string(),
            Self::Forge { forge, .. } => forge.id.to_string(),
            Self::Invitation { invitation, .. } => invitation.id.to_string(),
        }
    }

    pub fn created_at(&self) -> Option<Time> {
        match self {
            Self::Token(token) => Some(token.created_at),
            Self::App(app) => Some(app.created_at),
            Self::SignIn { .. } | Self::OrgSignIn { .. } => None,
            Self::Webhook { webhook, .. } => Some(webhook.created_at),
            Self::Forge { forge, .. } => Some(forge.created_at),
            Self::Invitation { invitation, .. } => Some(invitation.created_at),
        }
    }

    pub fn last_used_at(&self) -> Option<Time> {
        match self {
            Self::Token(token) => token.last_used_at,
            Self::App(app) => app.last_used_at,
            _ => None,
        }
    }

    /// An invitation can't be kept on its own: it is as quickly made again, under a new link.
    pub fn is_invitation(&self) -> bool {
        matches!(self, Self::Invitation { .. })
    }
}

impl fmt::Display for Made {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Token(token) if token.of_service_account => {
                let org = token.org.as_deref().unwrap_or_default();
                write!(f, "Token \"{}\" of {} in {org}", token.name, token.owner_name)
            }
            Self::Token(token) => write!(f, "Token \"{}\"", token.name),
            Self::App(app) => write!(f, "App \"{}\"", app.name),
            Self::SignIn { label, .. } => write!(f, "Sign-in with {label}"),
            Self::OrgSignIn { slug, email, .. } => write!(f, "Single sign-on to {slug} as {email}"),
            Self::Webhook { slug, webhook, .. } => {
                write!(f, "Webhook of {slug} to {}", webhooks::host(webhook))
            }
            Self::Forge { slug, forge, .. } => {
                write!(f, "Connection of {slug} to {}", forge.host())
            }
            Self::Invitation { slug, invitation, .. } => {
                write!(f, "Invitation of {} to {slug}", invitation.email)
            }
        }
    }
}

/// What `maker` made that is open in an org. A person's own tokens are not among it.
pub async fn in_org(
    directory: &mut Directory,
    org: OrgId,
    slug: &str,
    maker: Maker,
) -> Result<Vec<Made>, Fault> {
    directory.enter(org).await?;
    let now = directory.now().await?;
    let mut tokens = directory.org_tokens().await?;
    tokens.retain(|token| token.makers.include(maker) && !token.has_expired(now));
    if let Maker::Person(person) = maker {
        tokens
            .retain(|it| it.of_service_account && it.owner != person && it.paused_reason.is_none());
    }
    let mut made: Vec<_> = tokens.into_iter().map(Made::Token).collect();
    for webhook in directory.webhooks().await? {
        if webhook.makers.include(maker) && webhook.disabled_reason.is_none() {
            made.push(Made::Webhook { org, slug: slug.to_owned(), webhook });
        }
    }
    for forge in directory.forges().await? {
        if forge.makers.include(maker) && forge.disabled_reason.is_none() {
            made.push(Made::Forge { org, slug: slug.to_owned(), forge });
        }
    }
    for invitation in directory.open_invitations().await? {
        if invitation.makers.include(maker) {
            made.push(Made::Invitation { org, slug: slug.to_owned(), invitation });
        }
    }
    Ok(made)
}

/// The same in every org that `person` is an admin of, less their own tokens. What they made in
/// any other was closed, or kept by its admins, when they ceased to be one.
pub async fn in_orgs_of(
    directory: &mut Directory,
    person: PersonId,
    maker: Maker,
    looked_at: impl Fn(OrgId) -> bool,
) -> Result<Vec<Made>, Fault> {
    directory.identify(person).await?;
    let mut made = Vec::new();
    for Membership { org, slug, role, .. } in directory.memberships().await? {
        if role >= OrgRole::Admin && looked_at(org) {
            made.extend(in_org(directory, org, &slug, maker).await?);
        }
    }
    made.retain(|made| !matches!(made, Made::Token(token) if token.owner == person));
    Ok(made)
}

/// Why things are closed, and on whose word. Each gets an audit entry of its own.
pub struct Closing {
    pub by: Author,
    pub maker: Maker,
    /// A sentence, shown beside what can be switched on again.
    pub reason: String,
    /// Set when an admin closes them, whose word ends at their org.
    pub within: Option<OrgId>,
}

impl Closing {
    /// The transaction must hold the locks of the orgs concerned.
    pub async fn close(&self, directory: &mut Directory, all: &[Made]) -> Result<(), Fault> {
        for made in all {
            let by = self.by.clone();
            match made {
                Made::Token(token) => self.close_token(directory, token).await?,
                Made::App(app) => {
                    let details = json!({ "scope": app.scope, "for": app.owner_name });
                    let entry = by.did("connection.revoke", &app.name).with(details);
                    directory.audit_person(app.owner, &app.reach(), &self.explain(entry)).await?;
                    directory.revoke_credential(app.id).await?;
                }
                Made::SignIn { person, key, label } => {
                    let entry = self.explain(by.did("identity.remove", label));
                    directory.audit_person(*person, &Reach::All, &entry).await?;
                    directory.delete_identities(key, *person).await?;
                }
                Made::OrgSignIn { person, org, email, .. } => {
                    directory.audit(*org, &self.explain(by.did("sso.unlink", email))).await?;
                    directory.delete_org_identity(*person).await?;
                }
                Made::Webhook { org, webhook, .. } => {
                    let webhook =
                        Webhook { disabled_reason: Some(self.reason.clone()), ..webhook.clone() };
                    let entry = webhooks::audit_entry(by, "webhook.disable", &webhook);
                    directory.audit(*org, &self.explain(entry)).await?;
                    directory.update_webhook(&webhook).await?;
                }
                Made::Forge { org, forge, .. } => {
                    directory
                        .audit(*org, &self.explain(by.did("forge.disable", forge.host())))
                        .await?;
                    let disabled_reason = Some(self.reason.clone());
                    directory.update_forge(&Forge { disabled_reason, ..forge.clone() }).await?;
                }
                Made::Invitation { org, invitation, .. } => {
                    let entry = by.did("invitation.revoke", &invitation.email);
                    directory.audit(*org, &self.explain(entry)).await?;
                    directory.withdraw_invitation(invitation.id).await?;
                }
            }
        }
        Ok(())
    }

    /// An org may depend on a token that a person made for it, so that one is only paused.
    async fn close_token(&self, directory: &mut Directory, token: &Token) -> Result<(), Fault> {
        let pauses = token.of_service_account && matches!(self.maker, Maker::Person(_));
        let action = if pauses { "token.pause" } else { "token.revoke" };
        let entry = self.explain(tokens::audit_entry(self.by.clone(), action, token));
        if pauses {
            directory.audit_person(token.owner, &token.reach(), &entry).await?;
            directory.pause_token(token.id, &self.reason).await
        } else {
            tokens::revoke(directory, token, self.within, &entry).await
        }
    }

    fn explain(&self, entry: NewAuditEntry) -> NewAuditEntry {
        entry.and("reason", self.reason.as_str())
    }
}

/// Adds to an entry in one org's log what was left working there.
pub fn noting_kept(entry: NewAuditEntry, kept: &[Made]) -> NewAuditEntry {
    let names: Vec<_> = kept.iter().map(Made::to_string).collect();
    if names.is_empty() { entry } else { entry.and("kept", names.join("; ")) }
}
