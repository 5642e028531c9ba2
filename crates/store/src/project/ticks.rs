//! The evidence and the git state of ticked tasks.

use evidence::{Evidence, GitState, PullState, Verdict, wire::Followed};
use lists::{
    Branch, Done, Event, Item, ItemId, Kind, PersonId, Seq, SessionId, Stint, Time, What,
    rules::Changes,
};
use serde_json::json;
use sqlx::{FromRow, Postgres, postgres::PgArguments, query::QueryAs, types::Json};

use super::{ProjectTx, Record, items::numbers, parts::Parts, rows};
use crate::Fault;

/// By the number that stands for each in a row.
const STORED_VERDICTS: [Verdict; 5] = [
    Verdict::CheckFailed,
    Verdict::NoTestRunSeen,
    Verdict::NothingReported,
    Verdict::ChecksPassed,
    Verdict::ChangedSince,
];

/// A tick by a session with the program.
#[derive(Clone, Debug)]
pub struct Tick {
    pub item: ItemId,
    pub seq: Seq,
    pub at: Time,
    /// Missing for a tick that was imported, or that 0.1.0 stored without evidence.
    pub stint: Option<Stint>,
    pub evidence: Option<Evidence>,
    pub followed: Option<Followed>,
    pub redone: Option<Branch>,
}

impl Tick {
    pub fn verdict(&self) -> Verdict {
        Verdict::of(self.evidence.as_ref())
    }

    fn record(&self) -> serde_json::Value {
        let state = self.followed.as_ref().map(|followed| followed.state);
        let pull = self.followed.as_ref().and_then(|followed| followed.pull_request.as_ref());
        let pull_is_open =
            pull.is_some_and(|pull| matches!(pull.state, PullState::Open | PullState::Draft));
        json!({
            "item": self.item, "seq": self.seq, "at": self.at, "stint": self.stint,
            "evidence": self.evidence, "followed": self.followed,
            "verdict": STORED_VERDICTS.iter().position(|it| *it == self.verdict()),
            "content": self.stint.as_ref().and_then(Stint::content),
            "following": state.is_some_and(|state| state != GitState::Merged || pull_is_open),
            "lost": state == Some(GitState::Lost),
        })
    }
}

#[derive(FromRow)]
struct TickRow {
    item: i32,
    seq: Seq,
    at: Time,
    stint: Option<Json<Stint>>,
    evidence: Option<Json<Evidence>>,
    followed: Option<Json<Followed>>,
    redone: Option<String>,
    redone_reverted: bool,
}

impl ProjectTx {
    async fn fetch_ticks(
        &mut self,
        query: QueryAs<'_, Postgres, TickRow, PgArguments>,
    ) -> Result<Vec<Tick>, Fault> {
        let tick = |row: TickRow| Tick {
            item: ItemId(row.item),
            seq: row.seq,
            at: row.at,
            stint: row.stint.map(|json| json.0),
            evidence: row.evidence.map(|json| json.0),
            followed: row.followed.map(|json| json.0),
            redone: row.redone.map(|name| Branch::lost(name, row.redone_reverted)),
        };
        Ok(query.fetch_all(self.conn()).await?.into_iter().map(tick).collect())
    }

    pub async fn save_ticks(&mut self, ticks: &[Tick]) -> Result<(), Fault> {
        let parts = &mut self.parts();
        put_ticks(parts, ticks);
        self.run(parts).await
    }

    /// Brings earlier ticks in line with a change. For most changes it asks nothing of Postgres.
    pub(super) async fn mend_ticks(&mut self, changes: &Changes) -> Result<(), Fault> {
        let imported = |(item, done, evidence): &(ItemId, Done, Evidence)| Tick {
            item: *item,
            seq: done.seq,
            at: done.at,
            stint: None,
            evidence: Some(evidence.clone()),
            followed: None,
            redone: None,
        };
        self.save_ticks(&Vec::from_iter(changes.imported_evidence.iter().map(imported))).await?;

        let tasks = |is: fn(&What) -> bool| -> Vec<ItemId> {
            // An import's history is not the work of the session that brings it.
            let own = changes.events.iter().filter(|it| !it.is_imported() && is(&it.what));
            let keys = own.filter_map(|event| Some(event.item.as_ref()?.key));
            keys.filter(|key| key.list.kind() == Kind::Task).map(|key| key.id).collect()
        };
        let reopened =
            tasks(|what| matches!(what, What::Reopened { .. } | What::Overturned { .. }));
        if !reopened.is_empty() {
            self.forget_ticks(&reopened).await?;
        }
        let counted = tasks(|what| matches!(what, What::CountedDone));
        if !counted.is_empty() {
            self.stop_following(&counted).await?;
        }
        Ok(())
    }

