//! Codes that each stand in once for a factor that was lost.

use accounts::{Caller, Error, Fault, Reach, Refusal, Secret};
use store::{Directory, directory::Account};

use super::bare;
use crate::SignIn;

const COUNT: usize = 10;

/// They are shown once.
pub struct RecoveryCodes(pub Vec<Secret>);

impl SignIn {
    /// The old ones stop working.
    pub async fn renew_recovery_codes(&self, caller: &Caller) -> Result<RecoveryCodes, Error> {
        let account = self.factor_owner(caller).await?;
        let mut directory = self.db.lock_account(caller).await?;
        if !directory.has_second_factor(account.id).await? {
            return Err(
                Refusal::invalid("You have no second factor to recover. Add one first.").into()
            );
        }
        let codes = self.issue_recovery_codes(&mut directory, &account).await?;
        directory
            .audit_person(
                account.id,
                &Reach::All,
                &caller.author().did("factor.renew_codes", &account.email),
            )
            .await?;
        self.warn(&mut directory, &account, "New recovery codes were made for your account.")
            .await?;
        self.db.commit(directory).await?;
        Ok(codes)
    }

    pub(super) async fn issue_recovery_codes(
        &self,
        directory: &mut Directory,
        account: &Account,
    ) -> Result<RecoveryCodes, Fault> {
        // 80 bits each, which nobody guesses. So no throttle lets a stranger lock them.
        let code = |_| rand::random::<[[u8; 2]; 5]>().map(hex::encode).join("-");
        let codes = Vec::from_iter((0..COUNT).map(code));
        let digests =
            Vec::from_iter(codes.iter().map(|code| self.code_digest(&bare(code)).to_vec()));
        directory.replace_recovery_codes(account.id, &digests).await?;
        Ok(RecoveryCodes(codes.into_iter().map(Secret::from).collect()))
    }

    pub(super) async fn check_recovery_code(
        &self,
        account: &Account,
        code: &str,
    ) -> Result<(), Error> {
        let mut directory = self.db.directory(None).await?;
        if !directory.spend_recovery_code(account.id, &self.code_digest(code)).await? {
            return Err(Refusal::WrongFactor(
                "That recovery code is wrong, or has been used. Try another.",
            )
            .into());
        }
        let left = directory.count_recovery_codes(account.id).await?;
        self.warn(
            &mut directory,
            account,
            &format!("One of your recovery codes was used, which leaves {left}."),
        )
        .await?;
        Ok(self.db.commit(directory).await?)
    }

    fn code_digest(&self, code: &str) -> [u8; 32] {
        self.accounts.secret_key().derive("recovery code", code.as_bytes())
    }
}
