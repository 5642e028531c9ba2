//! Who is calling, and through what.

use std::net::IpAddr;

use chrono::TimeDelta;
use lists::{CredentialId, OrgId, Person, Time, Zone};
use store::{
    Directory,
    directory::{Author, LiveCredential, NewCredential},
};

use crate::{CredentialKind, Error, Hold, Reach, Refusal, Scope};

/// How long a sign-in counts as fresh.
const FRESH: TimeDelta = TimeDelta::minutes(10);

/// The holder of a credential that worked when it was checked. Only this crate can make one.
#[derive(Clone, Debug)]
pub struct Caller {
    pub person: Person,
    /// None for a service account.
    pub email: Option<String>,
    pub email_verified: bool,
    pub is_operator: bool,
    /// The person's, also when their agent calls. UTC until it is known.
    pub zone: Zone,
    /// They chose it themselves, so their browser's does not replace it.
    pub zone_chosen: bool,
    pub credential: CredentialId,
    pub kind: CredentialKind,
    /// A token's name, or a connected app's.
    pub credential_name: String,
    pub scope: Scope,
    pub reach: Reach,
    pub expires_at: Option<Time>,
    /// Where the request came from, for the audit log.
    pub address: Option<IpAddr>,
    /// When the credential was checked, by the database's clock.
    pub checked_at: Time,
    /// The orgs whose rules keep this credential out.
    pub holds: Vec<Hold>,
    pub(crate) created_at: Time,
    /// For a login that a provider made: when its person last signed in there.
    pub(crate) aged_from: Option<Time>,
    pub(crate) has_other_orgs: bool,
    pub(crate) barred_orgs: Vec<OrgId>,
    /// When the OAuth access token that it came with ends.
    pub(crate) token_ends: Option<Time>,
}

impl Caller {
    /// As of when the credential was checked.
    pub fn now(&self) -> lists::Now {
        lists::Now { time: self.checked_at, zone: self.zone.clone() }
    }

    pub(crate) fn new(live: LiveCredential, address: Option<IpAddr>) -> Self {
        Self {
            person: Person { id: live.person_id, name: live.person_name },
            email: live.email,
            email_verified: live.email_verified,
            is_operator: live.is_operator,
            zone: live.time_zone.as_deref().and_then(Zone::named).unwrap_or_default(),
            zone_chosen: live.time_zone_chosen,
            credential: live.id,
            kind: live.kind,
            credential_name: live.name,
            scope: live.scope,
            reach: Reach::from_columns(live.reach_orgs, live.reach_projects),
            expires_at: live.expires_at,
            address,
            checked_at: live.checked_at,
            holds: live.holds,
            created_at: live.created_at,
            aged_from: live.aged_from,
            has_other_orgs: live.has_other_orgs,
            barred_orgs: live.barred_orgs,
            token_ends: None,
        }
    }

    /// Only a browser's login is a person. Every bearer credential is an agent or a script.
    pub fn is_human(&self) -> bool {
        self.kind == CredentialKind::Login
    }

    /// Refuses what is a person's alone to a token or an app.
    pub fn require_login(&self) -> Result<(), Refusal> {
        let refusal = || Refusal::forbidden("Only a person can do this. Sign in to the board.");
        self.is_human().then_some(()).ok_or_else(refusal)
    }

    /// Whether this is a login that an org's own provider made, which opens that org alone.
    pub fn is_confined(&self) -> bool {
        self.is_human() && self.reach != Reach::All
    }

    /// For what would let an org's provider into the account as a whole, now or later.
    pub fn require_own_sign_in(&self) -> Result<(), Refusal> {
        self.require_login()?;
        if self.is_confined() { Err(Refusal::Confined) } else { Ok(()) }
    }

    /// For a setting that holds in all of the person's orgs.
    pub fn require_login_to_all(&self) -> Result<(), Refusal> {
        self.require_login()?;
        if self.has_other_orgs { Err(Refusal::Confined) } else { Ok(()) }
    }

    /// Refuses a browser that signed in more than a few minutes ago. A token has its scope instead.
    pub fn require_fresh(&self) -> Result<(), Refusal> {
        let is_stale = |since| self.is_human() && self.checked_at - since > FRESH;
        if is_stale(self.created_at) {
            Err(Refusal::Stale)
        } else if self.aged_from.is_some_and(is_stale) {
            Err(Refusal::StaleAtProvider)
        } else {
            Ok(())
        }
    }

    /// Why the credential is kept out of the org that `path` starts with, if a rule does that.
    pub fn hold_on(&self, path: &str) -> Option<Refusal> {
        let slug = path.split('/').next()?.trim();
        self.holds
            .iter()
            .find(|hold| hold.slug.eq_ignore_ascii_case(slug))
            .cloned()
            .map(Refusal::Held)
    }

    /// Why `org/project` is not among the caller's projects, as far as they may know.
    pub fn no_project(&self, path: &str) -> Refusal {
        self.hold_on(path).unwrap_or_else(|| Refusal::not_found("project", path))
    }

    /// Makes a credential that gets into no org that the caller's does not.
    pub async fn make_credential(
        &self,
        directory: &mut Directory,
        new: NewCredential<'_>,
    ) -> Result<CredentialId, Error> {
        let reach = if *new.reach == Reach::All { &self.reach } else { new.reach };
        let id = directory.insert_credential(NewCredential { reach, ..new }).await?;
        let barred = self.recheck(directory).await?;
        directory.inherit(id, self.credential, &barred).await?;
        Ok(id)
    }

    /// Refuses what would give the caller the use of a credential that gets in where theirs does not.
    pub fn require_as_wide(&self, reach: &Reach, barred: &[OrgId]) -> Result<(), Refusal> {
        if !reach.is_within(&self.reach) {
            return Err(Refusal::Confined);
        }
        let hold = self.holds.iter().find(|it| reach.touches(it.org) && !barred.contains(&it.org));
        hold.cloned().map(Refusal::Held).map_or(Ok(()), Err)
    }

    /// Whether the credential may be used on all that its person has.
    pub fn reaches_everything(&self) -> bool {
        self.reach == Reach::All && self.barred_orgs.is_empty()
    }

    /// Whether the credential may be used on anything in `org`, given that its person may.
    pub fn touches(&self, org: OrgId) -> bool {
        self.reach.touches(org)
            && !self.barred_orgs.contains(&org)
            && self.holds.iter().all(|hold| hold.org != org)
    }

    /// Whether the credential may be used on the whole of `org`, given that its person may.
    pub fn covers(&self, org: OrgId) -> bool {
        self.touches(org) && !matches!(self.reach, Reach::Projects(_))
    }

    /// Refuses a credential that has been revoked since it was checked, and gives the orgs that it
    /// is now shut out of.
    pub(crate) async fn recheck(&self, directory: &mut Directory) -> Result<Vec<OrgId>, Error> {
        Ok(directory.barred_orgs(self.credential).await?.ok_or(Refusal::Revoked)?)
    }

    /// The caller as the audit log names them.
    pub fn author(&self) -> Author {
        Author {
            credential: Some((self.credential, self.kind, self.credential_name.clone())),
            ..Author::visitor(&self.person, self.address)
        }
    }
}
