//! The binary as an operator meets it: settings, commands and its private Postgres.

use std::{
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::Path,
};

use testkit::{
    Database, Failure, Installation, SECRET_KEY, Value, World, eventually, http, json, soon,
};

pub fn installation() -> Installation {
    Installation::new(env!("CARGO_BIN_EXE_crewlist-server"))
}

pub fn installation_on(database: &Database) -> Installation {
    installation().with("DATABASE_URL", &database.url()).with("CREWLIST_SECRET_KEY", SECRET_KEY)
}

pub fn postgres_runs(installation: &Installation) -> bool {
    installation.data_dir().join("postgres/data/postmaster.pid").exists()
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[tokio::test]
async fn commands_work_beside_a_server_and_without_one() {
    // Too long for a socket's path, and with what a shell, a URL and Postgres each treat specially.
    let installation = installation();
    let data_dir = installation.folder().join(format!("Dana's data, 100% {}", "x".repeat(80)));
    let installation = installation.with("CREWLIST_DATA_DIR", data_dir.to_str().unwrap());
    let postmaster = data_dir.join("postgres/data/postmaster.pid");

    installation.ok(&words("admin add-user --email dana@acme.test --name Dana --org acme")).await;
    assert!(!postmaster.exists(), "a command alone stops the Postgres that it started");
    let key = fs::metadata(data_dir.join("secret.key")).unwrap();
    assert_eq!(key.permissions().mode() & 0o777, 0o600);

    let mut server = installation.serve().await;
    assert!(!server.printed.contains("crw_"), "only a first start makes a token");
    let add_project = ["admin", "add-project", "--org", "acme", "--name", "Pebble App"];
    assert_eq!(installation.ok(&add_project).await, "acme/pebble-app");
    let token = installation.ok(&words("admin add-token --email DANA@acme.test")).await;
    assert!(token.starts_with("crw_") && !token.contains(char::is_whitespace), "{token}");
    let refusal = installation.fails(&words("admin add-token --email kim@acme.test")).await;
    assert_eq!(refusal, "error: kim@acme.test has no account. Make one with add-user.");

    let ready = http().get(format!("{}/readyz", server.url)).send().await.unwrap();
    assert_eq!(ready.status(), 200, "the commands left the server its Postgres");
    assert!(server.terminate().await.success());
    assert!(!postmaster.exists());
}

#[tokio::test]
async fn the_private_postgres_is_restarted_and_does_not_outlive_a_killed_server() {
    let installation = installation();
    let mut server = installation.serve().await;
    let postmaster = installation.data_dir().join("postgres/data/postmaster.pid");
    let pid = || Some(fs::read_to_string(&postmaster).ok()?.lines().next()?.to_owned());

    let first = pid().unwrap();
    let quit = nix::sys::signal::Signal::SIGQUIT;
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(first.parse().unwrap()), quit).unwrap();
    eventually("a new Postgres", async || pid().is_some_and(|pid| pid != first)).await;
    let ready = format!("{}/readyz", server.url);
    eventually("readiness", async || http().get(&ready).send().await.unwrap().status() == 200)
        .await;

    server.kill().await;
    eventually("Postgres to stop", async || !postgres_runs(&installation)).await;
}

/// As a Postgres with this process id leaves them, when it is cut off.
fn leave_locks(data: &Path, id: u32) {
    let owner = fs::metadata(data).unwrap().uid();
    for lock in ["postmaster.pid", ".s.PGSQL.5432.lock"].map(|name| data.join(name)) {
        fs::write(&lock, format!("{id}\n{}\n", data.display())).unwrap();
        std::os::unix::fs::chown(lock, Some(owner), None).unwrap();
    }
}

#[tokio::test]
async fn after_a_power_cut_a_process_with_the_old_id_is_left_alone() {
    let installation = installation();
    installation.ok(&["migrate"]).await;
    let data = installation.data_dir().join("postgres/data");
    let mut bystander = tokio::process::Command::new("sleep");
    let owner = fs::metadata(&data).unwrap().uid();
    let mut bystander = bystander.arg("600").uid(owner).kill_on_drop(true).spawn().unwrap();
    leave_locks(&data, bystander.id().unwrap());
    installation.ok(&["migrate"]).await;
    assert!(bystander.try_wait().unwrap().is_none());
}

#[tokio::test]
async fn a_killed_postgres_that_nobody_has_reaped_does_not_block_the_next() {
    let installation = installation();
    installation.ok(&["migrate"]).await;
    let data = installation.data_dir().join("postgres/data");
    // A process is named after the path that it was started by.
    let lookalike = installation.folder().join("postgres");
    std::os::unix::fs::symlink("/bin/sh", &lookalike).unwrap();
    let mut dead = tokio::process::Command::new(lookalike);
    let owner = fs::metadata(&data).unwrap().uid();
    let mut dead = dead.args(["-c", ""]).uid(owner).spawn().unwrap();
    let id = dead.id().unwrap();
    eventually("the process to die", async || {
        let mut ps = tokio::process::Command::new("ps");
        let state = ps.args(["-o", "stat=", "-p", &id.to_string()]).output().await.unwrap();
        state.stdout.trim_ascii_start().starts_with(b"Z")
    })
    .await;
    leave_locks(&data, id);
    installation.ok(&["migrate"]).await;
    dead.wait().await.unwrap();
}

