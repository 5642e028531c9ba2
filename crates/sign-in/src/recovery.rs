//! Verifying an address, and changing a password.

use std::net::IpAddr;

use store::directory::{Account, Purpose};

use crate::{SignIn, links};
use accounts::{
    Caller, Error, Fault, Reach, Refusal, names,
    throttle::{Throttle, network},
};
use mail::Mail;

impl SignIn {
    pub async fn request_verification(&self, caller: &Caller) -> Result<(), Error> {
        let account = self.own_account(caller).await?;
        let to = self.check_mail_request(&account.email, caller.address).await?;
        let mut directory = self.db.directory(None).await?;
        let link = self.make_link(&mut directory, links::mailed(Purpose::Verify, &account)).await?;
        let body = format!(
            "Open this link within a day to verify your address on Crewlist:\n\n{}\n\n\
             If you have no account there, ignore this message.\n",
            link.expose()
        );
        let mail = Mail { to, subject: "Verify your address on Crewlist".into(), body };
        self.accounts.mailer().queue(&mut directory, mail).await?;
        Ok(self.db.commit(directory).await?)
    }

    /// Takes the account's own login as well as the link. Otherwise the address's owner could be
    /// led to vouch for an account that somebody else made.
    pub async fn verify_email(&self, caller: &Caller, code: &str) -> Result<(), Error> {
        caller.require_own_sign_in()?;
        let mut directory = self.db.directory(None).await?;
        let (account, _) = links::spend_for(&mut directory, Purpose::Verify, code).await?;
        if account.id != caller.person.id {
            let text =
                format!("This link is for {}. Sign in as them, and open it again.", account.email);
            return Err(Refusal::Forbidden(text).into());
        }
        directory.mark_email_verified(account.id).await?;
        let entry = caller.author().did("email.verify", account.email);
        directory.audit_person(account.id, &Reach::All, &entry).await?;
        Ok(self.db.commit(directory).await?)
    }

    /// False for an account that has only signed in by a link or an outside provider.
    pub async fn has_password(&self, caller: &Caller) -> Result<bool, Fault> {
        let account = self.db.directory(None).await?.account(caller.person.id).await?;
        Ok(account.is_some_and(|account| account.password_hash.is_some()))
    }

    /// Ends the person's other logins. `current` is not read if the account has no password yet.
    pub async fn change_password(
        &self,
        caller: &Caller,
        current: &str,
        new: &str,
    ) -> Result<(), Error> {
        let account = self.own_account(caller).await?;
        if account.password_hash.is_some() {
            self.check_password(&account.email, current, caller.address).await?;
        } else if self.has_way_in(caller).await? {
            caller.require_fresh()?;
        }
        let hash = self.passwords.hash(new).await?;
        let mut directory = self.db.lock_account(caller).await?;
        directory.set_password_hash(account.id, &hash).await?;
        directory.delete_entry_links(account.id).await?;
        directory.revoke_logins(account.id, caller.credential).await?;
        let entry = caller.author().did("password.change", account.email);
        directory.audit_person(account.id, &Reach::All, &entry).await?;
        Ok(self.db.commit_narrowing(directory).await?)
    }

    /// Whether the person could sign in again by a way of their own.
    pub async fn has_way_in(&self, caller: &Caller) -> Result<bool, Fault> {
        Ok(self.has_password(caller).await?
            || !self.linked_providers(caller).await?.is_empty()
            || !self.factors(caller).await?.passkeys.is_empty())
    }

    pub(crate) async fn own_account(&self, caller: &Caller) -> Result<Account, Error> {
        caller.require_own_sign_in()?;
        let account = self.db.directory(None).await?.account(caller.person.id).await?;
        Ok(account.ok_or_else(|| Refusal::not_found("account", &caller.person.name))?)
    }

    /// Checks that a visitor may have the server write to `email`, and gives its stored form.
    pub(crate) async fn check_mail_request(
        &self,
        email: &str,
        from: Option<IpAddr>,
    ) -> Result<String, Error> {
        if !self.accounts.mailer().is_on() {
            let text = "This server sends no mail. Ask its operator for a link.";
            return Err(Refusal::forbidden(text).into());
        }
        let email = names::email(email)?;
        self.accounts.attempt(&Throttle::REQUESTS_FROM_NETWORK, &network(from)).await?;
        self.accounts.attempt(&Throttle::MAIL_TO_ADDRESS, &email).await?;
        Ok(email)
    }
}
