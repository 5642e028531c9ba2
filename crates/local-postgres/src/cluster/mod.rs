//! A private Postgres, run from the machine's own binaries and reached through a socket.
//!
//! It runs for as long as any process has it open: the server, an operator's command, or both.
//! Every call here blocks.

mod keeper;
mod owner;
mod programs;
mod stale;

use std::{
    fs::{self, File},
    io,
    os::unix::{ffi::OsStrExt, fs::OpenOptionsExt, net::UnixStream},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use keeper::Hold;
use owner::Owner;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
pub use programs::Programs;

const SUPERUSER: &str = "crewlist";
/// Only a part of the socket's name: nothing listens on the network.
const PORT: u16 = 5432;
/// A socket's path must fit 103 bytes on macOS, and its own name takes 14.
const LONGEST_SOCKET_FOLDER: usize = 89;

#[derive(Debug, thiserror::Error)]
pub enum ClusterError {
    #[error("{wanted} is not installed. Install it with `{install}`")]
    NotInstalled { wanted: String, install: String },
    #[error(
        "Postgres {found} is too old. Install {oldest} or later beside it, \
         from https://www.postgresql.org/download/ if your system has none"
    )]
    TooOld { found: u32, oldest: u32 },
    #[error(
        "Postgres does not run as root, and the user {user} cannot enter {}. \
         Set CREWLIST_DATA_DIR to a folder outside it, such as /var/lib/crewlist",
        closed.display()
    )]
    OutOfReach { user: String, closed: PathBuf },
    #[error("{program} failed: {output}")]
    Failed { program: String, output: String },
    #[error("cannot use {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

trait At<T> {
    /// Names the file that an error is about.
    fn at(self, path: &Path) -> Result<T, ClusterError>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T, ClusterError> {
        self.map_err(|cause| ClusterError::Io { path: path.to_owned(), cause: cause.into() })
    }
}

/// A running private Postgres. Dropping it lets go without waiting for the shutdown.
pub struct Cluster {
    folder: PathBuf,
    data: PathBuf,
    sockets: PathBuf,
    programs: Programs,
    owner: Owner,
    settings: Vec<String>,
    hold: Option<Hold>,
}

impl Cluster {
    /// Joins the cluster under `data_dir`, making and starting it if need be. `settings` are
    /// `name=value` pairs, and apply only if this call is the one that starts Postgres.
    pub fn open(data_dir: &Path, settings: &[&str]) -> Result<Self, ClusterError> {
        let folder = data_dir.join("postgres");
        fs::create_dir_all(&folder).at(data_dir)?;
        let folder = folder.canonicalize().at(&folder)?;
        let data = folder.join("data");
        let owner = Owner::of(&data)?;
        owner.let_into(&folder)?;
        let mut cluster = Self {
            programs: Programs::for_data(&data)?,
            sockets: socket_folder(&data),
            settings: settings.iter().map(|&setting| setting.to_owned()).collect(),
            hold: None,
            folder,
            data,
            owner,
        };
        cluster.ensure_running()?;
        Ok(cluster)
    }

    /// The superuser's address for one of the cluster's databases. `postgres` always exists.
    pub fn url(&self, database: &str) -> String {
        let host = percent_encode(self.sockets.as_os_str().as_bytes(), NON_ALPHANUMERIC);
        format!("postgres://{SUPERUSER}@localhost:{PORT}/{database}?sslmode=disable&host={host}")
    }

    pub fn socket(&self) -> PathBuf {
        self.sockets.join(format!(".s.PGSQL.{PORT}"))
    }

    pub fn programs(&self) -> &Programs {
        &self.programs
    }

