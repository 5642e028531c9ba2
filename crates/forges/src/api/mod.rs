//! A client for the little that is asked of GitHub's and Gitea's REST APIs, which are much alike.

mod app;
mod failure;
mod issues;
mod pulls;
pub(crate) mod shapes;

use std::{collections::HashMap, time::Duration};

pub(crate) use app::Tokens;
use chrono::DateTime;
pub(crate) use failure::Failure;
use lists::Time;
use outbound::{Method, Outbound, Reply, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::{Forge, ForgeKind, Forges, keys::Login};

/// When less than this part of the rate limit is left, it is kept for what deliveries call for.
const RESERVE: u64 = 5;

/// Requests to one forge, under any credential.
#[derive(Clone)]
pub(crate) struct Server {
    outbound: Outbound,
    kind: ForgeKind,
    api: Url,
}

/// Requests under a connection's own.
pub(crate) struct Client<'a> {
    pub server: Server,
    forge: Forge,
    login: Login,
    tokens: &'a Tokens,
    /// Set when an answer shows that little is left of the rate limit: how long until it is renewed.
    pub spare_for: Option<Duration>,
    /// Whether each user can write to the repository. It lasts for one run of a job.
    writers: HashMap<String, bool>,
}

pub(crate) struct Page<T> {
    pub entries: Vec<T>,
    pub has_more: bool,
    /// By the forge's clock.
    pub read_at: Time,
}

type Query<'a> = &'a [(&'a str, &'a str)];

impl Forges {
    pub(crate) fn server(&self, kind: ForgeKind, url: &str) -> Result<Server, Failure> {
        let host = url.trim_start_matches("https://");
        let api = match kind {
            ForgeKind::GitHub if host == "github.com" || host.ends_with(".ghe.com") => {
                format!("https://api.{host}")
            }
            ForgeKind::GitHub => format!("{url}/api/v3"),
            ForgeKind::Gitea => format!("{url}/api/v1"),
        };
        Ok(Server { outbound: self.outbound.clone(), kind, api: self.outbound.check(&api)? })
    }

    pub(crate) fn client(&self, forge: &Forge) -> Result<Client<'_>, Failure> {
        let keys = self.keys(forge)?.filter(|_| forge.is_set_up()).ok_or(Failure::NotSetUp)?;
        Ok(Client {
            server: self.server(forge.kind, &forge.url)?,
            forge: forge.clone(),
            login: keys.login,
            tokens: &self.tokens,
            spare_for: None,
            writers: HashMap::new(),
        })
    }
}

impl Server {
    /// No part of `path` can lead out of the API, whoever wrote it.
    pub fn url(&self, path: &str, query: Query<'_>) -> Url {
        let mut url = self.api.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path.split('/'));
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    /// Fails unless the answer is a success.
    pub async fn send(
        &self,
        method: Method,
        url: &Url,
        token: &str,
        body: Option<&Value>,
    ) -> Result<Reply, Failure> {
        let authorization = format!("Bearer {token}");
        let mut headers =
            vec![("accept", "application/json"), ("content-type", "application/json")];
        headers.extend((!token.is_empty()).then_some(("authorization", authorization.as_str())));
        let body = body.map(Value::to_string).unwrap_or_default();
        Failure::unless_ok(self.outbound.send(method, url.as_str(), &headers, body.into()).await?)
    }

    pub async fn ask<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        token: &str,
    ) -> Result<T, Failure> {
        read(&self.send(method, &self.url(path, &[]), token, None).await?)
    }
}

