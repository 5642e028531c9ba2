//! The program's wait for news for an idle session.
//!
//! A connection that is open proves nothing of its other end. So each wait is short beside a lease,
//! and only the asking again counts as a sign of the computer's life.

use std::time::Duration;

use accounts::Access;
use bus::Watch;
use evidence::wire::{EVERYONE, Wait};
use lists::{SessionId, wake::Nudge};
use store::{Fault, ProjectTx, Unheeded};
use tokio::time::{Instant, sleep_until};
use work::SessionKey;

use crate::Wakes;

const LONGEST: Duration = Duration::from_secs(300);

/// It holds no database connection.
pub struct Sleep {
    wakes: Wakes,
    access: Access,
    session: SessionId,
    unheeded: Unheeded,
    watch: Watch,
    until: Instant,
}

pub enum Slept {
    Woken(Nudge),
    /// Nothing yet.
    On,
    /// The program is to ask again.
    Out,
}

impl Wakes {
    /// Begins a wait, and looks once. None if the session has never used the project.
    pub async fn sleep(
        &self,
        access: &Access,
        key: &SessionKey,
        wait: Wait,
    ) -> Result<Option<(Sleep, Option<Nudge>)>, Fault> {
        let (project, lease) = (access.project(), self.work.options().lease);
        let life = LONGEST.min(lease / 6);
        let (mut tx, key) = (self.open(access).await?, key.digest());
        let credential = access.caller().credential;
        let connect = tx.connect_sleeper(credential, &key, life + life / 4, wait.prompted);
        let Some(session) = connect.await? else { return Ok(None) };
        let sleep = Sleep {
            wakes: self.clone(),
            access: access.clone(),
            session,
            unheeded: Unheeded {
                after: wait.after,
                unshown_since: wait.unshown_since,
                trusts_everyone: wait.trusts.iter().any(|who| who == EVERYONE),
                trusts: wait.trusts.iter().map(|email| email.to_lowercase()).collect(),
            },
            // Before the first look, so that nothing falls between the two.
            watch: self.work.bus().watch_session(project.org, project.id, session),
            // Those that a restart brought back together drift apart again.
            until: Instant::now() + life.mul_f64(rand::random_range(0.75..1.0)),
        };
        tx.renew_while_asking(session, lease).await?;
        let nudge = sleep.look(tx).await?;
        Ok(Some((sleep, nudge)))
    }
}

impl Sleep {
    /// Waits for `period` at most.
    pub async fn next(&mut self, period: Duration) -> Result<Slept, Fault> {
        let pause = self.until.min(Instant::now() + period);
        tokio::select! {
            _ = self.watch.changed() => Box::pin(self.look_again()).await,
            () = self.wakes.work.drained() => Ok(Slept::Out),
            () = sleep_until(pause) => Ok(if pause == self.until { Slept::Out } else { Slept::On }),
        }
    }

    async fn look_again(&self) -> Result<Slept, Fault> {
        let (caller, project) = (self.access.caller(), self.access.project());
        let access = self.wakes.accounts().access(caller, project.org, project.id).await?;
        let Some(access) = access.filter(|access| access.read_only().is_none()) else {
            return Ok(Slept::Out);
        };
        Ok(self.look(self.wakes.open(&access).await?).await?.map_or(Slept::On, Slept::Woken))
    }

    async fn look(&self, mut tx: ProjectTx) -> Result<Option<Nudge>, Fault> {
        let wakes = tx.unheeded_wakes(self.session, &self.unheeded).await?;
        let mut nudge = None;
        if !wakes.is_empty()
            && let Some(mut streak) = tx.lock_streak(self.session).await?
        {
            nudge = streak.nudge(&wakes);
            tx.save_streak(self.session, streak).await?;
        }
        tx.commit().await.map(|()| nudge)
    }
}
