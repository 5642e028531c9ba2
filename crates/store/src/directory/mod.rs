//! Queries on people, orgs, credentials and the audit log.

mod audit;
mod authorise;
mod calendar_feeds;
mod channels;
mod credentials;
mod expired;
mod factors;
mod identities;
mod invitations;
mod links;
mod logins;
mod notice_settings;
mod orgs;
mod people;
mod profile;
mod retries;
mod submissions;
mod throttles;
pub(crate) mod words;

pub use audit::*;
pub use authorise::*;
pub use channels::*;
pub use credentials::*;
pub use factors::*;
pub use invitations::*;
pub use links::*;
pub use logins::*;
pub use notice_settings::*;
pub use orgs::*;
pub use people::*;
pub use submissions::*;
pub use words::*;
