//! Running an org and an account: what the settings pages and the admin API do.
//!
//! Each change writes its audit entry in its own transaction.

mod account;
mod audit;
mod invitations;
pub(crate) mod made;
mod members;
mod org_access;
pub(crate) mod orgs;
mod oversight;
mod projects;
mod revocation;
mod tokens;
pub(crate) mod webhooks;

pub use audit::AuditFollower;
pub use made::{Keep, Made};
pub use org_access::OrgAccess;
pub use oversight::LimitsChange;
pub use store::directory::Room;
pub use store::manage::{
    AuditEntry, AuditFilter, Delivery, DeliveryState, Limits, Member, OpenInvitation, Org,
    OrgProject, ProjectMember, Token, Usage, Webhook,
};
pub use tokens::{NewToken, TokenReach};
