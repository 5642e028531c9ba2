//! Signing in with GitHub, Google or another OpenID Connect provider.

mod flow;
mod github;
mod http;
mod join;
mod oidc;
mod provider;

pub use flow::{FLOW_LIFE, SsoOutcome, SsoRedirect};
pub use provider::Provider;

/// Who a provider says that someone is.
struct Identity {
    subject: String,
    name: Option<String>,
    email: Option<String>,
    assurance: Assurance,
}

/// How far a provider vouches for an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Assurance {
    Unverified,
    /// It was theirs once, and the provider would not know if that had changed.
    VerifiedOnce,
    Verified,
}
