//! Links that work once and expire. Each is `<page>?code=<secret>`.
//!
//! Opening one only shows a form, with [`SignIn::read_link`]; sending the form spends it. A mail
//! scanner that follows the link therefore does no harm.

use std::time::Duration;

use lists::PersonId;
use store::{
    Directory,
    directory::{Account, Purpose, StoredLink},
};

use crate::SignIn;
use accounts::{Error, Fault, Refusal, Secret};
use secrets::Prefix;

/// What a link that still works would do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    /// `/sign-up`, for [`SignIn::sign_up`] with any address.
    FirstAccount,
    /// `/sign-up`, for [`SignIn::sign_up`] with this address.
    SignUp { email: String },
    /// `/welcome`, for [`SignIn::sign_in_by_link`].
    SignIn { email: String },
    /// `/verify`, for [`SignIn::verify_email`].
    Verify { email: String },
    /// `/reset`, for [`SignIn::reset_password`].
    Reset { email: String },
    /// `/new-address`, for [`SignIn::confirm_address`].
    NewAddress { email: String },
}

fn page_and_life(purpose: Purpose) -> (&'static str, Duration) {
    let (page, hours) = match purpose {
        Purpose::FirstAccount | Purpose::SignUp => ("sign-up", 24),
        Purpose::SignIn => ("welcome", 24),
        Purpose::Verify => ("verify", 24),
        Purpose::Reset => ("reset", 2),
        Purpose::NewAddress => ("new-address", 2),
        Purpose::SecondStep => return ("login/second-step", crate::SECOND_STEP_LIFE),
    };
    (page, Duration::from_secs(hours * 3600))
}

impl SignIn {
    /// Spends nothing.
    pub async fn read_link(&self, code: &str) -> Result<Option<Link>, Fault> {
        let Some(digest) = Prefix::LINK.digest_of(code) else { return Ok(None) };
        let mut directory = self.db.directory(None).await?;
        let Some(link) = directory.link(&digest).await? else { return Ok(None) };
        let email = link.email.unwrap_or_default();
        Ok(match link.purpose {
            Purpose::FirstAccount => {
                (!directory.has_accounts().await?).then_some(Link::FirstAccount)
            }
            Purpose::SignUp => Some(Link::SignUp { email }),
            Purpose::SignIn => Some(Link::SignIn { email }),
            Purpose::Verify => Some(Link::Verify { email }),
            Purpose::Reset => Some(Link::Reset { email }),
            Purpose::NewAddress => Some(Link::NewAddress { email }),
            Purpose::SecondStep => None,
        })
    }

    pub(crate) async fn make_link(
        &self,
        directory: &mut Directory,
        link: StoredLink,
    ) -> Result<Secret, Fault> {
        let code = Prefix::LINK.generate();
        let (page, life) = page_and_life(link.purpose);
        directory.insert_link(&code.digest(), &link, life).await?;
        Ok(self.accounts.link_to(page, &code))
    }
}

/// A link for `account` that the operator passes on by hand.
pub(crate) fn copied(purpose: Purpose, account: &Account) -> StoredLink {
    let (person_id, email) = (Some(account.id.0), Some(account.email.clone()));
    StoredLink { purpose, person_id, email, mailed: false }
}

pub(crate) fn mailed(purpose: Purpose, account: &Account) -> StoredLink {
    StoredLink { mailed: true, ..copied(purpose, account) }
}

/// If the transaction is rolled back, the link works again.
pub(crate) async fn spend(directory: &mut Directory, code: &str) -> Result<StoredLink, Error> {
    let digest = Prefix::LINK.digest_of(code).ok_or(Refusal::DeadLink)?;
    Ok(directory.spend_link(&digest).await?.ok_or(Refusal::DeadLink)?)
}

/// Spends a link to an account. Gives the account, and whether the link went by mail.
pub(crate) async fn spend_for(
    directory: &mut Directory,
    purpose: Purpose,
    code: &str,
) -> Result<(Account, bool), Error> {
    let link = spend(directory, code).await?;
    Ok((account_of(directory, &link, purpose).await?, link.mailed))
}

/// The same, and spends nothing.
pub(crate) async fn read_for(
    directory: &mut Directory,
    purpose: Purpose,
    code: &str,
) -> Result<(Account, bool), Error> {
    let digest = Prefix::LINK.digest_of(code).ok_or(Refusal::DeadLink)?;
    let link = directory.link(&digest).await?.ok_or(Refusal::DeadLink)?;
    Ok((account_of(directory, &link, purpose).await?, link.mailed))
}

pub(crate) async fn account_of(
    directory: &mut Directory,
    link: &StoredLink,
    purpose: Purpose,
) -> Result<Account, Error> {
    let person = link.person_id.filter(|_| link.purpose == purpose).ok_or(Refusal::DeadLink)?;
    Ok(directory.account(PersonId(person)).await?.ok_or(Refusal::DeadLink)?)
}
