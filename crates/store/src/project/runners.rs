//! Runners, and the credentials and sessions of their runs.

use std::time::Duration;

use lists::{
    CredentialId, Event, Person, PersonId, Seq, SessionId, Time,
    run::{Profile, Run, Runner, RunnerId},
};
use sqlx::types::Json;

use super::ProjectTx;
use crate::{Fault, Session};

type RunnerRow = (RunnerId, i64, String, Json<Profile>, Time, bool);

fn runner((id, person, name, profile, heard_at, is_present): RunnerRow) -> Runner {
    let person = Person { id: PersonId(person), name };
    Runner { id, person, profile: profile.0, heard_at, is_present }
}

impl ProjectTx {
    /// One, or all that are present or have a run that is not over.
    pub async fn runners(&mut self, only: Option<RunnerId>) -> Result<Vec<Runner>, Fault> {
        let query = self.query(
            "SELECT r.id, person_id, (SELECT name FROM people WHERE id = person_id), profile, heard_at,
                    present_until > clock()
             FROM runners r WHERE org_id = $1 AND project_id = $2
               AND coalesce(r.id = $3, present_until > clock() OR r.id IN (
                   SELECT runner_id FROM runs WHERE org_id = $1 AND project_id = $2 AND is_live))
             ORDER BY profile ->> 'computer', r.id",
        );
        Ok(query.bind(only).fetch_all(self.conn()).await?.into_iter().map(runner).collect())
    }

    /// Also forgets the project's runners that have been away for 30 days.
    pub async fn save_runner(&mut self, runner: &Runner, life: Duration) -> Result<(), Fault> {
        let save = self.statement(
            "WITH forgotten AS (
                 DELETE FROM runners
                 WHERE org_id = $1 AND project_id = $2 AND id <> $3 AND heard_at < clock() - interval '30 days')
             INSERT INTO runners (org_id, project_id, id, person_id, profile, heard_at, present_until)
             VALUES ($1, $2, $3, $4, $5, clock(), clock() + $6)
             ON CONFLICT (org_id, project_id, id) DO UPDATE
             SET profile = excluded.profile, heard_at = excluded.heard_at, present_until = excluded.present_until",
        );
        let save = save.bind(runner.id).bind(runner.person.id.0).bind(Json(&runner.profile));
        save.bind(life).execute(self.conn()).await?;
        Ok(())
    }

    /// Gives the run's credential a new secret, or makes it one. It keeps its id from round to round,
    /// since its session, with the claim and the place in the news, hangs on that.
    pub async fn open_run_credential(
        &mut self,
        run: &Run,
        digest: &[u8],
    ) -> Result<CredentialId, Fault> {
        let open = self.query(
            "INSERT INTO credentials (id, person_id, kind, name, digest, scope, reach_orgs, reach_projects)
             VALUES (coalesce((SELECT id FROM credentials WHERE id = $3 AND revoked_at IS NULL), new_id()),
                     $4, 'run', $5, $6, 'write', ARRAY[$1::bigint], ARRAY[$2::bigint])
             ON CONFLICT (id) DO UPDATE SET digest = excluded.digest, expires_at = NULL
             RETURNING id",
        );
        let open = open.bind(run.credential.map(|id| id.0)).bind(run.person.id.0);
        let (id,) =
            open.bind(format!("run {}", run.id)).bind(digest).fetch_one(self.conn()).await?;
        Ok(CredentialId(id))
    }

    /// It stops working. A run that is not over keeps its session's claims.
    pub async fn close_run_credential(&mut self, run: &Run) -> Result<(), Fault> {
        let close = self.statement(
            "WITH closed AS (
                 UPDATE credentials SET expires_at = least(expires_at, clock())
                 WHERE id = $3 AND reach_orgs[1] = $1 AND reach_projects[1] = $2 RETURNING id)
             UPDATE sessions SET lease_until = least(lease_until, clock())
             WHERE $4 AND credential_id = (SELECT id FROM closed)",
        );
        let close = close.bind(run.credential.map(|id| id.0)).bind(!run.state.is_live());
        close.execute(self.conn()).await?;
        Ok(())
    }

    /// Finds or starts the credential's session with this key, with a lease of this length.
    pub async fn run_session(
        &mut self,
        credential: CredentialId,
        key: &[u8],
        agent: &str,
        lease: Duration,
    ) -> Result<Session, Fault> {
        crate::sessions::find_or_start(self.conn().transaction()?, credential, key, agent, lease)
            .await
    }

    /// Those of these sessions that are of the person's runs here.
    pub async fn run_sessions(
        &mut self,
        person: PersonId,
        among: &[SessionId],
    ) -> Result<Vec<SessionId>, Fault> {
        let query = self.query(
            "SELECT s.id FROM sessions s, LATERAL (SELECT * FROM credentials WHERE id = s.credential_id OFFSET 0) c
             WHERE s.id = ANY ($3) AND c.kind = 'run' AND c.person_id = $4
               AND c.reach_orgs[1] = $1 AND c.reach_projects[1] = $2",
        );
        let query = query.bind(Vec::from_iter(among.iter().map(|it| it.0))).bind(person.0);
        Ok(query.fetch_all(self.conn()).await?.into_iter().map(|(id,)| SessionId(id)).collect())
    }

    pub async fn members_with(&mut self, addresses: &[String]) -> Result<Vec<PersonId>, Fault> {
        let query = self.query(
            "SELECT p.id FROM people p JOIN members m ON m.org_id = $1 AND m.person_id = p.id
             WHERE p.email = ANY ($3)",
        );
        let found = query.bind(addresses).fetch_all(self.conn()).await?;
        Ok(found.into_iter().map(|(id,)| PersonId(id)).collect())
    }

    /// What the sessions have added or assumed after this event.
    pub async fn contributions(
        &mut self,
        sessions: &[SessionId],
        after: Seq,
    ) -> Result<Vec<Event>, Fault> {
        let query = self.query(
            "SELECT body FROM events WHERE org_id = $1 AND project_id = $2 AND seq > $3
               AND session_id = ANY ($4) AND verb IN ('added', 'assumed') ORDER BY seq",
        );
        let sessions = Vec::from_iter(sessions.iter().map(|it| it.0));
        self.fetch_events(query.bind(after).bind(sessions)).await
    }

    /// The messages after this event that the session is to hear, and has not.
    pub async fn messages_for(
        &mut self,
        session: SessionId,
        after: Seq,
    ) -> Result<Vec<Event>, Fault> {
        let query = self.query(
            "SELECT body FROM events WHERE org_id = $1 AND project_id = $2 AND verb = 'messaged'
               AND seq > greatest($4, (
                   SELECT cursor FROM seats WHERE org_id = $1 AND project_id = $2 AND session_id = $3))
               AND (audience IS NULL OR $3 = ANY (audience)) ORDER BY seq",
        );
        self.fetch_events(query.bind(session.0).bind(after)).await
    }
}
