//! What a check was aimed at, and so which failures its pass clears.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Package, Toolchain};

/// Words that may not be sent are here as digests, which still tell two scopes apart.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = CheckScope))]
#[serde(default)]
pub struct Scope {
    pub repository: String,
    /// Where it ran. The root is empty.
    pub folder: String,
    /// The tool or script that checks, whatever started it.
    pub runner: String,
    /// Missing for a script that could run anything.
    pub toolchain: Option<Toolchain>,
    pub targets: Vec<Target>,
    pub depth: Depth,
    /// What picks among the targets' tests, such as a name.
    pub filter: Option<String>,
    /// What makes it check more, or more strictly.
    pub extras: BTreeSet<String>,
    /// Every other flag and variable that could change what it does.
    pub setting: Option<String>,
    /// The shell filled in its folder or an argument, so what it ran is not known.
    pub vague: bool,
}

/// A file or folder that a check was aimed at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = CheckTarget))]
pub struct Target {
    pub path: String,
    /// The folder of the package that it is in.
    pub package: String,
}

/// Whether a check takes in the packages beneath its targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = CheckDepth))]
#[serde(rename_all = "snake_case")]
pub enum Depth {
    Own,
    /// Its settings decide, which we don't read.
    #[default]
    Unknown,
    All,
}

/// Whether `path` is `folder` or lies under it.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Scope {
    /// Whether it runs all that `failed` ran of one of its targets.
    pub(crate) fn covers(&self, failed: &Self, target: &Target) -> bool {
        let takes_in = |own: &Target| {
            is_within(&target.path, &own.path)
                && match self.depth {
                    Depth::All => true,
                    Depth::Unknown if self.folder == failed.folder => true,
                    Depth::Unknown | Depth::Own => own.package == target.package,
                }
        };
        !self.vague
            && (&self.repository, &self.runner, &self.setting)
                == (&failed.repository, &failed.runner, &failed.setting)
            && (self.filter.is_none() || self.filter == failed.filter)
            && self.extras.is_superset(&failed.extras)
            && (self.depth == Depth::All || failed.depth != Depth::All)
            && self.targets.iter().any(takes_in)
    }

    /// Whether it may have run tests of the package.
    pub(crate) fn reaches(&self, package: &Package) -> bool {
        let reaches = |target: &Target| {
            target.package == package.folder
                || (self.depth != Depth::Own && is_within(&package.folder, &target.path))
        };
        self.repository == package.repository
            && self.toolchain.zip(package.toolchain).is_none_or(|(own, its)| own == its)
            && self.targets.iter().any(reaches)
    }

    pub fn packages(&self) -> Vec<&str> {
        let packages: BTreeSet<&str> = self.targets.iter().map(|it| it.package.as_str()).collect();
        packages.into_iter().collect()
    }
}
