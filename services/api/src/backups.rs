//! `crewlist-server backup` and `restore`.

use std::path::{Path, absolute};

use anyhow::Context;

use crate::{Services, Settings, database::Database};

pub(crate) async fn backup(database: &Database, file: &Path) -> anyhow::Result<()> {
    local_postgres::backup::backup(database.url(), &absolute(file)?).await?;
    let key = match database.key_file().filter(|file| file.exists()) {
        Some(file) => file.display().to_string(),
        None => "CREWLIST_SECRET_KEY".to_owned(),
    };
    eprintln!("Wrote {}. A restore also needs the secret key, so keep {key} too.", file.display());
    Ok(())
}

pub(crate) async fn restore(
    settings: &Settings,
    database: &Database,
    file: &Path,
) -> anyhow::Result<()> {
    database.secret_key(settings)?;
    local_postgres::backup::restore(database.url(), file).await?;
    let services = Services::open(settings, database, settings.listen).await;
    let services = services.with_context(|| match database.key_file() {
        Some(key) => format!(
            "the data is restored, but no server will start on it until {} is the old server's",
            key.display()
        ),
        None => "the data is restored, but no server will start on it yet".to_owned(),
    })?;
    services.db.close().await;
    eprintln!("Restored {}.", file.display());
    Ok(())
}
