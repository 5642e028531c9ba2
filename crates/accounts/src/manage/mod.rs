//! Running an org and an account: what the settings pages and the admin API do.
//!
//! Each change writes its audit entry in its own transaction.

mod account;
mod audit;
mod invitations;
pub mod made;
mod members;
mod offboarding;
mod org_access;
pub mod orgs;
mod oversight;
mod projects;
mod reach;
mod revocation;
pub mod rules;
mod tokens;
pub mod webhooks;

pub use audit::AuditFollower;
pub use made::{Keep, Made};
pub use offboarding::Offboarding;
pub use org_access::OrgAccess;
pub use oversight::LimitsChange;
pub use projects::known_project;
pub use reach::{Reacher, ReacherKind};
pub use store::directory::Room;
pub use store::manage::{
    AuditEntry, AuditFilter, Delivery, DeliveryState, Limits, Member, MemberSignIn, OpenInvitation,
    Org, OrgProject, OrgRules, ProjectMember, Token, Usage, Webhook, WebhookFilter, Workload,
};
pub use store::oauth::Connection;
pub use tokens::{NewToken, TokenReach};
