//! Making and listing API tokens.

use chrono::{Datelike, TimeDelta};
use lists::{
    CredentialId, OrgId, PersonId, Time,
    text::{fold, one_line},
};
use serde_json::json;
use store::{
    Directory,
    directory::{Author, Expiry, NewAuditEntry, NewCredential},
    manage::MadeRow,
};

use super::{OrgAccess, Token, members::known_member};
use crate::{
    Accounts, Caller, CredentialKind, Error, Fault, OrgRole, Reach, Refusal, Scope, Secret, names,
};
use secrets::Prefix;

const MOST_TOKENS: usize = 500;

#[derive(Clone, Copy, Debug)]
pub struct NewToken<'a> {
    pub name: &'a str,
    pub scope: Scope,
    pub reach: TokenReach<'a>,
    /// Left out, it lasts as long as the token that makes it and its org allow, or for ever.
    pub expires_at: Option<Time>,
}

#[derive(Clone, Copy, Debug)]
pub enum TokenReach<'a> {
    /// As far as the caller's own credential; for a service account, its org.
    All,
    /// An org's slug.
    Org(&'a str),
    /// `org/project`.
    Project(&'a str),
}

impl Accounts {
    /// The caller's own tokens, oldest first. A token sees none that reach further than itself.
    pub async fn tokens(&self, caller: &Caller) -> Result<Vec<Token>, Error> {
        caller.require_admin_scope()?;
        let mut directory = self.db().directory(Some(caller.person.id)).await?;
        let mut tokens = directory.tokens_of(caller.person.id).await?;
        tokens.retain(|token| {
            let reach = token.reach();
            let is_barred = |&org: &OrgId| reach != Reach::All && reach.touches(org);
            reach.is_within(&caller.reach) && !caller.barred_orgs.iter().any(is_barred)
        });
        Ok(tokens)
    }

    /// Makes a token for the caller. The secret is shown this once.
    pub async fn create_token(
        &self,
        caller: &Caller,
        new: NewToken<'_>,
    ) -> Result<(Token, Secret), Error> {
        caller.require_admin_scope()?;
        let directory = self.db().lock_account(caller).await?;
        self.issue(directory, caller, caller.person.id, caller.reach.clone(), new).await
    }

    /// Makes a token for one of the org's service accounts.
    pub async fn create_service_token(
        &self,
        access: &OrgAccess,
        service_account: PersonId,
        new: NewToken<'_>,
    ) -> Result<(Token, Secret), Error> {
        let (mut directory, access) = self.db().alter(access, OrgRole::Admin).await?;
        if !known_member(&mut directory, service_account).await?.is_service_account() {
            let text = "People make their own tokens. Name a service account, or add one.";
            return Err(Refusal::forbidden(text).into());
        }
        directory.identify(service_account).await?;
        let widest = Reach::Org(access.org().id);
        self.issue(directory, access.caller(), service_account, widest, new).await
    }

    /// Everyone's tokens that reach the org, oldest first.
    pub async fn org_tokens(&self, access: &OrgAccess) -> Result<Vec<Token>, Error> {
        Ok(self.db().view(access, OrgRole::Admin).await?.org_tokens().await?)
    }

    /// Switches on again a service account's token that was paused.
    pub async fn resume_token(&self, access: &OrgAccess, id: CredentialId) -> Result<Token, Error> {
        let (mut directory, access) = self.db().alter(access, OrgRole::Admin).await?;
        let mut token = pick(directory.org_tokens().await?, id)?;
        if token.paused_reason.take().is_some() {
            let entry = audit_entry(access.caller().author(), "token.resume", &token);
            directory.audit(access.org().id, &entry).await?;
            directory.resume_token(id).await?;
            self.db().commit(directory).await?;
        }
        Ok(token)
    }

    /// `directory` is identified as `owner`.
    async fn issue(
        &self,
        mut directory: Directory,
        caller: &Caller,
        owner: PersonId,
        widest: Reach,
        new: NewToken<'_>,
    ) -> Result<(Token, Secret), Error> {
        let name = names::name(new.name, "A token's name")?;
        let now = directory.now().await?;
        if new.scope == Scope::Admin {
            caller.require_fresh()?;
        }
        let expiry = expiry(caller, new.expires_at, now)?;
        let reach = find_reach(&mut directory, caller, new.reach, widest).await?;
        let expiry = capped(&mut directory, &reach, expiry, new.expires_at.is_some(), now).await?;
        let works = |token: &Token| !token.has_expired(now);
        if directory.tokens_of(owner).await?.into_iter().filter(works).count() >= MOST_TOKENS {
            let text = format!("One account can have {MOST_TOKENS} tokens. Revoke some first.");
            return Err(Refusal::LimitReached(text).into());
        }
        let secret = Prefix::TOKEN.generate();
        let new = NewCredential {
            person: owner,
            kind: CredentialKind::Token,
            name: &name,
            digest: Some(&secret.digest()),
            scope: new.scope,
            reach: &reach,
            expiry,
        };
        let id = caller.make_credential(&mut directory, new).await?;
        directory.record_maker(MadeRow::Token(id), caller.credential).await?;
        let token = pick(directory.tokens_of(owner).await?, id)?;
        directory
            .audit_person(owner, &reach, &audit_entry(caller.author(), "token.create", &token))
            .await?;
        self.db().commit(directory).await?;
        Ok((token, secret))
    }
}

fn expiry(caller: &Caller, asked: Option<Time>, now: Time) -> Result<Expiry, Refusal> {
    let latest = caller.expires_at.filter(|_| !caller.is_human());
    match (asked, latest) {
        (Some(asked), _) if asked <= now => {
            Err(Refusal::invalid("That expiry has passed. Choose a later one, or none."))
        }
        (Some(asked), _) if asked.year() >= 9999 => Err(Refusal::invalid(
            "That expiry is too far off. Leave it out for a token that lasts.",
        )),
        (Some(asked), Some(latest)) if asked > latest => Err(Refusal::Forbidden(format!(
            "A token can't outlive the one that makes it. Let it expire by {}.",
            latest.format("%F %R UTC")
        ))),
        _ => Ok(asked.or(latest).map_or(Expiry::Never, Expiry::At)),
    }
}

/// Holds a token for one org to that org's cap. One for all orgs only stops reaching it by then.
async fn capped(
    directory: &mut Directory,
    reach: &Reach,
    expiry: Expiry,
    is_asked: bool,
    now: Time,
) -> Result<Expiry, Error> {
    let orgs = directory.own_orgs(None).await?.into_iter().map(|(org, _)| org);
    let mut caps = orgs.filter(|org| *reach != Reach::All && reach.touches(org.id));
    let Some((days, slug)) = caps.find_map(|org| Some((org.rules.token_days?, org.slug))) else {
        return Ok(expiry);
    };
    let latest = now + TimeDelta::days(days.into());
    match expiry {
        Expiry::At(at) if at <= latest => Ok(expiry),
        // A node's clock and the database's may differ by a little.
        Expiry::At(at) if is_asked && at > latest + TimeDelta::minutes(5) => Err(Refusal::Invalid(
            format!("{slug} lets a token last {days} days at most. Choose an earlier expiry."),
        )
        .into()),
        _ => Ok(Expiry::At(latest)),
    }
}

async fn find_reach(
    directory: &mut Directory,
    caller: &Caller,
    asked: TokenReach<'_>,
    widest: Reach,
) -> Result<Reach, Error> {
    let reach = match asked {
        TokenReach::All => return Ok(widest),
        TokenReach::Org(slug) => {
            let org = directory.own_orgs(Some(&fold(&one_line(slug)))).await?.pop();
            let org = org.map(|(org, _)| org.id).filter(|&org| caller.touches(org));
            Reach::Org(org.ok_or_else(|| Refusal::not_found("organisation", slug))?)
        }
        TokenReach::Project(path) => {
            let project = directory.own_project(&fold(&one_line(path))).await?;
            let reach = project.filter(|&(org, _)| caller.touches(org));
            let reach = reach.map(|project| Reach::Projects(vec![project]));
            let reach = reach.filter(|reach| reach.is_within(&widest));
            reach.ok_or_else(|| Refusal::not_found("project", path))?
        }
    };
    if !reach.is_within(&widest) {
        let text = "A token can't reach further than the one that makes it. Name its project.";
        return Err(Refusal::forbidden(text).into());
    }
    Ok(reach)
}

/// Revokes a token, or within an org shuts it out of that one.
pub(super) async fn revoke(
    directory: &mut Directory,
    token: &Token,
    within: Option<OrgId>,
    entry: &NewAuditEntry,
) -> Result<(), Fault> {
    match within {
        Some(org) => directory.audit(org, entry).await?,
        None => directory.audit_person(token.owner, &token.reach(), entry).await?,
    }
    match within.filter(|_| token.reach() == Reach::All) {
        Some(org) => directory.bar_token(token.id, &[org]).await,
        None => directory.revoke_credential(token.id).await.map(drop),
    }
}

pub(super) fn pick(tokens: Vec<Token>, id: CredentialId) -> Result<Token, Refusal> {
    let token = tokens.into_iter().find(|token| token.id == id);
    token.ok_or_else(|| Refusal::not_found("token", &id.to_string()))
}

pub(super) fn audit_entry(by: Author, action: &'static str, token: &Token) -> NewAuditEntry {
    let details = json!({ "scope": token.scope, "for": token.owner_name });
    by.did(action, &token.name).with(details)
}
