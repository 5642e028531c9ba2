//! What a caller may do in a project: the least of their role, their credential and its state.

use std::{net::IpAddr, time::Duration};

use lists::{
    CredentialId, OrgId, ProjectId, ReadOnly, Time,
    text::{fold, one_line},
};
use store::{
    Guest, ProjectTx, RetryKey, Session, Tenant,
    directory::{LiveCredential, NewAuditEntry, Presented, ReachedProject, Standing, Wanted},
};

use crate::{Accounts, Caller, DirectoryDb, Fault, OrgRole, Scope};
use secrets::Prefix;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    pub org: OrgId,
    pub id: ProjectId,
    pub org_slug: String,
    pub slug: String,
    pub name: String,
}

impl Project {
    /// `org/project`.
    pub fn path(&self) -> String {
        format!("{}/{}", self.org_slug, self.slug)
    }
}

/// Proof that a caller may use a project.
#[derive(Clone, Debug)]
pub struct Access {
    caller: Caller,
    project: Project,
    read_only: Option<ReadOnly>,
    org_role: OrgRole,
    org_calls_per_minute: u32,
    standing: Standing,
}

impl Access {
    fn new(caller: Caller, (reached, standing): (ReachedProject, Standing)) -> Self {
        let read_only = if reached.archived {
            Some(ReadOnly::Archived)
        } else if reached.viewer {
            Some(ReadOnly::Viewer)
        } else {
            (caller.scope == Scope::Read).then_some(ReadOnly::Credential)
        };
        let ReachedProject { org_id: org, id, org_slug, slug, name, .. } = reached;
        Self {
            caller,
            project: Project { org, id, org_slug, slug, name },
            read_only,
            org_role: reached.org_role,
            org_calls_per_minute: reached.calls_per_minute,
            standing,
        }
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn read_only(&self) -> Option<ReadOnly> {
        self.read_only
    }

    pub fn is_archived(&self) -> bool {
        self.read_only == Some(ReadOnly::Archived)
    }

    /// The role of the caller's person in the project's org.
    pub fn org_role(&self) -> OrgRole {
        self.org_role
    }

    pub fn org_calls_per_minute(&self) -> u32 {
        self.org_calls_per_minute
    }

    /// An audit entry for what the caller does to the project.
    pub fn did(&self, action: &'static str) -> NewAuditEntry {
        self.caller.author().did(action, self.project.path())
    }
}

/// The caller, and their access to the project that the address names, if they have any.
type Authenticated = Option<(Caller, Option<Access>)>;

impl Accounts {
    /// Checks an API token or an OAuth access token, and finds `(org, project)`, in one round trip.
    pub async fn authenticate(
        &self,
        bearer: &str,
        project: Option<(&str, &str)>,
        from: Option<IpAddr>,
    ) -> Result<Authenticated, Fault> {
        let bearer = bearer.trim();
        if let Some(digest) = Prefix::TOKEN.digest_of(bearer) {
            return self.admit(Presented::Digest(&digest), project, from, None).await;
        }
        let Some((grant, expiry)) = self.read_access_token(bearer).await? else { return Ok(None) };
        let ends = Time::from_timestamp(expiry, 0);
        let admitted = self.admit(Presented::Id(grant), project, from, ends).await?;
        Ok(admitted.filter(|(caller, _)| caller.checked_at.timestamp() < expiry))
    }

    /// The same for the value of a login's cookie. Neither kind of secret passes for the other.
    pub async fn authenticate_login(
        &self,
        cookie: &str,
        project: Option<(&str, &str)>,
        from: Option<IpAddr>,
    ) -> Result<Authenticated, Fault> {
        let Some(digest) = Prefix::LOGIN.digest_of(cookie) else { return Ok(None) };
        self.admit(Presented::Digest(&digest), project, from, None).await
    }

    /// The caller as they are now, or none if their credential has stopped working.
    pub async fn reauthenticate(&self, caller: &Caller) -> Result<Option<Caller>, Fault> {
        let admitted = self
            .admit(Presented::Id(caller.credential), None, caller.address, caller.token_ends)
            .await?;
        Ok(admitted.map(|(fresh, _)| fresh))
    }

