//! A person's logins: naming, listing and ending them.

use accounts::{Caller, Error, Fault, Refusal};
use lists::CredentialId;
use store::directory::LiveLogin;

use crate::{Login, SignIn};

impl SignIn {
    /// Names a new login for its browser, and ends the one that the same person had there before.
    pub async fn settle_in(
        &self,
        login: &Login,
        browser: Option<&str>,
        before: Option<&Caller>,
    ) -> Result<(), Fault> {
        let mut directory = self.db.directory(None).await?;
        if let Some(browser) = browser {
            directory.name_login(login.id, browser).await?;
        }
        if let Some(before) = before.filter(|it| it.person.id == login.person.id) {
            directory.replace_login(before.credential, login.id).await?;
        }
        self.db.commit(directory).await
    }

    /// Newest first. A login that an org's provider made sees only its like.
    pub async fn logins(&self, caller: &Caller) -> Result<Vec<LiveLogin>, Error> {
        caller.require_admin_scope()?;
        let mut logins = self.db.directory(None).await?.logins_of(caller.person.id).await?;
        if caller.is_confined() {
            let own =
                logins.iter().find(|it| it.id == caller.credential).and_then(|it| it.org.clone());
            logins.retain(|login| login.org.is_some() && login.org == own);
        } else if !caller.reaches_everything() {
            logins.clear();
        }
        Ok(logins)
    }

    /// Ends one of [`Self::logins`], or with none named all but the caller's own. Gives how many.
    pub async fn end_logins(
        &self,
        caller: &Caller,
        only: Option<CredentialId>,
    ) -> Result<usize, Error> {
        let mut logins = self.logins(caller).await?;
        logins.retain(|login| only.map_or(login.id != caller.credential, |id| login.id == id));
        if let Some(id) = only.filter(|_| logins.is_empty()) {
            return Err(Refusal::not_found("login", &id.to_string()).into());
        }
        let mut directory = self.db.lock_account(caller).await?;
        for login in &logins {
            if directory.revoke_credential(login.id).await? {
                let entry = caller.author().did("login.revoke", &login.name);
                directory.audit_person(caller.person.id, &caller.reach, &entry).await?;
            }
        }
        self.db.commit_narrowing(directory).await?;
        Ok(logins.len())
    }
}
