//! Whom Postgres runs as: ourselves, or somebody harmless when we are root, whom it refuses.

use std::{
    ffi::OsStr,
    fs::{self, DirBuilder, Permissions},
    io,
    os::unix::{
        fs::{DirBuilderExt, MetadataExt, PermissionsExt, chown},
        process::CommandExt,
    },
    path::Path,
    process::Command,
};

use nix::unistd::{Uid, User};

use super::{At, ClusterError};

/// The user to switch to, if we are root.
pub(super) struct Owner(Option<User>);

impl Owner {
    /// Root uses whoever owns the data already, or else `nobody`.
    pub(super) fn of(data: &Path) -> Result<Self, ClusterError> {
        if !Uid::effective().is_root() {
            return Ok(Self(None));
        }
        let user = match fs::metadata(data) {
            Ok(data) if data.uid() != 0 => User::from_uid(data.uid().into()),
            _ => User::from_name("nobody"),
        };
        let missing = || io::Error::other("there is no user but root to run Postgres as");
        user.at(data)?.ok_or_else(missing).at(data).map(|user| Self(Some(user)))
    }

    /// A command that sees none of our secrets, and that a Ctrl-C meant for us does not reach:
    /// Postgres must stay until the calls in flight have finished.
    pub(super) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", "/usr/bin:/bin").env("LC_ALL", "C");
        command.current_dir("/").process_group(0);
        if let Some(user) = &self.0 {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
        command
    }

    /// Lets the owner pass through the cluster's folder and the data folder above it. Folders
    /// further up are not ours to change.
    pub(super) fn let_into(&self, folder: &Path) -> Result<(), ClusterError> {
        let Some(user) = &self.0 else { return Ok(()) };
        for (height, path) in folder.ancestors().enumerate() {
            let found = fs::metadata(path).at(path)?;
            let passes = found.uid() == user.uid.as_raw()
                || (found.gid() == user.gid.as_raw() && found.mode() & 0o010 != 0)
                || found.mode() & 0o001 != 0;
            if passes {
                continue;
            }
            if height > 1 {
                let (user, closed) = (user.name.clone(), path.to_owned());
                return Err(ClusterError::OutOfReach { user, closed });
            }
            fs::set_permissions(path, Permissions::from_mode(found.mode() | 0o001)).at(path)?;
        }
        Ok(())
    }

    /// Makes a folder that only the owner can enter, or checks that the one there is such.
    pub(super) fn private_folder(&self, path: &Path) -> Result<(), ClusterError> {
        let uid = self.0.as_ref().map_or_else(Uid::effective, |user| user.uid).as_raw();
        match DirBuilder::new().mode(0o700).create(path) {
            Ok(()) => {
                let gid = self.0.as_ref().map(|user| user.gid.as_raw());
                chown(path, Some(uid), gid).at(path)
            }
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                let found = fs::symlink_metadata(path).at(path)?;
                if found.is_dir() && found.uid() == uid {
                    return fs::set_permissions(path, Permissions::from_mode(0o700)).at(path);
                }
                Err(io::Error::other("it belongs to another user")).at(path)
            }
            Err(error) => Err(error).at(path),
        }
    }
}
