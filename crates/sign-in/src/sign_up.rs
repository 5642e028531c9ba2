//! Making an account.
//!
//! With mail, open sign-up starts from the address alone, and the account is made behind the link
//! that goes there. So the answer is the same for an address in use, and nobody can set a password
//! on another's address.

use std::net::IpAddr;

use lists::Person;
use store::{
    Directory,
    directory::{Author, Purpose, StoredLink},
};

use crate::{
    Login, SignIn, Signup, links,
    logins::{self, Method},
};
use accounts::{
    Error, Fault, OrgRole, Refusal, Secret, invitations, names,
    throttle::{Throttle, network},
};
use mail::Mail;

pub struct NewAccount<'a> {
    pub name: &'a str,
    /// Ignored where the link or invitation names the address.
    pub email: &'a str,
    pub password: &'a str,
}

impl SignIn {
    /// A link for making the first account, which becomes the operator. None once there is one.
    pub async fn first_account_link(&self) -> Result<Option<Secret>, Fault> {
        let mut directory = self.db.directory(None).await?;
        if directory.has_accounts().await? {
            return Ok(None);
        }
        let link = StoredLink {
            purpose: Purpose::FirstAccount,
            person_id: None,
            email: None,
            mailed: false,
        };
        let link = self.make_link(&mut directory, link).await?;
        self.db.commit(directory).await?;
        Ok(Some(link))
    }

    /// Mails a link for [`Self::sign_up`], or a reminder if the address has an account.
    pub async fn request_sign_up(&self, email: &str, from: Option<IpAddr>) -> Result<(), Error> {
        self.require_open_sign_up().await?;
        let to = self.check_mail_request(email, from).await?;
        let mut directory = self.db.directory(None).await?;
        let body = if directory.account_by_email(&to).await?.is_some() {
            format!(
                "This address already has a Crewlist account. Sign in, or reset your password, \
                 here:\n\n{}\n\nIf you didn't try to sign up, ignore this message.\n",
                self.accounts.url_of(addresses::LOGIN)
            )
        } else {
            let email = Some(to.clone());
            let link =
                StoredLink { purpose: Purpose::SignUp, person_id: None, email, mailed: true };
            format!(
                "Open this link within a day to make your Crewlist account:\n\n{}\n\n\
                 If you didn't ask for one, ignore this message.\n",
                self.make_link(&mut directory, link).await?.expose()
            )
        };
        let mail = Mail { to, subject: "Your Crewlist account".into(), body };
        self.accounts.mailer().queue(&mut directory, mail).await?;
        Ok(self.db.commit(directory).await?)
    }

    /// Makes an account with an org of its own, and signs it in.
    ///
    /// `code` comes from a sign-up link or the first account's. Only a server with open sign-up and
    /// no mail does without one.
    pub async fn sign_up(
        &self,
        new: NewAccount<'_>,
        code: Option<&str>,
        from: Option<IpAddr>,
    ) -> Result<Login, Error> {
        if code.is_none() {
            self.require_open_sign_up().await?;
            if self.accounts.mailer().is_on() {
                let text =
                    "Signing up starts with a link by e-mail. Ask for one on the sign-up page.";
                return Err(Refusal::forbidden(text).into());
            }
        }
        let (name, hash) = self.check_new_account(&new, from).await?;
        let mut directory = self.db.directory(None).await?;
        let (email, proof) = match code {
            None => (names::email(new.email)?, Proof::None),
            Some(code) => match links::spend(&mut directory, code).await? {
                StoredLink { purpose: Purpose::SignUp, email: Some(email), .. } => {
                    (email, Proof::Verified)
                }
                StoredLink { purpose: Purpose::FirstAccount, .. }
                    if directory.lock_if_no_accounts().await? =>
                {
                    (names::email(new.email)?, Proof::Operator)
                }
                _ => return Err(Refusal::DeadLink.into()),
            },
        };
        let person = create(&mut directory, &email, name, Some(&hash), proof, from).await?;
        let login =
            logins::open(&mut directory, person, Method::OneFactor("sign-up"), from).await?;
        self.db.commit(directory).await?;
        Ok(login)
    }

    /// Makes an account for the invited address, accepts the invitation, and signs it in.
    pub async fn sign_up_invited(
        &self,
        new: NewAccount<'_>,
        code: &str,
        from: Option<IpAddr>,
    ) -> Result<Login, Error> {
        let invitation = self.accounts.stored_invitation(code).await?.ok_or(Refusal::DeadLink)?;
        let (name, hash) = self.check_new_account(&new, from).await?;
        let proof = if invitation.mailed { Proof::Verified } else { Proof::None };
        let mut directory = self.db.directory(None).await?;
        let person =
            create(&mut directory, &invitation.email, name, Some(&hash), proof, from).await?;
        invitations::join(&mut directory, &invitation, &person, Author::visitor(&person, from))
            .await?;
        let login =
            logins::open(&mut directory, person, Method::OneFactor("invitation"), from).await?;
        self.db.commit(directory).await?;
        Ok(login)
    }

    /// Even an open server waits for its operator, since the first account becomes that.
    pub(crate) async fn require_open_sign_up(&self) -> Result<(), Error> {
        let text = if !self.accounts.has_accounts().await? {
            "This server has no account yet. Open the link that it printed when it started."
        } else if self.options.signup == Signup::Invite {
            "This server takes new people by invitation. Ask an admin of your team for one."
        } else {
            return Ok(());
        };
        Err(Refusal::forbidden(text).into())
    }

    /// Gives the name and the password's hash.
    async fn check_new_account(
        &self,
        new: &NewAccount<'_>,
        from: Option<IpAddr>,
    ) -> Result<(String, String), Error> {
        let name = names::name(new.name, "Your name")?;
        self.accounts.attempt(&Throttle::REQUESTS_FROM_NETWORK, &network(from)).await?;
        Ok((name, self.passwords.hash(new.password).await?))
    }
}

/// What shows that a new account's address is its maker's.
pub(crate) enum Proof {
    Verified,
    Operator,
    None,
}

pub(crate) async fn create(
    directory: &mut Directory,
    email: &str,
    name: String,
    password_hash: Option<&str>,
    proof: Proof,
    from: Option<IpAddr>,
) -> Result<Person, Error> {
    let id = directory.insert_person(email, &name, password_hash).await?.ok_or_else(|| {
        Refusal::Taken(
            "An account can't be made for this address. If you have one, sign in.".into(),
        )
    })?;
    match proof {
        Proof::Verified => directory.mark_email_verified(id).await?,
        Proof::Operator => {}
        Proof::None => directory.mark_self_declared(id).await?,
    }

    let (org, slug) = accounts::manage::orgs::insert_at_free_slug(directory, &name).await?;
    let person = Person { id, name };
    directory.enter(org).await?;
    directory.insert_member(id, OrgRole::Owner).await?;
    directory.audit(org, &Author::visitor(&person, from).did("org.create", slug)).await?;
    Ok(person)
}
