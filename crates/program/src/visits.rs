//! Which other repositories a session has worked in, so that a sync follows its ticks there too.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::home;
use crate::link::Link;

/// Work for a project in a repository other than the one that its session began in.
#[derive(Serialize, Deserialize)]
pub struct Visit {
    project: String,
    from_clone: String,
    folder: PathBuf,
}

/// Has a sync in either repository follow the ticks of a session that began at `home`.
pub fn remember(project: &str, home: &Link, at: &Link) -> Result<()> {
    if home.clone_id == at.clone_id {
        return Ok(());
    }
    let name = home::digest(format!("{project} {} {}", home.clone_id, at.clone_id));
    let (project, from_clone) = (project.to_owned(), home.clone_id.clone());
    let visit = Visit { project, from_clone, folder: at.checkout.lasting_folder().to_owned() };
    home::write(&home::path("visits").join(name), &visit)
}

impl Visit {
    /// The other repositories and projects that a sync in this one is to follow.
    pub fn concerning(here: &Link) -> Vec<(Link, String)> {
        let visits =
            home::entries("visits").into_iter().filter_map(|path| home::read(&path).ok()?);
        let concerning = |visit: Self| {
            let link = Link::at(&visit.folder)
                .ok()
                .filter(|it| it.settings.server == here.settings.server)?;
            let is_followed =
                link.clone_id == here.clone_id && visit.project == here.settings.project;
            let concerns = [&visit.from_clone, &link.clone_id].contains(&&here.clone_id);
            (concerns && !is_followed).then_some((link, visit.project))
        };
        visits.filter_map(concerning).collect()
    }
}
