//! Retry keys for starting a project, which happens before there is a project to enter.

use lists::{CredentialId, OrgId, ProjectId};

use crate::{Directory, Fault, RetryKey, StoredReply};

impl Directory {
    /// Takes the key until the transaction ends, and gives what an earlier call stored under it.
    pub async fn take_retry_key(
        &mut self,
        credential: CredentialId,
        key: &RetryKey,
    ) -> Result<Option<StoredReply>, Fault> {
        let take = sqlx::query(
            "SELECT set_config('crewlist.credential', $1::bigint::text, true),
                    pg_advisory_xact_lock(hashtextextended(encode($2, 'hex'), $1))",
        );
        take.bind(credential.0).bind(&key.digest[..]).execute(self.conn()).await?;
        let stored = sqlx::query_as(
            "SELECT reply, request, org_id, project_id FROM replies
             WHERE credential_id = $1 AND key = $2 AND at + interval '24 hours' > clock()",
        );
        let stored = stored.bind(credential.0).bind(&key.digest[..]);
        Ok(stored.fetch_optional(self.conn()).await?.map(|(reply, request, org, project)| {
            StoredReply { reply, request, org: OrgId(org), project: ProjectId(project) }
        }))
    }

    /// Notes that the key started this project of the entered org.
    pub async fn spend_retry_key(&mut self, key: &RetryKey, on: ProjectId) -> Result<(), Fault> {
        let spend = sqlx::query(
            "INSERT INTO replies (credential_id, key, request, org_id, project_id, reply, at)
             VALUES (current_credential(), $1, $2, current_org(), $3, '', clock())
             ON CONFLICT (credential_id, key) DO UPDATE SET request = $2, org_id = excluded.org_id,
                 project_id = $3, reply = '', at = excluded.at",
        );
        spend.bind(&key.digest[..]).bind(&key.request[..]).bind(on.0).execute(self.conn()).await?;
        Ok(())
    }
}
