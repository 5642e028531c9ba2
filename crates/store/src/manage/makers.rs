//! Who made a token, a webhook, an invitation or a connection to a forge, and with which tokens.

use lists::{CredentialId, PersonId};
use sqlx::AssertSqlSafe;

use crate::{Directory, Fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Maker {
    Person(PersonId),
    Token(CredentialId),
}

/// All who made a thing: directly, or by making a token that did.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Makers {
    made_by: Vec<i64>,
    made_with: Vec<i64>,
}

impl Makers {
    pub fn people(&self) -> Vec<PersonId> {
        self.made_by.iter().copied().map(PersonId).collect()
    }

    pub fn include(&self, maker: Maker) -> bool {
        match maker {
            Maker::Person(person) => self.made_by.contains(&person.0),
            Maker::Token(token) => self.made_with.contains(&token.0),
        }
    }
}

/// A row that has [`Makers`].
#[derive(Clone, Copy)]
pub enum MadeRow {
    Token(CredentialId),
    Webhook(i64),
    Invitation(i64),
    Forge(i64),
}

impl Directory {
    /// Adds the credential, its person and its own makers to a row's. Tokens that are revoked for
    /// good are left out, so a token that is rotated every day does not grow.
    pub async fn record_maker(&mut self, row: MadeRow, maker: CredentialId) -> Result<(), Fault> {
        let (table, id) = match row {
            MadeRow::Token(id) => ("credentials", id.0),
            MadeRow::Webhook(id) => ("webhooks", id),
            MadeRow::Invitation(id) => ("invitations", id),
            MadeRow::Forge(id) => ("forges", id),
        };
        let record = sqlx::query(AssertSqlSafe(format!(
            "UPDATE {table} made
             SET made_by = ARRAY(SELECT DISTINCT unnest(made.made_by || c.made_by || c.person_id)),
                 made_with = ARRAY(
                     SELECT t.id FROM credentials t
                     WHERE t.id = ANY (made.made_with || c.made_with || c.id) AND t.kind = 'token'
                       AND (t.revoked_at IS NULL OR t.paused_reason IS NOT NULL))
             FROM credentials c WHERE made.id = $1 AND c.id = $2"
        )));
        record.bind(id).bind(maker.0).execute(self.conn()).await?;
        Ok(())
    }
}
