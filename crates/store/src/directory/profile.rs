//! What a person sets about themselves.

use lists::PersonId;

use crate::{Directory, Fault};

impl Directory {
    pub async fn rename_person(&mut self, id: PersonId, name: &str) -> Result<(), Fault> {
        let rename = sqlx::query("UPDATE people SET name = $2 WHERE id = $1");
        rename.bind(id.0).bind(name).execute(self.conn()).await?;
        Ok(())
    }

    /// Keeps a browser's zone, unless the person has chosen one.
    pub async fn learn_time_zone(&mut self, id: PersonId, zone: &str) -> Result<(), Fault> {
        let set =
            sqlx::query("UPDATE people SET time_zone = $2 WHERE id = $1 AND NOT time_zone_chosen");
        set.bind(id.0).bind(zone).execute(self.conn()).await?;
        Ok(())
    }

    /// Without a zone, the one that they have stands until a browser tells another.
    pub async fn choose_time_zone(
        &mut self,
        id: PersonId,
        zone: Option<&str>,
    ) -> Result<(), Fault> {
        let set = sqlx::query(
            "UPDATE people SET time_zone = coalesce($2, time_zone), time_zone_chosen = $2 IS NOT NULL
             WHERE id = $1",
        );
        set.bind(id.0).bind(zone).execute(self.conn()).await?;
        Ok(())
    }
}
