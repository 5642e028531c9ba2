//! Which account an outside identity is.

use std::net::IpAddr;

use lists::Person;
use store::{Directory, directory::Author};

use super::{Assurance, Identity, Provider};
use crate::{
    Admission, SignIn, logins,
    sign_up::{self, Proof},
};
use accounts::{Caller, Error, Fault, Reach, Refusal, names};

impl SignIn {
    /// The providers that the caller can sign in with.
    pub async fn linked_providers(&self, caller: &Caller) -> Result<Vec<&Provider>, Fault> {
        let linked = self.db.directory(None).await?.identity_providers(caller.person.id).await?;
        Ok(self
            .options()
            .providers
            .iter()
            .filter(|provider| linked.contains(&provider.key()))
            .collect())
    }

    pub async fn unlink_provider(&self, caller: &Caller, provider: &Provider) -> Result<(), Error> {
        caller.require_own_sign_in()?;
        if !self.has_password(caller).await?
            && self.factors(caller).await?.passkeys.is_empty()
            && self.linked_providers(caller).await?.len() < 2
        {
            return Err(Refusal::forbidden(
                "This is your only way to sign in. Set a password first.",
            )
            .into());
        }
        let mut directory = self.db.directory(None).await?;
        if directory.delete_identities(&provider.key(), caller.person.id).await? {
            let entry = caller.author().did("identity.remove", &provider.label);
            directory.audit_person(caller.person.id, &Reach::All, &entry).await?;
        }
        Ok(self.db.commit(directory).await?)
    }

    pub(super) async fn link_identity(
        &self,
        caller: &Caller,
        provider: &Provider,
        identity: &Identity,
    ) -> Result<(), Error> {
        caller.require_own_sign_in()?;
        let mut directory = self.db.lock_account(caller).await?;
        let owner = directory.identity_owner(&provider.key(), &identity.subject).await?;
        if owner.is_none_or(|owner| owner.id != caller.person.id) {
            link(&mut directory, provider, identity, &caller.person, caller.author()).await?;
        }
        Ok(self.db.commit(directory).await?)
    }

    pub(super) async fn sign_in_as(
        &self,
        provider: &Provider,
        identity: &Identity,
        invitation: Option<&str>,
        from: Option<IpAddr>,
    ) -> Result<Admission, Error> {
        let owner = self
            .db
            .directory(None)
            .await?
            .identity_owner(&provider.key(), &identity.subject)
            .await?;
        let (mut directory, person) = match owner {
            Some(person) => (self.db.directory(None).await?, person),
            None => {
                let (mut directory, person) =
                    self.account_for(provider, identity, invitation, from).await?;
                link(&mut directory, provider, identity, &person, Author::visitor(&person, from))
                    .await?;
                (directory, person)
            }
        };
        let admission = logins::admit(&mut directory, person, provider.id, from).await?;
        if let Admission::In(login) = &admission {
            directory.age_login(login.id, identity.age).await?;
        }
        self.db.commit(directory).await?;
        Ok(admission)
    }

    /// The account that a new identity joins, or a new one. An address that either side has not
    /// verified joins nothing, or whoever typed it first would get into the other's account.
    async fn account_for(
        &self,
        provider: &Provider,
        identity: &Identity,
        invitation: Option<&str>,
        from: Option<IpAddr>,
    ) -> Result<(Directory, Person), Error> {
        let label = &provider.label;
        let email = identity.email.as_deref().and_then(|email| names::email(email).ok());
        let email = email.ok_or_else(|| {
            Refusal::Forbidden(format!(
                "{label} did not give your e-mail address. Sign in another way and add {label} in \
                 Settings, or ask the server's operator to have it sent."
            ))
        })?;
        let proof = match identity.assurance {
            Assurance::Verified => Proof::Verified,
            Assurance::VerifiedOnce => Proof::None,
            Assurance::Unverified => Err(Refusal::Forbidden(format!(
                "{label} has not verified your e-mail address. Verify it there, or sign in another \
                 way and add {label} in Settings."
            )))?,
        };
        let account = self.db.directory(None).await?.account_by_email(&email).await?;
        match account {
            Some(_) if identity.assurance == Assurance::VerifiedOnce => {
                Err(Refusal::Forbidden(format!(
                    "{label} does not host {email}, so it can't tell that the address is still \
                     yours. Sign in with your password, or reset that, and add {label} in Settings."
                )))?
            }
            Some(account) if account.email_verified => {
                Ok((self.db.directory(None).await?, account.person()))
            }
            Some(_) => Err(Refusal::Forbidden(format!(
                "{email} has an account here that has not verified the address. Sign in with its \
                 password, or reset that, and add {label} in Settings."
            )))?,
            None => {
                let invitation =
                    self.accounts.stored_invitation(invitation.unwrap_or_default()).await?;
                if invitation.is_none_or(|invitation| invitation.email != email) {
                    self.require_open_sign_up().await?;
                }
                let name = identity.name_for(&email);
                let mut directory = self.db.directory(None).await?;
                let person =
                    sign_up::create(&mut directory, &email, name, None, proof, from).await?;
                Ok((directory, person))
            }
        }
    }
}

async fn link(
    directory: &mut Directory,
    provider: &Provider,
    identity: &Identity,
    person: &Person,
    by: Author,
) -> Result<(), Error> {
    if !directory.insert_identity(&provider.key(), &identity.subject, person.id).await? {
        return Err(Refusal::Taken(format!(
            "That {} account signs in to another account here. Remove it there first.",
            provider.label
        ))
        .into());
    }
    Ok(directory
        .audit_person(person.id, &Reach::All, &by.did("identity.add", &provider.label))
        .await?)
}