    /// Drops what was known of these tasks' ticks, but remembers work that was lost.
    async fn forget_ticks(&mut self, items: &[ItemId]) -> Result<(), Fault> {
        self.statement(
            "UPDATE ticks SET redone = CASE WHEN lost THEN followed ->> 'branch' END,
                 redone_reverted = lost AND followed @> '{\"reverted\": true}', content = NULL,
                 stint = NULL, evidence = NULL, followed = NULL, verdict = NULL, following = false, lost = false
             WHERE org_id = $1 AND project_id = $2 AND item = ANY ($3)",
        )
        .bind(numbers(items))
        .execute(self.conn())
        .await?;
        Ok(())
    }

    async fn stop_following(&mut self, items: &[ItemId]) -> Result<(), Fault> {
        self.statement(
            "UPDATE ticks SET followed = NULL, following = false, lost = false
             WHERE org_id = $1 AND project_id = $2 AND item = ANY ($3)",
        )
        .bind(numbers(items))
        .execute(self.conn())
        .await?;
        Ok(())
    }

    /// Those of these tasks that have a row.
    pub async fn ticks(&mut self, items: &[ItemId]) -> Result<Vec<Tick>, Fault> {
        let query = self
            .query("SELECT * FROM ticks WHERE org_id = $1 AND project_id = $2 AND item = ANY ($3)");
        self.fetch_ticks(query.bind(numbers(items))).await
    }

    /// The ticks on a branch of this name that the program still follows.
    pub async fn ticks_on(&mut self, branch: &str) -> Result<Vec<Tick>, Fault> {
        let query = self.query(
            "SELECT * FROM ticks WHERE org_id = $1 AND project_id = $2 AND following AND followed ->> 'branch' = $3",
        );
        self.fetch_ticks(query.bind(branch)).await
    }

    /// For a tick that no program follows, and whose work the forge has shown to be lost, or back.
    pub async fn mark_lost(
        &mut self,
        item: ItemId,
        done: &Done,
        is_lost: bool,
    ) -> Result<(), Fault> {
        let mark = self.statement(
            "INSERT INTO ticks (org_id, project_id, item, seq, at, following, lost) VALUES ($1, $2, $3, $4, $5, false, $6)
             ON CONFLICT (org_id, project_id, item) DO UPDATE SET lost = $6",
        );
        mark.bind(item.0).bind(done.seq).bind(done.at).bind(is_lost).execute(self.conn()).await?;
        Ok(())
    }

