//! Sends a session's reports: in order, and once.

use std::collections::HashSet;

use anyhow::{Result, anyhow};
use chrono::{DateTime, TimeDelta, Utc};
use evidence::wire::{Batch, MAX_REPORTS, Receipt, Want};
use reqwest::{Method, RequestBuilder, StatusCode};

use super::{Session, State, trail};
use crate::client::{Client, Failure};
use crate::home::{self, Lock};

/// Well under the server's limit on a request's body.
const LARGEST_BATCH: usize = 400_000;

impl Session {
    pub fn request(&self, client: &Client, path: &str, idempotency_key: &str) -> RequestBuilder {
        client
            .request(Method::POST, path)
            .header("Crewlist-Session", self.identity.key())
            .header("Crewlist-Agent", &self.identity.agent)
            .header("Idempotency-Key", idempotency_key)
    }

    /// Sends all that waits. With `listen`, it also fetches the brief or the news into the inbox.
    ///
    /// It can be dropped at any point without loss.
    pub async fn deliver(&self, client: &Client, listen: bool) -> Result<(), Failure> {
        let lock = Lock::wait(&self.file("send.lock")).await?;
        self.deliver_with(client, listen, lock).await
    }

    async fn deliver_with(
        &self,
        client: &Client,
        mut listen: bool,
        _lock: Lock,
    ) -> Result<(), Failure> {
        let path = addresses::project_api(&self.project, "/reports");
        while let Some((key, batch)) = self.change(|state| self.next_batch(state, &mut listen))? {
            let sent = Utc::now();
            let receipt = match client
                .json::<Receipt>(self.request(client, &path, &key).json(&batch))
                .await
            {
                Ok(receipt) => Some(receipt),
                // Who can't tick has no use for evidence.
                Err(Failure::Refused { code: Some(code), .. }) if code == "read_only" => None,
                // It will never be taken, and must not hold up the reports behind it.
                Err(Failure::Refused { status, detail, .. }) if is_final(status) => {
                    trail::trouble(&anyhow!("the server refused a report: {detail}"));
                    home::write(&home::path("refused").join(&key), &batch)?;
                    None
                }
                Err(failure) => return Err(failure),
            };
            self.change(|state| {
                state.outgoing = None;
                state.owes_brief &= batch.want != Want::Brief;
                if let Some(receipt) = receipt {
                    state.take(receipt, sent);
                }
            })?;
        }
        Ok(())
    }

    fn next_batch(&self, state: &mut State, listen: &mut bool) -> Option<(String, Batch)> {
        if state.outgoing.is_none() && (*listen || state.has_unsent()) {
            let skew = TimeDelta::milliseconds(state.skew_ms);
            let mut size = 0;
            let fitting = state.reports.iter().take(MAX_REPORTS).take_while(|report| {
                let before = size;
                size += serde_json::to_vec(report).map_or(0, |bytes| bytes.len());
                before < LARGEST_BATCH
            });
            let mut reports: Vec<_> = state.reports.drain(..fitting.count()).collect();
            reports.iter_mut().for_each(|report| report.at += skew);
            let last = state.reports.is_empty();
            let want = match last && std::mem::take(listen) {
                true if state.owes_brief => Want::Brief,
                true => Want::News,
                false => Want::Nothing,
            };
            let ended = state.ended && last;
            (state.place_told, state.end_told) = (true, ended);
            let (parent, place) = (self.identity.parent_key(), state.place.clone());
            let batch = Batch { parent, place, watching: state.watching, reports, want, ended };
            state.outgoing = Some((home::random_id(), batch));
        }
        state.outgoing.clone()
    }
}

impl State {
    fn take(&mut self, receipt: Receipt, sent: DateTime<Utc>) {
        // The server read its clock between `sent` and now. Move our estimate only as far as that
        // demands, so that a slow answer can't put a check before the claim that it followed.
        let least = (receipt.now - Utc::now()).num_milliseconds();
        let most = (receipt.now - sent).num_milliseconds();
        self.skew_ms = self.skew_ms.min(most).max(least);
        self.inbox.extend(receipt.text);
    }
}

fn is_final(status: StatusCode) -> bool {
    matches!(status.as_u16(), 400 | 413 | 422)
}

/// Sends what any session left behind, skipping those that another process is sending.
pub async fn send_all_waiting() -> Result<()> {
    let (mut first_error, mut away) = (None, HashSet::new());
    for session in Session::waiting() {
        // Each try of a server that is away can take seconds, and would hold up the others.
        if away.contains(&session.server) {
            continue;
        }
        let Some(lock) = Lock::if_free(&session.file("send.lock"))? else { continue };
        let client = Client::new(&session.server)?;
        let Err(failure) = session.deliver_with(&client, false, lock).await else { continue };
        if matches!(failure, Failure::Unreachable { .. }) {
            away.insert(session.server);
        }
        first_error.get_or_insert_with(|| {
            anyhow!(
                "reports for {} wait on disk (to give up all that wait, delete {}): {failure}",
                session.project,
                home::path("unsent").display()
            )
        });
    }
    first_error.map_or(Ok(()), Err)
}
