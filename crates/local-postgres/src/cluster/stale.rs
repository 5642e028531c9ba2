//! Mends the lock files that a power cut or `kill -9` leaves behind.
//!
//! They name Postgres's process, and Postgres asks only whether that id exists. It may be another
//! program's by now, or a dead process's that nobody has reaped, as in a container without an init.
//! Postgres would then refuse to start, and `pg_ctl stop` would signal that program.

use std::{fs, path::Path, process::Command};

use super::{At, ClusterError};

/// Above every system's highest process id.
const NOBODYS_ID: i32 = i32::MAX;

/// The files stay, since by the rest of them Postgres waits out its orphaned children.
pub(super) fn disown_locks(data: &Path, socket: &Path) -> Result<(), ClusterError> {
    for lock in [data.join("postmaster.pid"), socket.with_added_extension("lock")] {
        let text = fs::read_to_string(&lock).unwrap_or_default();
        if let Some((id, rest)) = text.split_once('\n')
            && id.parse().ok().and_then(is_live_postgres) == Some(false)
        {
            fs::write(&lock, format!("{NOBODYS_ID}\n{rest}")).at(&lock)?;
        }
    }
    Ok(())
}

/// None if there is no such process, or no way to tell.
fn is_live_postgres(id: u32) -> Option<bool> {
    if let Ok(stat) = fs::read_to_string(format!("/proc/{id}/stat")) {
        return Some(stat.contains(" (postgres) ") && !stat.contains(") Z "));
    }
    let ps = Command::new("ps").args(["-o", "stat=,comm=", "-p", &id.to_string()]).output().ok()?;
    let line = String::from_utf8_lossy(&ps.stdout);
    ps.status.success().then(|| line.contains("postgres") && !line.trim_start().starts_with('Z'))
}
