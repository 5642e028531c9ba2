//! The program's own folder, which many processes use at once.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

/// Not under the XDG folders: Codex hides those variables from the bridge but not from hooks.
pub fn path(name: impl AsRef<Path>) -> PathBuf {
    let folder = setting("CREWLIST_HOME").map_or_else(|| user().join(".crewlist"), PathBuf::from);
    folder.join(name)
}

pub fn user() -> PathBuf {
    std::env::home_dir().unwrap_or_else(|| "/nonexistent".into())
}

/// An environment variable, unless it is empty.
pub fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A name for a file, or an id that gives away nothing of what it stands for.
pub fn digest(text: impl AsRef<[u8]>) -> String {
    hex::encode(&Sha256::digest(text)[..12])
}

/// Like [`digest`], under a key that stays on this computer, so that no text can be guessed from it.
pub fn seal(text: &str) -> String {
    static KEY: LazyLock<String> = LazyLock::new(|| {
        let file = path("key");
        let stored = || -> Result<String> {
            let _lock = Lock::brief(&path("key.lock"))?;
            if let Some(key) = read_text(&file)? {
                return Ok(key);
            }
            let key = random_id() + &random_id();
            replace(&file, key.as_bytes()).map(|()| key)
        };
        // With a key that is not kept nothing matches, and so nothing is claimed.
        stored().unwrap_or_else(|_| random_id())
    });
    digest(format!("{}\n{text}", *KEY))
}

pub fn random_id() -> String {
    hex::encode(rand::random::<[u8; 12]>())
}

/// `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("can't read {}", path.display())),
    }
}

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let value = read_text(path)?.map(|text| serde_json::from_str(&text)).transpose();
    value.with_context(|| format!("{} is damaged; delete it", path.display()))
}

pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    replace(path, &serde_json::to_vec(value)?)
}

/// Readers see the old content or the new. A new file is for the user's eyes only.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(make_parent(path)?)?;
        file.write_all(content)?;
        if let Ok(old) = fs::metadata(path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("can't write {}", path.display()))
}

pub fn make_parent(path: &Path) -> Result<&Path> {
    let parent = path.parent().context("the path has no folder")?;
    fs::DirBuilder::new().recursive(true).mode(0o700).create(parent)?;
    Ok(parent)
}

pub fn age(path: &Path) -> Option<Duration> {
    fs::metadata(path).ok()?.modified().ok()?.elapsed().ok()
}

pub fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = fs::read_dir(path(folder)).into_iter().flatten().flatten();
    entries
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
        .map(|entry| entry.path())
        .collect()
}

/// Held until dropped, or until the process dies.
pub struct Lock(File);

impl Lock {
    fn open(path: &Path) -> Result<Self> {
        make_parent(path)?;
        let file = File::options().create(true).append(true).open(path);
        Ok(Self(file.with_context(|| format!("can't write {}", path.display()))?))
    }

    /// For locks that are never held across a request.
    pub fn brief(path: &Path) -> Result<Self> {
        let lock = Self::open(path)?;
        lock.0.lock()?;
        Ok(lock)
    }

    pub fn if_free(path: &Path) -> Result<Option<Self>> {
        let lock = Self::open(path)?;
        match lock.0.try_lock() {
            Ok(()) => Ok(Some(lock)),
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            Err(fs::TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// Waits in a way that a timeout can cut short.
    pub async fn wait(path: &Path) -> Result<Self> {
        loop {
            if let Some(lock) = Self::if_free(path)? {
                return Ok(lock);
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }
}
