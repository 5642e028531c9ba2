//! Second factors: passkeys and an authenticator app, with recovery codes behind both.

pub(crate) mod doubt;
mod passkeys;
mod recovery_codes;
mod totp;

use accounts::{Caller, Error, Fault, Reach, Refusal, known_account};
use mail::Mail;
use store::{
    Directory,
    directory::{Account, Author, StoredPasskey},
};

pub use passkeys::Ceremony;
pub use recovery_codes::RecoveryCodes;
pub use totp::AppOffer;

use crate::SignIn;

const APP: &str = "an authenticator app";

pub struct Factors {
    pub passkeys: Vec<StoredPasskey>,
    pub has_app: bool,
    /// How many are unused.
    pub recovery_codes: i64,
}

impl Factors {
    pub fn is_empty(&self) -> bool {
        self.passkeys.is_empty() && !self.has_app
    }
}

/// What someone gives as their second factor.
#[derive(Clone, Copy)]
pub enum Answer<'a> {
    /// An app's code, or a recovery code.
    Code(&'a str),
    /// What the board's script makes of a [`Ceremony`].
    Passkey(&'a str),
}

impl SignIn {
    pub async fn factors(&self, caller: &Caller) -> Result<Factors, Fault> {
        let (mut directory, me) = (self.db.directory(None).await?, caller.person.id);
        Ok(Factors {
            passkeys: directory.passkeys_of(me).await?,
            has_app: directory.totp_key(me, None).await?.is_some(),
            recovery_codes: directory.count_recovery_codes(me).await?,
        })
    }

    /// For someone who has lost every factor and code, on the operator's word.
    pub async fn remove_factors(&self, email: &str) -> Result<(), Error> {
        let mut directory = self.db.directory(None).await?;
        let account = known_account(&mut directory, email).await?;
        directory.lock_account(account.id).await?;
        if !directory.has_second_factor(account.id).await? {
            return Err(Refusal::Invalid(format!(
                "{} has no second factor. Check the address.",
                account.email
            ))
            .into());
        }
        for passkey in directory.passkeys_of(account.id).await? {
            directory.delete_passkey(account.id, passkey.id).await?;
        }
        directory.delete_totp_key(account.id).await?;
        directory.replace_recovery_codes(account.id, &[]).await?;
        directory.forget_second_factor(account.id).await?;
        let entry = Author::operator().did("factor.clear", &account.email);
        directory.audit_person(account.id, &Reach::All, &entry).await?;
        self.warn(
            &mut directory,
            &account,
            "The server's operator removed all your second factors.",
        )
        .await?;
        Ok(self.db.commit_narrowing(directory).await?)
    }

    /// Spends the answer, and gives the audit log's word for it.
    pub(crate) async fn check_factor(
        &self,
        account: &Account,
        answer: Answer<'_>,
    ) -> Result<&'static str, Error> {
        match answer {
            Answer::Passkey(answer) if self.check_passkey(answer).await?.id == account.id => {
                Ok("passkey")
            }
            Answer::Passkey(_) => {
                Err(Refusal::WrongFactor("That passkey is of another account. Choose this one's.")
                    .into())
            }
            Answer::Code(typed) => match bare(typed) {
                code if code.len() <= 8 => {
                    self.check_app_code(account, &code).await.map(|()| "totp")
                }
                code => self.check_recovery_code(account, &code).await.map(|()| "recovery_code"),
            },
        }
    }

    /// The account of a caller who may change its factors.
    async fn factor_owner(&self, caller: &Caller) -> Result<Account, Error> {
        let account = self.own_account(caller).await?;
        // Or whoever signed up under another's address could keep its owner out for good.
        if self.accounts.mailer().is_on()
            && self.db.directory(None).await?.is_only_claimed(account.id).await?
        {
            return Err(Refusal::forbidden("Verify your address first, under Account.").into());
        }
        caller.require_fresh()?;
        Ok(account)
    }

    /// Commits the adding of a factor. The first ends the logins that were made without, and comes
    /// with recovery codes.
    async fn commit_added(
        &self,
        mut directory: Directory,
        caller: &Caller,
        account: &Account,
        what: &str,
        is_first: bool,
    ) -> Result<Option<RecoveryCodes>, Error> {
        directory.note_second_factor(caller.credential).await?;
        let mut codes = None;
        if is_first {
            directory.revoke_logins(account.id, caller.credential).await?;
            doubt::after_first_factor(&mut directory, caller).await?;
            codes = Some(self.issue_recovery_codes(&mut directory, account).await?);
        }
        directory
            .audit_person(account.id, &Reach::All, &caller.author().did("factor.add", what))
            .await?;
        self.warn(
            &mut directory,
            account,
            &format!("A second factor was added to your account: {what}."),
        )
        .await?;
        self.db.commit_narrowing(directory).await?;
        Ok(codes)
    }

    /// Commits the removal of a factor, unless it was the last and an org needs one.
    async fn commit_removed(
        &self,
        mut directory: Directory,
        caller: &Caller,
        account: &Account,
        what: &str,
    ) -> Result<(), Error> {
        if !directory.has_second_factor(account.id).await? {
            let orgs = directory.own_orgs(None).await?;
            if let Some((org, _)) = orgs.iter().find(|(org, _)| org.rules.requires_second_factor) {
                return Err(Refusal::Forbidden(format!(
                    "{} requires a second factor. Add another before you remove this one.",
                    org.slug
                ))
                .into());
            }
            directory.replace_recovery_codes(account.id, &[]).await?;
            directory.forget_second_factor(account.id).await?;
        }
        directory
            .audit_person(account.id, &Reach::All, &caller.author().did("factor.remove", what))
            .await?;
        self.warn(
            &mut directory,
            account,
            &format!("A second factor was removed from your account: {what}."),
        )
        .await?;
        Ok(self.db.commit(directory).await?)
    }

    pub(crate) async fn warn(
        &self,
        directory: &mut Directory,
        account: &Account,
        what: &str,
    ) -> Result<(), Fault> {
        let body = format!(
            "{what}\n\nIf you did not expect this, remove each factor that you don't know at {}, since a \
             passkey signs in by itself. Then reset your password at {}\n",
            self.accounts.url_of(addresses::SECURITY),
            self.accounts.url_of("/forgot")
        );
        let mail = Mail {
            to: account.email.clone(),
            subject: "Your Crewlist account's security".into(),
            body,
        };
        self.accounts.mailer().queue(directory, mail).await
    }
}

/// Codes are shown in groups, and typed in any case.
fn bare(typed: &str) -> String {
    lists::text::fold(typed).chars().filter(char::is_ascii_alphanumeric).collect()
}
