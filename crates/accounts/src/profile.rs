//! What a person sets about themselves: their name and their time zone.

use lists::Zone;
use serde_json::json;

use crate::{Accounts, Caller, Error, Reach, names};

impl Accounts {
    /// What they did before stays in history under the name that they had then.
    pub async fn rename_person(&self, caller: &Caller, name: &str) -> Result<(), Error> {
        caller.require_login_to_all()?;
        let (me, name) = (&caller.person, names::name(name, "Your name")?);
        let mut directory = self.db().directory(None).await?;
        directory.rename_person(me.id, &name).await?;
        let entry = caller.author().did("account.rename", &name).with(json!({ "from": me.name }));
        directory.audit_person(me.id, &Reach::All, &entry).await?;
        Ok(self.db().commit(directory).await?)
    }

    /// Keeps the zone that the person's browser is in, unless they have chosen one.
    pub async fn learn_zone(&self, caller: &Caller, zone: &Zone) -> Result<(), Error> {
        caller.require_login()?;
        if caller.has_other_orgs {
            return Ok(());
        }
        let mut directory = self.db().directory(None).await?;
        directory.learn_time_zone(caller.person.id, zone.name()).await?;
        Ok(self.db().commit(directory).await?)
    }

    /// Without a zone, theirs follows their browser again.
    pub async fn choose_zone(&self, caller: &Caller, zone: Option<&Zone>) -> Result<(), Error> {
        caller.require_login_to_all()?;
        let mut directory = self.db().directory(None).await?;
        directory.choose_time_zone(caller.person.id, zone.map(Zone::name)).await?;
        Ok(self.db().commit(directory).await?)
    }
}
