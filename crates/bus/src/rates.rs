//! Counts calls a minute, across nodes.
//!
//! A call is judged from this node's memory alone. In the background the node adds its counts to
//! Redis and learns the totals, so a limit can be passed by the few calls in flight meanwhile.
//! While Redis is away, each node counts for itself.

use std::{
    collections::{HashMap, HashSet},
    mem,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use lists::{CredentialId, OrgId};
use redis::{Client, RedisResult};
use tokio::{
    sync::Notify,
    time::{Instant, sleep},
};

use crate::commands::Commands;

/// A window opens with the first call in it.
const WINDOW: Duration = Duration::from_secs(60);
/// The pause that gathers many calls into one round trip.
const SHARE_EVERY: Duration = Duration::from_millis(25);
const RETRY_AFTER: Duration = Duration::from_secs(1);

/// Whose calls are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meter {
    Credential(CredentialId),
    Org(OrgId),
}

pub(crate) struct Rates {
    state: Mutex<State>,
    counted: Notify,
}

struct State {
    windows: HashMap<Meter, Window>,
    /// The meters with calls that Redis has not heard of.
    unshared: HashSet<Meter>,
    pruned: Instant,
}

struct Window {
    ends: Instant,
    calls: u32,
    /// How many of `calls` Redis has not heard of.
    unshared: u32,
}

impl Rates {
    pub(crate) fn new() -> Self {
        let (windows, unshared) = Default::default();
        let state = State { windows, unshared, pruned: Instant::now() };
        Self { state: Mutex::new(state), counted: Notify::new() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn take(&self, meter: Meter, limit: u32, now: Instant) -> Result<(), Duration> {
        let State { windows, unshared, pruned } = &mut *self.state();
        if now > *pruned + WINDOW {
            *pruned = now;
            windows.retain(|_, window| window.ends > now);
            unshared.retain(|meter| windows.contains_key(meter));
        }
        let window = windows.entry(meter).or_insert(Window { ends: now, calls: 0, unshared: 0 });
        if window.ends <= now {
            *window = Window { ends: now + WINDOW, calls: 0, unshared: 0 };
        }
        if window.calls >= limit {
            return Err(window.ends - now);
        }
        window.calls += 1;
        window.unshared += 1;
        unshared.insert(meter);
        self.counted.notify_one();
        Ok(())
    }

    /// Keeps the counts in step with Redis, for ever.
    pub(crate) async fn share(&self, prefix: &str, client: Client) {
        // The braces keep all counters in one slot of a cluster, as a transaction needs.
        let prefix = format!("{prefix}{{rate}}:");
        let (mut redis, mut failing) = (Commands::beside(client, prefix.clone()), false);
        loop {
            self.counted.notified().await;
            let shared = self.exchange(&prefix, &mut redis).await;
            if let (false, Err(error)) = (mem::replace(&mut failing, shared.is_err()), &shared) {
                tracing::warn!(%error, "Redis takes no rate counts, so this node counts for itself");
            }
            sleep(if failing { RETRY_AFTER } else { SHARE_EVERY }).await;
        }
    }

    async fn exchange(&self, prefix: &str, redis: &mut Commands) -> RedisResult<()> {
        let batch = self.take_unshared();
        if batch.is_empty() {
            return Ok(());
        }
        let mut pipeline = redis::pipe();
        pipeline.atomic();
        for (meter, calls) in &batch {
            let key = match meter {
                Meter::Credential(id) => format!("{prefix}credential:{id}"),
                Meter::Org(id) => format!("{prefix}org:{id}"),
            };
            pipeline.cmd("SET").arg(&key).arg(0).arg("NX").arg("EX").arg(WINDOW.as_secs()).ignore();
            pipeline.incr(&key, calls).pttl(&key);
        }
        let totals: Vec<(u32, u64)> = redis.run(&pipeline).await?;
        let (now, mut state) = (Instant::now(), self.state());
        for ((meter, _), (total, millis_left)) in batch.iter().zip(totals) {
            if let Some(window) = state.windows.get_mut(meter) {
                window.calls = window.calls.max(total.saturating_add(window.unshared));
                window.ends = window.ends.min(now + Duration::from_millis(millis_left));
            }
        }
        Ok(())
    }

    fn take_unshared(&self) -> Vec<(Meter, u32)> {
        let State { windows, unshared, .. } = &mut *self.state();
        let calls = |meter| Some((meter, mem::take(&mut windows.get_mut(&meter)?.unshared)));
        unshared.drain().filter_map(calls).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_window_refuses_until_it_ends_and_holds_up_no_other_meter() {
        let (rates, start) = (Rates::new(), Instant::now());
        let take = |org, second| {
            rates.take(Meter::Org(OrgId(org)), 2, start + Duration::from_secs(second))
        };
        assert_eq!([take(1, 0), take(1, 10)], [Ok(()), Ok(())]);
        assert_eq!(take(1, 45), Err(Duration::from_secs(15)));
        assert_eq!([take(2, 45), take(1, 60)], [Ok(()), Ok(())]);
        assert_eq!(take(3, 200), Ok(()));
        assert_eq!(rates.state().windows.len(), 1);
    }
}
