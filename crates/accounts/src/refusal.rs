//! Why an operation on accounts was not done. A refusal changes nothing.

use std::time::Duration;

use crate::{Fault, Hold, Rule};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Fault(#[from] Fault),
}

/// Each displays as whole sentences: the cause, then the next step.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Invalid(String),
    /// What does not exist, and in the same words what belongs to another tenant.
    #[error("{text}")]
    NotFound {
        /// A noun, such as "project".
        what: &'static str,
        text: String,
    },
    /// The caller can see the thing, but their role, scope or reach does not allow this.
    #[error("{0}")]
    Forbidden(String),
    #[error("This credential has been revoked. Use another.")]
    Revoked,
    #[error("You are in no organisation. Start one on the board, or ask for an invitation.")]
    NoOrg,
    /// A name, slug or address that is in use.
    #[error("{0}")]
    Taken(String),
    #[error("You are in several organisations. Name one of: {}.", .0.join(", "))]
    WhichOrg(Vec<String>),
    #[error("{0}")]
    LimitReached(String),
    #[error("{0} needs an owner. Make someone else an owner first, or delete the organisation.")]
    LastOwner(String),
    #[error("That e-mail address and password don't match. Try again, or reset your password.")]
    WrongPassword,
    #[error("{0}")]
    WrongFactor(&'static str),
    #[error("Too many attempts. Try again in {} min.", .retry_after.as_secs().div_ceil(60).max(1))]
    Throttled { retry_after: Duration },
    #[error("This link has expired or has been used. Ask for a new one.")]
    DeadLink,
    #[error("This needs a sign-in from the last ten minutes. Sign in again, then repeat it.")]
    Stale,
    #[error(
        "This needs a sign-in from the last ten minutes, and your provider has not said that it \
         asked you for one. Sign in again, then repeat it. If that doesn't help, the provider must \
         be set to send the claim auth_time."
    )]
    StaleAtProvider,
    #[error(
        "You signed in through an organisation's provider, which opens only that organisation. For \
         this, sign out and use your password or passkey. \"Forgot your password?\" sets a first one."
    )]
    Confined,
    #[error("{}", held(.0))]
    Held(Hold),
}

fn held(Hold { slug, rule, .. }: &Hold) -> String {
    match rule {
        Rule::Sso => format!("{slug} requires its own single sign-on. Go through that first."),
        Rule::SecondFactor => {
            format!("{slug} requires a second factor. Add a passkey or an authenticator app.")
        }
        Rule::Provider => {
            format!(
                "{slug} requires a second factor, and its single sign-on is yours. Go through that first."
            )
        }
        Rule::Doubt => format!(
            "{slug} requires a second factor, and can't tell that this sign-in is yours: it rests on a mailed \
             link or a password. If you use its single sign-on, go through that, at /sso/{slug}. Otherwise you \
             need a factor, and an admin there to confirm you, or a reset link from the server's operator."
        ),
        Rule::TokenAge => {
            format!(
                "This token is older than {slug} allows. Make a new one, under Tokens or the organisation's Access."
            )
        }
        Rule::App => {
            format!("{slug} does not allow this app. Ask one of its admins to, or use another.")
        }
    }
}

impl Refusal {
    pub fn invalid(text: impl Into<String>) -> Self {
        Self::Invalid(text.into())
    }

    pub fn forbidden(text: impl Into<String>) -> Self {
        Self::Forbidden(text.into())
    }

    pub fn suspended(org: &str) -> Self {
        Self::Forbidden(format!("{org} is suspended. Ask the server's operator why."))
    }

    /// `what` is a noun, such as "project"; `asked` is the caller's word for it.
    pub fn not_found(what: &'static str, asked: &str) -> Self {
        let asked = lists::text::excerpt(asked);
        let text = format!("No {what} \"{asked}\" was found. Check the spelling.");
        Self::NotFound { what, text }
    }

    pub(crate) fn only_operator(email: &str) -> Self {
        Self::Forbidden(format!(
            "{email} is this server's only operator. Make another first, with \
             crewlist-server admin set-operator --email ADDRESS."
        ))
    }

    /// One of the limits that the operator sets for an org. `what` is "projects" or "members".
    pub fn org_limit(what: &str, most: i32) -> Self {
        Self::LimitReached(format!(
            "This organisation has reached its limit of {most} {what}. \
             Remove some, or ask the server's operator for a higher limit."
        ))
    }

    /// A stable word for programs.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Invalid(_) => "invalid",
            Self::NotFound { .. } => "not_found",
            Self::Forbidden(_) | Self::Revoked | Self::NoOrg | Self::Confined | Self::Held(_) => {
                "forbidden"
            }
            Self::Stale | Self::StaleAtProvider => "sign_in_again",
            Self::Taken(_) => "name_taken",
            Self::WhichOrg(_) => "which_org",
            Self::LimitReached(_) => "limit_reached",
            Self::LastOwner(_) => "last_owner",
            Self::WrongPassword => "wrong_password",
            Self::WrongFactor(_) => "wrong_factor",
            Self::Throttled { .. } => "rate_limited",
            Self::DeadLink => "dead_link",
        }
    }
}

/// Logs a fault under a fresh id, and gives the words for the caller, which hold only that id.
pub fn apologise(fault: &Fault) -> String {
    let id = hex::encode(rand::random::<[u8; 8]>());
    tracing::error!(fault.id = id, %fault, "a request failed");
    format!(
        "Something went wrong on the server. Try again; if it stays, give its operator this id: {id}."
    )
}
