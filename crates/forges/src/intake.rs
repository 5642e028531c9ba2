//! Takes a delivery: checks its signature, and notes what it is about.
//!
//! A forge's deliveries that arrive together share a commit, so a burst takes one connection.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use aws_lc_rs::hmac;
use evidence::wire::is_commit;
use lists::OrgId;
use quick_cache::sync::Cache;
use serde::{Deserialize, de::IgnoredAny};
use store::Fault;
use tokio::sync::oneshot;

use crate::{Forges, refresh::Refresh};

/// Between two commits of one forge's deliveries.
const PAUSE: Duration = Duration::from_millis(40);
/// A connection's secret never changes, so this only bounds how long a deleted one answers.
const REMEMBERED: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Received {
    /// It is stored, and will be acted on.
    Noted,
    /// It is about nothing that Crewlist follows.
    Ignored,
    UnknownForge,
    Unsigned,
    Unreadable,
    OtherInstallation,
}

type Address = (OrgId, i64);

pub(crate) struct Intake {
    signers: Cache<Address, Arc<Signer>>,
    /// A forge has an entry for as long as a task commits its deliveries.
    waiting: Mutex<HashMap<Address, Vec<Waiting>>>,
}

struct Signer {
    key: hmac::Key,
    installation: Option<i64>,
    since: Instant,
}

struct Waiting {
    told: (Option<i64>, String),
    stored: oneshot::Sender<Result<(), Arc<Fault>>>,
}

/// All that is read of any kind of delivery.
#[derive(Deserialize)]
struct Delivery {
    repository: Option<Identified>,
    installation: Option<Identified>,
    pull_request: Option<Numbered>,
    issue: Option<Numbered>,
    #[serde(alias = "check_suite")]
    check_run: Option<OnCommit>,
    sha: Option<String>,
}

#[derive(Deserialize)]
struct Identified {
    id: i64,
}

#[derive(Deserialize)]
struct Numbered {
    number: u32,
    /// Set on an issue that is a pull request.
    pull_request: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct OnCommit {
    head_sha: String,
}

impl Delivery {
    fn refresh(self, event: &str) -> Option<Refresh> {
        match event {
            "installation" | "installation_repositories" | "repository" => {
                Some(Refresh::Repository)
            }
            "status" | "check_run" | "check_suite" => {
                let commit = self.check_run.map(|check| check.head_sha).or(self.sha);
                commit.filter(|it| is_commit(it)).map(Refresh::Commit)
            }
            "issues" => self
                .issue
                .filter(|it| it.pull_request.is_none())
                .map(|it| Refresh::Issue(it.number)),
            _ => self.pull_request.map(|pull| Refresh::Pull(pull.number)),
        }
    }
}

impl Default for Intake {
    fn default() -> Self {
        Self { signers: Cache::new(1_000), waiting: Mutex::default() }
    }
}

impl Intake {
    fn waiting(&self) -> MutexGuard<'_, HashMap<Address, Vec<Waiting>>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Without any, the forge's entry goes.
    fn take(&self, address: Address) -> Option<Vec<Waiting>> {
        let mut waiting = self.waiting();
        let batch = waiting.remove(&address).filter(|batch| !batch.is_empty())?;
        waiting.insert(address, Vec::new());
        Some(batch)
    }
}

impl Forges {
    /// `event` and `signature` are the headers `X-GitHub-Event` and `X-Hub-Signature-256`.
    pub async fn receive(
        &self,
        address: Address,
        event: &str,
        signature: &str,
        body: &[u8],
    ) -> Result<Received, Fault> {
        let Some(signer) = self.signer(address).await? else { return Ok(Received::UnknownForge) };
        let tag = signature.strip_prefix("sha256=").and_then(|digits| hex::decode(digits).ok());
        if hmac::verify(&signer.key, body, &tag.unwrap_or_default()).is_err() {
            return Ok(Received::Unsigned);
        }
        let Ok(delivery) = serde_json::from_slice::<Delivery>(body) else {
            return Ok(Received::Unreadable);
        };
        if delivery.installation.as_ref().is_some_and(|its| Some(its.id) != signer.installation) {
            return Ok(Received::OtherInstallation);
        }
        let repository = delivery.repository.as_ref().map(|it| it.id);
        let is_placed = |it: &Refresh| repository.is_some() || matches!(it, Refresh::Repository);
        let Some(refresh) = delivery.refresh(event).filter(is_placed) else {
            return Ok(Received::Ignored);
        };
        self.store(address, (repository, refresh.subject())).await.map(|()| Received::Noted)
    }

    async fn signer(&self, address: Address) -> Result<Option<Arc<Signer>>, Fault> {
        if let Some(known) =
            self.intake.signers.get(&address).filter(|it| it.since.elapsed() < REMEMBERED)
        {
            return Ok(Some(known));
        }
        let mut tx = self.db.tenant(address.0, None).await?;
        let forge = tx.forge(address.1).await?.filter(|forge| forge.is_set_up());
        tx.commit().await?;
        let Some(forge) = forge else { return Ok(None) };
        let Some(keys) = self.keys(&forge)? else { return Ok(None) };
        let key = hmac::Key::new(hmac::HMAC_SHA256, keys.webhook_secret.as_bytes());
        let signer =
            Arc::new(Signer { key, installation: forge.installation, since: Instant::now() });
        self.intake.signers.insert(address, signer.clone());
        Ok(Some(signer))
    }

    async fn store(&self, address: Address, told: (Option<i64>, String)) -> Result<(), Fault> {
        let (stored, outcome) = oneshot::channel();
        match self.intake.waiting().entry(address) {
            Entry::Occupied(mut others) => others.get_mut().push(Waiting { told, stored }),
            Entry::Vacant(first) => {
                first.insert(vec![Waiting { told, stored }]);
                tokio::spawn(self.clone().commit_waiting(address));
            }
        }
        outcome.await.map_err(Fault::internal)?.map_err(Fault::Shared)
    }

    async fn commit_waiting(self, address: Address) {
        while let Some(batch) = self.intake.take(address) {
            let (told, senders): (Vec<_>, Vec<_>) =
                batch.into_iter().map(|it| (it.told, it.stored)).unzip();
            let commit = async {
                let mut tx = self.db.tenant(address.0, None).await?;
                tx.take_deliveries(address.1, &told).await?;
                tx.commit().await
            };
            let outcome = commit.await.map_err(Arc::new);
            self.work.bus().announce_job();
            senders.into_iter().for_each(|sender| _ = sender.send(outcome.clone()));
            tokio::time::sleep(PAUSE).await;
        }
    }
}
