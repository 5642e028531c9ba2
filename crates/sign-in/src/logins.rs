//! Signing in and out.

use std::{net::IpAddr, time::Duration};

use lists::{CredentialId, OrgId, Person};
use serde_json::json;
use store::{
    Directory,
    directory::{Account, Author, Expiry, NewCredential, Purpose, StoredLink},
};

use crate::{Answer, SignIn, links};
use accounts::{
    Caller, CredentialKind, Error, Fault, Reach, Refusal, Scope, Secret, known_account, names,
    throttle::{Throttle, network},
};
use secrets::Prefix;

/// How long a login, and so its cookie, lasts.
pub const LOGIN_LIFE: Duration = Duration::from_secs(30 * 24 * 3600);

/// How long a person has for their second factor.
pub const SECOND_STEP_LIFE: Duration = Duration::from_secs(600);
/// Until its browser is known.
const LOGIN_NAME: &str = "browser";

#[derive(Debug)]
pub struct Login {
    pub person: Person,
    /// The value for [`accounts::Accounts::authenticate_login`].
    pub cookie: Secret,
    pub(crate) id: CredentialId,
}

/// What a first factor comes to.
#[derive(Debug)]
pub enum Admission {
    In(Login),
    /// The account has a second factor. This is for [`SignIn::second_step`].
    SecondStep(Secret),
}

impl Admission {
    pub fn login(self) -> Option<Login> {
        match self {
            Self::In(login) => Some(login),
            Self::SecondStep(_) => None,
        }
    }
}

/// How someone has proved who they are, with the audit log's word for it.
#[derive(Clone, Copy)]
pub(crate) enum Method<'a> {
    OneFactor(&'a str),
    TwoFactors(&'a str),
    /// It is believed for that org alone.
    OrgProvider(OrgId),
}

impl SignIn {
    /// An unknown address is refused in the same words and time as a wrong password.
    pub async fn sign_in(
        &self,
        email: &str,
        password: &str,
        from: Option<IpAddr>,
    ) -> Result<Admission, Error> {
        let email = names::email(email).map_err(|_| Refusal::WrongPassword)?;
        let account = self.check_password(&email, password, from).await?;
        let mut directory = self.db.directory(None).await?;
        // A reset while we hashed has ended the account's logins, and must not miss this one.
        if !directory.hold_password(&account).await? {
            return Err(Refusal::WrongPassword.into());
        }
        let admission = admit(&mut directory, account.person(), "password", from).await?;
        self.db.commit(directory).await?;
        Ok(admission)
    }

    /// The address of the account that waits for its second factor, if `step` still stands.
    pub async fn read_second_step(&self, step: &str) -> Result<String, Error> {
        Ok(self.waiting_account(step).await?.email)
    }

    pub async fn second_step(
        &self,
        step: &str,
        answer: Answer<'_>,
        from: Option<IpAddr>,
    ) -> Result<Login, Error> {
        let method = self.check_factor(&self.waiting_account(step).await?, answer).await?;
        let mut directory = self.db.directory(None).await?;
        let (account, _) = links::spend_for(&mut directory, Purpose::SecondStep, step).await?;
        let login =
            open(&mut directory, account.person(), Method::TwoFactors(method), from).await?;
        self.db.commit(directory).await?;
        Ok(login)
    }

    async fn waiting_account(&self, step: &str) -> Result<Account, Error> {
        let mut directory = self.db.directory(None).await?;
        Ok(links::read_for(&mut directory, Purpose::SecondStep, step).await?.0)
    }

    /// A passkey is two factors in one: it is had, and it is unlocked.
    pub async fn sign_in_by_passkey(
        &self,
        answer: &str,
        from: Option<IpAddr>,
    ) -> Result<Login, Error> {
        let account = self.check_passkey(answer).await?;
        let mut directory = self.db.directory(None).await?;
        let login =
            open(&mut directory, account.person(), Method::TwoFactors("passkey"), from).await?;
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

    pub async fn sign_in_by_link(
        &self,
        code: &str,
        from: Option<IpAddr>,
    ) -> Result<Admission, Error> {
        let mut directory = self.db.directory(None).await?;
        let (account, _) = links::spend_for(&mut directory, Purpose::SignIn, code).await?;
        let admission = admit(&mut directory, account.person(), "link", from).await?;
        self.db.commit(directory).await?;
        Ok(admission)
    }

    pub async fn sign_out(&self, caller: &Caller) -> Result<(), Error> {
        caller.require_login()?;
        let mut directory = self.db.directory(None).await?;
        if directory.revoke_credential(caller.credential).await? {
            let entry = caller.author().did("login.end", &caller.person.name);
            directory.audit_person(caller.person.id, &caller.reach, &entry).await?;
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

/// Lets in someone who has given one factor, unless their account has a second.
pub(crate) async fn admit(
    directory: &mut Directory,
    person: Person,
    method: &str,
    from: Option<IpAddr>,
) -> Result<Admission, Fault> {
    if !directory.hold_second_factor(person.id).await? {
        return open(directory, person, Method::OneFactor(method), from).await.map(Admission::In);
    }
    let (step, person_id) = (Prefix::LINK.generate(), Some(person.id.0));
    let link = StoredLink { purpose: Purpose::SecondStep, person_id, email: None, mailed: false };
    directory.insert_link(&step.digest(), &link, SECOND_STEP_LIFE).await?;
    Ok(Admission::SecondStep(step))
}

/// Makes a login for someone who has proved who they are.
pub(crate) async fn open(
    directory: &mut Directory,
    person: Person,
    method: Method<'_>,
    from: Option<IpAddr>,
) -> Result<Login, Fault> {
    let cookie = Prefix::LOGIN.generate();
    let (word, reach) = match method {
        Method::OneFactor(word) | Method::TwoFactors(word) => (word, Reach::All),
        Method::OrgProvider(org) => ("sso", Reach::Org(org)),
    };
    let id = directory
        .insert_credential(NewCredential {
            person: person.id,
            kind: CredentialKind::Login,
            name: LOGIN_NAME,
            digest: Some(&cookie.digest()),
            scope: Scope::Admin,
            reach: &reach,
            expiry: Expiry::After(LOGIN_LIFE),
        })
        .await?;
    directory.place_login(id, from).await?;
    match method {
        Method::OneFactor(_) => {}
        Method::TwoFactors(_) => directory.note_second_factor(id).await?,
        Method::OrgProvider(org) => directory.note_sso(id, org).await?,
    }
    let credential = Some((id, CredentialKind::Login, LOGIN_NAME.to_owned()));
    let author = Author { credential, ..Author::visitor(&person, from) };
    let entry = author.did("login.create", &person.name).with(json!({ "method": word }));
    directory.audit_person(person.id, &reach, &entry).await?;
    Ok(Login { person, cookie, id })
}
