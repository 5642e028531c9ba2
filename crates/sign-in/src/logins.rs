//! Signing in and out.

use std::{net::IpAddr, time::Duration};

use lists::Person;
use serde_json::json;
use store::{
    Directory,
    directory::{Account, Author, Expiry, NewCredential, Purpose},
};

use crate::{SignIn, links};
use accounts::{
    Caller, CredentialKind, Error, Fault, Reach, Refusal, Scope, Secret, known_account, names,
    throttle::{Throttle, network},
};
use secrets::Prefix;

/// How long a login, and so its cookie, lasts.
pub const LOGIN_LIFE: Duration = Duration::from_secs(30 * 24 * 3600);

const LOGIN_NAME: &str = "browser";

#[derive(Debug)]
pub struct Login {
    pub person: Person,
    /// The value for [`accounts::Accounts::authenticate_login`].
    pub cookie: Secret,
}

impl SignIn {
    /// An unknown address is refused in the same words and time as a wrong password.
    pub async fn sign_in(
        &self,
        email: &str,
        password: &str,
        from: Option<IpAddr>,
    ) -> Result<Login, Error> {
        let email = names::email(email).map_err(|_| Refusal::WrongPassword)?;
        let account = self.check_password(&email, password, from).await?;
        let mut directory = self.db.directory(None).await?;
        // A reset while we hashed has ended the account's logins, and must not miss this one.
        if !directory.hold_password(&account).await? {
            return Err(Refusal::WrongPassword.into());
        }
        let login = open(&mut directory, account.person(), "password", from).await?;
        self.db.commit(directory).await?;
        Ok(login)
    }

    /// A one-time link that signs this person in, for the operator of a first start.
    pub async fn sign_in_link(&self, email: &str) -> Result<Secret, Error> {
        let mut directory = self.db.directory(None).await?;
        let account = known_account(&mut directory, email).await?;
        let link = self.make_link(&mut directory, links::copied(Purpose::SignIn, &account)).await?;
        self.db.commit(directory).await?;
        Ok(link)
    }

    pub async fn sign_in_by_link(&self, code: &str, from: Option<IpAddr>) -> Result<Login, Error> {
        let mut directory = self.db.directory(None).await?;
        let (account, _) = links::spend_for(&mut directory, Purpose::SignIn, code).await?;
        let login = open(&mut directory, account.person(), "link", from).await?;
        self.db.commit(directory).await?;
        Ok(login)
    }

    pub async fn sign_out(&self, caller: &Caller) -> Result<(), Error> {
        caller.require_login()?;
        let mut directory = self.db.directory(None).await?;
        if directory.revoke_credential(caller.credential).await? {
            let entry = caller.author().did("login.end", &caller.person.name);
            directory.audit_person(caller.person.id, &Reach::All, &entry).await?;
        }
        Ok(self.db.commit_narrowing(directory).await?)
    }

    /// Holds no connection while it hashes.
    pub(crate) async fn check_password(
        &self,
        email: &str,
        password: &str,
        from: Option<IpAddr>,
    ) -> Result<Account, Error> {
        let account = self.db.directory(None).await?.account_by_email(email).await?;
        let hash = account.as_ref().and_then(|account| account.password_hash.clone());
        // Guesses count against one password, so a new one ends a lockout.
        let target = format!("{email} {}", hash.as_deref().unwrap_or_default());
        let network = network(from);
        let throttles = [
            (Throttle::GUESSES_AT_ACCOUNT_FROM_NETWORK, format!("{target} {network}")),
            (Throttle::GUESSES_FROM_NETWORK, network),
            (Throttle::GUESSES_AT_ACCOUNT, target),
        ];
        for (throttle, subject) in &throttles {
            self.accounts.attempt(throttle, subject).await?;
        }
        let matches = self.passwords.matches(password, hash).await?;
        let account = account.filter(|_| matches).ok_or(Refusal::WrongPassword)?;
        for (throttle, subject) in &throttles {
            self.accounts.forgive(throttle, subject).await?;
        }
        Ok(account)
    }
}

/// Makes a login for someone who has proved who they are by `method`.
pub(crate) async fn open(
    directory: &mut Directory,
    person: Person,
    method: &str,
    from: Option<IpAddr>,
) -> Result<Login, Fault> {
    let cookie = Prefix::LOGIN.generate();
    let id = directory
        .insert_credential(NewCredential {
            person: person.id,
            kind: CredentialKind::Login,
            name: LOGIN_NAME,
            digest: Some(&cookie.digest()),
            scope: Scope::Admin,
            reach: &Reach::All,
            expiry: Expiry::After(LOGIN_LIFE),
        })
        .await?;
    let credential = Some((id, CredentialKind::Login, LOGIN_NAME.to_owned()));
    let author = Author { credential, ..Author::visitor(&person, from) };
    let entry = author.did("login.create", &person.name).with(json!({ "method": method }));
    directory.audit_person(person.id, &Reach::All, &entry).await?;
    Ok(Login { person, cookie })
}
