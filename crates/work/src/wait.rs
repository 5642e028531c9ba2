//! `news` with `wait`. A waiting call holds no database connection, and asks nothing of Postgres
//! until the bus or the node's poll says that the log grew or that its org's rights changed.

use std::time::Duration;

use bus::Wake;
use lists::limits::LONGEST_WAIT;
use tokio::time::{Instant, sleep_until};

use crate::{Fault, Work, call::Attempt, presenter::AnyReply};

impl Work {
    /// Tries the call until it has news or `wait` is over.
    pub(crate) async fn wait_for_news(
        &self,
        attempt: &mut Attempt<'_>,
        wait: Duration,
    ) -> Result<AnyReply, Fault> {
        let deadline = Instant::now() + wait.min(LONGEST_WAIT);
        let (org, project) = (attempt.access.project().org, attempt.access.project().id);
        // Subscribed before the first look, so that nothing falls between the two.
        let mut watch = self.bus.watch(org, project);
        let _waiting = tracing::info_span!("wait");
        let mut renew_at = Instant::now() + self.options.lease / 3;
        let mut look = true;
        loop {
            let over = Instant::now() >= deadline
                || self.draining.is_cancelled()
                || attempt.cancel.is_cancelled();
            attempt.is_patient = !over;
            if (look || over)
                && let Some(reply) = self.attempt(attempt).await?
            {
                return Ok(reply);
            }
            look = tokio::select! {
                wake = watch.changed() => matches!(wake, Wake::Event),
                () = sleep_until(deadline.min(renew_at)) => false,
                () = self.draining.cancelled() => false,
                () = attempt.cancel.cancelled() => false,
            };
            let caller = attempt.access.caller();
            let Some(access) = Box::pin(self.accounts.access(caller, org, project)).await? else {
                return Ok(attempt.turned_away());
            };
            // Only a lease that is shorter than a few waits needs this.
            if Instant::now() >= renew_at {
                let (db, lease) = (&self.db, self.options.lease);
                let renewal = db.renew_session(caller.credential, attempt.session.id, lease);
                if let Some(session) = Box::pin(renewal).await? {
                    attempt.session = session;
                }
                renew_at = Instant::now() + lease / 3;
            }
            attempt.access = access;
        }
    }
}
