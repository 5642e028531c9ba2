//! Extractors for who is asking: anybody, a signed-in person, or one in the project or org.

use std::{net::IpAddr, ops::Deref, sync::Arc};

use accounts::{Access, Accounts, Caller, OrgRole, Secret, manage::OrgAccess};
use axum::{
    extract::{FromRequestParts, RawPathParams},
    http::request::Parts,
};
use lists::{Command, Cursor, Detail, Item, Key, Letter, List, Outcome, Query, Refusal, View};
use work::Work;

use super::{Address, Cookie, PageError, Params, encode, shown::Seen, undo_offer::UndoOffer};
use crate::{Features, Who, look::project_url};

pub struct Visit {
    pub work: Work,
    pub here: Address,
    /// The named parts of the route, trimmed.
    pub path: Params,
    pub address: Option<IpAddr>,
    /// Where the browser was going when it was asked to sign in.
    pub destination: Option<Secret>,
    /// Such as "Firefox on Linux", if it says.
    pub browser: Option<String>,
    features: Arc<Features>,
    login: Option<Secret>,
    is_read: bool,
}

impl Visit {
    pub fn accounts(&self) -> &Accounts {
        self.work.accounts()
    }

    pub fn sign_in(&self) -> &sign_in::SignIn {
        &self.features.sign_in
    }

    pub fn grants(&self) -> &grants::Grants {
        &self.features.grants
    }

    pub fn webhooks(&self) -> &webhooks::Webhooks {
        &self.features.webhooks
    }

    pub fn forges(&self) -> &forges::Forges {
        &self.features.forges
    }

    pub fn notices(&self) -> &notices::Notices {
        &self.features.notices
    }

    /// The person who is signed in, if one is.
    pub async fn caller(&self) -> Result<Option<Caller>, PageError> {
        Ok(self.authenticate(None).await?.map(|(caller, _)| caller))
    }

    async fn authenticate(
        &self,
        project: Option<(&str, &str)>,
    ) -> Result<Option<(Caller, Option<Access>)>, PageError> {
        let Some(login) = &self.login else { return Ok(None) };
        let found =
            self.accounts().authenticate_login(login.expose(), project, self.address).await?;
        if let Some((caller, _)) = &found {
            self.accounts().pace(caller)?;
            crate::look::use_zone(&caller.zone);
        }
        Ok(found)
    }

    /// Why the route's org is not shown. One that a rule holds back leads to where that is met.
    fn kept_out(&self, caller: &Caller) -> PageError {
        match caller.hold_on(self.path.text("org")) {
            Some(accounts::Refusal::Held(hold)) => {
                let way_in = crate::entry::holds::way_in(&hold, &self.here.to_string());
                PageError::from(accounts::Refusal::Held(hold)).going(self.is_read.then_some(way_in))
            }
            _ if caller.is_confined() => PageError::not_found_when_confined(),
            _ => PageError::not_found(),
        }
    }

    fn signed_out(&self) -> PageError {
        PageError::signed_out(self.is_read.then(|| match self.here.to_string().as_str() {
            "/" => "/login".to_owned(),
            here => format!("/login?next={}", encode(here)),
        }))
    }
}

impl FromRequestParts<Work> for Visit {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, work: &Work) -> Result<Self, PageError> {
        let path = RawPathParams::from_request_parts(parts, work).await;
        let path = path.map_err(|_| PageError::not_found())?;
        Ok(Self {
            work: work.clone(),
            features: parts.extensions.get().cloned().expect("the router adds them"),
            here: Address::new(parts.uri.path(), parts.uri.query().unwrap_or_default()),
            path: Params(
                path.iter().map(|(name, value)| (name.into(), value.trim().into())).collect(),
            ),
            browser: super::browser::name(&parts.headers),
            address: parts.extensions.get().copied(),
            destination: Cookie::destination(work.accounts()).read(&parts.headers),
            login: Cookie::login(work.accounts()).read(&parts.headers),
            is_read: parts.method.is_safe(),
        })
    }
}

/// Sends anybody else to sign in first.
pub struct SignedIn {
    visit: Visit,
    pub caller: Caller,
}

impl Deref for SignedIn {
    type Target = Visit;

    fn deref(&self) -> &Visit {
        &self.visit
    }
}

impl FromRequestParts<Work> for SignedIn {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, work: &Work) -> Result<Self, PageError> {
        let visit = Visit::from_request_parts(parts, work).await?;
        let caller = visit.caller().await?.ok_or_else(|| visit.signed_out())?;
        Ok(Self { visit, caller })
    }
}

