//! Messages between agents whose senders are yet to be told what became of them.

use lists::{Agent, Event, Reception, Seq, SessionId};
use serde_json::json;
use sqlx::types::Json;

use super::{ProjectTx, parts::Parts};
use crate::Fault;

pub(super) fn add(parts: &mut Parts, awaited: &[&(Seq, SessionId, Agent)]) {
    let sql = "INSERT INTO receipts (org_id, project_id, sender, reader, seq, agent)
        SELECT $1, $2, sender, reader, seq, agent
        FROM json_populate_recordset(NULL::receipts, $3::json) WHERE $0";
    let record = |(seq, sender, agent): &(Seq, SessionId, Agent)| json!({ "sender": sender.0, "reader": agent.session.0, "seq": seq, "agent": agent });
    parts.add(sql).bind_records(awaited.iter().copied().map(record));
}

impl ProjectTx {
    pub async fn has_due_receipts(&mut self) -> Result<bool, Fault> {
        let any = self.query(
            "SELECT EXISTS (
                 SELECT FROM receipts r WHERE org_id = $1 AND project_id = $2
                   AND (reception(r) = 'heard' OR has_reader_ended(r)))",
        );
        Ok(any.fetch_one(self.conn()).await.map(|(any,)| any)?)
    }

    /// The messages that were heard or never will be, oldest first. The caller must log these.
    pub async fn take_due_receipts(&mut self) -> Result<Vec<(Event, Agent, Reception)>, Fault> {
        let due = self.query(
            "WITH due AS (
                 DELETE FROM receipts r WHERE org_id = $1 AND project_id = $2
                   AND (reception(r) = 'heard' OR has_reader_ended(r))
                 RETURNING seq, agent, to_jsonb(reception(r)) AS reception)
             SELECT (SELECT body FROM events WHERE org_id = $1 AND project_id = $2 AND seq = due.seq),
                    agent, reception
             FROM due ORDER BY seq",
        );
        let due: Vec<(Json<_>, Json<_>, Json<_>)> = due.fetch_all(self.conn()).await?;
        Ok(due.into_iter().map(|(event, reader, it)| (event.0, reader.0, it.0)).collect())
    }
}
