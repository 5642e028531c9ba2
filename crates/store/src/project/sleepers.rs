//! Idle sessions whose program waits to wake them.

use std::time::Duration;

use lists::{
    CredentialId, Seq, SessionId, Time,
    wake::{Streak, Wake},
};

use super::{ProjectTx, wakes::WakeRow};
use crate::Fault;

/// Which of a session's wakes still call for a turn.
#[derive(Clone, Debug)]
pub struct Unheeded {
    /// It has been nudged for those up to this event.
    pub after: Seq,
    /// Its program holds news from then on that the agent has not been shown.
    pub unshown_since: Option<Time>,
    pub trusts_everyone: bool,
    /// E-mail addresses, in lower case.
    pub trusts: Vec<String>,
}

impl ProjectTx {
    /// Notes that the session with this key can be woken for so long, if it has a seat here. A
    /// prompt ends its streak.
    pub async fn connect_sleeper(
        &mut self,
        credential: CredentialId,
        key: &[u8],
        life: Duration,
        was_prompted: bool,
    ) -> Result<Option<SessionId>, Fault> {
        let connect = self.query(
            "INSERT INTO sleepers AS z (org_id, project_id, session_id, connected_until)
             SELECT $1, $2, id, clock() + $5 FROM sessions s
             WHERE credential_id = $3 AND key = $4 AND EXISTS (
                 SELECT FROM seats WHERE org_id = $1 AND project_id = $2 AND session_id = s.id)
             ON CONFLICT (org_id, project_id, session_id) DO UPDATE
             SET connected_until = excluded.connected_until, is_capped = z.is_capped AND NOT $6,
                 unattended = CASE WHEN $6 THEN 0 ELSE z.unattended END
             RETURNING session_id",
        );
        let connect = connect.bind(credential.0).bind(key).bind(life).bind(was_prompted);
        Ok(connect.fetch_optional(self.conn()).await?.map(|(id,)| SessionId(id)))
    }

    pub async fn forget_sleeper(&mut self, session: SessionId) -> Result<(), Fault> {
        let forget = self.statement(
            "DELETE FROM sleepers WHERE org_id = $1 AND project_id = $2 AND session_id = $3",
        );
        forget.bind(session.0).execute(self.conn()).await?;
        Ok(())
    }

    /// Renews a lease that still runs, if the session holds something and a person has yet to reply
    /// to what it, or a subagent of its own, asked.
    pub async fn renew_while_asking(
        &mut self,
        session: SessionId,
        lease: Duration,
    ) -> Result<(), Fault> {
        let renew = self.statement(
            "UPDATE sessions SET lease_until = greatest(lease_until, clock() + $5), heard_on = clock()
             WHERE id = $3 AND lease_until > clock()
               AND EXISTS (
                   SELECT FROM items
                   WHERE org_id = $1 AND project_id = $2 AND holder IS NOT NULL AND holder = $3)
               AND EXISTS (
                   SELECT FROM items i, LATERAL (
                       SELECT item, session_id FROM events WHERE org_id = $1 AND project_id = $2 AND item >= i.id
                       ORDER BY item, seq LIMIT 1) e,
                       LATERAL (SELECT id, watch FROM sessions WHERE id = e.session_id OFFSET 0) asker
                   WHERE i.org_id = $1 AND i.project_id = $2 AND i.state = 'open' AND i.list IN ('Q', 'R')
                     AND i.question #>> '{choice,source}' IS NULL AND e.item = i.id
                     AND (asker.id = $3 OR asker.watch ->> 'parent' = $4))",
        );
        renew.bind(session.0).bind(session.to_string()).bind(lease).execute(self.conn()).await?;
        Ok(())
    }

    /// In order.
    pub async fn unheeded_wakes(
        &mut self,
        session: SessionId,
        which: &Unheeded,
    ) -> Result<Vec<Wake>, Fault> {
        let query = self.query(
            "SELECT * FROM wakes w
             WHERE org_id = $1 AND project_id = $2 AND session_id = $3 AND seq > $4
               AND (at >= $5 OR seq > (
                   SELECT cursor FROM seats WHERE org_id = $1 AND project_id = $2 AND session_id = $3))
               AND (stranger IS NULL OR $6 OR (SELECT email FROM people WHERE id = w.stranger) = ANY ($7))
             ORDER BY seq",
        );
        let query = query.bind(session.0).bind(which.after).bind(which.unshown_since);
        let query = query.bind(which.trusts_everyone).bind(&which.trusts);
        let found: Vec<WakeRow> = query.fetch_all(self.conn()).await?;
        Ok(found.into_iter().map(Wake::from).collect())
    }

    /// None once the session has ended.
    pub async fn lock_streak(&mut self, session: SessionId) -> Result<Option<Streak>, Fault> {
        let lock = self.query(
            "SELECT nudged, unattended, is_capped FROM sleepers
             WHERE org_id = $1 AND project_id = $2 AND session_id = $3 FOR NO KEY UPDATE",
        );
        let found = lock.bind(session.0).fetch_optional(self.conn()).await?;
        Ok(found.map(|(nudged, unattended, is_capped)| Streak { nudged, unattended, is_capped }))
    }

    pub async fn save_streak(&mut self, session: SessionId, streak: Streak) -> Result<(), Fault> {
        let save = self.statement(
            "UPDATE sleepers SET nudged = $4, unattended = $5, is_capped = $6
             WHERE org_id = $1 AND project_id = $2 AND session_id = $3",
        );
        let save = save.bind(session.0).bind(streak.nudged).bind(streak.unattended);
        save.bind(streak.is_capped).execute(self.conn()).await?;
        Ok(())
    }
}
