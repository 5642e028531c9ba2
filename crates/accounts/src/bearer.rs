//! How a token is sent, and asked for (RFC 6750), at every door that takes one.

/// The token in the value of an `Authorization` header.
pub fn bearer_token(authorization: &[u8]) -> Option<&str> {
    let (scheme, token) = str::from_utf8(authorization).ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}

/// The `WWW-Authenticate` that starts OAuth: it points to the metadata of the resource at `path`.
pub fn challenge(public_url: &str, path: &str, had_token: bool) -> String {
    let path = path.replace('"', "%22").replace('\\', "%5C");
    let metadata = format!("{public_url}/.well-known/oauth-protected-resource{path}");
    let error = if had_token { "error=\"invalid_token\", " } else { "" };
    format!("Bearer {error}resource_metadata=\"{metadata}\"")
}

/// The `WWW-Authenticate` for a write that is refused because its token may only read.
pub const NEEDS_WRITE: &str = r#"Bearer error="insufficient_scope", scope="write""#;