    /// Starts Postgres unless it runs, and says whether it had to. Cheap when it does run.
    pub fn ensure_running(&mut self) -> Result<bool, ClusterError> {
        if self.hold.is_some() && self.answers() {
            return Ok(false);
        }
        let turn = self.folder.join("start.lock");
        let turn_file = lock_file(&turn)?;
        turn_file.lock().at(&turn)?;
        if !self.data.exists() {
            self.create()?;
        }
        if !self.answers() {
            stale::disown_locks(&self.data, &self.socket())?;
        }
        self.hold = Some(Hold::take(self)?);
        let stopped = run(self.pg_ctl().arg("status")).is_err();
        if stopped {
            self.start()?;
        }
        Ok(stopped)
    }

    /// Shuts Postgres down under everyone who uses it, until the next [`Self::ensure_running`].
    pub fn interrupt(&self) -> Result<(), ClusterError> {
        run(self.pg_ctl().args(["stop", "--mode=immediate"]))
    }

    /// Lets go. If no other process has the cluster open, waits until Postgres has shut down.
    pub fn close(&mut self) -> Result<(), ClusterError> {
        self.hold.take().map_or(Ok(()), |hold| hold.release(self))
    }

    fn answers(&self) -> bool {
        UnixStream::connect(self.socket()).is_ok()
    }

    /// Works in a draft folder, so that an interrupted first start leaves no half-made cluster.
    fn create(&self) -> Result<(), ClusterError> {
        let draft = self.folder.join("draft");
        if draft.exists() {
            fs::remove_dir_all(&draft).at(&draft)?;
        }
        self.owner.private_folder(&draft)?;
        let mut initdb = self.owner.command(self.programs.path("initdb"));
        initdb.args(["--auth=trust", "--encoding=UTF8", "--locale=C", "--username", SUPERUSER]);
        if self.settings.iter().any(|setting| setting == "fsync=off") {
            initdb.arg("--no-sync");
        }
        run(initdb.arg(&draft))?;
        fs::rename(&draft, &self.data).at(&self.data)
    }

    fn start(&self) -> Result<(), ClusterError> {
        self.owner.private_folder(&self.sockets)?;
        let ours = [
            "listen_addresses=".to_owned(),
            format!("port={PORT}"),
            format!("unix_socket_directories=\"{}\"", self.sockets.display()),
            "log_checkpoints=off".to_owned(),
        ];
        let log = self.data.join("server.log");
        let mut pg_ctl = self.pg_ctl();
        pg_ctl.args(["start", "--timeout=600", "--log"]).arg(&log);
        for setting in ours.iter().chain(&self.settings) {
            // pg_ctl hands these to a shell.
            pg_ctl.arg("-o").arg(format!("-c '{}'", setting.replace('\'', r"'\''")));
        }
        run(&mut pg_ctl).map_err(|error| match fs::read_to_string(&log) {
            Ok(text) => {
                let lines: Vec<_> = text.lines().collect();
                let last = lines[lines.len().saturating_sub(5)..].join("\n");
                let output = format!("{} ends with:\n{last}", log.display());
                ClusterError::Failed { program: "Starting Postgres".to_owned(), output }
            }
            Err(_) => error,
        })
    }

    fn pg_ctl(&self) -> Command {
        let mut command = self.owner.command(self.programs.path("pg_ctl"));
        command.env("PGDATA", &self.data);
        command
    }
}

fn lock_file(path: &Path) -> Result<File, ClusterError> {
    File::options().create(true).append(true).mode(0o600).open(path).at(path)
}

/// The data folder, which only its owner can enter; or, if that path is too long, a short one.
fn socket_folder(data: &Path) -> PathBuf {
    if data.as_os_str().len() <= LONGEST_SOCKET_FOLDER {
        return data.to_owned();
    }
    PathBuf::from(format!("/tmp/crewlist-{:08x}", crc32fast::hash(data.as_os_str().as_bytes())))
}

fn run(command: &mut Command) -> Result<(), ClusterError> {
    let program = PathBuf::from(command.get_program());
    let output = command.stdin(Stdio::null()).output().at(&program)?;
    if output.status.success() {
        return Ok(());
    }
    let output = String::from_utf8_lossy(&output.stderr).trim().to_owned();
    Err(ClusterError::Failed { program: program.display().to_string(), output })
}
