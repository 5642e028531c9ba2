//! Backups, as archives of `pg_dump`: one snapshot, taken while nodes go on writing.

use std::{
    env,
    fs::{self, File},
    io::{self, Read, Seek},
    path::{Path, PathBuf},
    process::Stdio,
};

use percent_encoding::percent_decode_str;
use sqlx::{
    AssertSqlSafe, Connection, Executor,
    postgres::{PgConnectOptions, PgSslMode},
};
use store::{
    Fault,
    connection::{self, connect_once, take_parameter},
};
use tempfile::NamedTempFile;
use tokio::process::Command;
use url::Url;

use crate::cluster::{ClusterError, Programs};

const MAGIC: &[u8] = b"PGDMP";
/// The `application_name` under which the tables' owner reads every row. Poolers pass that setting on.
const READER: &str = "crewlist backup";

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error(
        "the role in DATABASE_URL is bound by row-level security, and could not be let past it ({0}). \
         For backups, use the role that owns the tables, or one with BYPASSRLS that may read them all"
    )]
    Confined(Fault),
    #[error("the database was migrated during the backup. Take it again")]
    Migrated,
    #[error("this database holds no Crewlist data. Check DATABASE_URL or CREWLIST_DATA_DIR")]
    NothingToBackUp,
    #[error(
        "this database is not empty, and a restore never overwrites. \
         Name a new database in DATABASE_URL, or a new folder in CREWLIST_DATA_DIR"
    )]
    NotEmpty,
    #[error("{} is not a backup. Name a file that `crewlist-server backup` wrote", .0.display())]
    NotABackup(PathBuf),
    #[error("{} exists and is not a backup, so it was left alone. Choose another name", .0.display())]
    WouldOverwrite(PathBuf),
    #[error("nothing was changed, because {0}")]
    Program(ClusterError),
    #[error("cannot use {}: {}", .0.display(), .1)]
    File(PathBuf, io::Error),
    #[error("cannot reach the database: {0}")]
    Database(#[from] Fault),
}

/// Writes `file`, readable by its owner only. An older backup there stays until this one is whole.
pub async fn backup(url: &str, file: &Path) -> Result<(), BackupError> {
    let target = Target::inspect(url).await?;
    if !target.is_ours {
        return Err(BackupError::NothingToBackUp);
    }
    let about_file = |cause| BackupError::File(file.to_owned(), cause);
    if let Ok(old) = fs::metadata(file)
        && !(old.is_file() && (old.len() == 0 || open_backup(file).is_ok()))
    {
        return Err(BackupError::WouldOverwrite(file.to_owned()));
    }
    let mut flags = vec!["--format=custom"];
    if !target.sees_all {
        target.open_to_reader().await.map_err(BackupError::Confined)?;
        flags.push("--enable-row-security");
    }
    let draft = NamedTempFile::new_in(file.parent().unwrap_or(file)).map_err(about_file)?;
    let output = draft.reopen().map_err(about_file)?;
    target.run("pg_dump", &flags, Stdio::null(), output.into()).await?;
    // A table that a migration made meanwhile would have been read as empty.
    if !target.sees_all && target.open_to_reader().await? > 0 {
        return Err(BackupError::Migrated);
    }
    draft.as_file().sync_all().map_err(about_file)?;
    draft.persist(file).map(drop).map_err(|failed| about_file(failed.error))
}

/// Fills an empty database, all or nothing. Migrate afterwards: that also grants the rights.
pub async fn restore(url: &str, file: &Path) -> Result<(), BackupError> {
    let input = open_backup(file)?;
    let target = Target::inspect(url).await?;
    if !target.is_empty {
        return Err(BackupError::NotEmpty);
    }
    let flags = ["--single-transaction", "--no-owner", "--no-privileges"];
    target.run("pg_restore", &flags, input.into(), Stdio::null()).await
}

