//! The three kinds of transaction, each of which tells row-level security what it may see.
//!
//! Dropping one, or a future that uses one, rolls it back. Every setting ends with the
//! transaction, so a connection carries nothing over to its next user.

use lists::{CredentialId, OrgId, PersonId};
use sqlx::AssertSqlSafe;

use crate::{
    Db, Fault, connection::Conn, keyed_semaphore::Permit, migrate::CONFINED_ROLE, pool::Loan,
};

/// Entering a project takes them away again.
const ALLOW_SCANS: &str = "SET LOCAL enable_seqscan = on; SET LOCAL enable_bitmapscan = on";

/// A transaction that sees one org's rows.
pub struct Tenant {
    transaction: Loan,
    org: OrgId,
    _share: Permit,
}

/// A transaction on people, credentials and the other global tables. Of tenants' rows it sees its
/// person's memberships, and those of the org that it has entered.
pub struct Directory {
    transaction: Loan,
    pub(crate) audited: Vec<OrgId>,
    pub(crate) has_queued_jobs: bool,
}

/// A transaction that looks across orgs for work that is due.
pub struct Sweep {
    transaction: Loan,
}

impl Db {
    pub async fn tenant(
        &self,
        org: OrgId,
        credential: Option<CredentialId>,
    ) -> Result<Tenant, Fault> {
        let credential = credential.map(|id| id.to_string()).unwrap_or_default();
        let settings = format!(
            "SET LOCAL crewlist.org = '{org}'; SET LOCAL crewlist.credential = '{credential}'"
        );
        let _share = self.share_of(org).await?;
        Ok(Tenant { transaction: self.begin(&settings).await?, org, _share })
    }

    pub async fn directory(&self, person: Option<PersonId>) -> Result<Directory, Fault> {
        let person = person.map(|id| id.to_string()).unwrap_or_default();
        let settings = format!("SET LOCAL crewlist.person = '{person}'");
        Ok(Directory {
            transaction: self.begin(&settings).await?,
            audited: Vec::new(),
            has_queued_jobs: false,
        })
    }

    pub async fn sweep(&self) -> Result<Sweep, Fault> {
        Ok(Sweep { transaction: self.begin("SET LOCAL crewlist.sweeping = 'on'").await? })
    }

    /// One round trip. `settings` is built from numbers only.
    async fn begin(&self, settings: &str) -> Result<Loan, Fault> {
        let mut begin = format!("BEGIN; {settings}; {ALLOW_SCANS}");
        // The connection has taken it on too, but a pooler might have lost that.
        if self.bypasses_security {
            begin.extend(["; SET LOCAL ROLE ", CONFINED_ROLE]);
        }
        let mut transaction = self.pool.lend().await?;
        transaction.begin(AssertSqlSafe(begin)).await?;
        Ok(transaction)
    }
}

impl Tenant {
    pub(crate) fn conn(&mut self) -> &mut Conn {
        &mut self.transaction
    }

    pub fn org(&self) -> OrgId {
        self.org
    }

    pub async fn commit(self) -> Result<(), Fault> {
        self.transaction.commit().await
    }
}

impl Directory {
    pub(crate) fn conn(&mut self) -> &mut Conn {
        &mut self.transaction
    }

    /// Binds the rest of the transaction to `org`, in place of any org entered before.
    pub async fn enter(&mut self, org: OrgId) -> Result<(), Fault> {
        self.set("crewlist.org", org.0).await
    }

    /// Lets the rest of the transaction see this person's memberships.
    pub async fn identify(&mut self, person: PersonId) -> Result<(), Fault> {
        self.set("crewlist.person", person.0).await
    }

    async fn set(&mut self, setting: &str, id: i64) -> Result<(), Fault> {
        let set = sqlx::query("SELECT set_config($1, $2::text, true)").bind(setting).bind(id);
        set.execute(self.conn()).await?;
        Ok(())
    }

    pub async fn commit(self) -> Result<(), Fault> {
        self.transaction.commit().await
    }
}

impl Sweep {
    pub(crate) fn conn(&mut self) -> &mut Conn {
        &mut self.transaction
    }

    pub async fn commit(self) -> Result<(), Fault> {
        self.transaction.commit().await
    }
}
