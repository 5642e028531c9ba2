//! Each person's steps to undo.

use lists::{ItemId, PersonId, Seq, UndoStep, rules::Changes};

use super::{ProjectTx, items::numbers};
use crate::Fault;

/// How many steps a person has in a project.
const KEPT: i64 = 100;

impl ProjectTx {
    /// Call it before the change is written, while the ticks are as it found them.
    pub async fn push_undo_step(&mut self, person: PersonId, step: &UndoStep) -> Result<(), Fault> {
        let ids = |ids: Vec<ItemId>| numbers(&ids);
        let parts = &mut self.parts();
        let push = "INSERT INTO undo_steps (org_id, project_id, person_id, seq, at, step, items, ticks)
            SELECT $1, $2, $3, $4, $5, $6, $7, (
                SELECT jsonb_agg(t) FROM ticks t WHERE org_id = $1 AND project_id = $2 AND item = ANY ($8))";
        parts.add(push).bind(person.0).bind(step.change.seq).bind(step.at);
        parts.bind(serde_json::to_string(step).map_err(Fault::internal)?);
        parts.bind(ids(step.changed_items().collect())).bind(ids(step.changed_ticks().collect()));
        let trim = "DELETE FROM undo_steps WHERE org_id = $1 AND project_id = $2 AND person_id = $3
            AND seq <= (SELECT seq FROM undo_steps WHERE org_id = $1 AND project_id = $2 AND person_id = $3
                        ORDER BY seq DESC OFFSET $4 LIMIT 1)";
        parts.add(trim).bind(person.0).bind(KEPT - 1);
        self.run(parts).await
    }

    /// The person's step with this number, or without one their latest.
    pub async fn undo_step(
        &mut self,
        person: PersonId,
        seq: Option<Seq>,
    ) -> Result<Option<UndoStep>, Fault> {
        let query = self.query(
            "SELECT step FROM undo_steps
             WHERE org_id = $1 AND project_id = $2 AND person_id = $3 AND seq = coalesce($4, seq)
             ORDER BY seq DESC LIMIT 1",
        );
        let found: Option<(String,)> =
            query.bind(person.0).bind(seq).fetch_optional(self.conn()).await?;
        found.map(|(step,)| serde_json::from_str(&step)).transpose().map_err(Fault::internal)
    }

    /// Gives ticks the evidence that they had before the step.
    pub async fn restore_ticks(&mut self, person: PersonId, step: &UndoStep) -> Result<(), Fault> {
        let items = numbers(&step.changed_ticks().collect::<Vec<_>>());
        if items.is_empty() {
            return Ok(());
        }
        let clear = "DELETE FROM ticks WHERE org_id = $1 AND project_id = $2 AND item = ANY ($3)";
        self.statement(clear).bind(items).execute(self.conn()).await?;
        let restore = self.statement(
            "INSERT INTO ticks SELECT t.* FROM undo_steps s, jsonb_populate_recordset(NULL::ticks, s.ticks) t
             WHERE s.org_id = $1 AND s.project_id = $2 AND s.person_id = $3 AND s.seq = $4",
        );
        restore.bind(person.0).bind(step.change.seq).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn drop_undo_step(&mut self, person: PersonId, seq: Seq) -> Result<(), Fault> {
        let drop = self.statement(
            "DELETE FROM undo_steps WHERE org_id = $1 AND project_id = $2 AND person_id = $3 AND seq = $4",
        );
        drop.bind(person.0).bind(seq).execute(self.conn()).await?;
        Ok(())
    }

    /// Writes what only an undo changes.
    pub(super) async fn save_undone(&mut self, changes: &Changes) -> Result<(), Fault> {
        let parts = &mut self.parts();
        if !changes.forgotten_origins.is_empty() {
            let sql = "DELETE FROM origins WHERE org_id = $1 AND project_id = $2
                AND item IN (SELECT unnest($3::integer[]))";
            parts.add(sql).bind(numbers(&changes.forgotten_origins));
        }
        if changes.restores_claims {
            parts
                .add("UPDATE heads SET next_lapse = clock() WHERE org_id = $1 AND project_id = $2");
        }
        self.run(parts).await
    }
}
