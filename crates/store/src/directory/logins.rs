//! What is known of a login beside its being a credential: how it was proved, and where.

use std::{net::IpAddr, time::Duration};

use lists::{CredentialId, OrgId, PersonId, Time};

use crate::{Directory, Fault};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct LiveLogin {
    #[sqlx(try_from = "i64")]
    pub id: CredentialId,
    /// Its browser, such as "Firefox on Linux".
    pub name: String,
    pub address: Option<String>,
    pub second_factor: bool,
    /// The slug of the org whose provider made it, which is all that it opens.
    pub org: Option<String>,
    pub created_at: Time,
    pub last_used_at: Option<Time>,
}

impl Directory {
    /// Newest first.
    pub async fn logins_of(&mut self, person: PersonId) -> Result<Vec<LiveLogin>, Fault> {
        let all = sqlx::query_as(
            "SELECT c.id, c.name, c.address, c.second_factor, o.slug AS org, c.created_at, c.last_used_at
             FROM credentials c LEFT JOIN orgs o ON o.id = c.reach_orgs[1]
             WHERE c.person_id = $1 AND c.kind = 'login' AND c.revoked_at IS NULL AND c.expires_at > clock()
             ORDER BY c.created_at DESC",
        );
        Ok(all.bind(person.0).fetch_all(self.conn()).await?)
    }

    pub async fn place_login(
        &mut self,
        id: CredentialId,
        address: Option<IpAddr>,
    ) -> Result<(), Fault> {
        let place = sqlx::query("UPDATE credentials SET address = $2 WHERE id = $1");
        place.bind(id.0).bind(address.map(|it| it.to_string())).execute(self.conn()).await?;
        Ok(())
    }

    /// Has it count as made this much earlier.
    pub async fn age_login(&mut self, id: CredentialId, by: Duration) -> Result<(), Fault> {
        let age = sqlx::query(
            "UPDATE credentials SET aged_from = created_at - make_interval(secs => $2) WHERE id = $1",
        );
        age.bind(id.0).bind(by.as_secs_f64()).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn name_login(&mut self, id: CredentialId, browser: &str) -> Result<(), Fault> {
        let name = sqlx::query("UPDATE credentials SET name = $2 WHERE id = $1");
        name.bind(id.0).bind(browser).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn note_second_factor(&mut self, id: CredentialId) -> Result<(), Fault> {
        let note = sqlx::query("UPDATE credentials SET second_factor = true WHERE id = $1");
        note.bind(id.0).execute(self.conn()).await?;
        Ok(())
    }

    /// None of the person's logins counts as having one any more.
    pub async fn forget_second_factor(&mut self, person: PersonId) -> Result<(), Fault> {
        let forget = sqlx::query(
            "UPDATE credentials SET second_factor = false WHERE person_id = $1 AND second_factor",
        );
        forget.bind(person.0).execute(self.conn()).await?;
        Ok(())
    }

    /// Notes that the org's provider has vouched for this login.
    pub async fn note_sso(&mut self, id: CredentialId, org: OrgId) -> Result<(), Fault> {
        let note = sqlx::query(
            "UPDATE credentials SET sso_orgs = array_remove(sso_orgs, $2) || $2 WHERE id = $1",
        );
        note.bind(id.0).bind(org.0).execute(self.conn()).await?;
        Ok(())
    }

    /// Ends a browser's login, and leaves to its next what providers vouched for and its channel.
    /// A provider's word is not made to last by that: the next then ends when this would have.
    pub async fn replace_login(
        &mut self,
        old: CredentialId,
        new: CredentialId,
    ) -> Result<(), Fault> {
        let replace = sqlx::query(
            "WITH ended AS (
                 UPDATE credentials SET revoked_at = clock() WHERE id = $1 AND revoked_at IS NULL
                 RETURNING sso_orgs, expires_at),
             moved AS (UPDATE channels SET credential_id = $2 WHERE credential_id = $1)
             UPDATE credentials c SET sso_orgs = ended.sso_orgs, expires_at = ended.expires_at FROM ended
             WHERE c.id = $2 AND c.reach_orgs IS NULL AND ended.sso_orgs <> '{}'",
        );
        replace.bind(old.0).bind(new.0).execute(self.conn()).await?;
        Ok(())
    }
}
