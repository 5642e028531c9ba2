//! Apps that connect without their metadata document being fetched, since its host answers 403 to
//! some datacentres.

use store::oauth::Client;

use crate::{FRESH_SECONDS, redirects};

/// The id, name and redirect URIs that each document gives.
const KNOWN: [(&str, &str, &[&str]); 2] = [
    (
        "https://claude.ai/oauth/mcp-oauth-client-metadata",
        "Claude",
        &["https://claude.ai/api/mcp/auth_callback"],
    ),
    (
        "https://claude.ai/oauth/claude-code-client-metadata",
        "Claude Code",
        &["http://localhost/callback", "http://127.0.0.1/callback"],
    ),
];

/// None also for a redirect URI that is not listed here, which only the document can vouch for.
pub(crate) fn find(id: &str, redirect_uri: Option<&str>) -> Option<Client> {
    let (_, name, uris) = KNOWN.into_iter().find(|&(known, ..)| known == id)?;
    let is_listed = |asked| uris.iter().any(|uri| redirects::matches(uri, asked));
    redirect_uri.is_none_or(is_listed).then(|| Client {
        id: id.to_owned(),
        name: name.to_owned(),
        redirect_uris: uris.iter().map(|&uri| uri.to_owned()).collect(),
        secret_digest: None,
        uses_device_grant: false,
        // Stored as an old copy, it never stands in the way of a fetch.
        document_age: Some(FRESH_SECONDS),
    })
}
