//! `backup` and `restore`. The fault run takes a backup under load.

use std::{fs, os::unix::fs::PermissionsExt};

use sqlx::{AssertSqlSafe, Connection, PgConnection};
use testkit::{Agent, Database, SECRET_KEY, World, http, json};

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
    let mut superuser = database.connect().await;
    sqlx::raw_sql(
        "CREATE TABLE foreign_rows (); ALTER TABLE foreign_rows ENABLE ROW LEVEL SECURITY",
    )
    .execute(&mut superuser)
    .await
    .unwrap();
    assert!(target.fails(&["backup", &path("whole")]).await.contains("BYPASSRLS"));
    sqlx::raw_sql("DROP TABLE foreign_rows").execute(&mut superuser).await.unwrap();
    assert_eq!(fs::read(path("whole")).unwrap(), whole);
    let restored = World::with().database(database).start().await;
    restored.agent("codex").ok("list", json!({})).await.says(&key);
}

/// Each table that has rows, and how many.
async fn row_counts(database: &Database) -> Vec<(String, i64)> {
    let (mut superuser, mut counts) = (database.connect().await, Vec::new());
    let tables = "SELECT tablename::text FROM pg_tables WHERE schemaname = 'public' ORDER BY 1";
    for table in sqlx::query_scalar::<_, String>(tables).fetch_all(&mut superuser).await.unwrap() {
        let count = sqlx::query_scalar(AssertSqlSafe(format!("SELECT count(*) FROM {table}")));
        counts.push((table, count.fetch_one(&mut superuser).await.unwrap()));
    }
    counts.into_iter().filter(|(_, count)| *count > 0).collect()
}

#[tokio::test]
async fn a_plain_role_serves_backs_up_and_restores_through_pgbouncer_over_private_tls() {
    let on = |url: String| {
        installation().with("DATABASE_URL", &url).with("CREWLIST_SECRET_KEY", SECRET_KEY)
    };
    let (cast, seed) = (Database::cast().await, Database::with_cast().await);
    let seeded = installation_on(&seed);
    let file = seeded.folder().join("backup").display().to_string();
    seeded.ok(&["backup", &file]).await;

    let mut keys = Vec::new();
    let mut counts = row_counts(&seed).await;
    for parameters in
        ["sslmode=verify-full", "sslrootcert=system", "sslmode=verify-full&sslrootcert=FILE"]
    {
        let database = Database::with_plain_owner("").await;
        let pooler = database.behind_pooler().await;
        let authority = pooler.authority.display().to_string();
        let mut installation =
            on(format!("{}?{}", pooler.url, parameters.replace("FILE", &authority)));
        if !parameters.contains("FILE") {
            assert!(installation.fails(&["migrate"]).await.contains("UnknownIssuer"));
            installation = installation.with("SSL_CERT_FILE", &authority);
        }
        installation.ok(&["restore", &file]).await;
        assert_eq!(row_counts(&database).await, counts);

        let mut server = installation.clone().with("CREWLIST_SHED_AFTER", "60").serve().await;
        let address = format!("{}/p/acme/ledger/mcp", server.url);
        let claude = Agent::new(&http(), &address, &cast.dana.token, "claude");
        keys.push(claude.add(&format!("Theme {}", keys.len())).await);
        assert_eq!(claude.ok("list", json!({ "find": "theme" })).await.keys().len(), keys.len());
        server.terminate().await;
        installation.ok(&["backup", &file]).await;
        counts = row_counts(&database).await;

        let mut owner = PgConnection::connect(&database.url()).await.unwrap();
        let seen = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM items").fetch_one(&mut owner);
        assert_eq!(seen.await.unwrap(), 0, "row-level security still binds the owner");
    }
}