    /// Of all tasks to review that this person's agents ticked, or anyone's: the worst first, and then
    /// the newest.
    pub async fn worst_to_review(
        &mut self,
        person: Option<PersonId>,
        limit: usize,
    ) -> Result<Vec<Item>, Fault> {
        let whose = if person.is_some() { "ticked_for = $3::bigint" } else { "review = 'pending'" };
        let sql = format!(
            "SELECT {} FROM (
                 SELECT id, (done ->> 'seq')::bigint AS seq, ($5::integer[])[1 + coalesce(
                     array_position($7::text[], CASE WHEN done ? 'sources' THEN done ->> 'verdict' END) - 1, (
                     SELECT verdict FROM ticks WHERE org_id = $1 AND project_id = $2 AND item = items.id), $6)] AS rank
                 FROM items WHERE org_id = $1 AND project_id = $2 AND {whose}
                 ORDER BY rank, seq DESC LIMIT $4) ranked, {}
             ORDER BY ranked.rank, ranked.seq DESC",
            item_columns!(),
            item_with_id!("ranked.id")
        );
        let ranks = STORED_VERDICTS.map(|verdict| verdict as i32);
        let unreported = STORED_VERDICTS.iter().position(|it| *it == Verdict::NothingReported);
        let query = self.query(sqlx::AssertSqlSafe(sql)).bind(person.map(|person| person.0));
        let query = query.bind(rows(limit)).bind(ranks).bind(unreported.map(|at| at as i32));
        let names = STORED_VERDICTS.map(|it| json!(it).as_str().map(str::to_owned));
        self.fetch_items(query.bind(names)).await
    }

    /// The ticks that new reports may bear on: those since `time` that one of `sessions` worked
    /// towards, and those of code with one of these digests.
    pub async fn ticks_touched(
        &mut self,
        time: Time,
        sessions: &[SessionId],
        contents: &[&str],
    ) -> Result<Vec<Tick>, Fault> {
        let query = self.query(
            "SELECT * FROM ticks WHERE org_id = $1 AND project_id = $2 AND stint IS NOT NULL AND at >= $3
               AND (stint -> 'sessions') || jsonb_path_query_array(stint, '$.earlier[*].sessions[*]') ?| $4
             UNION
             SELECT * FROM ticks WHERE org_id = $1 AND project_id = $2 AND content = ANY ($5)",
        );
        let sessions: Vec<_> = sessions.iter().map(ToString::to_string).collect();
        self.fetch_ticks(query.bind(time).bind(sessions).bind(contents)).await
    }

    /// A page of the ticks after `after` that follow git, or else of those that are merged.
    pub async fn following(
        &mut self,
        after: Seq,
        merged: bool,
        limit: usize,
    ) -> Result<Vec<Tick>, Fault> {
        let query = self.query(match merged {
            true => "SELECT * FROM ticks WHERE org_id = $1 AND project_id = $2 AND followed IS NOT NULL
                       AND seq > $3 AND NOT following ORDER BY seq LIMIT $4",
            false => "SELECT * FROM ticks WHERE org_id = $1 AND project_id = $2 AND following AND seq > $3
                      ORDER BY seq LIMIT $4",
        });
        self.fetch_ticks(query.bind(after).bind(rows(limit))).await
    }

    /// Those of these ticks that still stand, and that git has a say in.
    pub async fn followed_ticks(&mut self, numbers: &[Seq]) -> Result<Vec<Tick>, Fault> {
        let query = self.query(
            "SELECT * FROM ticks WHERE org_id = $1 AND project_id = $2 AND followed IS NOT NULL AND seq = ANY ($3)",
        );
        self.fetch_ticks(query.bind(numbers)).await
    }

    /// The tasks whose work was lost, oldest first: those that this person's agents
    /// ticked, or anyone's.
    pub async fn lost_work(
        &mut self,
        person: Option<PersonId>,
        limit: usize,
    ) -> Result<Vec<Item>, Fault> {
        let sql = concat!(
            "SELECT ",
            item_columns!(),
            " FROM ticks t, ",
            item_with_id!("t.item"),
            " WHERE t.org_id = $1 AND t.project_id = $2 AND t.lost AND i.deleted_with IS NULL
               AND ($4::bigint IS NULL OR (i.done #>> '{by,person,id}')::bigint = $4)
             ORDER BY t.at LIMIT $3"
        );
        self.fetch_items(self.query(sql).bind(rows(limit)).bind(person.map(|id| id.0))).await
    }

    /// The events that bound a stint on each of these items, oldest first.
    pub async fn claim_history(&mut self, items: &[ItemId]) -> Result<Vec<Event>, Fault> {
        let events: Vec<(Json<Event>,)> = self
            .query(
                "SELECT e.body FROM unnest($3::integer[]) asked (id), LATERAL (
                     SELECT seq, body FROM events
                     WHERE org_id = $1 AND project_id = $2 AND item BETWEEN asked.id AND asked.id
                       AND verb IN ('claimed', 'released', 'ticked', 'reopened', 'handed', 'lapsed')
                     ORDER BY item DESC, seq DESC OFFSET 0) e
                 ORDER BY e.seq",
            )
            .bind(numbers(items))
            .fetch_all(self.conn())
            .await?;
        Ok(events.into_iter().map(|(event,)| event.0).collect())
    }

    pub async fn last_tick(&mut self, session: SessionId) -> Result<Option<Time>, Fault> {
        if let Some(last) = self.recalled_last_tick(session) {
            return Ok(last);
        }
        let last = self.query(
            "SELECT last_tick FROM seats WHERE org_id = $1 AND project_id = $2 AND session_id = $3",
        );
        Ok(last.bind(session.0).fetch_optional(self.conn()).await?.and_then(|(time,)| time))
    }
}

/// What stands beside the ticks that these calls made.
pub(super) fn add_ticks(parts: &mut Parts, records: &[&Record]) {
    let mut ticks = Vec::new();
    for Record { turn, changes, .. } in records {
        ticks.extend(changes.ticks.iter().map(|(item, seq, gathered)| Tick {
            item: *item,
            seq: *seq,
            at: turn.now,
            stint: Some(gathered.stint.clone()),
            evidence: Some(gathered.evidence.clone()),
            followed: gathered.followed(*seq),
            redone: None,
        }));
    }
    put_ticks(parts, &ticks);
}

fn put_ticks(parts: &mut Parts, ticks: &[Tick]) {
    let sql = "INSERT INTO ticks (org_id, project_id, item, seq, at, stint, evidence, followed, verdict, following, lost, content)
        SELECT $1, $2, item, seq, at, stint, evidence, followed, verdict, following, lost, content
        FROM json_populate_recordset(NULL::ticks, $3::json) WHERE $0
        ON CONFLICT (org_id, project_id, item) DO UPDATE
        SET seq = excluded.seq, at = excluded.at, stint = excluded.stint, evidence = excluded.evidence,
            followed = excluded.followed, verdict = excluded.verdict,
            following = excluded.following, content = excluded.content,
            lost = excluded.lost OR (ticks.lost AND ticks.followed IS NULL AND excluded.followed IS NULL)";
    if !ticks.is_empty() {
        parts.add(sql).bind_records(ticks.iter().map(Tick::record));
    }
}
