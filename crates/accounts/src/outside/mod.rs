//! Signing in with GitHub, Google or another OpenID Connect provider.

mod github;
mod join;
mod oidc;
mod provider;
mod trip;

pub use provider::Provider;
pub use trip::{Arrival, Departure, TRIP_LIFE};

/// Who a provider says that someone is.
struct Identity {
    subject: String,
    name: Option<String>,
    email: Option<String>,
    email_verified: bool,
}
