//! Writing the rarer changes, to how a project is arranged.

use lists::{rules::Changes, text};
use sqlx::types::Json;

use super::{ProjectTx, facts::letters};
use crate::Fault;

impl ProjectTx {
    /// Sections, views and the origins of imported items.
    pub(super) async fn save_arrangement(&mut self, changes: &Changes) -> Result<(), Fault> {
        if !changes.removed_lists.is_empty() {
            self.statement(
                "DELETE FROM sections WHERE org_id = $1 AND project_id = $2 AND list = ANY ($3)",
            )
            .bind(letters(&changes.removed_lists))
            .execute(self.conn())
            .await?;
        }
        for (list, key) in &changes.removed_sections {
            self.statement("DELETE FROM sections WHERE org_id = $1 AND project_id = $2 AND list = $3 AND name_key = $4")
                .bind(list.to_string())
                .bind(key)
                .execute(self.conn())
                .await?;
        }
        if !changes.sections.is_empty() {
            let columns = changes.sections.iter().map(|section| {
                (
                    section.list.to_string(),
                    text::name_key(&section.name),
                    &section.name[..],
                    &section.rank.0[..],
                    section.is_parked,
                )
            });
            let (lists, keys, names, ranks, parked): (Vec<_>, Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
                columns.collect();
            self.statement(
                "INSERT INTO sections (org_id, project_id, list, name_key, name, rank, is_parked)
                 SELECT $1, $2, * FROM unnest($3::text[], $4::text[], $5::text[], $6::bytea[], $7::boolean[])
                 ON CONFLICT (org_id, project_id, list, name_key)
                 DO UPDATE SET name = excluded.name, rank = excluded.rank, is_parked = excluded.is_parked",
            )
            .bind(lists)
            .bind(keys)
            .bind(names)
            .bind(ranks)
            .bind(parked)
            .execute(self.conn())
            .await?;
        }
        for key in &changes.removed_views {
            self.statement(
                "DELETE FROM views WHERE org_id = $1 AND project_id = $2 AND name_key = $3",
            )
            .bind(key)
            .execute(self.conn())
            .await?;
        }
        if let Some(seed) = changes.key_seed {
            self.statement("UPDATE heads SET key_seed = $3 WHERE org_id = $1 AND project_id = $2")
                .bind(seed)
                .execute(self.conn())
                .await?;
        }
        for view in &changes.views {
            self.statement(
                "INSERT INTO views (org_id, project_id, name_key, view) VALUES ($1, $2, $3, $4)",
            )
            .bind(text::name_key(&view.name))
            .bind(Json(view))
            .execute(self.conn())
            .await?;
        }
        if !changes.origins.is_empty() {
            let (origins, items): (Vec<_>, Vec<_>) =
                changes.origins.iter().map(|(origin, item)| (&origin[..], item.0)).unzip();
            self.statement(
                "INSERT INTO origins (org_id, project_id, origin, item)
                 SELECT $1, $2, * FROM unnest($3::bytea[], $4::integer[]) ON CONFLICT DO NOTHING",
            )
            .bind(origins)
            .bind(items)
            .execute(self.conn())
            .await?;
        }
        Ok(())
    }
}
