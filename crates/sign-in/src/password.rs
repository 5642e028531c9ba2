//! Passwords: Argon2id, off the async threads, a few at a time.

use std::{num::NonZero, sync::Arc};

use argon2::{Argon2, PasswordHasher, PasswordVerifier, password_hash::phc::PasswordHash};
use tokio::sync::Semaphore;
use unicode_normalization::UnicodeNormalization;

use accounts::{Error, Fault, Refusal};

const SHORTEST: usize = 10;
const LONGEST: usize = 256;

#[derive(Clone)]
pub(crate) struct Hasher {
    /// Each hash takes a core and 19 MB.
    turns: Arc<Semaphore>,
}

impl Hasher {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self { turns: Arc::new(Semaphore::new(cores.div_ceil(2).min(4))) }
    }

    /// Checks that a new password is fit for use, and hashes it.
    pub async fn hash(&self, password: &str) -> Result<String, Error> {
        if !(SHORTEST..=LONGEST).contains(&password.chars().count()) {
            return Err(Refusal::invalid(format!(
                "A password needs {SHORTEST} to {LONGEST} characters. A few words in a row work well."
            ))
            .into());
        }
        let password = normal_form(password);
        let hash = move || Argon2::default().hash_password(password.as_bytes());
        Ok(self.run(hash).await?.map_err(Fault::internal)?.to_string())
    }

    /// Takes as long without a hash as with one, so that timing tells nothing.
    pub async fn matches(&self, password: &str, hash: Option<String>) -> Result<bool, Fault> {
        if password.chars().count() > LONGEST {
            return Ok(false);
        }
        let password = normal_form(password);
        self.run(move || {
            let (argon2, password) = (Argon2::default(), password.as_bytes());
            match hash.and_then(|hash| PasswordHash::new(&hash).ok()) {
                Some(hash) => argon2.verify_password(password, &hash).is_ok(),
                None => {
                    let _ = std::hint::black_box(argon2.hash_password(password));
                    false
                }
            }
        })
        .await
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Fault> {
        let turn = self.turns.clone().acquire_owned().await.map_err(Fault::internal)?;
        // The turn goes with the work, which runs on even if the caller hangs up.
        let work = move || (work(), turn).0;
        tokio::task::spawn_blocking(work).await.map_err(Fault::internal)
    }
}

/// Keyboards differ in how they encode the same accented or full-width letter.
fn normal_form(password: &str) -> String {
    password.nfkc().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_password_matches_however_its_accents_are_encoded() {
        let hasher = Hasher::new();
        let hash = Some(hasher.hash("caf\u{e9} au lait").await.unwrap());
        assert!(hasher.matches("cafe\u{301} au lait", hash.clone()).await.unwrap());
        assert!(!hasher.matches("cafe au lait", hash).await.unwrap());
    }
}
