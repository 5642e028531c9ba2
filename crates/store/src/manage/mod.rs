//! Queries behind the settings pages and the admin API. Unless one says otherwise, it is about the
//! org that its transaction has entered.

mod audit;
mod invitations;
mod makers;
mod members;
mod offboarding;
mod orgs;
mod projects;
mod reach;
mod records;
mod rules;
mod sso;
mod tokens;
mod usage;
mod webhooks;

pub use audit::*;
pub use invitations::*;
pub use makers::*;
pub use members::*;
pub use offboarding::*;
pub use orgs::*;
pub use projects::*;
pub use reach::*;
pub use records::*;
pub use rules::*;
pub use sso::*;
pub use tokens::*;
pub use usage::*;
pub use webhooks::*;
