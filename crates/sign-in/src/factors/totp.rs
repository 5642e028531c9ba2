//! Authenticator apps (RFC 6238). SHA-1 and six digits, since some apps ignore anything else.

use accounts::{Caller, Error, Fault, Refusal, Secret, throttle::Throttle};
use lists::CredentialId;
use store::{Directory, directory::Account};
use totp_rs::{Builder, Totp};

use super::{APP, RecoveryCodes, bare};
use crate::SignIn;

const SEALED_AS: &str = "authenticator key";

/// A key for a person to put into their app.
pub struct AppOffer {
    /// `otpauth://…`, for a QR code.
    pub url: Secret,
    /// The same to type.
    pub key: Secret,
}

impl SignIn {
    /// Makes a key for [`Self::app_offer`], which counts once a code of it has come back.
    pub async fn offer_app(&self, caller: &Caller) -> Result<(), Error> {
        let account = self.factor_owner(caller).await?;
        let sealed = self.accounts.secret_key().seal(SEALED_AS, &rand::random::<[u8; 20]>())?;
        let mut directory = self.db.lock_account(caller).await?;
        if !directory.offer_totp_key(account.id, caller.credential, &sealed).await? {
            return Err(Refusal::invalid(
                "You have an authenticator app already. Remove it first.",
            )
            .into());
        }
        Ok(self.db.commit(directory).await?)
    }

    /// The key that this login is setting up, if any.
    pub async fn app_offer(&self, caller: &Caller) -> Result<Option<AppOffer>, Error> {
        let account = self.own_account(caller).await?;
        let mut directory = self.db.directory(None).await?;
        let Some(totp) = self.totp(&mut directory, &account, Some(caller.credential)).await? else {
            return Ok(None);
        };
        let url = totp.to_url().map_err(Fault::internal)?;
        Ok(Some(AppOffer { url: url.into(), key: totp.secret().to_base32().into() }))
    }

    /// Only a fresh sign-in gets an offer, and installing an app may take longer than that lasts.
    pub async fn confirm_app(
        &self,
        caller: &Caller,
        code: &str,
    ) -> Result<Option<RecoveryCodes>, Error> {
        let account = self.own_account(caller).await?;
        let mut directory = self.db.lock_account(caller).await?;
        let is_first = !directory.has_second_factor(account.id).await?;
        let totp = self.totp(&mut directory, &account, Some(caller.credential)).await?;
        let totp = totp.ok_or_else(|| {
            Refusal::invalid("This set-up has ended. Reload the page, and start it again.")
        })?;
        spend(&mut directory, &account, &totp, &bare(code)).await?;
        self.commit_added(directory, caller, &account, APP, is_first).await
    }

    /// Also ends a set-up.
    pub async fn remove_app(&self, caller: &Caller) -> Result<(), Error> {
        let account = self.own_account(caller).await?;
        let mut directory = self.db.lock_account(caller).await?;
        if !directory.delete_totp_key(account.id).await? {
            return Ok(self.db.commit(directory).await?);
        }
        caller.require_fresh()?;
        self.commit_removed(directory, caller, &account, APP).await
    }

    pub(super) async fn check_app_code(&self, account: &Account, code: &str) -> Result<(), Error> {
        let (throttles, who) = (
            [Throttle::CODES_AT_ACCOUNT, Throttle::CODES_AT_ACCOUNT_IN_A_DAY],
            account.id.to_string(),
        );
        for throttle in &throttles {
            self.accounts.attempt(throttle, &who).await?;
        }
        let mut directory = self.db.directory(None).await?;
        let totp = self.totp(&mut directory, account, None).await?;
        let totp = totp.ok_or(Refusal::WrongFactor(
            "This account has no authenticator app. Use a passkey or a recovery code.",
        ))?;
        spend(&mut directory, account, &totp, code).await?;
        self.db.commit(directory).await?;
        for throttle in &throttles {
            self.accounts.forgive(throttle, &who).await?;
        }
        Ok(())
    }

    async fn totp(
        &self,
        directory: &mut Directory,
        account: &Account,
        offered_to: Option<CredentialId>,
    ) -> Result<Option<Totp>, Fault> {
        let Some(sealed) = directory.totp_key(account.id, offered_to).await? else {
            return Ok(None);
        };
        let key = self.accounts.secret_key().open(SEALED_AS, &sealed)?;
        // A colon parts the issuer from the name in an app's label.
        let builder = Builder::new().with_secret(key).with_skew(1).with_issuer(Some("Crewlist"));
        builder
            .with_account_name(account.email.replace(':', ""))
            .build()
            .map(Some)
            .map_err(Fault::internal)
    }
}

async fn spend(
    directory: &mut Directory,
    account: &Account,
    totp: &Totp,
    code: &str,
) -> Result<(), Error> {
    let now = directory.now().await?.timestamp().cast_unsigned();
    let step = totp
        .check(code, now)
        .ok_or(Refusal::WrongFactor("That code is wrong. Type the one that your app shows now."))?;
    if !directory.spend_totp_step(account.id, step.cast_signed()).await? {
        return Err(
            Refusal::WrongFactor("That code has been used. Wait for your app's next one.").into()
        );
    }
    Ok(())
}
