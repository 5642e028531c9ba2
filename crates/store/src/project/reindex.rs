//! Building a project's search terms anew, after a migration has marked them as outdated.

use lists::{
    Item, ItemId, OrgId, ProjectId,
    rules::ItemTerms,
    terms::{self, Part},
};

use super::{ProjectTx, items::NoteRow, rows, save::add_terms};
use crate::{Db, Fault};

const ITEMS_AT_ONCE: usize = 1_000;
/// A note can be a thousand times the size of a title.
const NOTES_AT_ONCE: usize = 100;

impl Db {
    /// Each project is one transaction, so a start that is cut short goes on where it stopped.
    pub(crate) async fn rebuild_outdated_terms(&self) -> Result<(), Fault> {
        let mut sweep = self.sweep().await?;
        let outdated = sqlx::query_as("SELECT org_id, project_id FROM heads WHERE terms_outdated");
        let outdated: Vec<(i64, i64)> = outdated.fetch_all(sweep.conn()).await?;
        sweep.commit().await?;
        for (org, project) in outdated {
            let mut tx = self.tenant(OrgId(org), None).await?.project(ProjectId(project));
            tx.rebuild_terms().await?;
            tx.commit().await?;
        }
        Ok(())
    }
}

impl ProjectTx {
    async fn rebuild_terms(&mut self) -> Result<(), Fault> {
        let claim = self.statement(
            "UPDATE heads SET terms_outdated = false
             WHERE org_id = $1 AND project_id = $2 AND terms_outdated",
        );
        if claim.execute(self.conn()).await?.rows_affected() == 0 {
            return Ok(());
        }
        let clear = self.statement("DELETE FROM terms WHERE org_id = $1 AND project_id = $2");
        clear.execute(self.conn()).await?;

        let sql = concat!(
            "SELECT ",
            item_columns!(),
            " FROM items i WHERE org_id = $1 AND project_id = $2 AND id > $3 ORDER BY id LIMIT $4"
        );
        let mut after = -1;
        loop {
            let items =
                self.fetch_items(self.query(sql).bind(after).bind(rows(ITEMS_AT_ONCE))).await?;
            let Some(last) = items.last() else { return Ok(()) };
            after = last.id.0;
            let own = items.iter().flat_map(|item| {
                let title = ItemTerms::new(item, Part::TITLE, terms::of_title(item));
                title.into_iter().chain(ItemTerms::new(
                    item,
                    Part::DETAILS,
                    terms::of_details(item),
                ))
            });
            self.put_terms(&own.collect::<Vec<_>>()).await?;
            self.index_notes(&items).await?;
        }
    }

    /// `items` are neighbours in the order of their ids.
    async fn index_notes(&mut self, items: &[Item]) -> Result<(), Fault> {
        let (Some(first), Some(last)) = (items.first(), items.last()) else { return Ok(()) };
        let mut after = (first.id, 0);
        loop {
            let next = self.query(
                "SELECT item, number, summary, body, author, at FROM notes
                 WHERE org_id = $1 AND project_id = $2 AND (item, number) > ($3, $4) AND item <= $5
                 ORDER BY item, number LIMIT $6",
            );
            let next = next.bind(after.0.0).bind(after.1).bind(last.id.0).bind(rows(NOTES_AT_ONCE));
            let notes: Vec<NoteRow> = next.fetch_all(self.conn()).await?;
            if notes.is_empty() {
                return Ok(());
            }
            let mut found = Vec::new();
            for (id, note) in notes.into_iter().map(<(ItemId, lists::Note)>::from) {
                after = (id, note.number);
                if let Ok(at) = items.binary_search_by_key(&id, |item| item.id) {
                    let part = Part::note(note.number);
                    found.extend(ItemTerms::new(&items[at], part, terms::of_note(&note)));
                }
            }
            self.put_terms(&found).await?;
        }
    }

    async fn put_terms(&mut self, terms: &[ItemTerms]) -> Result<(), Fault> {
        let parts = &mut self.parts();
        add_terms(parts, &Vec::from_iter(terms));
        self.run(parts).await
    }
}
