//! The log after a session's cursor.

use lists::{
    Event, Seq, SessionId,
    news::{MOST_LINES, Unheard},
};
use sqlx::types::Json;

use super::{Entry, ProjectTx, rows};
use crate::Fault;

/// How many events one call loads.
const WINDOW: usize = 3_000;
/// How many events one call passes over: more than the largest change can log.
const REACH: Seq = 4 * lists::limits::ITEMS.most as Seq;

/// The news from `$3` to `$4` for the session `$5` (`$8` as text), in up to `$7` rows: whatever was
/// said in it, and between two such words the first `$6` events of each kind. The last of those
/// stands for the rest.
///
/// Words and kinds are those of [`lists::news`], or wider and finer.
const CONDENSED: &str = "
    WITH news AS (
        SELECT seq, verb, session_id, body #>> '{what,type}' AS what, body #>> '{actor,id}' AS person,
               audience IS NOT NULL AS addressed, coalesce(body #>> '{item,holder}' = $8, false) AS held,
               verb IN ('messaged', 'answered', 'declined', 'configured') OR (session_id IS NULL AND (
                   body -> 'note' IS NOT NULL
                   OR (verb = 'ticked' AND body #>> '{item,key}' LIKE 'R%'))) AS is_word
        FROM events
        WHERE org_id = $1 AND project_id = $2 AND seq > $3 AND seq <= $4
          AND session_id IS DISTINCT FROM $5 AND (audience IS NULL OR $5 = ANY (audience))
    ), ranked AS (
        SELECT seq, row_number() OVER (alike ORDER BY seq) AS nth, count(*) OVER alike AS total
        FROM (SELECT *, count(*) FILTER (WHERE is_word) OVER (ORDER BY seq) AS words FROM news) counted
        WINDOW alike AS (PARTITION BY words, is_word, verb, what, person, addressed, held, session_id IS NULL,
            CASE WHEN addressed OR held OR what IN ('overturned', 'handed_over', 'imported') THEN session_id END)
    )
    SELECT e.body, kept.repeats FROM (
        SELECT seq, CASE WHEN nth = $6 THEN total - nth ELSE 0 END AS repeats
        FROM ranked WHERE nth <= $6 ORDER BY seq LIMIT $7) kept,
        LATERAL (SELECT body FROM events WHERE org_id = $1 AND project_id = $2 AND seq = kept.seq OFFSET 0) e
    ORDER BY kept.seq";

impl ProjectTx {
    /// The session's news, as far as the log went when the call entered the project.
    pub async fn unheard(&mut self, session: SessionId, entry: &Entry) -> Result<Unheard, Fault> {
        let last = entry.head.last_event;
        let mut news = Unheard { through: last, ..Unheard::default() };
        if let Some(events) = self.recalled_events(entry.cursor, |it| it.is_news_to(session)) {
            news.events = events;
        } else if last > entry.cursor {
            // An imported history is for nobody, however long, and must not hold up real news.
            let after = self.query(
                "SELECT body FROM events WHERE org_id = $1 AND project_id = $2 AND seq > $3 AND seq <= $4
                     AND (audience IS NULL OR cardinality(audience) > 0)
                 ORDER BY seq LIMIT $5",
            );
            let after = after.bind(entry.cursor).bind(last).bind(rows(WINDOW));
            news.events = self.fetch_events(after).await?;
            if news.events.len() == WINDOW {
                news = self.condensed(session, news.events[0].seq - 1, last).await?;
            }
            news.events.retain(|event| event.is_news_to(session));
        }
        self.add_peoples_notes(&mut news).await.map(|()| news)
    }

    /// News that is too long to load, so that what was said at its end is still heard at once.
    async fn condensed(
        &mut self,
        session: SessionId,
        after: Seq,
        last: Seq,
    ) -> Result<Unheard, Fault> {
        let end = last.min(after + REACH);
        let query = self.query(CONDENSED).bind(after).bind(end).bind(session.0);
        let query = query.bind(rows(MOST_LINES + 1)).bind(rows(WINDOW)).bind(session.to_string());
        let kept: Vec<(Json<Event>, i64)> = query.fetch_all(self.conn()).await?;

        let through = kept.get(WINDOW - 1).map_or(end, |(event, _)| event.seq);
        let mut news = Unheard { through, more: through < last, ..Unheard::default() };
        for (Json(event), repeats) in kept {
            news.repeats.extend((repeats > 0).then_some((event.seq, repeats as usize)));
            news.events.push(event);
        }
        Ok(news)
    }
}
