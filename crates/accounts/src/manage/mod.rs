//! Running an org and an account: what the settings pages and the admin API do.
//!
//! Each change writes its audit entry in its own transaction.

mod account;
mod audit;
mod invitations;
pub mod made;
mod members;
mod org_access;
pub mod orgs;
mod oversight;
mod projects;
mod revocation;
mod tokens;
pub mod webhooks;

pub use audit::AuditFollower;
pub use made::{Keep, Made};
pub use org_access::OrgAccess;
pub use oversight::LimitsChange;
pub use projects::known_project;
pub use store::directory::Room;
pub use store::manage::{
    AuditEntry, AuditFilter, Delivery, DeliveryState, Limits, Member, OpenInvitation, Org,
    OrgProject, ProjectMember, Token, Usage, Webhook,
};
pub use store::oauth::Connection;
pub use tokens::{NewToken, TokenReach};
