//! Lets a posted form be handled once, however often it arrives and on whichever node.
//!
//! An answer may hold a login's cookie or a new token. It is encrypted under a digest of its
//! request, so not even the server's key opens it without that request.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::{Accounts, Fault, Secret};

/// How long a repeat waits for the first to be answered.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// A posted form, known by all that its request holds.
pub struct Submission {
    accounts: Accounts,
    key: [u8; 32],
    purpose: Secret,
}

pub enum Precedent {
    /// This is the first. Handle it, and then say how that ended.
    None,
    Answered(Vec<u8>),
    /// The first is still being handled.
    UnderWay,
    /// The first failed midway, or its node stopped, so it may or may not have had its effect.
    InDoubt,
}

impl Accounts {
    /// Makes a key for a page's forms to carry, so that their posts differ from all others.
    pub fn form_key() -> String {
        hex::encode(rand::random::<[u8; 16]>())
    }

    pub fn submission(&self, request: &[u8]) -> Submission {
        let derive = |purpose| self.secret_key().derive(purpose, request);
        let purpose = format!("answer {}", hex::encode(derive("submission's answer"))).into();
        Submission { accounts: self.clone(), key: derive("submission"), purpose }
    }
}

impl Submission {
    /// The longest that handling one may take.
    pub const DEADLINE: Duration = Duration::from_secs(120);

    /// Waits, without a connection, if the same form is being handled. `life` is how long a
    /// repeat is known for one.
    pub async fn begin(&self, life: Duration) -> Result<Precedent, Fault> {
        let (db, began, mut pause) = (self.accounts.db(), Instant::now(), FIRST_PAUSE);
        while !db.begin_submission(&self.key, Self::DEADLINE, life).await? {
            if let Some(earlier) = db.submission(&self.key).await? {
                if let Some(sealed) = earlier.sealed_answer {
                    return self.open(&sealed).map(Precedent::Answered);
                } else if earlier.is_overdue {
                    return Ok(Precedent::InDoubt);
                }
            }
            if began.elapsed() > LONGEST_WAIT {
                return Ok(Precedent::UnderWay);
            }
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
        Ok(Precedent::None)
    }

    pub async fn answered(&self, answer: &[u8]) -> Result<(), Fault> {
        let sealed = self.accounts.secret_key().seal(self.purpose.expose(), answer)?;
        self.accounts.db().end_submission(&self.key, Some(&sealed)).await
    }

    /// It changed nothing, so a repeat is handled afresh.
    pub async fn changed_nothing(&self) -> Result<(), Fault> {
        self.accounts.db().forget_submission(&self.key).await
    }

    pub async fn failed(&self) -> Result<(), Fault> {
        self.accounts.db().end_submission(&self.key, None).await
    }

    /// The cipher's own fault names its purpose, which must stay out of the log.
    fn open(&self, sealed: &[u8]) -> Result<Vec<u8>, Fault> {
        let opened = self.accounts.secret_key().open(self.purpose.expose(), sealed);
        opened.map_err(|_| Fault::corrupt("a form's stored answer does not open"))
    }
}
