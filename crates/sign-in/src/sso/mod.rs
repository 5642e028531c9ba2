//! Signing in with GitHub, Google or another OpenID Connect provider: the server's, or an org's own.

mod flow;
mod github;
mod http;
mod join;
mod oidc;
mod org;
mod provider;

use std::time::Duration;

pub use flow::{FLOW_LIFE, SsoOutcome, SsoRedirect};
pub use org::{Domain, NewProvider, SsoSettings};
pub use provider::Provider;

/// Who a provider says that someone is.
struct Identity {
    subject: String,
    name: Option<String>,
    email: Option<String>,
    assurance: Assurance,
    /// How long ago they signed in there. A provider lets in a browser that it knows without asking.
    age: Duration,
}

impl Identity {
    /// The name of a new account at this address.
    fn name_for(&self, email: &str) -> String {
        let candidates = [self.name.as_deref(), email.split('@').next()];
        let name =
            candidates.into_iter().find_map(|name| accounts::names::name(name?, "A name").ok());
        name.unwrap_or_else(|| "New user".into())
    }
}

/// How far a provider vouches for an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Assurance {
    Unverified,
    /// It was theirs once, and the provider would not know if that had changed.
    VerifiedOnce,
    Verified,
}