#[tokio::test]
async fn bash_completes_a_command_below_another() {
    let installation = installation();
    let file = installation.folder().join("completions");
    fs::write(&file, installation.ok(&["completions", "bash"]).await).unwrap();
    let press_tab = r#"source "$0"; COMP_WORDS=(crewlist-server admin add-t) COMP_CWORD=2
        _crewlist__server crewlist-server add-t admin; echo "${COMPREPLY[@]}""#;
    let bash = std::process::Command::new("bash").args(["-c", press_tab]).arg(file).output();
    let bash = bash.unwrap();
    assert_eq!(bash.stdout, b"add-token\n", "{bash:?}");
}

#[tokio::test]
async fn an_empty_variable_counts_as_unset() {
    let database = Database::with_cast().await;
    let names =
        ["REDIS_URL", "CREWLIST_PUBLIC_URL", "CREWLIST_POOL_SIZE", "CREWLIST_METRICS_LISTEN"];
    let installation = names.iter().fold(installation_on(&database), |it, name| it.with(name, ""));
    installation.ok(&["migrate"]).await;
}

#[tokio::test]
async fn a_bad_setting_is_named_and_no_secret_is_repeated() {
    let database = Database::blank().await;
    let installation = installation_on(&database);
    installation.serve().await.terminate().await;
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap().to_string();
    let no_such_database = database.url().replace("/test_", "/hunter_").replace("@", ":hunter2@");

    for (setting, value) in [
        ("DATABASE_URL", "mysql://root:hunter2@127.0.0.1/crewlist"),
        ("DATABASE_URL", &no_such_database),
        ("REDIS_URL", "hunter2"),
        ("CREWLIST_LISTEN", "8080"),
        ("CREWLIST_LISTEN", &taken),
        ("CREWLIST_PUBLIC_URL", "crewlist.example.com"),
        ("CREWLIST_PUBLIC_URL", "https://example.com/crewlist"),
        ("CREWLIST_SECRET_KEY", ""),
        ("CREWLIST_SECRET_KEY", "hunter2"),
        ("CREWLIST_SECRET_KEY", &"f".repeat(64)),
        ("CREWLIST_CLAIM_LEASE", "30m"),
        ("CREWLIST_CLAIM_LEASE", "0"),
        ("CREWLIST_SIGNUP", "closed"),
        ("CREWLIST_ALLOW_PRIVATE_URLS", "perhaps"),
        ("CREWLIST_POOL_SIZE", "0"),
        ("CREWLIST_LOG", "server=loud"),
        ("CREWLIST_LOG", "warning"),
    ] {
        let error = installation.clone().with(setting, value).fails(&[]).await;
        assert!(error.contains(setting), "{setting}={value}: {error}");
        assert!(!error.contains("hunter2"), "{error}");
    }
    assert!(!installation.ok(&["--help"]).await.contains(SECRET_KEY));
}

#[tokio::test]
async fn nodes_that_start_at_once_migrate_safely() {
    let database = Database::blank().await;
    let installation = installation_on(&database);
    let starts = (0..3).map(|_| installation.serve());
    for server in futures::future::join_all(starts).await {
        let ready = http().get(format!("{}/readyz", server.url)).send().await.unwrap();
        assert_eq!(ready.status(), 200);
        assert!(!server.printed.contains("crw_"), "no token is made on the operator's database");
    }
}

#[tokio::test]
async fn a_node_goes_on_when_a_newer_release_adds_columns_under_it() {
    let world = World::with().flags(["--pool-size=2"]).start().await;
    let claude = world.agent("claude");
    let call = async |tool: &str, arguments: Value| loop {
        match claude.try_call(tool, arguments.clone()).await {
            Ok(reply) if !reply.is_error => break reply,
            Err(Failure::Http { retry_after: Some(_), .. }) => {}
            other => panic!("{tool}: {other:?}"),
        }
    };
    let do_a_task = async || {
        let key = call("add", json!({ "title": "Dark theme", "section": "Now" })).await.key();
        for tool in ["claim", "tick", "list"] {
            call(tool, json!({ "key": key })).await;
        }
    };
    do_a_task().await;
    let mut database = world.database.connect().await;
    let tables =
        sqlx::query_scalar("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'");
    let tables: Vec<String> = tables.fetch_all(&mut database).await.unwrap();
    for table in tables {
        let widen = sqlx::AssertSqlSafe(format!("ALTER TABLE {table} ADD later integer"));
        sqlx::raw_sql(widen).execute(&mut database).await.unwrap();
    }
    soon("the same work again", do_a_task()).await;
}

#[tokio::test]
async fn an_older_release_refuses_a_database_that_needs_a_newer() {
    let database = Database::with_cast().await;
    let raise = sqlx::query("UPDATE installation SET oldest_release = '{99,0,0}'");
    raise.execute(&mut database.connect().await).await.unwrap();
    let error = installation_on(&database).fails(&[]).await;
    assert!(error.contains("needs Crewlist 99.0.0 or later"), "{error}");
}
