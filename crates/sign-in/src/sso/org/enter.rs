//! What an org's provider's word comes to: an account, a membership, and a way into that org.

use std::net::IpAddr;

use accounts::{Caller, Error, OrgRole, Refusal, invitations, manage::Org, names};
use lists::{OrgId, Person};
use serde_json::json;
use store::{Directory, directory::Author};

use super::domain_of;
use crate::{
    Login, SignIn,
    logins::{self, Method},
    sso::{Assurance, Identity, Provider},
};

impl SignIn {
    /// Gives a login for this org alone. Someone who is `linking` has one already, for which the
    /// provider now vouches.
    pub(in crate::sso) async fn enter_org(
        &self,
        org: OrgId,
        provider: &Provider,
        identity: &Identity,
        linking: Option<&Caller>,
        from: Option<IpAddr>,
    ) -> Result<Option<Login>, Error> {
        let mut directory = match linking {
            Some(caller) => self.db.lock_account(caller).await?,
            None => self.db.directory(None).await?,
        };
        let locked = directory.lock_org(org).await?;
        let stored = directory.org_provider().await?.filter(|it| it.issuer == provider.url);
        let Some((org, stored)) = locked.zip(stored) else {
            return Err(Refusal::invalid(
                "This organisation's sign-on has just changed. Start again.",
            )
            .into());
        };
        if org.suspended_at.is_some() {
            return Err(Refusal::suspended(&org.slug).into());
        }
        let email = vouched_address(&mut directory, provider, identity).await?;

        let (person, is_known) = match (
            directory.org_identity_owner(&identity.subject).await?,
            linking,
        ) {
            (Some(owner), Some(caller)) if owner.id != caller.person.id => {
                return Err(Refusal::Taken(format!("{email} signs in to another account here. Sign out, and go through single sign-on again.")).into());
            }
            (Some(owner), _) => (owner, true),
            (None, Some(caller)) => {
                self.check_tie(&mut directory, caller, &org, &email).await?;
                (caller.person.clone(), false)
            }
            (None, None) => (new_account(&mut directory, identity, &email).await?, false),
        };
        let by = linking.map_or_else(|| Author::visitor(&person, from), Caller::author);
        if directory.org_member(person.id).await?.is_none() {
            let joins = stored.joins && !directory.was_member(person.id, &email).await?;
            match directory.invitation_to(&email).await? {
                Some(invitation) => {
                    invitations::join(&mut directory, &invitation, &person, by.clone()).await?;
                }
                None if joins => join(&mut directory, org.id, &person, by.clone(), &email).await?,
                None => {
                    return Err(Refusal::Forbidden(format!(
                        "{email} is not a member of {}. Ask an admin there for an invitation.",
                        org.slug
                    ))
                    .into());
                }
            }
        }
        directory.put_org_identity(&identity.subject, &email, person.id).await?;
        if !is_known {
            directory.audit(org.id, &by.clone().did("sso.link", &email)).await?;
        }

        let login = match linking {
            None => {
                let login =
                    logins::open(&mut directory, person, Method::OrgProvider(org.id), from).await?;
                directory.age_login(login.id, identity.age).await?;
                Some(login)
            }
            Some(caller) => {
                directory.note_sso(caller.credential, org.id).await?;
                directory.set_in_doubt(person.id, false).await?;
                directory.audit(org.id, &by.did("login.sso", email)).await?;
                None
            }
        };
        self.db.commit(directory).await?;
        Ok(login)
    }

    /// An identity under another address than the account's may be a colleague's, who has found
    /// the browser unattended or reads the account's mail.
    async fn check_tie(
        &self,
        directory: &mut Directory,
        caller: &Caller,
        org: &Org,
        email: &str,
    ) -> Result<(), Error> {
        let account = directory.account(caller.person.id).await?.ok_or(Refusal::Revoked)?;
        if account.email.eq_ignore_ascii_case(email) {
            return Ok(());
        }
        caller.require_fresh()?;
        if directory
            .member_sign_ins(Some(account.id))
            .await?
            .iter()
            .any(|it| it.doubted_at.is_some())
        {
            return Err(Refusal::Forbidden(format!(
                "{email} is not this account's address, so it does not show who you are. Ask an admin of {} to confirm you.",
                org.slug
            )).into());
        }
        let what =
            format!("From now on, {email} signs in to {} as you, through its provider.", org.slug);
        Ok(self.warn(directory, &account, &what).await?)
    }
}

/// The identity's address, if the provider has verified it and the org has proved its domain.
async fn vouched_address(
    directory: &mut Directory,
    provider: &Provider,
    identity: &Identity,
) -> Result<String, Error> {
    let label = &provider.label;
    let Some(email) = identity.email.as_deref().and_then(|email| names::email(email).ok()) else {
        return Err(Refusal::Forbidden(format!(
            "No e-mail address came from {label}. Ask an owner there to have it sent."
        ))
        .into());
    };
    if identity.assurance != Assurance::Verified {
        return Err(Refusal::Forbidden(format!(
            "{email} is not verified at {label}. Verify it there, and start again."
        ))
        .into());
    }
    let (domain, all) = (domain_of(&email)?, directory.org_domains().await?);
    if !all.iter().any(|it| it.name == domain && it.proved_at.is_some()) {
        return Err(Refusal::Forbidden(format!(
            "{email} can't sign in through {label}, since that organisation has not proved {domain}. Use your work address, or ask an owner there."
        )).into());
    }
    Ok(email)
}

async fn new_account(
    directory: &mut Directory,
    identity: &Identity,
    email: &str,
) -> Result<Person, Error> {
    let name = identity.name_for(email);
    let id = directory.insert_person(email, &name, None).await?.ok_or_else(|| {
        Refusal::Taken(format!(
            "{email} has an account here, which no provider can claim. Sign in to it once with its password or \
             passkey, or reset that. Then go through single sign-on again."
        ))
    })?;
    directory.mark_email_verified(id).await?;
    Ok(Person { id, name })
}

async fn join(
    directory: &mut Directory,
    org: OrgId,
    person: &Person,
    by: Author,
    email: &str,
) -> Result<(), Error> {
    let room = directory.enter_to_add(org).await?;
    if room.members >= room.max_members {
        return Err(Refusal::org_limit("members", room.max_members).into());
    }
    directory.insert_member(person.id, OrgRole::Member).await?;
    Ok(directory
        .audit(org, &by.did("member.join", email).with(json!({ "role": OrgRole::Member })))
        .await?)
}
