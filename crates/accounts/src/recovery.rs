//! Verifying an address, and changing or resetting a password.

use std::net::IpAddr;

use store::directory::{Account, Author, Purpose};

use crate::{
    Accounts, Caller, Error, Fault, Login, Mail, Reach, Refusal, Secret, links, logins, names,
    operator::known_account,
    throttle::{Throttle, place},
};

impl Accounts {
    pub async fn request_verification(&self, caller: &Caller) -> Result<(), Error> {
        let account = self.own_account(caller).await?;
        let to = self.check_mail_request(&account.email, caller.address).await?;
        let mut directory = self.db().directory(None).await?;
        let link = self.make_link(&mut directory, links::mailed(Purpose::Verify, &account)).await?;
        let body = format!(
            "Open this link within a day to verify your address on Crewlist:\n\n{}\n\n\
             If you have no account there, ignore this message.\n",
            link.expose()
        );
        let mail = Mail { to, subject: "Verify your address on Crewlist".into(), body };
        Ok(self.commit_with_mail(directory, mail).await?)
    }

    /// Takes the account's own login as well as the link. Otherwise the address's owner could be
    /// led to vouch for an account that somebody else made.
    pub async fn verify_email(&self, caller: &Caller, code: &str) -> Result<(), Error> {
        caller.require_login()?;
        let mut directory = self.db().directory(None).await?;
        let (account, _) = links::spend_for(&mut directory, Purpose::Verify, code).await?;
        if account.id != caller.person.id {
            let text =
                format!("This link is for {}. Sign in as them, and open it again.", account.email);
            return Err(Refusal::Forbidden(text).into());
        }
        directory.mark_email_verified(account.id).await?;
        let deed = caller.author().did("email.verify", account.email);
        directory.audit_person(account.id, &Reach::All, &deed).await?;
        Ok(self.commit(directory).await?)
    }

    /// Mails a reset link if the address has an account, and answers the same if it has none.
    pub async fn request_reset(&self, email: &str, from: Option<IpAddr>) -> Result<(), Error> {
        let to = self.check_mail_request(email, from).await?;
        let mut directory = self.db().directory(None).await?;
        let Some(account) = directory.account_by_email(&to).await? else { return Ok(()) };
        let link = self.make_link(&mut directory, links::mailed(Purpose::Reset, &account)).await?;
        let body = format!(
            "Open this link within two hours to choose a new Crewlist password:\n\n{}\n\n\
             If you didn't ask for it, ignore this message. Your password stays as it is.\n",
            link.expose()
        );
        let mail = Mail { to, subject: "Reset your Crewlist password".into(), body };
        Ok(self.commit_with_mail(directory, mail).await?)
    }

    /// A reset link for the operator to pass on.
    pub async fn reset_link(&self, email: &str) -> Result<Secret, Error> {
        let mut directory = self.db().directory(None).await?;
        let account = known_account(&mut directory, email).await?;
        let link = self.make_link(&mut directory, links::copied(Purpose::Reset, &account)).await?;
        let deed = Author::operator().did("password.reset_link", account.email);
        directory.audit_person(account.id, &Reach::All, &deed).await?;
        self.commit(directory).await?;
        Ok(link)
    }

    /// Sets the password, ends the account's logins, and makes a new one.
    pub async fn reset_password(
        &self,
        code: &str,
        password: &str,
        from: Option<IpAddr>,
    ) -> Result<Login, Error> {
        // Only the holder of a link gets to make the server hash.
        self.read_link(code).await?.ok_or(Refusal::DeadLink)?;
        let hash = self.0.passwords.hash(password).await?;
        let mut directory = self.db().directory(None).await?;
        let (account, mailed) = links::spend_for(&mut directory, Purpose::Reset, code).await?;
        if mailed {
            directory.evict_claimant(account.id).await?;
            directory.mark_email_verified(account.id).await?;
        }
        directory.set_password_hash(account.id, &hash).await?;
        directory.delete_entry_links(account.id).await?;
        directory.revoke_logins(account.id, None).await?;
        let deed = Author::visitor(&account.person(), from).did("password.reset", &account.email);
        directory.audit_person(account.id, &Reach::All, &deed).await?;
        let login = logins::open(&mut directory, account.person(), "reset", from).await?;
        self.commit_narrowing(directory).await?;
        Ok(login)
    }

    /// False for an account that has only signed in by a link or an outside provider.
    pub async fn has_password(&self, caller: &Caller) -> Result<bool, Fault> {
        let account = self.db().directory(None).await?.account(caller.person.id).await?;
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
        }
        let hash = self.0.passwords.hash(new).await?;
        let mut directory = self.db().directory(None).await?;
        directory.set_password_hash(account.id, &hash).await?;
        directory.delete_entry_links(account.id).await?;
        directory.revoke_logins(account.id, Some(caller.credential)).await?;
        let deed = caller.author().did("password.change", account.email);
        directory.audit_person(account.id, &Reach::All, &deed).await?;
        Ok(self.commit_narrowing(directory).await?)
    }

    async fn own_account(&self, caller: &Caller) -> Result<Account, Error> {
        caller.require_login()?;
        let account = self.db().directory(None).await?.account(caller.person.id).await?;
        Ok(account.ok_or_else(|| Refusal::not_found("account", &caller.person.name))?)
    }

    /// Checks that a visitor may have the server write to `email`, and gives its stored form.
    pub(crate) async fn check_mail_request(
        &self,
        email: &str,
        from: Option<IpAddr>,
    ) -> Result<String, Error> {
        if !self.sends_mail() {
            let text = "This server sends no mail. Ask its operator for a link.";
            return Err(Refusal::forbidden(text).into());
        }
        let email = names::email(email)?;
        self.attempt(&Throttle::REQUESTS_FROM_PLACE, &place(from)).await?;
        self.attempt(&Throttle::MAIL_TO_ADDRESS, &email).await?;
        Ok(email)
    }
}
