//! Which credentials have been used in a project.

use lists::CredentialId;

use super::ProjectTx;
use crate::Fault;

impl ProjectTx {
    /// Those of these credentials that have a session here, live or not. A session gets its seat
    /// only with a call that has passed every check on the way to the project.
    pub async fn seated(&mut self, asked: &[CredentialId]) -> Result<Vec<CredentialId>, Fault> {
        let query = self.query(
            "SELECT asked.id FROM unnest($3::bigint[]) asked (id) WHERE EXISTS (
                 SELECT FROM sessions s JOIN seats seat ON seat.session_id = s.id
                 WHERE s.credential_id = asked.id AND seat.org_id = $1 AND seat.project_id = $2)",
        );
        let asked: Vec<_> = asked.iter().map(|id| id.0).collect();
        let found = query.bind(asked).fetch_all(self.conn()).await?;
        Ok(found.into_iter().map(|(id,)| CredentialId(id)).collect())
    }
}
