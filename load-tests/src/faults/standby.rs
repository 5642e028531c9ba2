//! A synchronous standby, and failing over to it.

use std::{
    fs, mem,
    os::unix::fs::{MetadataExt, PermissionsExt, chown},
};

use local_postgres::Cluster;
use testkit::{eventually, scratch_folder};
use tokio::process::Command;

use crate::rig::{SETTINGS, connect, execute};

/// Returns once `primary` acknowledges no commit that the standby lacks.
pub async fn of(primary: &Cluster) -> Cluster {
    let (folder, url) = (scratch_folder(), primary.url("postgres"));
    let (data, owner) =
        (folder.join("postgres/data"), primary.socket().metadata().expect("a socket"));
    fs::create_dir_all(&data).expect("a folder");
    fs::set_permissions(&data, fs::Permissions::from_mode(0o700)).expect("a mode");
    chown(&data, Some(owner.uid()), None).expect("an owner");
    let mut copy = Command::new(primary.programs().path("pg_basebackup"));
    copy.args(["--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--dbname", &url]);
    let copied = copy
        .arg("--pgdata")
        .arg(&data)
        .current_dir("/")
        .env_clear()
        .uid(owner.uid())
        .output()
        .await;
    let copied = copied.expect("pg_basebackup");
    assert!(copied.status.success(), "{}", String::from_utf8_lossy(&copied.stderr));
    // The sockets are in the data folder, so the primary's lock on its own was copied too.
    fs::remove_file(data.join(".s.PGSQL.5432.lock")).ok();

    let standby = Cluster::open(&folder, &SETTINGS).unwrap_or_else(|error| panic!("{error}"));
    execute(&url, "ALTER SYSTEM SET synchronous_standby_names = '*'").await;
    execute(&url, "SELECT pg_reload_conf()").await;
    let (mut observer, in_step) = (
        connect(&url).await,
        "SELECT EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync')",
    );
    let is_in_step =
        async || sqlx::query_scalar(in_step).fetch_one(&mut observer).await.expect("a state");
    eventually("the standby to catch up", is_in_step).await;
    standby
}

/// Crashes `primary`, and puts `standby` in its place. Gives the old one, which runs as a reader.
pub async fn fail_over(primary: &mut Cluster, standby: Cluster) -> Cluster {
    let data: String = sqlx::query_scalar("SHOW data_directory")
        .fetch_one(&mut connect(&primary.url("postgres")).await)
        .await
        .expect("a folder");
    primary.interrupt().expect("a crash");
    execute(&standby.url("postgres"), "SELECT pg_promote()").await;
    fs::write(format!("{data}/standby.signal"), "").expect("a signal file");
    primary.ensure_running().expect("a reader");
    mem::replace(primary, standby)
}
