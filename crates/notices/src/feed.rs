//! A person's private calendar feed: the address that lets a calendar app read their dates.

use accounts::{Caller, CredentialKind, Error, Reach, Scope, Secret};
use store::{
    Fault,
    directory::{Expiry, NewCredential},
};

use crate::Notices;

impl Notices {
    pub async fn has_feed(&self, caller: &Caller) -> Result<bool, Fault> {
        self.db.directory(None).await?.has_calendar_feed(caller.person.id).await
    }

    /// Ends the person's feed, and gives the secret of a new one if they want that.
    pub async fn replace_feed(
        &self,
        caller: &Caller,
        is_wanted: bool,
    ) -> Result<Option<Secret>, Error> {
        caller.require_login_to_all()?;
        let (person, mut directory) = (caller.person.id, self.db.lock_account(caller).await?);
        let had_one = directory.delete_calendar_feed(person).await?;
        let secret = is_wanted.then(|| Secret::from(hex::encode(rand::random::<[u8; 32]>())));
        if let Some(secret) = &secret {
            let own = NewCredential {
                person,
                kind: CredentialKind::Channel,
                name: "calendar",
                digest: None,
                scope: Scope::Read,
                reach: &Reach::All,
                expiry: Expiry::Never,
            };
            let credential = caller.make_credential(&mut directory, own).await?;
            directory.add_calendar_feed(person, credential, &secret.digest()).await?;
        }
        if is_wanted || had_one {
            let action = if is_wanted { "channel.add" } else { "channel.remove" };
            directory
                .audit_person(person, &Reach::All, &caller.author().did(action, "calendar"))
                .await?;
        }
        self.db.commit(directory).await?;
        Ok(secret)
    }

    /// The person whose feed this is, with the right to read.
    pub async fn feed_reader(&self, secret: &str) -> Result<Option<Caller>, Fault> {
        let credential =
            self.db.directory(None).await?.calendar_feed(&secrets::digest(secret)).await?;
        let Some(credential) = credential else { return Ok(None) };
        Ok(self.db.behind(credential, None).await?.map(|(caller, _)| caller))
    }
}
