//! Changing an account's e-mail address.

use accounts::{Caller, Error, Reach, Refusal, known_account, names};
use mail::Mail;
use store::{
    Directory,
    directory::{Account, Author, Purpose, StoredLink},
};

use crate::{SignIn, links};

impl SignIn {
    /// Mails a link to the new address, and answers the same if that has an account.
    pub async fn request_address(&self, caller: &Caller, email: &str) -> Result<(), Error> {
        let account = self.own_account(caller).await?;
        caller.require_fresh()?;
        if names::email(email)? == account.email {
            return Err(Refusal::invalid("That is your address already. Give the new one.").into());
        }
        let to = self.check_mail_request(email, caller.address).await?;
        let mut directory = self.db.lock_account(caller).await?;
        let body = if directory.account_by_email(&to).await?.is_some() {
            "Someone asked to move their Crewlist account to this address, which has one already. \
             Nothing was changed.\n"
                .to_owned()
        } else {
            let link = StoredLink {
                email: Some(to.clone()),
                ..links::mailed(Purpose::NewAddress, &account)
            };
            format!(
                "Open this link within two hours to make this the address of your Crewlist account:\n\n{}\n\n\
                 If you didn't ask for it, ignore this message.\n",
                self.make_link(&mut directory, link).await?.expose()
            )
        };
        let mail = Mail { to, subject: "Your new address on Crewlist".into(), body };
        self.accounts.mailer().queue(&mut directory, mail).await?;
        Ok(self.db.commit(directory).await?)
    }

    /// Takes the account's own login as well as the link, as verifying does.
    pub async fn confirm_address(&self, caller: &Caller, code: &str) -> Result<(), Error> {
        caller.require_own_sign_in()?;
        let mut directory = self.db.lock_account(caller).await?;
        let link = links::spend(&mut directory, code).await?;
        let account = links::account_of(&mut directory, &link, Purpose::NewAddress).await?;
        if account.id != caller.person.id {
            let text = "This link is for another account. Sign in as that, and open it again.";
            return Err(Refusal::forbidden(text).into());
        }
        self.move_account(
            directory,
            account,
            &link.email.unwrap_or_default(),
            true,
            caller.author(),
        )
        .await
    }

    /// For the operator of a server without mail, where nobody can prove an address.
    pub async fn set_address(&self, old: &str, new: &str) -> Result<(), Error> {
        let mut directory = self.db.directory(None).await?;
        let account = known_account(&mut directory, old).await?;
        directory.lock_account(account.id).await?;
        self.move_account(directory, account, &names::email(new)?, false, Author::operator()).await
    }

    async fn move_account(
        &self,
        mut directory: Directory,
        account: Account,
        email: &str,
        is_verified: bool,
        by: Author,
    ) -> Result<(), Error> {
        if !directory.set_email(account.id, email, is_verified).await? {
            return Err(
                Refusal::Taken(format!("{email} has an account. Choose another address.")).into()
            );
        }
        let entry = by.did("email.change", email).and("from", account.email.as_str());
        directory.audit_person(account.id, &Reach::All, &entry).await?;
        let body = format!(
            "Your Crewlist account now has the address {email}.\n\n\
             If this was not you, tell the operator of {} at once.\n",
            self.accounts.public_url()
        );
        let mail =
            Mail { to: account.email, subject: "Your Crewlist address was changed".into(), body };
        self.accounts.mailer().queue(&mut directory, mail).await?;
        Ok(self.db.commit(directory).await?)
    }
}
