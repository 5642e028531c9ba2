//! Changes to who is in an organisation.

use accounts::NewInvitation;
use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use lists::Time;

use crate::{
    error::Fallible,
    objects::{Member, OrgRole, ProjectRole},
    paging::number,
    visit::Visit,
};

#[derive(Default)]
pub(super) struct Members;

#[derive(InputObject)]
struct InvitedProject {
    /// Its slug.
    project: String,
    #[graphql(default_with = "ProjectRole::Editor")]
    role: ProjectRole,
}

#[derive(SimpleObject)]
struct NewInvitationLink {
    id: ID,
    email: String,
    /// For the caller to pass on. It is shown only now.
    link: String,
    /// Whether the invitee also gets a link by mail.
    mailed: bool,
    expires_at: Time,
}

#[Object]
impl Members {
    /// Invites someone. Nothing changes until they accept.
    async fn invite_member(
        &self,
        ctx: &Context<'_>,
        org: String,
        email: String,
        #[graphql(default_with = "OrgRole::Member")] role: OrgRole,
        #[graphql(default)] projects: Vec<InvitedProject>,
    ) -> Fallible<NewInvitationLink> {
        let visit = Visit::of(ctx);
        let projects: Vec<_> =
            projects.into_iter().map(|it| (it.project, it.role.into())).collect();
        let new =
            NewInvitation { org: &org, email: &email, role: role.into(), projects: &projects };
        let invited = visit.accounts().invite(&visit.caller, new).await?;
        Ok(Some(NewInvitationLink {
            id: invited.id.into(),
            link: invited.link.expose().to_owned(),
            email: invited.email,
            mailed: invited.mailed,
            expires_at: invited.expires_at,
        }))
    }

    async fn revoke_invitation(&self, ctx: &Context<'_>, org: String, id: ID) -> Fallible<bool> {
        let visit = Visit::of(ctx);
        visit
            .accounts()
            .revoke_invitation(&visit.org(&org).await?, number(&id, "invitation")?)
            .await?;
        Ok(Some(true))
    }

    /// Only an owner makes or unmakes an owner, and the last one stays. An admin who becomes a
    /// member has what they made closed, as on removal.
    async fn set_member_role(
        &self,
        ctx: &Context<'_>,
        org: String,
        member: ID,
        role: OrgRole,
        #[graphql(desc = "Leaves their webhooks and service tokens working.")] keep: Option<bool>,
    ) -> Fallible<Member> {
        let visit = Visit::of(ctx);
        let (org, member) = (visit.org(&org).await?, number(&member, "member")?);
        let keep = keep.unwrap_or_default().into();
        let (member, _) = visit.accounts().set_role(&org, member, role.into(), keep).await?;
        Ok(Some(member.into()))
    }

    /// Takes someone out, or lets the caller leave. A service account is deleted with its tokens.
    ///
    /// The webhooks and service accounts' tokens that they made are paused, and their invitations
    /// withdrawn. `madeBy` lists them.
    async fn remove_member(
        &self,
        ctx: &Context<'_>,
        org: String,
        member: ID,
        #[graphql(desc = "Leaves their webhooks and service tokens working.")] keep: Option<bool>,
        #[graphql(desc = "Takes over their open tasks and questions. `offboarding` says who can.")]
        successor: Option<ID>,
    ) -> Fallible<bool> {
        let visit = Visit::of(ctx);
        let successor = successor.map(|id| number(&id, "member")).transpose()?;
        let (org, member) = (visit.org(&org).await?, number(&member, "member")?);
        visit
            .accounts()
            .remove_member(&org, member, keep.unwrap_or_default().into(), successor)
            .await?;
        Ok(Some(true))
    }

    /// Adds a member that can't sign in and holds tokens, such as CI's.
    async fn add_service_account(
        &self,
        ctx: &Context<'_>,
        org: String,
        name: String,
        #[graphql(default_with = "OrgRole::Member")] role: OrgRole,
    ) -> Fallible<Member> {
        let visit = Visit::of(ctx);
        let org = visit.org(&org).await?;
        Ok(Some(visit.accounts().add_service_account(&org, &name, role.into(), &[]).await?.into()))
    }
}
