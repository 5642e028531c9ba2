//! Where a client works, when no hook has told it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::service::RequestContext;
use serde_json::Value;

use crate::checkout::{Checkout, LINK_FILE};
use crate::home;
use crate::install::server::WORKSPACE_VARIABLE;
use crate::link::Link;

/// Some editors offer roots and then never answer.
const ROOTS_WAIT: Duration = Duration::from_secs(1);

/// Why a call has no project to go to, in words that end with how to give it one.
pub struct Unlinked(pub String);

/// The folders that the client has open. `meta` is that of a call.
pub async fn folders(
    agent: &str,
    meta: &Value,
    context: &RequestContext<RoleServer>,
) -> Vec<PathBuf> {
    let own = || std::env::current_dir().into_iter().collect();
    match agent {
        "claude" => own(),
        // Its terminals share a daemon, so only a call is sure to name this session's folder.
        "codex" => {
            let workspaces = meta["x-codex-turn-metadata"]["workspaces"].as_object();
            workspaces.into_iter().flat_map(|all| all.keys()).map(PathBuf::from).collect()
        }
        // Cursor starts us in `~` or `/`, and its versions differ in how they name the workspace.
        _ => {
            let listed = home::setting("WORKSPACE_FOLDER_PATHS").filter(|_| agent == "cursor");
            let named = [
                roots(context).await,
                listed.as_deref().map(split).unwrap_or_default(),
                home::setting(WORKSPACE_VARIABLE).into_iter().collect(),
            ];
            let existing = |names: &Vec<String>| names.iter().filter_map(|it| folder(it)).collect();
            named.iter().map(existing).find(|all: &Vec<_>| !all.is_empty()).unwrap_or_else(own)
        }
    }
}

#[allow(deprecated, reason = "editors speak the revisions that have roots")]
async fn roots(context: &RequestContext<RoleServer>) -> Vec<String> {
    if context.client_capabilities().is_none_or(|offered| offered.roots.is_none()) {
        return Vec::new();
    }
    match tokio::time::timeout(ROOTS_WAIT, context.peer.list_roots()).await {
        Ok(Ok(answer)) => answer.roots.into_iter().map(|root| root.uri).collect(),
        _ => Vec::new(),
    }
}

/// Commas part the folders, but a folder's name may have one too.
fn split(listed: &str) -> Vec<String> {
    match Path::new(listed).is_dir() {
        true => vec![listed.to_owned()],
        false => listed.split(',').map(str::to_owned).collect(),
    }
}

/// `None` also for a placeholder that the editor did not fill in.
fn folder(named: &str) -> Option<PathBuf> {
    let path = match named.strip_prefix("~/") {
        Some(rest) => home::user().join(rest),
        None if named.starts_with("file:") => url::Url::parse(named).ok()?.to_file_path().ok()?,
        None => named.into(),
    };
    (path.is_absolute() && path.is_dir()).then_some(path)
}

/// The one link that holds in `folders`. Among several, the call's `project` chooses.
pub fn link(folders: &[PathBuf], named: Option<&str>) -> Result<Link, Unlinked> {
    if folders.is_empty() {
        let why =
            "your app did not name its folder; if that is linked, run `crewlist doctor` in it";
        return Err(Unlinked(why.to_owned()));
    }
    let (mut links, mut why) = (Vec::<Link>::new(), None);
    for folder in folders {
        match Link::at(folder) {
            Ok(link) if links.iter().any(|it| it.checkout.root == link.checkout.root) => {}
            Ok(link) => links.push(link),
            Err(error) if has_link_file(folder) => why = Some(format!("{error:#}")),
            Err(_) => {}
        }
    }
    if links.len() > 1 {
        links.retain(|link| named.is_some_and(|named| is_project(link, named)));
        why = Some("several linked folders are open; pass the project of one".to_owned());
    }
    match <[Link; 1]>::try_from(links) {
        Ok([link]) => Ok(link),
        Err(_) => {
            Err(Unlinked(why.unwrap_or_else(|| {
                "this folder is not linked; `crewlist init` links it".to_owned()
            })))
        }
    }
}

fn has_link_file(folder: &Path) -> bool {
    Checkout::around(folder).is_some_and(|checkout| checkout.root.join(LINK_FILE).exists())
}

/// Whether `named` is the link's project, as `org/project` or its slug.
pub fn is_project(link: &Link, named: &str) -> bool {
    let path = link.settings.project.as_str();
    path.split('/').skip(1).chain([path]).any(|name| name.eq_ignore_ascii_case(named))
}
