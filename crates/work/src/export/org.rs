//! What an org's export holds beside its projects.

use accounts::{
    Error, OrgRole, ProjectRole,
    manage::{AuditFilter, OrgAccess},
};
use async_stream::try_stream;
use chrono::NaiveDate;
use futures::Stream;
use import::org::{self, Calls, Member, OfProject, Org, Record};
use serde_json::{Value, json};
use store::{Directory, manage::RecordedProject};
use url::Url;

use super::cut_short;
use crate::{Fault, Work};

impl Work {
    pub(super) async fn about_org(&self, access: &OrgAccess) -> Result<Org, Error> {
        let (mut directory, org) =
            (self.directory_db().view(access, OrgRole::Admin).await?, access.org());
        let projects = directory.org_projects(None, None).await?;
        let roles =
            directory.members_of_projects(&Vec::from_iter(projects.iter().map(|it| it.id))).await?;
        let on = |project: &str, role: ProjectRole| org::ProjectRole {
            project: project.to_owned(),
            role: role.to_string(),
        };
        let members = directory.org_members().await?.into_iter().map(|member| {
            let own = roles.iter().filter(|it| it.member.id == member.id);
            let own = own.filter_map(|it| {
                Some(on(&projects.iter().find(|p| p.id == it.project)?.slug, it.role))
            });
            Member {
                projects: own.collect(),
                role: member.role.to_string(),
                name: member.name,
                email: member.email,
            }
        });
        let members = members.collect();
        let invitations = directory.open_invitations().await?.into_iter().map(|invited| {
            let role = |slug| {
                if invited.viewer_of.contains(slug) {
                    ProjectRole::Viewer
                } else {
                    ProjectRole::Editor
                }
            };
            let projects = invited.projects.iter().map(|slug| on(slug, role(slug))).collect();
            Member {
                name: String::new(),
                projects,
                role: invited.role.to_string(),
                email: Some(invited.email),
            }
        });
        let invitations = invitations.collect();
        let webhooks = directory.webhooks().await?.into_iter().map(|it| org::Webhook {
            url: Url::parse(&it.url)
                .map(|url| url.origin().ascii_serialization())
                .unwrap_or_default(),
            project: it.project,
            audit_log: it.filter.audit_log,
            events: it.filter.events,
        });
        Ok(Org {
            slug: org.slug.clone(),
            name: org.name.clone(),
            id: org.id.to_string(),
            exported_at: access.caller().checked_at,
            members,
            invitations,
            webhooks: webhooks.collect(),
            for_the_record: for_the_record(&mut directory, access).await?,
        })
    }

    /// The audit log, then usage, then figures, a batch at a time.
    pub(super) fn records(
        &self,
        access: OrgAccess,
    ) -> impl Stream<Item = Result<Vec<Record>, Fault>> + use<> {
        let work = self.clone();
        try_stream! {
            for await entries in work.audit_batches(access.clone(), AuditFilter::default()) {
                yield entries?.iter().map(|entry| Record::Audit(entry.to_json())).collect();
            }
            let org = access.org().id;
            work.accounts.save_usage_of(org).await?;
            let projects = work.view(&access).await?.recorded_projects().await?;
            for project in &projects {
                let usage = work.view(&access).await?.usage_of(project.id).await?.into_iter();
                yield usage.map(|(day, agent, calls)| Record::Usage(of(project, Calls { day, agent, calls }))).collect();
            }
            for project in &projects {
                while !work.count_up(org, &[project.id]).await? {}
                work.accounts.renew_admin(&access).await.map_err(cut_short)?;
                let last = NaiveDate::from_ymd_opt(9999, 12, 31).unwrap_or_default();
                let rows = work.db.tenant(org, None).await?.figures(Some(project.id), NaiveDate::default(), last).await?;
                let figures = rows.into_iter().map(|row| org::Figures {
                    day: row.cell.day, person: row.cell.person_name, person_id: row.cell.person_id.to_string(),
                    agent: row.cell.agent, counts: row.counts,
                });
                yield figures.map(|row| Record::Figures(of(project, row))).collect();
            }
        }
    }

    async fn view(&self, access: &OrgAccess) -> Result<Directory, Fault> {
        let access = self.accounts.renew_admin(access).await.map_err(cut_short)?;
        self.directory_db().view(&access, OrgRole::Admin).await.map_err(cut_short)
    }
}

fn of<T>(project: &RecordedProject, row: T) -> OfProject<T> {
    OfProject {
        project: project.slug.clone(),
        project_id: project.id.0.to_string(),
        project_deleted: project.is_deleted,
        row,
    }
}

/// What an admin sets up again by hand, since it needs a secret or a proof, or could lock people out.
async fn for_the_record(directory: &mut Directory, access: &OrgAccess) -> Result<Value, Fault> {
    let provider = directory.org_provider().await?;
    let (domains, tokens) = (directory.org_domains().await?, directory.org_tokens().await?);
    let (apps, forges) = (directory.org_connections().await?, directory.forges().await?);
    let repositories = directory.repositories().await?;
    Ok(json!({
        "rules": access.org().rules,
        "titles_in_notices": directory.titles_in_notices(access.org().id).await?,
        "provider": provider.map(|it| json!({ "issuer": it.issuer, "client_id": it.client_id, "joins": it.joins })),
        "domains": Value::from_iter(domains.iter().map(|it| json!({ "name": it.name, "proved_at": it.proved_at }))),
        "tokens": Value::from_iter(tokens.iter().map(|it| {
            json!({ "name": it.name, "of": it.owner_name, "scope": it.scope, "project": it.project, "expires_at": it.expires_at })
        })),
        "apps": Value::from_iter(apps.iter().map(|it| {
            json!({ "name": it.name, "of": it.owner_name, "scope": it.scope, "origin": it.origin })
        })),
        "forges": Value::from_iter(forges.iter().map(|it| json!({ "url": it.url, "account": it.account }))),
        "repositories": Value::from_iter(repositories.iter().map(|it| {
            json!({ "url": it.url, "project": it.project, "issue_label": it.issue_label })
        })),
    }))
}