fn open_backup(path: &Path) -> Result<File, BackupError> {
    let mut start = Vec::new();
    let file = File::open(path).and_then(|mut file| {
        (&file).take(MAGIC.len() as u64).read_to_end(&mut start)?;
        file.rewind().map(|()| file)
    });
    let file = file.map_err(|cause| BackupError::File(path.to_owned(), cause))?;
    if start == MAGIC { Ok(file) } else { Err(BackupError::NotABackup(path.to_owned())) }
}

struct Target {
    url: Url,
    options: PgConnectOptions,
    major: u32,
    sees_all: bool,
    is_ours: bool,
    is_empty: bool,
}

impl Target {
    async fn inspect(url: &str) -> Result<Self, Fault> {
        let url = connection::read_url(url)?;
        let options = connection::options(&url)?;
        let mut conn = connect_once(&options).await?;
        let (major, sees_all, is_ours, is_empty): (i32, _, _, _) = sqlx::query_as(
            "SELECT current_setting('server_version_num')::integer / 10000,
                    rolsuper OR rolbypassrls,
                    to_regclass('installation') IS NOT NULL,
                    NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema())
             FROM pg_roles WHERE rolname = current_user",
        )
        .fetch_one(&mut conn)
        .await?;
        conn.close().await?;
        Ok(Self { url, options, major: major.unsigned_abs(), sees_all, is_ours, is_empty })
    }

    /// Gives each table that row-level security guards a policy for [`READER`], unless it has one,
    /// and counts those that had none.
    ///
    /// The function is called immutable so that the planner folds it away in every other session.
    async fn open_to_reader(&self) -> Result<usize, Fault> {
        let mut conn = connect_once(&self.options).await?;
        let closed: Vec<String> = sqlx::query_scalar(
            "SELECT oid::regclass::text FROM pg_class
             WHERE relrowsecurity AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'installation'::regclass)
               AND oid NOT IN (SELECT polrelid FROM pg_policy WHERE polname = 'backup')",
        )
        .fetch_all(&mut conn)
        .await?;
        for table in &closed {
            let open = format!(
                "SET lock_timeout = '5s';
                 CREATE OR REPLACE FUNCTION backing_up() RETURNS boolean LANGUAGE sql IMMUTABLE
                 RETURN current_setting('application_name') = '{READER}';
                 CREATE POLICY backup ON {table} FOR SELECT USING (backing_up())"
            );
            conn.execute(AssertSqlSafe(open)).await?;
        }
        conn.close().await?;
        Ok(closed.len())
    }

    async fn run(
        &self,
        program: &str,
        flags: &[&str],
        input: Stdio,
        output: Stdio,
    ) -> Result<(), BackupError> {
        let programs = Programs::client_for(self.major).map_err(BackupError::Program)?;
        let path = programs.path(program);
        let mut command = Command::new(&path);
        let mut url = self.url.clone();
        take_parameter(&mut url, |name, _| name == "application_name");
        // Other users can read a command line, but not an environment.
        let password = take_parameter(&mut url, |name, _| name == "password")
            .or_else(|| Some(percent_decode_str(url.password()?).decode_utf8_lossy().into_owned()));
        let _ = url.set_password(None);
        command.envs(password.map(|password| ("PGPASSWORD", password))).env("PGAPPNAME", READER);
        // Where the URL names no authority, libpq would look for one in the home folder alone.
        if matches!(self.options.get_ssl_mode(), PgSslMode::VerifyCa | PgSslMode::VerifyFull) {
            let roots = env::var_os("PGSSLROOTCERT")
                .map(PathBuf::from)
                .or(openssl_probe::probe().cert_file);
            command.envs(roots.map(|file| ("PGSSLROOTCERT", file)));
        }
        command.args(flags).args(["--no-password", "--dbname", url.as_str()]);
        command.stdin(input).stdout(output).stderr(Stdio::piped()).kill_on_drop(true);
        let ended = async { command.spawn()?.wait_with_output().await }.await;
        let ended = ended.map_err(|cause| BackupError::File(path, cause))?;
        if ended.status.success() {
            return Ok(());
        }
        let output = String::from_utf8_lossy(&ended.stderr).trim().to_owned();
        Err(BackupError::Program(ClusterError::Failed { program: program.to_owned(), output }))
    }
}
