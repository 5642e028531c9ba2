//! The one spelling of each address that is named outside the door that serves it.
//!
//! Each is a path, to follow a server's public URL. A `project` is `org/project`, and `rest` is
//! empty or starts with a slash.

use std::fmt::Display;

/// MCP, for all of the caller's projects.
pub const MCP: &str = "/mcp";
pub const API: &str = "/api/v1";
pub const API_ME: &str = "/api/v1/me";
pub const API_PROJECTS: &str = "/api/v1/projects";

pub const LOGIN: &str = "/login";
pub const SETTINGS: &str = "/settings";
pub const SECURITY: &str = "/settings/security";
pub const NOTICE_SETTINGS: &str = "/settings/notices";
/// Where ntfy posts a button's secret.
pub const NTFY_TAP: &str = "/ntfy/tap";
/// Where a person types the code that a device shows.
pub const DEVICE: &str = "/device";

pub fn project_mcp(project: impl Display) -> String {
    project_page(project, MCP)
}

pub fn project_page(project: impl Display, rest: &str) -> String {
    format!("/p/{project}{rest}")
}

pub fn item_page(project: impl Display, key: impl Display) -> String {
    project_page(project, &format!("/items/{key}"))
}

pub fn org_page(org: &str, rest: &str) -> String {
    format!("/o/{org}{rest}")
}

/// Where an outside provider sends a person back to.
pub fn login_callback(provider: &str) -> String {
    format!("{LOGIN}/{provider}/callback")
}

/// Where a person sets out for an org's own provider.
pub fn org_sso(org: &str) -> String {
    format!("/sso/{org}")
}

pub fn org_sso_callback(org: &str) -> String {
    format!("{}/callback", org_sso(org))
}

pub fn project_api(project: impl Display, rest: &str) -> String {
    format!("{API_PROJECTS}/{project}{rest}")
}

pub fn org_api(org: &str, rest: &str) -> String {
    format!("{API}/orgs/{org}{rest}")
}

/// The small page on which a question or request is answered.
pub fn answer_page(project: impl Display, key: impl Display) -> String {
    project_page(project, &format!("/answer/{key}"))
}

/// Where a forge posts its deliveries.
pub fn forge_deliveries(org_id: impl Display, forge: impl Display) -> String {
    format!("/forges/{org_id}/{forge}")
}

/// A page on the way to a GitHub App.
pub fn forge_page(org: &str, forge: impl Display, rest: &str) -> String {
    org_page(org, &format!("/forges/{forge}{rest}"))
}
