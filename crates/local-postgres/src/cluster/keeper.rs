//! Stops Postgres when the last process that uses it has ended, however it ended.
//!
//! Each user holds the writing end of a named pipe, and a small shell, the keeper, reads it. The
//! kernel closes a dead process's end even after `kill -9`, so the keeper sees the end of the
//! input exactly when nobody is left. Unlike a parent-death signal, this works on macOS too, and
//! lets a server outlive the operator's command that happened to start Postgres.

use std::{
    fs::{self, File, OpenOptions},
    os::unix::fs::OpenOptionsExt,
    path::Path,
    process::Stdio,
    thread,
};

use nix::{errno::Errno, fcntl::OFlag, sys::stat::Mode, unistd::mkfifo};

use super::{At, Cluster, ClusterError, lock_file};

const PIPE: &str = "users.pipe";
/// Shared by the users, so that one who leaves can tell whether it was the last.
const USERS_LOCK: &str = "users.lock";
/// Held by the keeper until it has stopped Postgres.
const KEEPER_LOCK: &str = "keeper.lock";
const KEEPER: &str = r#"read -r _; exec </dev/null; "$0" stop --silent --mode=fast --pgdata "$1""#;

/// One process's part in keeping Postgres running.
pub(super) struct Hold {
    pipe: File,
    users: File,
}

impl Hold {
    /// The caller holds the cluster's start lock.
    pub(super) fn take(cluster: &Cluster) -> Result<Self, ClusterError> {
        let path = cluster.folder.join(USERS_LOCK);
        let users = lock_file(&path)?;
        users.lock_shared().at(&path)?;

        let path = cluster.folder.join(PIPE);
        if !path.exists() {
            mkfifo(&path, Mode::S_IRUSR | Mode::S_IWUSR).at(&path)?;
        }
        let pipe = match without_blocking().write(true).open(&path) {
            Err(error) if error.raw_os_error() == Some(Errno::ENXIO as i32) => {
                start_keeper(cluster, &path)?
            }
            opened => opened.at(&path)?,
        };
        Ok(Self { pipe, users })
    }

    pub(super) fn release(self, cluster: &Cluster) -> Result<(), ClusterError> {
        // Held to the end, so that nobody joins a Postgres whose shutdown we then wait for.
        let last = self.users.try_lock().is_ok();
        drop(self.pipe);
        if last {
            outlast_keeper(cluster)?;
            if cluster.sockets != cluster.data {
                fs::remove_dir(&cluster.sockets).at(&cluster.sockets)?;
            }
        }
        Ok(())
    }
}

fn without_blocking() -> OpenOptions {
    let mut options = File::options();
    options.custom_flags(OFlag::O_NONBLOCK.bits());
    options
}

fn outlast_keeper(cluster: &Cluster) -> Result<File, ClusterError> {
    let path = cluster.folder.join(KEEPER_LOCK);
    let lock = lock_file(&path)?;
    lock.lock().at(&path)?;
    Ok(lock)
}

/// Returns the writing end of the new keeper's pipe.
fn start_keeper(cluster: &Cluster, pipe: &Path) -> Result<File, ClusterError> {
    let lock = outlast_keeper(cluster)?;
    // Either end of a pipe opens only once the other is open, unless it is a non-blocking reader.
    let _first_reader = without_blocking().read(true).open(pipe).at(pipe)?;
    let writer = File::options().write(true).open(pipe).at(pipe)?;
    let reader = File::open(pipe).at(pipe)?;

    let shell = Path::new("/bin/sh");
    let mut command = cluster.owner.command(shell);
    command.args(["-c", KEEPER]).arg(cluster.programs.path("pg_ctl")).arg(&cluster.data);
    let mut keeper = command.stdin(reader).stdout(lock).stderr(Stdio::null()).spawn().at(shell)?;
    thread::spawn(move || keeper.wait());
    Ok(writer)
}
