//! What manifests say of a workspace: its packages' names, and their scripts.

use serde_json::Value;
use toml_edit::DocumentMut;

use evidence::manifest_over;
use evidence::{Depth, Repository, Toolchain};

fn manifest(name: &str, folder: &str, repository: &dyn Repository) -> Option<String> {
    repository.read(&repository.find(folder, name)?)
}

fn cargo_manifest(folder: &str, repository: &dyn Repository) -> Option<DocumentMut> {
    manifest("Cargo.toml", folder, repository)?.parse().ok()
}

fn node_manifest(folder: &str, repository: &dyn Repository) -> Option<Value> {
    let text = manifest("package.json", folder, repository)?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
}

/// The folder of the package that `program`, run in `folder`, knows by this name.
pub(super) fn package(
    program: &str,
    name: &str,
    folder: &str,
    repository: &dyn Repository,
) -> Option<String> {
    if program == "cargo" {
        return repository.folders_with("Cargo.toml").into_iter().find(|folder| {
            let manifest = cargo_manifest(folder, repository).unwrap_or_default();
            manifest.get("package").and_then(|it| it.get("name")?.as_str()) == Some(name)
        });
    }
    let is_named =
        |folder: &String| node_manifest(folder, repository).is_some_and(|it| it["name"] == name);
    let by_path =
        repository.find(folder, name).filter(|it| node_manifest(it, repository).is_some());
    by_path.or_else(|| repository.folders_with("package.json").into_iter().find(is_named))
}

/// Where cargo starts from `folder`, and how far down it goes. `everything` is for `--workspace`.
pub(super) fn cargo_root(
    folder: &str,
    everything: bool,
    repository: &dyn Repository,
) -> (String, Depth) {
    let nearest = |folder: &str| manifest_over(folder, Some(Toolchain::Rust), repository);
    let own = nearest(folder).unwrap_or_else(|| folder.to_owned());
    let mut root = Some(own.clone());
    while let Some(folder) = root {
        let manifest = cargo_manifest(&folder, repository).unwrap_or_default();
        if let Some(workspace) = manifest.get("workspace") {
            let is_all =
                manifest.get("package").is_none() && workspace.get("default-members").is_none();
            let depth =
                if workspace.get("exclude").is_some() { Depth::Unknown } else { Depth::All };
            return if everything || (folder == own && is_all) {
                (folder, depth)
            } else {
                (own, Depth::Own)
            };
        }
        let parent = folder.rsplit_once('/').map_or("", |(parent, _)| parent);
        root = nearest(parent).filter(|_| !folder.is_empty());
    }
    (own, Depth::Own)
}

pub(super) struct Script {
    /// The package's folder, where it runs.
    pub folder: String,
    pub line: String,
    /// Another script runs before or after it.
    pub has_hooks: bool,
}

/// A script of the `package.json` at or above `folder`.
pub(super) fn script(name: &str, folder: &str, repository: &dyn Repository) -> Option<Script> {
    let folder = manifest_over(folder, Some(Toolchain::Node), repository)?;
    let scripts = node_manifest(&folder, repository)?.get_mut("scripts")?.take();
    let has_hooks =
        ["pre", "post"].iter().any(|hook| scripts.get(format!("{hook}{name}")).is_some());
    Some(Script { folder, line: scripts.get(name)?.as_str()?.to_owned(), has_hooks })
}
