//! Starting, renaming and deleting an org.

use lists::{OrgId, text::fold};
use serde_json::json;
use store::Directory;

use super::{Org, OrgAccess, Room};
use crate::{Accounts, Caller, Error, Fault, OrgRole, Reach, Refusal, names};

/// Each org has limits of its own, which many orgs would multiply.
const MOST_OWNED: usize = 50;
const NAME: &str = "An organisation's name";

impl Accounts {
    /// Starts an org with the caller as its owner. Without a slug, the name gives one that is free.
    pub async fn create_org(
        &self,
        caller: &Caller,
        name: &str,
        slug: Option<&str>,
    ) -> Result<OrgAccess, Error> {
        caller.require_admin_scope()?;
        if caller.is_confined() {
            return Err(Refusal::Confined.into());
        }
        if caller.reach != Reach::All || caller.email.is_none() {
            let text =
                "Starting an organisation needs a person's token that reaches all of theirs.";
            return Err(Refusal::forbidden(text).into());
        }
        let name = names::name(name, NAME)?;
        let asked = slug.map(names::slug).transpose()?;
        let mut directory = self.db().directory(Some(caller.person.id)).await?;
        let mut owned = directory.memberships().await?;
        owned.retain(|org| org.role == OrgRole::Owner);
        if owned.len() >= MOST_OWNED {
            let text = format!("One person can own {MOST_OWNED} organisations. Delete one first.");
            return Err(Refusal::LimitReached(text).into());
        }
        let (org, slug) = match asked {
            Some(slug) => {
                let taken = format!("The address \"{slug}\" is taken. Choose another.");
                (directory.insert_org(&slug, &name).await?.ok_or(Refusal::Taken(taken))?, slug)
            }
            None if owned.iter().any(|org| fold(&org.name) == fold(&name)) => {
                let text = format!(
                    "You already own an organisation called \"{name}\". Use that one, or choose \
                     another name."
                );
                return Err(Refusal::Taken(text).into());
            }
            None => insert_at_free_slug(&mut directory, &name).await?,
        };
        directory.audit(org, &caller.author().did("org.create", &slug)).await?;
        directory.insert_member(caller.person.id, OrgRole::Owner).await?;
        self.db().commit(directory).await?;
        self.org(caller, &slug).await
    }

    /// Changes the name. The slug stays, since addresses and settings files hold it.
    pub async fn rename_org(&self, access: &OrgAccess, name: &str) -> Result<OrgAccess, Error> {
        let (mut directory, access) = self.db().alter(access, OrgRole::Admin).await?;
        let (org, name) = (access.org(), names::name(name, NAME)?);
        let details = json!({ "from": org.name, "to": name });
        directory.update_org(&Org { name, ..org.clone() }).await?;
        let entry = access.caller().author().did("org.rename", &org.slug).with(details);
        directory.audit(org.id, &entry).await?;
        self.db().commit(directory).await?;
        self.org(access.caller(), &org.slug).await
    }

    /// Deletes the org with its projects, service accounts and audit log. There is no way back.
    pub async fn delete_org(&self, access: &OrgAccess) -> Result<(), Error> {
        let (mut directory, access) = self.db().alter(access, OrgRole::Owner).await?;
        access.caller().require_fresh()?;
        directory.delete_org().await?;
        self.db().commit_narrowing(directory).await?;
        // The audit log went with the org.
        let (org, person) = (access.org().id.0, access.caller().person.id.0);
        tracing::info!(org, person, "an organisation was deleted");
        Ok(())
    }

    /// How much of its limits the org has used.
    pub async fn room(&self, access: &OrgAccess) -> Result<Room, Error> {
        Ok(self.db().view(access, OrgRole::Member).await?.enter_to_add(access.org().id).await?)
    }
}

/// Adds an org under the slug that its name gives, with a suffix if another tenant has that one.
pub async fn insert_at_free_slug(
    directory: &mut Directory,
    name: &str,
) -> Result<(OrgId, String), Fault> {
    let stem = names::slug_of(name).unwrap_or_else(|| "team".into());
    let mut slug = stem.clone();
    loop {
        match directory.insert_org(&slug, name).await? {
            Some(org) => return Ok((org, slug)),
            None => slug = names::unique_slug(&stem),
        }
    }
}
