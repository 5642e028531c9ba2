//! Answers what the reading of a check needs to know of its checkout.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use evidence::{Content, Repository, wire};

use super::{LIMIT, Ledger};
use crate::git::Git;
use crate::home;
use crate::link::Link;

pub struct Files {
    pub link: Link,
    /// Set when the last look shows the code that the check ran on.
    pub ledger: Option<RefCell<Ledger>>,
}

impl Files {
    pub fn of(link: &Link) -> Self {
        Self { link: link.clone(), ledger: None }
    }

    /// The path of a file in the checkout.
    pub fn inside(&self, path: &Path) -> Option<String> {
        let path = path.strip_prefix(&self.link.checkout.root).ok()?.to_str()?;
        // Room for the `/.` of a Go package.
        wire::fits(&format!("{path}/.")).then(|| path.to_owned())
    }
}

impl Repository for Files {
    fn name(&self) -> String {
        super::repository_name(&self.link)
    }

    fn find(&self, folder: &str, typed: &str) -> Option<String> {
        let path =
            self.link.checkout.root.join(folder).join(Some(typed).filter(|it| !it.is_empty())?);
        // A link counts where it is, and not where it leads.
        let real = match path.is_symlink() {
            true => path.parent()?.canonicalize().ok()?.join(path.file_name()?),
            false => path.canonicalize().ok()?,
        };
        self.inside(&real)
    }

    fn read(&self, path: &str) -> Option<String> {
        let path = Some(self.link.checkout.root.join(path)).filter(|path| path.is_file())?;
        std::fs::read_to_string(path).ok()
    }

    fn folders_with(&self, name: &str) -> Vec<String> {
        Git { root: &self.link.checkout.root, limit: LIMIT }.folders_with(name).unwrap_or_default()
    }

    fn seal(&self, text: &str) -> String {
        home::seal(text)
    }

    fn content(&self, packages: &[&str]) -> Option<Content> {
        let mut ledger = self.ledger.as_ref()?.borrow_mut();
        let packages =
            packages.iter().map(|folder| ledger.content(folder)).collect::<Option<_>>()?;
        let content = Content { whole: ledger.content("")?, packages };
        ledger.save().ok().map(|()| content)
    }
}

/// Where some changes of folder lead from `start`, if that is known and there is such a folder.
pub fn follow(start: &Path, moves: &[String]) -> Option<PathBuf> {
    const ROOT: &str = "$(git rev-parse --show-toplevel)";
    let (mut here, mut before) = (Some(start.to_owned()), None);
    for typed in moves {
        let (first, rest) = typed.split_once('/').unwrap_or((typed, ""));
        let next = match first {
            "-" => before.clone(),
            _ if rest.contains(['$', '`']) => None,
            "" if !typed.is_empty() => Some(typed.into()),
            "~" | "$HOME" | "${HOME}" => Some(home::user().join(rest)),
            "$PWD" | "$(pwd)" => here.as_ref().map(|here| here.join(rest)),
            ROOT => crate::checkout::Checkout::around(here.as_deref().unwrap_or(start))
                .map(|it| it.root.join(rest)),
            _ if first.contains(['$', '`']) => None,
            _ => here.as_ref().map(|here| here.join(typed)),
        };
        before = std::mem::replace(&mut here, next.and_then(|next| next.canonicalize().ok()));
    }
    here?.canonicalize().ok().filter(|folder| folder.is_dir())
}
