//! `backup` and `restore`. The fault run takes a backup under load.

use std::{fs, os::unix::fs::PermissionsExt};

use testkit::{Agent, Database, World, http, json};

use crate::operator::{installation, installation_on};

#[tokio::test]
async fn a_private_installation_moves_to_a_new_folder() {
    let (old, new) = (installation(), installation());
    let file = old.folder().join("monday.backup").display().to_string();
    let mut server = old.serve().await;
    let claude = Agent::new(&http(), &format!("{}/mcp", server.url), server.token(), "claude");
    old.ok(&["backup", &file]).await;
    let key = claude.add("Dark theme").await;
    claude.ok("claim", json!({ "key": key })).await;
    old.ok(&["backup", &file]).await;
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(old.fails(&["restore", &file]).await.contains("not empty"));
    server.terminate().await;

    let without_key = new.fails(&["restore", &file]).await;
    assert!(
        without_key.contains("is restored") && without_key.contains("secret.key"),
        "{without_key}"
    );
    fs::copy(old.data_dir().join("secret.key"), new.data_dir().join("secret.key")).unwrap();
    let mut server = new.serve().await;
    claude.on(&server.url).ok("list", json!({ "find": "dark" })).await.says("claimed by you");
    server.terminate().await;
}

#[tokio::test]
async fn a_plain_owner_can_restore_and_a_damaged_file_changes_nothing() {
    let world = World::new().await;
    let key = world.agent("claude").add("Dark theme").await;
    let source = installation_on(&world.database);
    let path = |name: &str| source.folder().join(name).display().to_string();
    source.ok(&["backup", &path("whole")]).await;
    let whole = fs::read(path("whole")).unwrap();
    fs::write(path("cut"), &whole[..whole.len() - 200]).unwrap();
    fs::write(path("notes"), "my notes").unwrap();

    let database = Database::with_plain_owner("").await;
    let target = installation_on(&database);
    for (command, file, error) in [
        ("restore", "cut", "nothing was changed"),
        ("restore", "notes", "is not a backup"),
        ("restore", "missing", "No such file"),
        ("backup", "empty", "no Crewlist data"),
    ] {
        let told = target.fails(&[command, &path(file)]).await;
        assert!(told.contains(error), "{command} {file}: {told}");
    }
    assert!(source.fails(&["backup", &path("notes")]).await.contains("left alone"));
    assert_eq!(fs::read_to_string(path("notes")).unwrap(), "my notes");

    target.ok(&["restore", &path("whole")]).await;
    assert!(target.fails(&["backup", &path("whole")]).await.contains("BYPASSRLS"));
    assert_eq!(fs::read(path("whole")).unwrap(), whole);
    let restored = World::with().database(database).start().await;
    restored.agent("codex").ok("list", json!({})).await.says(&key);
}
