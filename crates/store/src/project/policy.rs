//! A project's gate and standing instructions.

use lists::{Instructions, Item, rules::Changes};
use sqlx::types::Json;

use super::ProjectTx;
use crate::Fault;

impl ProjectTx {
    pub(super) async fn load_instructions(&mut self) -> Result<Option<Instructions>, Fault> {
        let query =
            self.query("SELECT body FROM instructions WHERE org_id = $1 AND project_id = $2");
        Ok(query.fetch_optional(self.conn()).await?.map(|(Json(body),)| body))
    }

    /// The tasks that a gate can hold: those that wait for review, and were ever needed.
    pub(super) async fn unreviewed_needs(&mut self) -> Result<Vec<Item>, Fault> {
        let sql = concat!(
            "SELECT ",
            item_columns!(),
            " FROM items i
             WHERE org_id = $1 AND project_id = $2 AND review = 'pending' AND was_needed
             ORDER BY list, place"
        );
        self.fetch_items(self.query(sql)).await
    }

    pub(super) async fn save_policy(&mut self, changes: &Changes) -> Result<(), Fault> {
        if let Some(gate) = changes.gate {
            let set = "UPDATE heads SET gate = $3 WHERE org_id = $1 AND project_id = $2";
            self.statement(set).bind(gate.word()).execute(self.conn()).await?;
        }
        let Some(instructions) = &changes.instructions else { return Ok(()) };
        let parts = &mut self.parts();
        let date = "UPDATE heads SET instructions_at = $3 WHERE org_id = $1 AND project_id = $2";
        parts.add(date).bind(instructions.as_ref().map(|it| it.at));
        if let Some(instructions) = instructions {
            let put = "INSERT INTO instructions (org_id, project_id, body) VALUES ($1, $2, $3)
                ON CONFLICT (org_id, project_id) DO UPDATE SET body = excluded.body";
            parts.add(put).bind(Json(instructions));
        } else {
            parts.add("DELETE FROM instructions WHERE org_id = $1 AND project_id = $2");
        }
        self.run(parts).await
    }
}
