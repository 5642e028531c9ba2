//! Queries behind the settings pages and the admin API. Unless one says otherwise, it is about the
//! org that its transaction has entered.

mod audit;
mod invitations;
mod makers;
mod members;
mod orgs;
mod projects;
mod tokens;
mod usage;
mod webhooks;

pub use audit::*;
pub use invitations::*;
pub use makers::*;
pub use members::*;
pub use orgs::*;
pub use projects::*;
pub use tokens::*;
pub use usage::*;
pub use webhooks::*;
