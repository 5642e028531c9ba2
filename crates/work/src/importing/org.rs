//! Importing an org's export into an org. The whole file is checked first. Then each project comes
//! whole or not at all, and to repeat the import adds only what is missing.

use std::{io, sync::Arc};

use accounts::{
    Error, Invited, NewInvitation, OrgRole, ProjectRole, Refusal,
    manage::{
        OrgAccess, WebhookFilter,
        webhooks::{self, MOST_WEBHOOKS},
    },
};
use import::{
    org::{Member, Org, Webhook},
    stream::{self, Part, Project},
};
use lists::{
    Actor, Change, Import, ImportOptions, Imported, List, Outcome,
    text::{excerpt, fold},
};
use serde_json::json;
use store::manage::MadeRow;
use tokio::{sync::mpsc, task::spawn_blocking};
use url::Url;

use super::{Uploads, records::Records, spool, uploads::Source};
use crate::{Fault, Session, Work, call::agent};

#[derive(Default)]
pub struct OrgImported {
    /// By slug.
    pub projects: Vec<(String, Imported)>,
    /// No mail went out, so their links are for the caller to pass on.
    pub invitations: Vec<Invited>,
    pub service_accounts: usize,
    pub webhooks: usize,
    pub audit_entries: usize,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

impl Work {
    /// For the org's owners. Without a session, the caller is a person on the board.
    pub async fn import_org(
        &self,
        access: &OrgAccess,
        session: Option<&Session>,
        uploads: Uploads,
    ) -> Result<OrgImported, Error> {
        let db = self.directory_db();
        drop(db.alter(access, OrgRole::Owner).await?);
        uploads.signal.take_long();
        let source = uploads.into_export()?;
        let org = self.check_export(source.clone()).await?;

        let (sender, mut parts) = mpsc::channel(1);
        let (done_sender, done) = std::sync::mpsc::channel::<()>();
        let reading = spawn_blocking(move || {
            spool::read(&source, |part| {
                let is_project = matches!(part, Part::Project(_));
                sender.blocking_send(part).map_err(|_| io::ErrorKind::Interrupted)?;
                // Two projects are never in memory together.
                if is_project { done.recv().map_err(io::Error::other) } else { Ok(()) }
            })
        });
        let (mut imported, mut records) = (OrgImported::default(), Records::of(&db, access, &org));
        while let Some(part) = parts.recv().await {
            match part {
                Part::Project(project) => {
                    Box::pin(self.import_project(access, session, project, &mut imported)).await?;
                    done_sender.send(()).map_err(Fault::internal)?;
                }
                other => records.add(other).await?,
            }
        }
        reading
            .await
            .map_err(Fault::internal)?
            .map_err(Fault::internal)?
            .map_err(Fault::internal)?;
        imported.audit_entries = records.finish().await?;

        for member in org.members.iter().chain(&org.invitations) {
            let brought = Box::pin(self.import_member(access, member, &mut imported)).await;
            imported.note(member.email.as_deref().unwrap_or(&member.name), brought)?;
        }
        for (at, webhook) in org.webhooks.iter().enumerate() {
            let like_it =
                org.webhooks[..at].iter().filter(|it| json!(it) == json!(webhook)).count();
            let brought = self.import_webhook(access, webhook, like_it, &mut imported).await;
            imported.note(&format!("The webhook to {}", webhook.url), brought)?;
        }
        let (mut directory, access) = db.alter(access, OrgRole::Owner).await?;
        let details = json!({ "projects": imported.projects.len(), "invitations": imported.invitations.len() });
        directory
            .audit(
                access.org().id,
                &access.caller().author().did("org.import", excerpt(&org.slug)).with(details),
            )
            .await?;
        db.commit(directory).await?;
        Ok(imported)
    }

    /// Reads all of it and keeps only the org, so that a file that was cut short changes nothing.
    async fn check_export(&self, source: Arc<Source>) -> Result<Org, Error> {
        let _turn = self.queues.for_import().await;
        let check = move || {
            let mut org = None;
            let keep_org = |part| {
                if let Part::Org(found) = part {
                    org = Some(found);
                }
                Ok(())
            };
            io::Result::Ok(stream::read(source.open()?, keep_org)?.map(|()| org))
        };
        let checked =
            spawn_blocking(check).await.map_err(Fault::internal)?.map_err(Fault::internal)?;
        let org = checked.map_err(|cause| Refusal::Invalid(cause.to_string()))?;
        Ok(org.ok_or_else(|| {
            Refusal::invalid("This is one project's export. Import it in a project.")
        })?)
    }

    async fn import_project(
        &self,
        org: &OrgAccess,
        session: Option<&Session>,
        given: Project,
        imported: &mut OrgImported,
    ) -> Result<(), Error> {
        let Project { name, path, is_archived, plan } = given;
        let slug = path.rsplit('/').next().unwrap_or_default();
        let brought = async {
            let project = self.accounts.find_or_start_project(org, slug, &name).await?;
            if project.archived_at.is_some() {
                return Err(Refusal::invalid("It is archived here, and stays as it is.").into());
            }
            let access = self.accounts.access(org.caller(), org.org().id, project.id).await?;
            let access = access.ok_or_else(|| org.caller().no_project(slug))?;
            let actor = match session {
                Some(session) => Actor::Agent(agent(&access, session)),
                None => org
                    .caller()
                    .require_login()
                    .map(|()| Actor::Person(org.caller().person.clone()))?,
            };
            let change = Change::Import(Import { plan, options: ImportOptions::default() });
            match self.act_as(actor, &access, change.into(), None, None).await? {
                Ok((Outcome::Imported(outcome), _)) => {
                    imported.projects.push((project.slug, outcome));
                }
                Ok(_) => Err(Fault::internal("an import had another outcome"))?,
                Err(refusal) => Err(Refusal::Invalid(tools::explain(&refusal)))?,
            }
            if is_archived {
                self.accounts.archive_project(org, slug, true).await?;
            }
            Ok(())
        };
        let brought = brought.await;
        Ok(imported.note(&format!("The project {slug}"), brought)?)
    }

