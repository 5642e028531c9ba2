//! One real Postgres for the whole test run, and a fresh database from a template for each test.

use std::{
    fs::{self, Permissions},
    os::unix::{fs::PermissionsExt, process::CommandExt},
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::{
        LazyLock,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

use local_postgres::Cluster;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tokio::{runtime::Runtime, sync::OnceCell};

use crate::{Cast, Pooler, Proxy};

/// Waits for the end of its input, which comes when this process ends in any way, and removes
/// the folder once every Postgres in it has stopped.
const JANITOR: &str = r#"
    read -r _
    for _ in $(seq 100); do
        [ -z "$(find "$0" -maxdepth 5 -name postmaster.pid)" ] && break
        sleep 0.1
    done
    rm -rf "$0"
"#;

static SCRATCH: LazyLock<(PathBuf, Child)> = LazyLock::new(|| {
    // Not under TMPDIR, which may be closed to the user that Postgres runs as.
    let folder = tempfile::Builder::new().prefix("crewlist-test-").tempdir_in("/tmp");
    let folder = folder.expect("a folder in /tmp").keep();
    fs::set_permissions(&folder, Permissions::from_mode(0o711)).expect("a mode");
    let mut janitor = Command::new("/bin/sh");
    janitor.args(["-c", JANITOR]).arg(&folder).process_group(0);
    janitor.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    (folder, janitor.spawn().expect("a shell"))
});

static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| {
    let settings = ["fsync=off", "full_page_writes=off", "max_connections=400", "autovacuum=off"];
    Cluster::open(&scratch_folder(), &settings).unwrap_or_else(|error| panic!("{error}"))
});

/// Outlives each test's own runtime, and so can drop a database after its test.
static BACKGROUND: LazyLock<Runtime> = LazyLock::new(|| {
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    runtime.worker_threads(1).enable_all().build().expect("a runtime")
});

fn next_number() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(1, Relaxed)
}

/// A new folder, removed when this process ends.
pub fn scratch_folder() -> PathBuf {
    let folder = SCRATCH.0.join(next_number().to_string());
    fs::create_dir(&folder).expect("a scratch folder");
    fs::set_permissions(&folder, Permissions::from_mode(0o755)).expect("a mode");
    folder
}

async fn as_superuser(statement: String) -> sqlx::Result<()> {
    let mut connection = PgConnection::connect(&CLUSTER.url("postgres")).await?;
    sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await?;
    connection.close().await
}

async fn template() -> &'static (Database, Cast) {
    static TEMPLATE: OnceCell<(Database, Cast)> = OnceCell::const_new();
    let make = async || {
        let database = Database::blank().await;
        let cast = Cast::create(&database.url()).await;
        (database, cast)
    };
    TEMPLATE.get_or_init(make).await
}

/// A database of one test's own, dropped with this value.
pub struct Database {
    name: String,
    user: Option<String>,
}

impl Database {
    /// With nothing in it, not even the schema. Its URL names a superuser.
    pub async fn blank() -> Self {
        Self::create("template0").await
    }

    /// A blank one whose URL names its owner: an ordinary role, with `attributes` such as
    /// `CREATEROLE`.
    pub async fn with_plain_owner(attributes: &str) -> Self {
        let mut database = Self::blank().await;
        let (name, owner) = (&database.name, format!("owner_{}", next_number()));
        let statements = format!(
            "CREATE ROLE {owner} LOGIN {attributes}; ALTER DATABASE {name} OWNER TO {owner}"
        );
        as_superuser(statements).await.expect("an owner");
        database.user = Some(owner);
        database
    }

    /// A copy of the template, which is migrated and holds the cast.
    pub async fn with_cast() -> Self {
        Self::create(&template().await.0.name).await
    }

    pub async fn cast() -> Cast {
        template().await.1.clone()
    }

    async fn create(template: &str) -> Self {
        let name = format!("test_{}", next_number());
        let statement = format!("CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY");
        as_superuser(statement).await.expect("a new database");
        Self { name, user: None }
    }

    pub fn url(&self) -> String {
        let url = CLUSTER.url(&self.name);
        match &self.user {
            Some(user) => url.replacen("crewlist@", &format!("{user}@"), 1),
            None => url,
        }
    }

    /// A breakable way to this database, and the URL that takes it.
    pub async fn behind_proxy(&self) -> (Proxy, String) {
        let proxy = Proxy::start(CLUSTER.socket()).await;
        let user = self.user.as_deref().unwrap_or("crewlist");
        let url = format!("postgres://{user}@{}/{}?sslmode=disable", proxy.address(), self.name);
        (proxy, url)
    }

    /// PgBouncer in front of this database.
    pub async fn behind_pooler(&self) -> Pooler {
        Pooler::start(&CLUSTER.socket(), &self.name, self.user.as_deref().unwrap_or("crewlist"))
            .await
    }

    /// A superuser's connection, which row-level security does not bind.
    pub async fn connect(&self) -> PgConnection {
        PgConnection::connect(&CLUSTER.url(&self.name)).await.expect("a connection")
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        BACKGROUND.spawn(as_superuser(format!("DROP DATABASE {} WITH (FORCE)", self.name)));
    }
}
