//! Where the data is: in the operator's Postgres, or in a private one in the data folder.

use std::{
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use accounts::Secret;
use anyhow::{Context, anyhow};
use local_postgres::Cluster;
use secrets::SecretKey;
use store::Db;
use tokio::{task::spawn_blocking, time::sleep};

use crate::Settings;

pub(crate) struct Database {
    url: Secret,
    private: Option<Private>,
}

struct Private {
    cluster: Arc<Mutex<Cluster>>,
    data_dir: PathBuf,
}

impl Database {
    pub(crate) async fn open(settings: &Settings) -> anyhow::Result<Self> {
        if let Some(url) = settings.database_url() {
            return Ok(Self { url: url.to_owned().into(), private: None });
        }
        let data_dir = settings.data_dir()?;
        let folder = data_dir.clone();
        let cluster = spawn_blocking(move || Cluster::open(&folder, &[])).await?;
        let cluster = cluster.context("the private Postgres (CREWLIST_DATA_DIR) did not start")?;
        let url = cluster.url("postgres").into();
        Ok(Self { url, private: Some(Private { cluster: Arc::new(cluster.into()), data_dir }) })
    }

    /// The data folder, if the Postgres is a private one.
    pub(crate) fn data_dir(&self) -> Option<&Path> {
        self.private.as_ref().map(|private| private.data_dir.as_path())
    }

    pub(crate) fn key_file(&self) -> Option<PathBuf> {
        self.data_dir().map(|folder| folder.join("secret.key"))
    }

    pub(crate) fn url(&self) -> &str {
        self.url.expose()
    }

    /// Connects, and brings the schema up to date.
    pub(crate) async fn connect(&self, settings: &Settings) -> anyhow::Result<Db> {
        let name = if self.private.is_some() { "the private Postgres" } else { "DATABASE_URL" };
        let db = Db::connect(self.url(), settings.pool_size).await;
        let db = db.with_context(|| format!("cannot connect to {name}"))?;
        db.migrate().await?;
        Ok(db)
    }

    pub(crate) fn secret_key(&self, settings: &Settings) -> anyhow::Result<SecretKey> {
        if let Some(key) = settings.secret_key()? {
            return Ok(key);
        }
        let path = self.key_file().context(
            "CREWLIST_SECRET_KEY is required with DATABASE_URL. \
             Make one with `openssl rand -hex 32`, keep it safe, and give it to every node. \
             If DATABASE_URL is meant for another program, unset it",
        )?;
        let text =
            read_or_make_key(&path).with_context(|| format!("cannot use {}", path.display()))?;
        text.parse().map_err(|why| anyhow!("{} does not hold a key: {why}", path.display()))
    }

    /// Starts a private Postgres again whenever it has stopped. Never returns.
    pub(crate) async fn keep_running(&self) {
        let Some(private) = &self.private else { return std::future::pending().await };
        loop {
            sleep(Duration::from_secs(1)).await;
            let cluster = private.cluster.clone();
            let ensure =
                move || cluster.lock().unwrap_or_else(PoisonError::into_inner).ensure_running();
            match spawn_blocking(ensure).await {
                Ok(Ok(true)) => tracing::warn!("the private Postgres had stopped, and was started"),
                Ok(Err(error)) => tracing::error!(%error, "the private Postgres does not start"),
                Ok(Ok(false)) | Err(_) => {}
            }
        }
    }

    /// Stops a private Postgres, unless another process is using it.
    pub(crate) async fn close(self) -> anyhow::Result<()> {
        let Some(Private { cluster, .. }) = self.private else { return Ok(()) };
        let close = move || cluster.lock().unwrap_or_else(PoisonError::into_inner).close();
        Ok(spawn_blocking(close).await??)
    }
}

/// Under a lock, since a server and an operator's command may both be the first.
fn read_or_make_key(path: &Path) -> io::Result<String> {
    let mut file = File::options().create(true).append(true).mode(0o600).open(path)?;
    file.lock()?;
    if file.metadata()?.len() == 0 {
        file.write_all(format!("{}\n", SecretKey::generate().to_hex()).as_bytes())?;
        file.sync_all()?;
    }
    fs::read_to_string(path)
}
