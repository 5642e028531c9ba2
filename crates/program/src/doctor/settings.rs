//! Reads the settings that an agent started in this folder would read.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use serde_json::Value;

use crate::checkout::Checkout;
use crate::home;

/// One settings file, JSON or TOML. It shows as its path.
pub struct Layer {
    pub path: PathBuf,
    /// Null if there is no such file.
    pub value: Value,
}

impl Layer {
    pub fn read(path: PathBuf) -> Result<Self> {
        let text = if path.is_file() { home::read_text(&path)? } else { None };
        let text = text.as_deref().unwrap_or_default().trim_start_matches('\u{feff}');
        let value = if text.trim().is_empty() {
            Ok(Value::Null)
        } else if path.extension().is_some_and(|extension| extension == "toml") {
            // The full error quotes the line, which may hold a token.
            toml_edit::de::from_str(text).map_err(|error| anyhow::anyhow!("{}", error.message()))
        } else {
            jsonc_parser::parse_to_serde_value(text, &ParseOptions::default()).map_err(Into::into)
        };
        let value = value.with_context(|| format!("can't read {}; mend it", path.display()))?;
        Ok(Self { path, value })
    }

    pub fn read_all(paths: impl IntoIterator<Item = PathBuf>) -> Result<Vec<Self>> {
        paths.into_iter().map(Self::read).collect()
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}

/// The first of `layers` that has a value at the JSON pointer, and that value.
pub fn deciding<'a>(layers: &'a [Layer], pointer: &str) -> Option<(&'a Layer, &'a Value)> {
    layers.iter().find_map(|layer| Some((layer, layer.value.pointer(pointer)?)))
}

pub fn elements(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn lists(list: &Value, name: &str) -> bool {
    elements(list).any(|element| element == name)
}

/// The folders that agents look for a project's settings in.
pub struct Folders {
    pub here: PathBuf,
    /// The checkout's root, or `here` outside any.
    pub root: PathBuf,
    /// The main worktree's root, under which agents file what they know of all worktrees.
    pub main: PathBuf,
}

impl Folders {
    pub fn here() -> Result<Self> {
        let here = std::env::current_dir()?.canonicalize()?;
        let Checkout { root, clone } =
            Checkout::around(&here).unwrap_or_else(|| Checkout::plain(&here));
        let main = clone.parent().filter(|_| clone.ends_with(".git")).unwrap_or(&root).into();
        Ok(Self { here, root, main })
    }

    /// From `here` up to the checkout's root.
    pub fn upwards(&self) -> impl Iterator<Item = &Path> {
        self.here.ancestors().take_while(|folder| folder.starts_with(&self.root))
    }

    /// What a settings file keeps under `projects` for this folder, the nearest first.
    pub fn entries<'a>(&self, layer: &'a Layer) -> Vec<&'a Value> {
        let mut folders = vec![&self.here, &self.root, &self.main];
        folders.dedup();
        folders.iter().filter_map(|folder| layer.value["projects"].get(folder.to_str()?)).collect()
    }
}
