//! Members and invitations.

use accounts::manage;
use async_graphql::{Enum, ID, SimpleObject};
use lists::Time;

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "accounts::OrgRole")]
pub(crate) enum OrgRole {
    /// Uses the projects that they are on, and starts new ones.
    Member,
    /// Manages members, every project, credentials and webhooks, and reads the audit log.
    Admin,
    /// Also makes owners, and may delete the organisation.
    Owner,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "accounts::ProjectRole")]
pub(crate) enum ProjectRole {
    Viewer,
    Editor,
}

/// A person or a service account in an organisation.
#[derive(SimpleObject)]
pub(crate) struct Member {
    id: ID,
    name: String,
    /// Null for a service account.
    email: Option<String>,
    role: OrgRole,
    is_service_account: bool,
    joined_at: Time,
}

impl From<manage::Member> for Member {
    fn from(member: manage::Member) -> Self {
        Self {
            id: member.id.into(),
            is_service_account: member.is_service_account(),
            name: member.name,
            email: member.email,
            role: member.role.into(),
            joined_at: member.joined_at,
        }
    }
}

#[derive(SimpleObject)]
pub(crate) struct ProjectMember {
    role: ProjectRole,
    member: Member,
}

impl From<&manage::ProjectMember> for ProjectMember {
    fn from(on: &manage::ProjectMember) -> Self {
        Self { role: on.role.into(), member: on.member.clone().into() }
    }
}

/// An invitation that can still be accepted.
#[derive(SimpleObject)]
pub(crate) struct Invitation {
    id: ID,
    email: String,
    role: OrgRole,
    /// The inviter's name.
    invited_by: Option<String>,
    /// The slugs of the projects that the invitee will be on.
    projects: Vec<String>,
    created_at: Time,
    expires_at: Time,
}

impl From<manage::OpenInvitation> for Invitation {
    fn from(open: manage::OpenInvitation) -> Self {
        let manage::OpenInvitation {
            id,
            email,
            role,
            invited_by,
            projects,
            created_at,
            expires_at,
            ..
        } = open;
        Self {
            id: id.into(),
            email,
            role: role.into(),
            invited_by,
            projects,
            created_at,
            expires_at,
        }
    }
}
