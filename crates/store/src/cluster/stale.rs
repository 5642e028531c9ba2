//! Clears what a power cut leaves behind.
//!
//! Postgres's lock files name its process. If another program has that id by the next start,
//! Postgres refuses to run, and `pg_ctl stop` would signal that program.

use std::{fs, path::Path, process::Command};

use super::{At, ClusterError};

/// A dead process's locks are left to Postgres, which first looks for its orphaned children.
pub(super) fn remove_locks(data: &Path, socket: &Path) -> Result<(), ClusterError> {
    for lock in [data.join("postmaster.pid"), socket.with_added_extension("lock")] {
        let text = fs::read_to_string(&lock).unwrap_or_default();
        let holder = text.lines().next().and_then(|id| program_of(id.parse().ok()?));
        if holder.is_some_and(|name| !name.contains("postgres")) {
            fs::remove_file(&lock).at(&lock)?;
        }
    }
    Ok(())
}

/// None if there is no such process, or no way to tell.
fn program_of(id: u32) -> Option<String> {
    fs::read_to_string(format!("/proc/{id}/comm")).ok().or_else(|| {
        let ps = Command::new("ps").args(["-o", "comm=", "-p", &id.to_string()]).output().ok()?;
        ps.status.success().then(|| String::from_utf8_lossy(&ps.stdout).into_owned())
    })
}
