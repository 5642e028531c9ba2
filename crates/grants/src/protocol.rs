//! OAuth's own forms: its parameters, its errors and its scopes.

use serde::Serialize;
use url::form_urlencoded;

use accounts::{Error, Fault, Scope, access_tokens::Resource};

/// The error codes of RFCs 6749, 7009, 7591, 8628 and 8707.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    AccessDenied,
    AuthorizationPending,
    ExpiredToken,
    InvalidClient,
    InvalidClientMetadata,
    InvalidGrant,
    InvalidRedirectUri,
    InvalidRequest,
    InvalidTarget,
    SlowDown,
    UnauthorizedClient,
    UnsupportedGrantType,
    UnsupportedResponseType,
    UnsupportedTokenType,
}

impl Code {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::AccessDenied => "access_denied",
            Self::AuthorizationPending => "authorization_pending",
            Self::ExpiredToken => "expired_token",
            Self::InvalidClient => "invalid_client",
            Self::InvalidClientMetadata => "invalid_client_metadata",
            Self::InvalidGrant => "invalid_grant",
            Self::InvalidRedirectUri => "invalid_redirect_uri",
            Self::InvalidRequest => "invalid_request",
            Self::InvalidTarget => "invalid_target",
            Self::SlowDown => "slow_down",
            Self::UnauthorizedClient => "unauthorized_client",
            Self::UnsupportedGrantType => "unsupported_grant_type",
            Self::UnsupportedResponseType => "unsupported_response_type",
            Self::UnsupportedTokenType => "unsupported_token_type",
        }
    }

    /// RFC 6749 allows only some of ASCII in a description.
    pub fn because(self, description: impl AsRef<str>) -> Denial {
        let fit = |c: char| match c {
            '"' | '\\' => '\'',
            ' '..='~' => c,
            _ => '?',
        };
        let error_description = description.as_ref().chars().map(fit).collect();
        Denial { error: self.as_str(), error_description }
    }
}

/// An error response, in the form that goes over the wire.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{error_description}")]
pub struct Denial {
    pub error: &'static str,
    pub error_description: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Denied(#[from] Denial),
    /// A throttle, or a fault. Neither may be told as a denial, or the app would drop its tokens.
    #[error(transparent)]
    Other(#[from] Error),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Other(fault.into())
    }
}

/// A query or a form. A parameter without a value counts as left out.
pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    pub fn parse(encoded: &[u8]) -> Self {
        let pairs = form_urlencoded::parse(encoded).filter(|(_, value)| !value.is_empty());
        Self(pairs.map(|(name, value)| (name.into_owned(), value.into_owned())).collect())
    }

    /// Refuses a parameter that is given twice with different values.
    pub fn optional(&self, name: &str) -> Result<Option<&str>, Denial> {
        let mut values =
            self.0.iter().filter(|(key, _)| key == name).map(|(_, value)| value.as_str());
        let first = values.next();
        if values.any(|value| Some(value) != first) {
            return Err(Code::InvalidRequest.because(format!("{name} is given more than once.")));
        }
        Ok(first)
    }

    pub fn required(&self, name: &str) -> Result<&str, Denial> {
        self.optional(name)?
            .ok_or_else(|| Code::InvalidRequest.because(format!("{name} is missing.")))
    }

    /// The most that the app asks for. Apps add words of their own, which are passed over, and
    /// `admin` is never granted.
    pub(crate) fn scope(&self) -> Result<Scope, Denial> {
        let words = self.optional("scope")?.unwrap_or_default().split(' ');
        let widest = words.filter_map(|word| word.parse::<Scope>().ok()).max();
        Ok(widest.unwrap_or(Scope::Write).min(Scope::Write))
    }

    pub(crate) fn resource(&self, public_url: &str) -> Result<Option<Resource>, Denial> {
        let unknown = || {
            Code::InvalidTarget.because(format!(
                "resource must be {public_url}/mcp or {public_url}/p/<org>/<project>/mcp."
            ))
        };
        // RFC 8707 lets a client name several, and a token of ours is for one.
        let text = self.optional("resource").map_err(|_| unknown())?;
        text.map(|text| Resource::parse(text, public_url).ok_or_else(unknown)).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn several_resources_are_an_invalid_target() {
        let both = b"resource=https://list.example/mcp&resource=https://list.example/p/a/b/mcp";
        let denial = Parameters::parse(both).resource("https://list.example").unwrap_err();
        assert_eq!(denial.error, "invalid_target");
    }
}
