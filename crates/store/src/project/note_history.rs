//! What notes said before they were edited, and erasing every trace of one.

use lists::{
    ItemId, NoteVersion, Time,
    rules::{Changes, ERASED},
};

use super::{ProjectTx, rows};
use crate::Fault;

impl ProjectTx {
    /// The numbers of the item's notes that have been edited.
    pub async fn edited_notes(&mut self, item: ItemId) -> Result<Vec<i32>, Fault> {
        let query = self.query(
            "SELECT DISTINCT number FROM note_versions WHERE org_id = $1 AND project_id = $2 AND item = $3",
        );
        let numbers: Vec<(i32,)> = query.bind(item.0).fetch_all(self.conn()).await?;
        Ok(numbers.into_iter().map(|(number,)| number).collect())
    }

    /// Up to `limit` of a note's earlier versions, newest first, after the first `skip`.
    pub async fn note_versions(
        &mut self,
        (item, number): (ItemId, i32),
        skip: usize,
        limit: usize,
    ) -> Result<Vec<NoteVersion>, Fault> {
        let query = self.query(
            "SELECT summary, body, replaced_at FROM note_versions
             WHERE org_id = $1 AND project_id = $2 AND item = $3 AND number = $4
             ORDER BY seq DESC OFFSET $5 LIMIT $6",
        );
        let query = query.bind(item.0).bind(number).bind(rows(skip)).bind(rows(limit));
        let found: Vec<(String, String, Time)> = query.fetch_all(self.conn()).await?;
        let version = |(summary, body, replaced_at)| NoteVersion { summary, body, replaced_at };
        Ok(found.into_iter().map(version).collect())
    }

    pub(super) async fn save_note_history(&mut self, changes: &Changes) -> Result<(), Fault> {
        let Some(last) = changes.events.last() else { return Ok(()) };
        for (item, note) in &changes.replaced_notes {
            let parts = &mut self.parts();
            let keep = "INSERT INTO note_versions (org_id, project_id, item, number, seq, replaced_at, summary, body)
                VALUES ($1, $2, $3, $4, $5, $6, $7, $8)";
            parts.add(keep).bind(item.0).bind(note.number).bind(last.seq).bind(last.at);
            parts.bind(&note.summary).bind(&note.body);
            // Nobody has heard what it says now.
            let unhear = "DELETE FROM heard_notes
                WHERE org_id = $1 AND project_id = $2 AND item = $3 AND number = $4";
            parts.add(unhear).bind(item.0).bind(note.number);
            self.run(parts).await?;
        }
        match &changes.erased_note {
            Some((item, number, summary)) => self.erase(*item, *number, summary.as_deref()).await,
            None => Ok(()),
        }
    }

    async fn erase(
        &mut self,
        item: ItemId,
        number: i32,
        summary: Option<&str>,
    ) -> Result<(), Fault> {
        let parts = &mut self.parts();
        let versions = "DELETE FROM note_versions
            WHERE org_id = $1 AND project_id = $2 AND item = $3 AND number = $4";
        parts.add(versions).bind(item.0).bind(number);
        let steps =
            "DELETE FROM undo_steps WHERE org_id = $1 AND project_id = $2 AND $3 = ANY (items)";
        parts.add(steps).bind(item.0);
        // Events that were imported, or logged by 0.1.0, name their note only by its summary.
        let events = "UPDATE events SET body = jsonb_set(body, ARRAY['what', (
                SELECT name FROM unnest(ARRAY['summary', 'note', 'reason']) name WHERE body -> 'what' ? name)],
                to_jsonb($6::text))
            WHERE org_id = $1 AND project_id = $2 AND item = $3
              AND coalesce(body #>> '{what,summary}', body #>> '{what,note}', body #>> '{what,reason}') IS NOT NULL
              AND ((body #> '{note,number}')::integer = $4
                   OR $5::text IN (body #>> '{what,summary}', body #>> '{what,note}', body #>> '{what,reason}'))";
        parts.add(events).bind(item.0).bind(number).bind(summary).bind(ERASED);
        self.run(parts).await
    }
}
