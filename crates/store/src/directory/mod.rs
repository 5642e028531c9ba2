//! Queries on people, orgs, credentials and the audit log.

mod audit;
mod authorise;
mod credentials;
mod orgs;
mod people;
mod words;

pub use audit::*;
pub use authorise::*;
pub use credentials::*;
pub use orgs::*;
pub use people::*;
pub use words::*;
