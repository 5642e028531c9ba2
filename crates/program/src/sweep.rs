//! Forgets what the program's folder no longer needs.

use std::path::PathBuf;
use std::time::Duration;

use crate::ledger::journal;
use crate::{git, home};

const DAY: Duration = Duration::from_secs(86_400);
/// For sessions, and reports that could not be sent.
const SESSIONS_FOR: u32 = 30;
/// For what was written in files, which a task that is taken up again still needs.
const EDITS_FOR: u32 = 365;

fn older(folder: impl Into<PathBuf>, days: u32) -> impl Iterator<Item = PathBuf> {
    let is_old = move |path: &PathBuf| home::age(path).is_some_and(|age| age > DAY * days);
    home::entries(folder.into()).into_iter().filter(is_old)
}

pub fn run() {
    let mut files: Vec<_> =
        older("unsent", SESSIONS_FOR).chain(older("clues", SESSIONS_FOR)).collect();
    let mut folders: Vec<_> = older("sessions", SESSIONS_FOR).collect();
    // These folders are large, and a sync runs often.
    let swept = home::path("swept");
    if home::age(&swept).is_none_or(|age| age > DAY) && home::replace(&swept, b"").is_ok() {
        let objects = home::entries(git::kept_objects()).into_iter();
        files.extend(objects.flat_map(|folder| older(folder, EDITS_FOR)));
        files.extend(older(journal::FOLDER, EDITS_FOR));
        folders.extend(older("checkouts", EDITS_FOR));
    }
    files.into_iter().for_each(|file| _ = std::fs::remove_file(file));
    folders.into_iter().for_each(|folder| _ = std::fs::remove_dir_all(folder));
}
