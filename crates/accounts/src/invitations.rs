//! Inviting someone to an org. Nothing changes until they accept.

use std::time::Duration;

use lists::{Person, Time, text::one_line};
use serde_json::json;
use store::{
    Directory,
    directory::{Author, InvitationToStore, StoredInvitation},
    manage::MadeRow,
};

use crate::{
    Accounts, Caller, Error, Fault, OrgRole, ProjectRole, Refusal, Secret, names, roles,
    throttle::Throttle,
};
use mail::Mail;
use secrets::Prefix;

const LIFE: Duration = Duration::from_secs(7 * 24 * 3600);
const PAGE: &str = "invite";

pub struct NewInvitation<'a> {
    /// The org's slug.
    pub org: &'a str,
    pub email: &'a str,
    pub role: OrgRole,
    /// Slugs of the org's projects, each with the invitee's role there.
    pub projects: &'a [(String, ProjectRole)],
}

#[derive(Debug)]
pub struct Invited {
    pub id: i64,
    pub email: String,
    pub expires_at: Time,
    /// `/invite?code=…`, for the admin to pass on. It is shown once, and verifies no address.
    pub link: Secret,
    pub mailed: bool,
    /// The names of its projects, each with the invitee's role there.
    pub projects: Vec<(String, ProjectRole)>,
}

/// An invitation, as the holder of its link sees it.
#[derive(Clone, Debug)]
pub struct Invitation {
    pub org_slug: String,
    pub org_name: String,
    pub email: String,
    pub role: OrgRole,
    pub invited_by: Option<String>,
    /// The names of its projects, each with the invitee's role there.
    pub projects: Vec<(String, ProjectRole)>,
}

impl Invitation {
    async fn read(directory: &mut Directory, stored: StoredInvitation) -> Result<Self, Fault> {
        directory.enter(stored.org_id).await?;
        let projects = directory.invited_projects(stored.id).await?;
        let StoredInvitation { org_slug, org_name, email, role, invited_by, .. } = stored;
        Ok(Self { org_slug, org_name, email, role, invited_by, projects })
    }
}

impl Accounts {
    /// Inviting an address again replaces its earlier invitation.
    pub async fn invite(&self, caller: &Caller, new: NewInvitation<'_>) -> Result<Invited, Error> {
        if new.role == OrgRole::Owner {
            caller.require_fresh()?;
        }
        self.make_invitation(caller, new, true).await
    }

    /// The same without mail, and so without a limit on how many: the caller passes the link on.
    pub async fn invite_quietly(
        &self,
        caller: &Caller,
        new: NewInvitation<'_>,
    ) -> Result<Invited, Error> {
        self.make_invitation(caller, new, false).await
    }

