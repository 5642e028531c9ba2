//! What this crate needs to know of the files around a check. The program answers.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::{Content, Toolchain, is_code};

/// A checkout. Paths start at its root, which is the empty path.
pub trait Repository {
    /// The same in every clone.
    fn name(&self) -> String;

    /// The path that `typed` names from `folder`, if there is such a file or folder in here.
    fn find(&self, folder: &str, typed: &str) -> Option<String>;

    fn read(&self, path: &str) -> Option<String>;

    /// The folders that hold a file of this name.
    fn folders_with(&self, name: &str) -> Vec<String>;

    /// A digest that tells texts apart, and from which nobody else can guess one.
    fn seal(&self, text: &str) -> String;

    /// What the check ran on, if that is known.
    fn content(&self, packages: &[&str]) -> Option<Content>;
}

/// Where a check ran.
pub struct Site {
    pub repository: Rc<dyn Repository>,
    /// Missing when the line changed to a folder that we can't work out.
    pub folder: Option<String>,
}

/// A folder with tests of its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = ChangedPackage))]
pub struct Package {
    pub repository: String,
    pub folder: String,
    /// Missing when the file that changed could be for any of the folder's toolchains.
    pub toolchain: Option<Toolchain>,
}

impl Package {
    /// Whose tests a change to this file calls for. Prose and loose settings call for none.
    pub fn of(path: &str, repository: &dyn Repository) -> Option<Self> {
        let toolchain = Toolchain::of_file(path);
        let own = toolchain.and_then(|_| manifest_over(path, toolchain, repository));
        let (folder, toolchain) = match own {
            Some(folder) => (folder, toolchain),
            None => {
                let folder = manifest_over(path, None, repository).unwrap_or_default();
                (toolchain.is_some() || !folder.is_empty()).then_some((folder, None))?
            }
        };
        is_code(path).then(|| Self { repository: repository.name(), folder, toolchain })
    }
}

/// The nearest folder from `path` upwards that has a manifest.
pub fn manifest_over(
    path: &str,
    toolchain: Option<Toolchain>,
    repository: &dyn Repository,
) -> Option<String> {
    let above = path.rmatch_indices('/').map(|(end, _)| &path[..end]);
    let has_one = |folder: &&str| {
        Toolchain::manifests(toolchain).any(|name| repository.find(folder, name).is_some())
    };
    [path].into_iter().chain(above).chain([""]).find(has_one).map(str::to_owned)
}