    /// Every project that the caller can use, by org and slug.
    pub async fn projects(&self, caller: &Caller) -> Result<Vec<Access>, Fault> {
        self.reach(caller, Wanted::All).await
    }

    /// The caller's projects that `name` could mean: `org/project`, a slug or a name, in any case.
    pub async fn find_projects(&self, caller: &Caller, name: &str) -> Result<Vec<Access>, Fault> {
        self.reach(caller, Wanted::Named(&fold(&one_line(name)))).await
    }

    /// Checks the credential and the person's role afresh.
    pub async fn access(
        &self,
        caller: &Caller,
        org: OrgId,
        project: ProjectId,
    ) -> Result<Option<Access>, Fault> {
        let found = self.reach(caller, Wanted::Id(project)).await?;
        Ok(found.into_iter().find(|access| access.project.org == org))
    }

    /// A transaction that sees the org of this project and no other.
    pub async fn begin(&self, access: &Access) -> Result<Tenant, Fault> {
        self.db().tenant(access.project.org, Some(access.caller.credential)).await
    }

    /// Like [`Self::begin`], but with no transaction: each statement checks the access itself.
    pub fn begin_optimistic(
        &self,
        access: &Access,
        session: &Session,
        is_recalled: bool,
        retry: &Option<RetryKey>,
        lease: Duration,
    ) -> ProjectTx {
        let guest = Guest {
            credential: access.caller.credential,
            standing: access.standing.clone(),
            expires_at: access.caller.token_ends,
            session: session.clone(),
            is_recalled,
            retry: retry.clone(),
            lease,
        };
        self.db().optimistic(access.project.org, access.project.id, guest)
    }

    async fn admit(
        &self,
        presented: Presented<'_>,
        project: Option<(&str, &str)>,
        from: Option<IpAddr>,
        token_ends: Option<Time>,
    ) -> Result<Authenticated, Fault> {
        let path = project.map(|(org, project)| (fold(&one_line(org)), fold(&one_line(project))));
        let wanted =
            path.as_ref().map_or(Wanted::None, |(org, project)| Wanted::Path { org, project });
        Ok(self.db().authorise(presented, wanted).await?.map(|(live, reached)| {
            let mut reached = with_standing(&live, reached);
            let caller = Caller { token_ends, ..Caller::new(live, from) };
            let access = reached.pop().map(|project| Access::new(caller.clone(), project));
            (caller, access)
        }))
    }

    async fn reach(&self, caller: &Caller, wanted: Wanted<'_>) -> Result<Vec<Access>, Fault> {
        let found = self.db().authorise(Presented::Id(caller.credential), wanted).await?;
        let Some((live, reached)) = found else { return Ok(Vec::new()) };
        let reached = with_standing(&live, reached);
        let fresh = Caller { token_ends: caller.token_ends, ..Caller::new(live, caller.address) };
        Ok(reached.into_iter().map(|project| Access::new(fresh.clone(), project)).collect())
    }
}

impl DirectoryDb {
    /// The holder of a credential that nobody presents, and their access to a project. A channel's
    /// buttons act so, once their own proof has been checked.
    pub async fn behind(
        &self,
        credential: CredentialId,
        project: Option<ProjectId>,
    ) -> Result<Authenticated, Fault> {
        let wanted = project.map_or(Wanted::None, Wanted::Id);
        Ok(self.authorise(Presented::Id(credential), wanted).await?.map(|(live, reached)| {
            let reached = with_standing(&live, reached).pop();
            let caller = Caller::new(live, None);
            (caller.clone(), reached.map(|project| Access::new(caller, project)))
        }))
    }
}

fn with_standing(
    live: &LiveCredential,
    projects: Vec<ReachedProject>,
) -> Vec<(ReachedProject, Standing)> {
    let standings: Vec<_> = projects.iter().map(|project| Standing::new(live, project)).collect();
    projects.into_iter().zip(standings).collect()
}