    async fn make_invitation(
        &self,
        caller: &Caller,
        new: NewInvitation<'_>,
        mails: bool,
    ) -> Result<Invited, Error> {
        let (access, least) = (self.org(caller, new.org).await?, new.role.max(OrgRole::Admin));
        access.require(least)?;
        let email = names::email(new.email)?;
        let is_viewer = new.projects.iter().any(|(_, role)| *role == ProjectRole::Viewer);
        if is_viewer && new.role != OrgRole::Member {
            let text = format!(
                "An {} can edit every project, and so can't be a viewer. Invite them as a member.",
                new.role
            );
            return Err(Refusal::Invalid(text).into());
        }
        if mails {
            self.attempt(&Throttle::INVITATIONS_BY_PERSON, &caller.person.id.to_string()).await?;
        }
        let mails = mails && self.mailer().is_on();

        let (mut directory, access) = self.db().alter(&access, least).await?;
        let org = access.org();
        let room = directory.enter_to_add(org.id).await?;
        if directory.has_member_at(&email).await? {
            let text =
                format!("{email} is already a member. Change their role or projects instead.");
            return Err(Refusal::Taken(text).into());
        }
        if room.members >= room.max_members {
            return Err(Refusal::org_limit("members", room.max_members).into());
        }
        let (copied, mailed) = (Prefix::INVITATION.generate(), Prefix::INVITATION.generate());
        let (id, expires_at) = directory
            .store_invitation(InvitationToStore {
                email: &email,
                role: new.role,
                invited_by: caller.person.id,
                copied_digest: &copied.digest(),
                mailed_digest: mails.then_some(mailed.digest().as_slice()),
                life: LIFE,
            })
            .await?;
        directory.record_maker(MadeRow::Invitation(id), caller.credential).await?;
        for (slug, role) in new.projects {
            if !directory.invite_to_project(id, &one_line(slug).to_lowercase(), *role).await? {
                return Err(Refusal::not_found("project", slug).into());
            }
        }
        let projects = directory.invited_projects(id).await?;
        let details = roles::details(new.role, &projects);
        let entry = caller.author().did("invitation.create", &email).with(details);
        directory.audit(org.id, &entry).await?;

        let subject = format!("{} invited you to {} on Crewlist", caller.person.name, org.name);
        let body = format!(
            "{subject}, a work list that people share with their AI agents. You would \
             be {}.\n\n\
             Open this link within a week to accept:\n\n{}\n",
            roles::describe_roles(new.role, &projects),
            self.link_to(PAGE, &mailed).expose()
        );
        if mails {
            self.mailer().queue(&mut directory, Mail { to: email.clone(), subject, body }).await?;
        }
        self.db().commit(directory).await?;
        let link = self.link_to(PAGE, &copied);
        Ok(Invited { id, email, expires_at, link, mailed: mails, projects })
    }

    /// Spends nothing. Someone without an account goes on with [`Self::sign_up_invited`].
    pub async fn read_invitation(&self, code: &str) -> Result<Option<Invitation>, Fault> {
        let Some(stored) = self.stored_invitation(code).await? else { return Ok(None) };
        Ok(Some(Invitation::read(&mut self.db().directory(None).await?, stored).await?))
    }

    /// For the signed-in owner of the invited address.
    pub async fn accept_invitation(
        &self,
        caller: &Caller,
        code: &str,
    ) -> Result<Invitation, Error> {
        caller.require_own_sign_in()?;
        let invitation = self.stored_invitation(code).await?.ok_or(Refusal::DeadLink)?;
        if caller.email.as_ref() != Some(&invitation.email) {
            return Err(Refusal::Forbidden(format!(
                "This invitation is for {}. Sign out and open it again, or ask for one to your own \
                 address.",
                invitation.email
            ))
            .into());
        }
        let mut directory = self.db().directory(None).await?;
        if invitation.mailed {
            directory.mark_email_verified(caller.person.id).await?;
        }
        let accepted = Invitation::read(&mut directory, invitation.clone()).await?;
        join(&mut directory, &invitation, &caller.person, caller.author()).await?;
        self.db().commit_narrowing(directory).await?;
        Ok(accepted)
    }

    pub async fn stored_invitation(&self, code: &str) -> Result<Option<StoredInvitation>, Fault> {
        let Some(digest) = Prefix::INVITATION.digest_of(code) else { return Ok(None) };
        self.db().invitation(&digest).await
    }
}

pub async fn join(
    directory: &mut Directory,
    invitation: &StoredInvitation,
    person: &Person,
    by: Author,
) -> Result<(), Error> {
    let room = directory.enter_to_add(invitation.org_id).await?;
    let is_new = directory.insert_member(person.id, invitation.role).await?;
    if !directory.spend_invitation(invitation.id, person.id).await? {
        return Err(Refusal::DeadLink.into());
    }
    if is_new && room.members >= room.max_members {
        return Err(Refusal::org_limit("members", room.max_members).into());
    }
    let details = json!({ "role": invitation.role, "invited_by": invitation.invited_by });
    let entry = by.did("invitation.accept", &invitation.email).with(details);
    Ok(directory.audit(invitation.org_id, &entry).await?)
}