    /// Nobody becomes a member unasked, and no member's role in the org changes.
    async fn import_member(
        &self,
        access: &OrgAccess,
        given: &Member,
        imported: &mut OrgImported,
    ) -> Result<(), Error> {
        let role: OrgRole =
            given.role.parse().map_err(|_| Refusal::invalid("Their role is unknown."))?;
        let known = self.accounts.org_projects(access).await?;
        let on = given.projects.iter().filter(|on| known.iter().any(|it| it.slug == on.project));
        let mut projects =
            Vec::from_iter(on.filter_map(|on| Some((on.project.clone(), on.role.parse().ok()?))));
        // An admin edits every project, whatever they were before.
        projects.retain(|(_, on)| role == OrgRole::Member || *on == ProjectRole::Editor);
        let is_them = |member: &accounts::manage::Member| match &given.email {
            Some(email) => member.email.as_deref() == Some(&email.trim().to_lowercase()),
            None => member.is_service_account() && fold(&member.name) == fold(&given.name),
        };
        match (self.accounts.members(access).await?.into_iter().find(is_them), &given.email) {
            (Some(member), _) => {
                let on_them = self
                    .accounts
                    .project_members(access, &Vec::from_iter(known.iter().map(|it| it.id)))
                    .await?;
                let is_on = |slug: &str| {
                    on_them.iter().any(|on| {
                        on.member.id == member.id
                            && known.iter().any(|it| it.id == on.project && it.slug == slug)
                    })
                };
                for (slug, role) in projects.iter().filter(|(slug, _)| !is_on(slug)) {
                    self.accounts.set_project_member(access, slug, member.id, Some(*role)).await?;
                }
            }
            (None, Some(email)) => {
                let new =
                    NewInvitation { org: &access.org().slug, email, role, projects: &projects };
                imported
                    .invitations
                    .push(self.accounts.invite_quietly(access.caller(), new).await?);
            }
            (None, None) => {
                self.accounts.add_service_account(access, &given.name, role, &projects).await?;
                imported.service_accounts += 1;
            }
        }
        Ok(())
    }

    /// `earlier` counts those before it in the file that are just like it.
    async fn import_webhook(
        &self,
        access: &OrgAccess,
        given: &Webhook,
        earlier: usize,
        imported: &mut OrgImported,
    ) -> Result<(), Error> {
        let origin = |url: &str| {
            Url::parse(url)
                .ok()
                .filter(|url| matches!(url.scheme(), "http" | "https"))
                .map(|url| url.origin())
        };
        let url =
            origin(&given.url).ok_or_else(|| Refusal::invalid("Its address can't be read."))?;
        let db = self.directory_db();
        let (mut directory, access) = db.alter(access, OrgRole::Owner).await?;
        let project = match &given.project {
            Some(slug) => {
                Some(accounts::manage::known_project(&mut directory, &access, slug).await?.id)
            }
            None => None,
        };
        let lists = [List::built_in().to_vec(), directory.org_lists(project).await?].concat();
        let events = given
            .events
            .checked(&lists, project.is_some())
            .map_err(|it| Refusal::Invalid(tools::explain(&it)))?;
        let all = directory.webhooks().await?;
        let is_like = |it: &&accounts::manage::Webhook| {
            (origin(&it.url).as_ref(), &it.project, it.filter.audit_log, &it.filter.events)
                == (Some(&url), &given.project, given.audit_log, &events)
        };
        if all.iter().filter(is_like).count() > earlier {
            return Ok(());
        } else if all.len() >= MOST_WEBHOOKS {
            return Err(Refusal::LimitReached(format!(
                "An organisation can have {MOST_WEBHOOKS} webhooks."
            ))
            .into());
        }
        let filter = WebhookFilter { audit_log: given.audit_log, events };
        let id =
            directory.insert_webhook(&url.ascii_serialization(), project, &filter, &[]).await?;
        directory.record_maker(MadeRow::Webhook(id), access.caller().credential).await?;
        for mut webhook in directory.webhooks().await?.into_iter().filter(|it| it.id == id) {
            webhook.disabled_reason =
                Some("An import brought it, without its secret or the rest of its address.".into());
            directory.update_webhook(&webhook).await?;
            directory
                .audit(
                    access.org().id,
                    &webhooks::audit_entry(access.caller().author(), "webhook.create", &webhook),
                )
                .await?;
        }
        imported.webhooks += 1;
        Ok(db.commit(directory).await?)
    }
}

impl OrgImported {
    /// One part's refusal does not hold up the others.
    fn note(&mut self, what: &str, brought: Result<(), Error>) -> Result<(), Fault> {
        match brought {
            Ok(()) => {}
            Err(Error::Refused(why)) => {
                self.warnings.push(format!("{} was left out. {why}", excerpt(what)));
            }
            Err(Error::Fault(fault)) => return Err(fault),
        }
        Ok(())
    }
}
