//! Who and what reaches a project, and why.

use std::collections::HashMap;

use lists::{PersonId, Time};
use store::{Directory, manage::ReachingCredential};

use super::{Member, OrgAccess, OrgProject, known_project, webhooks};
use crate::{Accounts, CredentialKind, Error, Fault, OrgRole, ProjectRole, Reach, Refusal, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReacherKind {
    Person,
    ServiceAccount,
    Login,
    Token,
    App,
    /// ntfy, Slack, mail or a calendar.
    Channel,
    Runner,
    Run,
    Webhook,
    Forge,
    Invitation,
}

/// Someone or something that can see a project's work.
#[derive(Clone, Debug)]
pub struct Reacher {
    pub kind: ReacherKind,
    pub id: i64,
    pub name: String,
    /// The member whom it is, or acts for.
    pub holder: Option<Member>,
    pub can_write: bool,
    /// It can change who reaches the project, or delete it.
    pub can_manage: bool,
    /// A sentence.
    pub why: String,
    /// The names of all who made it: directly, or by making a token that did.
    pub made_by: Vec<String>,
    pub created_at: Option<Time>,
    pub last_used_at: Option<Time>,
    makers: Vec<PersonId>,
}

impl Reacher {
    fn reader(kind: ReacherKind, id: i64, name: impl Into<String>, why: impl Into<String>) -> Self {
        Self {
            kind,
            id,
            name: name.into(),
            why: why.into(),
            holder: None,
            can_write: false,
            can_manage: false,
            made_by: Vec::new(),
            created_at: None,
            last_used_at: None,
            makers: Vec::new(),
        }
    }
}

impl Accounts {
    /// Each member followed by what acts for them, and then what belongs to the org.
    pub async fn reachers(&self, access: &OrgAccess, project: &str) -> Result<Vec<Reacher>, Error> {
        let mut directory = self.db().view(access, OrgRole::Admin).await?;
        let project = known_project(&mut directory, access, project).await?;
        if access.org().suspended_at.is_some() {
            return Err(Refusal::suspended(&access.org().slug).into());
        }
        let mut all = members(&mut directory, &project).await?;
        all.extend(outsiders(&mut directory, &project).await?);
        let makers = Vec::from_iter(all.iter().flat_map(|it| it.makers.clone()));
        let names: HashMap<_, _> = directory.names_of(&makers).await?.into_iter().collect();
        for reacher in &mut all {
            reacher.made_by =
                reacher.makers.iter().filter_map(|id| names.get(id).cloned()).collect();
            reacher.made_by.sort();
        }
        Ok(all)
    }
}

async fn members(directory: &mut Directory, project: &OrgProject) -> Result<Vec<Reacher>, Fault> {
    let on_it = directory.members_of_projects(&[project.id]).await?;
    let roles: HashMap<_, _> = on_it.iter().map(|on| (on.member.id, on.role)).collect();
    let mut credentials: HashMap<_, Vec<_>> = HashMap::new();
    for credential in directory.credentials_reaching(project.id).await? {
        credentials.entry(credential.person).or_default().push(credential);
    }
    let runners = directory.runners_of(project.id).await?;
    let last_uses: HashMap<_, _> = directory.last_uses().await?.into_iter().collect();
    let mut all = Vec::new();
    for member in directory.org_members().await? {
        let (why, edits) = match (member.role, roles.get(&member.id)) {
            (OrgRole::Member, None) => continue,
            (OrgRole::Member, Some(ProjectRole::Viewer)) => {
                ("Was put on the project as a viewer.".into(), false)
            }
            (OrgRole::Member, Some(ProjectRole::Editor)) => {
                ("Was put on the project as an editor.".into(), true)
            }
            (role, _) => {
                (format!("Is an {role} of the organisation, and so on every project."), true)
            }
        };
        let own = credentials.remove(&member.id).unwrap_or_default();
        let kind = if member.is_service_account() {
            ReacherKind::ServiceAccount
        } else {
            ReacherKind::Person
        };
        let holder = Reacher {
            holder: Some(member.clone()),
            can_write: edits && project.archived_at.is_none(),
            can_manage: member.role >= OrgRole::Admin,
            created_at: Some(member.joined_at),
            last_used_at: last_uses.get(&member.id).copied(),
            ..Reacher::reader(kind, member.id.0, &member.name, why)
        };
        let mut theirs = Vec::from_iter(own.into_iter().map(|it| credential(&holder, it)));
        // A runner has no credential of its own.
        if theirs
            .iter()
            .any(|it| it.can_write && matches!(it.kind, ReacherKind::Token | ReacherKind::App))
        {
            theirs.extend(runners.iter().filter(|it| it.person == member.id).map(|runner| {
                Reacher {
                    holder: holder.holder.clone(),
                    can_write: true,
                    last_used_at: Some(runner.heard_at),
                    makers: vec![member.id],
                    ..Reacher::reader(
                        ReacherKind::Runner,
                        runner.id,
                        &runner.profile.computer,
                        format!("Starts agents, with a token or an app of {}.", member.name),
                    )
                }
            }));
        }
        all.push(holder);
        all.extend(theirs);
    }
    Ok(all)
}

fn credential(holder: &Reacher, credential: ReachingCredential) -> Reacher {
    let kind = match credential.kind {
        CredentialKind::Login => ReacherKind::Login,
        CredentialKind::Token => ReacherKind::Token,
        CredentialKind::Grant => ReacherKind::App,
        CredentialKind::Channel => ReacherKind::Channel,
        CredentialKind::Run => ReacherKind::Run,
    };
    let (reach, name) = (credential.reach(), &holder.name);
    let why = match reach {
        Reach::All => format!("Reaches all projects of {name}."),
        Reach::Org(_) => format!("Reaches the projects of {name} in this organisation."),
        Reach::Projects(_) => format!("Was given this project, for {name}."),
    };
    Reacher {
        holder: holder.holder.clone(),
        can_write: holder.can_write && credential.scope >= Scope::Write,
        can_manage: holder.can_manage
            && credential.scope == Scope::Admin
            && !matches!(reach, Reach::Projects(_)),
        created_at: Some(credential.created_at),
        last_used_at: credential.last_used_at,
        // The operator may have made a token, and is nobody here.
        makers: if kind == ReacherKind::Token {
            credential.makers.people()
        } else {
            vec![credential.person]
        },
        ..Reacher::reader(kind, credential.id.0, credential.name, why)
    }
}

async fn outsiders(directory: &mut Directory, project: &OrgProject) -> Result<Vec<Reacher>, Fault> {
    let mut all = Vec::new();
    let delivered: HashMap<_, _> =
        directory.last_deliveries(project.id).await?.into_iter().collect();
    for webhook in directory.webhooks().await? {
        let why = match &webhook.project {
            _ if webhook.disabled_reason.is_some() || webhook.filter.audit_log => continue,
            None => "Is sent the events of every project.",
            Some(slug) if *slug == project.slug => "Is sent this project's events.",
            Some(_) => continue,
        };
        all.push(Reacher {
            created_at: Some(webhook.created_at),
            last_used_at: delivered.get(&webhook.id).copied(),
            makers: webhook.makers.people(),
            ..Reacher::reader(ReacherKind::Webhook, webhook.id, webhooks::host(&webhook), why)
        });
    }
    let mut repositories = directory.repositories().await?;
    repositories.retain(|it| it.project_id == project.id);
    for forge in directory.forges().await? {
        let mapped = Vec::from_iter(
            repositories.iter().filter(|it| it.forge == forge.id).map(|it| it.name.as_str()),
        );
        if forge.disabled_reason.is_none() && !mapped.is_empty() {
            all.push(Reacher {
                can_write: project.archived_at.is_none(),
                created_at: Some(forge.created_at),
                last_used_at: forge.delivered_at,
                makers: forge.makers.people(),
                ..Reacher::reader(
                    ReacherKind::Forge,
                    forge.id,
                    forge.host(),
                    format!("Brings in the pull requests and issues of {}.", mapped.join(", ")),
                )
            });
        }
    }
    for invitation in directory.open_invitations().await? {
        if invitation.role > OrgRole::Member || invitation.projects.contains(&project.slug) {
            all.push(Reacher {
                created_at: Some(invitation.created_at),
                makers: invitation.makers.people(),
                ..Reacher::reader(
                    ReacherKind::Invitation,
                    invitation.id,
                    invitation.email,
                    "Is invited, and reaches nothing before accepting.",
                )
            });
        }
    }
    Ok(all)
}
