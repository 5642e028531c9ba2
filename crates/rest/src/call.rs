//! A request to one project, and how it becomes a call to `work`.

use std::collections::HashMap;

use accounts::Access;
use axum::{
    extract::{FromRequestParts, Path},
    http::{HeaderMap, Method, StatusCode, Uri, request::Parts},
    response::IntoResponse,
};
use lists::{Change, Command, KeyAt, Outcome, Query, Refusal, news::Told, text::excerpt};
use tokio_util::sync::CancellationToken;
use work::{Call, Identity, Presenter, ReplyContext, Retry, Session, SessionKey, Worded, Work};

use crate::{
    Answer, Problem,
    caller::{authenticate, header},
    reply::Reply,
};

/// A caller with access to the project at `/projects/{org}/{project}`, within their rate limits.
pub struct InProject {
    pub work: Work,
    pub access: Access,
    pub headers: HeaderMap,
    method: Method,
    uri: Uri,
    path: HashMap<String, String>,
}

impl FromRequestParts<Work> for InProject {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, work: &Work) -> Result<Self, Problem> {
        let Path(path) =
            Path::<HashMap<String, String>>::from_request_parts(parts, work).await.map_err(
                |_| Problem::malformed("The address is not UTF-8. Percent-encode it as such."),
            )?;
        let [org, project] =
            ["org", "project"].map(|name| path.get(name).map_or("", String::as_str));
        let (caller, access) = authenticate(work, parts, Some((org, project))).await?;
        let access = access.ok_or_else(|| caller.no_project(&format!("{org}/{project}")))?;
        work.accounts().pace_org(&access)?;
        if let Some(reason) = access.read_only().filter(|_| !parts.method.is_safe()) {
            return Err(Problem::from(Refusal::ReadOnly(reason)).of_write_by(access.caller()));
        }
        let (headers, method, uri) =
            (parts.headers.clone(), parts.method.clone(), parts.uri.clone());
        Ok(Self { work: work.clone(), access, headers, method, uri, path })
    }
}

impl InProject {
    /// The part of the address that the route calls `{name}`.
    pub fn segment(&self, name: &str) -> &str {
        self.path.get(name).map_or("", String::as_str)
    }

    pub fn name(&self) -> String {
        self.segment("name").to_owned()
    }

    /// The item in the address, with the version from `If-Match`.
    pub fn key(&self) -> Result<KeyAt, Problem> {
        let mut key: KeyAt = self.segment("key").parse().map_err(|_| {
            let detail = format!(
                "\"{}\" is not a key such as B-7m2d. If it is an imported id, list items with it \
                 as `find` and `status=all`.",
                excerpt(self.segment("key"))
            );
            Problem::new(StatusCode::NOT_FOUND, "unknown_key", detail)
        })?;
        let tag = header(&self.headers, "if-match").filter(|_| !self.method.is_safe());
        if let Some(tag) = tag.filter(|tag| tag != "*") {
            // A proxy that compresses makes a tag weak.
            let version = tag.trim_start_matches("W/").trim_matches('"').parse().map_err(|_| {
                let detail = "If-Match holds no version of this item. Send the ETag that you read.";
                Problem::new(StatusCode::PRECONDITION_FAILED, "stale_version", detail)
            })?;
            key.version = Some(version);
        }
        Ok(key)
    }

    /// The session that `Crewlist-Session` names, or else the credential's standing one.
    pub fn identity(&self) -> Identity {
        let key = header(&self.headers, "crewlist-session").map(SessionKey::Header);
        let agent = header(&self.headers, "crewlist-agent").filter(|_| key.is_some());
        Identity {
            key: key.unwrap_or(SessionKey::Standing),
            agent: agent.unwrap_or_else(|| self.access.caller().credential_name.clone()),
            transport: None,
        }
    }

    pub async fn session(&self) -> Result<Session, Problem> {
        Ok(self.work.session(self.access.caller(), self.identity()).await?)
    }

    /// The request's `Idempotency-Key`, bound to its method, address and body.
    pub fn retry(&self, body: &[u8]) -> Option<Retry> {
        let key = header(&self.headers, "idempotency-key")?;
        let line = format!("{} {}\n", self.method, self.uri);
        Some(Retry::header(&key, &[line.as_bytes(), body].concat()))
    }

    pub async fn read(&self, query: Query) -> Answer {
        Ok(self.call(query.into(), None, self).await?.into_response())
    }

    pub async fn write(&self, change: Change, body: &[u8]) -> Answer {
        Ok(self.call(change.into(), self.retry(body), self).await?.into_response())
    }

    /// For a route that words its own reply.
    pub async fn call<V: Presenter>(
        &self,
        command: Command,
        retry: Option<Retry>,
        presenter: &V,
    ) -> Result<V::Reply, Problem> {
        let (access, session) = (&self.access, &self.session().await?);
        let call = Call {
            access,
            session,
            is_recalled: false,
            command: Ok(command),
            retry,
            cancel: CancellationToken::new(),
        };
        Ok(self.work.call(call, presenter).await?)
    }

    /// Whether the refusal says that what the address names is not there.
    fn addresses(&self, refusal: &Refusal) -> bool {
        match refusal {
            Refusal::UnknownKey { key, .. } => self.key().is_ok_and(|own| own.key.id == key.id),
            Refusal::UnknownList { asked, .. }
            | Refusal::UnknownSection { asked, .. }
            | Refusal::UnknownView { asked, .. } => {
                self.path.get("name").is_some_and(|name| excerpt(name) == *asked)
            }
            _ => false,
        }
    }
}

impl Presenter for InProject {
    type Reply = Reply;

    fn hears(&self) -> bool {
        false
    }

    /// In HTTP, a tag is stale after anybody's change.
    fn forgives_own_versions(&self) -> bool {
        !self.headers.contains_key("if-match")
    }

    fn word(&self, context: ReplyContext<'_>) -> Worded<Reply> {
        let reply = match context.result {
            Ok(outcome) => Reply::of(outcome, context.project, context.lists),
            Err(refusal) if self.addresses(refusal) => Reply::Refused(Problem::missing(refusal)),
            Err(refusal) => Reply::Refused(refusal.into()),
        };
        Worded { reply, told: notes_told(context.result) }
    }
}

/// A reply here has no limit, so it tells every person's note that it has.
fn notes_told(result: &Result<Outcome, Refusal>) -> Told {
    let notes = match result {
        Ok(Outcome::Item(detail)) => {
            let by_people = detail.notes.iter().filter(|note| note.author.is_human());
            by_people.map(|note| (detail.item.id, note.number)).collect()
        }
        Err(Refusal::UnheardNotes { notes, .. }) => {
            notes.iter().map(|(on, note)| (on.key.key.id, note.number)).collect()
        }
        _ => Default::default(),
    };
    Told { notes, ..Told::default() }
}
