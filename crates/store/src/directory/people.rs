//! People's accounts.

use lists::{Person, PersonId};

use crate::{Directory, Fault};

/// Someone who can sign in. It has no `Debug`, to keep the hash out of logs.
#[derive(sqlx::FromRow)]
pub struct Account {
    #[sqlx(try_from = "i64")]
    pub id: PersonId,
    pub name: String,
    pub email: String,
    pub email_verified: bool,
    pub password_hash: Option<String>,
}

impl Account {
    pub fn person(&self) -> Person {
        Person { id: self.id, name: self.name.clone() }
    }
}

impl Directory {
    /// None if the address has an account. The first account of all becomes the operator.
    pub async fn insert_person(
        &mut self,
        email: &str,
        name: &str,
        password_hash: Option<&str>,
    ) -> Result<Option<PersonId>, Fault> {
        let is_first = self.lock_if_no_accounts().await?;
        let id = sqlx::query_scalar(
            "INSERT INTO people (email, name, password_hash, is_operator) VALUES ($1, $2, $3, $4)
             ON CONFLICT (email) DO NOTHING RETURNING id",
        )
        .bind(email)
        .bind(name)
        .bind(password_hash)
        .bind(is_first)
        .fetch_optional(self.conn())
        .await?;
        Ok(id.map(PersonId))
    }

    /// True if there is no account, and then nobody else can make one until this transaction ends.
    pub async fn lock_if_no_accounts(&mut self) -> Result<bool, Fault> {
        if self.has_accounts().await? {
            return Ok(false);
        }
        sqlx::query("SELECT FROM installation FOR UPDATE").execute(self.conn()).await?;
        Ok(!self.has_accounts().await?)
    }

    pub async fn has_accounts(&mut self) -> Result<bool, Fault> {
        let any = sqlx::query_scalar("SELECT EXISTS (SELECT FROM people)");
        Ok(any.fetch_one(self.conn()).await?)
    }

    pub async fn account_by_email(&mut self, email: &str) -> Result<Option<Account>, Fault> {
        let account = sqlx::query_as(
            "SELECT id, name, email, email_verified_at IS NOT NULL AS email_verified, password_hash
             FROM people WHERE email = $1",
        );
        Ok(account.bind(email).fetch_optional(self.conn()).await?)
    }

    /// None for a service account too.
    pub async fn account(&mut self, id: PersonId) -> Result<Option<Account>, Fault> {
        let account = sqlx::query_as(
            "SELECT id, name, email, email_verified_at IS NOT NULL AS email_verified, password_hash
             FROM people WHERE id = $1 AND email IS NOT NULL",
        );
        Ok(account.bind(id.0).fetch_optional(self.conn()).await?)
    }

    /// Whether the password is still the one that was checked. It then stays so until the commit.
    pub async fn hold_password(&mut self, account: &Account) -> Result<bool, Fault> {
        let hold = sqlx::query("SELECT FROM people WHERE id = $1 AND password_hash = $2 FOR SHARE");
        let held =
            hold.bind(account.id.0).bind(&account.password_hash).execute(self.conn()).await?;
        Ok(held.rows_affected() > 0)
    }

    pub async fn set_password_hash(&mut self, id: PersonId, hash: &str) -> Result<(), Fault> {
        let set = sqlx::query("UPDATE people SET password_hash = $2 WHERE id = $1");
        set.bind(id.0).bind(hash).execute(self.conn()).await?;
        Ok(())
    }

    /// Identifies the transaction as this person, and locks their row and then their orgs. A service
    /// account is removed under its org's lock, so that alone stands for it.
    pub async fn lock_account(&mut self, id: PersonId) -> Result<(), Fault> {
        self.identify(id).await?;
        let own = "SELECT FROM people WHERE id = $1 AND email IS NOT NULL FOR NO KEY UPDATE";
        let orgs = "SELECT FROM orgs WHERE id IN (SELECT org_id FROM members WHERE person_id = $1)
                    ORDER BY id FOR NO KEY UPDATE";
        for lock in [own, orgs] {
            sqlx::query(lock).bind(id.0).execute(self.conn()).await?;
        }
        Ok(())
    }

    /// The operators, who stay so until the commit.
    pub async fn lock_operators(&mut self) -> Result<Vec<PersonId>, Fault> {
        let lock = sqlx::query_scalar(
            "SELECT id FROM people WHERE is_operator ORDER BY id FOR NO KEY UPDATE",
        );
        Ok(lock.fetch_all(self.conn()).await?.into_iter().map(PersonId).collect())
    }

    pub async fn set_operator(&mut self, id: PersonId, is_operator: bool) -> Result<(), Fault> {
        let set = sqlx::query("UPDATE people SET is_operator = $2 WHERE id = $1");
        set.bind(id.0).bind(is_operator).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn mark_email_verified(&mut self, id: PersonId) -> Result<(), Fault> {
        sqlx::query(
            "UPDATE people SET email_verified_at = clock() WHERE id = $1 AND email_verified_at IS NULL",
        )
        .bind(id.0)
        .execute(self.conn())
        .await?;
        Ok(())
    }

    /// Also ends the links that went to the old one. False if another account has the address.
    pub async fn set_email(
        &mut self,
        id: PersonId,
        email: &str,
        is_verified: bool,
    ) -> Result<bool, Fault> {
        let set = sqlx::query(
            "WITH ended AS (DELETE FROM links WHERE person_id = $1)
             UPDATE people SET email = $2, email_verified_at = CASE WHEN $3 THEN clock() END, self_declared = false
             WHERE id = $1 AND NOT EXISTS (SELECT FROM people WHERE email = $2)",
        );
        Ok(set.bind(id.0).bind(email).bind(is_verified).execute(self.conn()).await?.rows_affected()
            > 0)
    }

    /// Notes that whoever made this account only claimed its address.
    pub async fn mark_self_declared(&mut self, id: PersonId) -> Result<(), Fault> {
        let mark = sqlx::query("UPDATE people SET self_declared = true WHERE id = $1");
        mark.bind(id.0).execute(self.conn()).await?;
        Ok(())
    }

    /// Whether the account was made under an address that nobody has proved since.
    pub async fn is_only_claimed(&mut self, id: PersonId) -> Result<bool, Fault> {
        let claimed = sqlx::query_scalar(
            "SELECT self_declared AND email_verified_at IS NULL FROM people WHERE id = $1",
        );
        Ok(claimed.bind(id.0).fetch_one(self.conn()).await?)
    }

    /// Records `check` if the database has none yet, and gives the one that it has.
    pub async fn settle_key_check(&mut self, check: &[u8]) -> Result<Vec<u8>, Fault> {
        let settle = sqlx::query_scalar(
            "UPDATE installation SET key_check = coalesce(key_check, $1) RETURNING key_check",
        );
        Ok(settle.bind(check).fetch_one(self.conn()).await?)
    }
}