/// A person on the project that the route's `{org}` and `{project}` name.
pub struct InProject {
    person: SignedIn,
    pub access: Access,
    pub(super) seen: Seen,
    undo: UndoOffer,
}

impl InProject {
    pub fn url(&self, rest: &str) -> String {
        project_url(self.access.project(), rest)
    }

    /// A list of one's own goes by its letter, which outlives a new name.
    pub fn list_url(&self, letter: Letter) -> String {
        match List::built_in().into_iter().find(|list| list.letter == letter) {
            Some(list) => self.url(&format!("/lists/{}", list.name)),
            None => self.url(&format!("/lists/{letter}")),
        }
    }

    pub fn view_url(&self, view: &View) -> String {
        self.url(&format!("/views/{}", super::address::segment(&view.name)))
    }

    pub fn item_url(&self, key: Key, rest: &str) -> String {
        addresses::item_page(self.access.project().path(), key) + rest
    }

    /// The route's `{key}`.
    pub fn key(&self) -> Result<Key, PageError> {
        self.path.text("key").parse().map_err(|_| PageError::not_found())
    }

    pub fn may_edit(&self) -> bool {
        self.access.read_only().is_none()
    }

    /// A decision on the route's item holds only for the item as the posted form showed it.
    pub async fn act(&self, command: impl Into<Command>) -> Result<Outcome, PageError> {
        let command = command.into();
        let shown = self.shown_for(&command)?;
        let result = self
            .work
            .act_as_shown(&self.access, command, shown, self.seen.agreed.as_deref())
            .await?;
        if let Ok((_, Some(change))) = result {
            self.undo.make(&self.url("/undo"), change);
        }
        let result = result.map(|(outcome, _)| outcome);
        match shown {
            Some(shown) => self.judged(shown, result).await,
            None => Ok(result?),
        }
    }

    /// An item in full, with its notes from `from` on.
    pub async fn detail(&self, key: Key, from: Option<Cursor>) -> Result<Box<Detail>, PageError> {
        match self.act(Query::Item { key, from }).await? {
            Outcome::Item(detail) => Ok(detail),
            _ => Err(PageError::not_found()),
        }
    }

    pub async fn item(&self, key: Key) -> Result<Item, PageError> {
        Ok(self.detail(key, None).await?.item)
    }
}

impl Deref for InProject {
    type Target = SignedIn;

    fn deref(&self) -> &SignedIn {
        &self.person
    }
}

impl FromRequestParts<Work> for InProject {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, work: &Work) -> Result<Self, PageError> {
        let visit = Visit::from_request_parts(parts, work).await?;
        let project = (visit.path.text("org"), visit.path.text("project"));
        let found = visit.authenticate(Some(project)).await?;
        let (caller, access) = found.ok_or_else(|| visit.signed_out())?;
        let access = access.ok_or_else(|| visit.kept_out(&caller))?;
        if let (Some(Who::ProjectEditor), Some(reason)) =
            (parts.extensions.get(), access.read_only())
        {
            return Err(Refusal::ReadOnly(reason).into());
        }
        let seen = parts.extensions.get().cloned().unwrap_or_default();
        let undo = parts.extensions.get().cloned().unwrap_or_default();
        Ok(Self { access, seen, undo, person: SignedIn { visit, caller } })
    }
}

/// A person in the org that the route's `{org}` names.
pub struct InOrg {
    person: SignedIn,
    pub access: OrgAccess,
}

impl InOrg {
    pub fn url(&self, rest: &str) -> String {
        addresses::org_page(&self.access.org().slug, rest)
    }
}

impl Deref for InOrg {
    type Target = SignedIn;

    fn deref(&self) -> &SignedIn {
        &self.person
    }
}

impl FromRequestParts<Work> for InOrg {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, work: &Work) -> Result<Self, PageError> {
        let person = SignedIn::from_request_parts(parts, work).await?;
        let access = match person.accounts().org(&person.caller, person.path.text("org")).await {
            Err(accounts::Error::Refused(_)) => return Err(person.kept_out(&person.caller)),
            access => access?,
        };
        match parts.extensions.get() {
            Some(Who::OrgOwner) => access.require(OrgRole::Owner)?,
            Some(Who::OrgAdmin) => access.require(OrgRole::Admin)?,
            _ => {}
        }
        Ok(Self { person, access })
    }
}
