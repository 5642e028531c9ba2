//! The built `crewlist-server`, run as an operator runs it.

use std::{
    collections::BTreeMap,
    env,
    fs::{self, File},
    path::{Path, PathBuf},
    process::{ExitStatus, Output, Stdio},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use crate::{scratch_folder, soon};

/// The binary, a data folder and settings. Without a `DATABASE_URL` it has a private Postgres.
#[derive(Clone)]
pub struct Installation {
    binary: PathBuf,
    folder: PathBuf,
    settings: BTreeMap<String, String>,
}

impl Installation {
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        let installation =
            Self { binary: binary.into(), folder: scratch_folder(), settings: BTreeMap::new() };
        let data = installation.data_dir().display().to_string();
        installation.with("CREWLIST_DATA_DIR", &data).with("CREWLIST_LISTEN", "127.0.0.1:0")
    }

    /// Sets an environment variable.
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.settings.insert(name.to_owned(), value.to_owned());
        self
    }

    /// A folder for the test's own files.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn data_dir(&self) -> PathBuf {
        self.folder.join("data")
    }

    /// What all its servers have logged.
    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.join("log")).unwrap_or_default()
    }

    /// The binary with these settings, and none of the caller's own.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.binary);
        command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
        command.envs(&self.settings).stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    /// Runs one of the operator's commands to its end.
    pub async fn run(&self, args: &[&str]) -> Output {
        self.command().args(args).output().await.expect("crewlist-server")
    }

    /// Runs a command that must succeed, and gives its standard output, trimmed.
    pub async fn ok(&self, args: &[&str]) -> String {
        let Output { status, stdout, stderr } = self.run(args).await;
        assert!(status.success(), "{args:?}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8_lossy(&stdout).trim().to_owned()
    }

    /// Runs a command that must fail, and gives its standard error, trimmed.
    pub async fn fails(&self, args: &[&str]) -> String {
        let Output { status, stderr, .. } = soon("the command to fail", self.run(args)).await;
        assert!(!status.success(), "{args:?} succeeded");
        String::from_utf8_lossy(&stderr).trim().to_owned()
    }

    /// Starts a server, and returns once it listens.
    pub async fn serve(&self) -> Process {
        self.start(&[]).await
    }

    /// The same, for a command that serves.
    pub async fn start(&self, args: &[&str]) -> Process {
        let log = File::options().create(true).append(true).open(self.folder.join("log"));
        let mut command = self.command();
        command.args(args).stdout(Stdio::piped()).stderr(log.expect("a log file"));
        let mut child = command.spawn().expect("crewlist-server");
        let mut lines = BufReader::new(child.stdout.take().expect("a pipe")).lines();
        let mut printed = String::new();
        while let Ok(Some(line)) = lines.next_line().await {
            printed += &line;
            printed.push('\n');
            if let Some(rest) = line.strip_prefix("Crewlist is listening on ") {
                let url = rest.split(' ').next().unwrap_or(rest).to_owned();
                return Process { url, printed, child };
            }
        }
        panic!("the server ended before it listened:\n{printed}{}", self.log());
    }
}

/// A running server. Dropping it kills it.
pub struct Process {
    pub url: String,
    /// Its standard output, up to the line that says where it listens.
    pub printed: String,
    child: Child,
}

impl Process {
    pub fn pid(&self) -> u32 {
        self.child.id().expect("a running server")
    }

    /// The token that a first start printed.
    pub fn token(&self) -> &str {
        let mut words = self.printed.split_whitespace();
        words.find(|word| word.starts_with("crw_")).expect("a printed token")
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.pid().cast_signed()), signal).expect("a signal");
    }

    /// Sends SIGTERM, and waits for the end.
    pub async fn terminate(&mut self) -> ExitStatus {
        self.signal(Signal::SIGTERM);
        soon("the server to drain", self.child.wait()).await.expect("an exit status")
    }

    /// `kill -9`.
    pub async fn kill(&mut self) {
        self.child.kill().await.expect("a signal");
    }
}