impl Client<'_> {
    async fn send(
        &mut self,
        method: Method,
        url: &Url,
        body: Option<&Value>,
    ) -> Result<Reply, Failure> {
        let mut sent = self.server.send(method.clone(), url, &self.token().await?, body).await;
        // An installation's token ends early when the App is suspended, or loses a right.
        if matches!(sent, Err(Failure::Denied(StatusCode::UNAUTHORIZED))) && self.forget_token() {
            sent = self.server.send(method, url, &self.token().await?, body).await;
        }
        let reply = sent?;
        let [left, limit] =
            ["x-ratelimit-remaining", "x-ratelimit-limit"].map(|name| number(&reply, name));
        if left.zip(limit).is_some_and(|(left, limit)| left < limit / RESERVE) {
            self.spare_for = until_reset(&reply);
        }
        Ok(reply)
    }

    async fn get<T: DeserializeOwned>(&mut self, path: &str) -> Result<T, Failure> {
        read(&self.send(Method::GET, &self.server.url(path, &[]), None).await?)
    }

    /// A `Link` says only that there is more. Its address is not followed, since the token would go along.
    async fn page<T: DeserializeOwned>(
        &mut self,
        path: &str,
        query: Query<'_>,
        page: u32,
    ) -> Result<Page<T>, Failure> {
        let (name, size) =
            if self.server.kind == ForgeKind::GitHub { ("per_page", 100) } else { ("limit", 50) };
        let paging = [(name, &*size.to_string()), ("page", &*page.to_string())]
            .map(|(a, b)| (a, b.to_owned()));
        let mut url = self.server.url(path, query);
        url.query_pairs_mut().extend_pairs(paging);
        let reply = self.send(Method::GET, &url, None).await?;
        let entries = match reply.body.trim_ascii_start().starts_with(b"{") {
            true => read::<shapes::Wrapped<T>>(&reply)?.statuses,
            false => read(&reply)?,
        };
        let (entries, link) = (entries.unwrap_or_default(), header(&reply, "link"));
        let goes_on = link.map_or(entries.len() >= size, |link| link.contains("rel=\"next\""));
        Ok(Page { has_more: goes_on && !entries.is_empty(), entries, read_at: date(&reply) })
    }

    async fn all<T: DeserializeOwned>(
        &mut self,
        path: &str,
        query: Query<'_>,
    ) -> Result<Vec<T>, Failure> {
        let (mut all, mut number) = (Vec::new(), 1);
        loop {
            let page = self.page(path, query, number).await?;
            all.extend(page.entries);
            if !page.has_more {
                return Ok(all);
            }
            number += 1;
        }
    }

    pub async fn repository(&mut self, name: &str) -> Result<shapes::Repository, Failure> {
        self.get(&format!("repos/{name}")).await
    }

    /// Under whatever name it has now.
    pub async fn repository_by_id(&mut self, id: i64) -> Result<shapes::Repository, Failure> {
        self.get(&format!("repositories/{id}")).await
    }

    pub async fn may_write(
        &mut self,
        repository: &str,
        user: Option<&shapes::User>,
    ) -> Result<bool, Failure> {
        let Some(shapes::User { login, .. }) = user else { return Ok(false) };
        if let Some(&known) = self.writers.get(login) {
            return Ok(known);
        }
        let found = self
            .get::<shapes::Permission>(&format!(
                "repos/{repository}/collaborators/{login}/permission"
            ))
            .await;
        let may = Failure::unless_gone(found)?
            .is_some_and(|it| ["write", "admin", "owner"].contains(&&*it.permission));
        self.writers.insert(login.clone(), may);
        Ok(may)
    }
}

pub(crate) fn read<T: DeserializeOwned>(reply: &Reply) -> Result<T, Failure> {
    serde_json::from_slice(&reply.body).map_err(|_| Failure::Unreadable)
}

fn header<'a>(reply: &'a Reply, name: &str) -> Option<&'a str> {
    reply.headers.get(name)?.to_str().ok()
}

fn number(reply: &Reply, name: &str) -> Option<u64> {
    header(reply, name)?.parse().ok()
}

fn date(reply: &Reply) -> Time {
    let own = header(reply, "date").and_then(|date| DateTime::parse_from_rfc2822(date).ok());
    own.map_or_else(chrono::Utc::now, |date| date.to_utc())
}

fn until_reset(reply: &Reply) -> Option<Duration> {
    let seconds =
        number(reply, "x-ratelimit-reset")?.saturating_sub(date(reply).timestamp().unsigned_abs());
    Some(Duration::from_secs(seconds.clamp(1, 3600)))
}
