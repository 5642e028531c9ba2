//! Finds the Postgres that is installed on this machine.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use super::ClusterError;

/// The oldest major version that the schema runs on.
const OLDEST: u32 = 15;

/// Where packages put one folder for each version, and how those folders' names start.
const SHELVES: [(&str, &str); 5] = [
    ("/usr/lib/postgresql", ""),
    ("/usr", "pgsql-"),
    ("/opt/homebrew/opt", "postgresql"),
    ("/usr/local/opt", "postgresql"),
    ("/Applications/Postgres.app/Contents/Versions", ""),
];

/// The folder of one version's programs.
#[derive(Clone, Debug)]
pub struct Programs {
    bin: PathBuf,
    major: u32,
}

impl Programs {
    /// The client programs for a server. Older ones refuse it, and newer ones may write SQL that
    /// it cannot read, so the nearest version is taken.
    pub(crate) fn client_for(server: u32) -> Result<Self, ClusterError> {
        let usable = installed("pg_dump").filter(|programs| programs.major >= server);
        usable
            .min_by_key(|programs| programs.major)
            .ok_or_else(|| not_installed(format!("pg_dump for Postgres {server}"), Some(server)))
    }

    /// The version that made the data, since no other can read it; the newest if there is none.
    pub(super) fn for_data(data: &Path) -> Result<Self, ClusterError> {
        let made_by = fs::read_to_string(data.join("PG_VERSION")).ok();
        match made_by.and_then(|major| major.trim().parse().ok()) {
            Some(major) => {
                installed("initdb").find(|programs| programs.major == major).ok_or_else(|| {
                    let wanted = format!("Postgres {major}, which made this data,");
                    not_installed(wanted, Some(major))
                })
            }
            None => match installed("initdb").max_by_key(|programs| programs.major) {
                Some(newest) if newest.major >= OLDEST => Ok(newest),
                Some(old) => Err(ClusterError::TooOld { found: old.major, oldest: OLDEST }),
                None => Err(not_installed(format!("Postgres {OLDEST} or later"), None)),
            },
        }
    }

    pub fn path(&self, program: &str) -> PathBuf {
        self.bin.join(program)
    }
}

fn installed(program: &str) -> impl Iterator<Item = Programs> {
    let on_path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let shelved = SHELVES.into_iter().flat_map(|(shelf, prefix)| {
        let entries = fs::read_dir(shelf).into_iter().flatten().flatten();
        entries
            .filter(move |entry| entry.file_name().to_string_lossy().starts_with(prefix))
            .map(|entry| entry.path().join("bin"))
    });
    on_path.into_iter().chain(shelved).filter_map(move |bin| installed_in(bin, program))
}

fn installed_in(bin: PathBuf, program: &str) -> Option<Programs> {
    let found = bin.join(program);
    let major = major_version(&found)?;
    // A link on the PATH may stand there without the program's siblings. Debian's links lead
    // to a wrapper of another name instead, which needs to be called through them.
    let real = found.canonicalize().ok().filter(|real| real.ends_with(program));
    Some(Programs {
        bin: real.as_deref().and_then(Path::parent).map_or(bin, Path::to_owned),
        major,
    })
}

/// Reads the 15 from `initdb (PostgreSQL) 15.18 (Debian 15.18-0+deb12u1)`.
fn major_version(program: &Path) -> Option<u32> {
    if !program.is_file() {
        return None;
    }
    let output = Command::new(program).arg("--version").output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    let (_, version) = text.split_once(") ")?;
    version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn not_installed(wanted: String, major: Option<u32>) -> ClusterError {
    let versioned = |package: &str, joint: &str| match major {
        Some(major) => format!("{package}{joint}{major}"),
        None => package.to_owned(),
    };
    let has = |manager: &str| Path::new("/usr/bin").join(manager).exists();
    let install = if cfg!(target_os = "macos") {
        format!("brew install postgresql@{}", major.unwrap_or(17))
    } else if has("dnf") {
        format!("sudo dnf install {}-server", versioned("postgresql", ""))
    } else if has("pacman") {
        "sudo pacman -S postgresql".to_owned()
    } else {
        format!("sudo apt-get install {}", versioned("postgresql", "-"))
    };
    ClusterError::NotInstalled { wanted, install }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_link_on_the_path_leads_to_the_other_programs() {
        let real = installed("initdb").next().expect("Postgres").path("initdb");
        let links = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink(real, links.path().join("initdb")).unwrap();
        let programs = installed_in(links.path().to_owned(), "initdb").unwrap();
        assert!(programs.path("pg_ctl").is_file());
    }
}
