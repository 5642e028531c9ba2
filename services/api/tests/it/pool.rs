//! Whatever a connection's last user left undone, its next user meets none of it.

use sqlx::{AssertSqlSafe, PgConnection};
use store::Db;
use testkit::{Database, eventually};

/// A pool of one, so that every user gets the same connection if it is kept.
async fn single(database: &Database) -> Db {
    Db::connect(&database.url(), 1).await.unwrap()
}

/// Runs `what` on each other connection to the database that meets `condition`, and counts them.
async fn others(observer: &mut PgConnection, what: &str, condition: &str) -> i64 {
    let count = format!(
        "SELECT count({what}) FROM pg_stat_activity
         WHERE datname = current_database() AND backend_type = 'client backend'
           AND pid <> pg_backend_pid() AND {condition}"
    );
    sqlx::query_scalar(AssertSqlSafe(count)).fetch_one(observer).await.unwrap()
}

async fn has_org(db: &Db, slug: &str) -> bool {
    let mut directory = db.directory(None).await.unwrap();
    let found = directory.org_by_slug(slug).await.unwrap();
    directory.commit().await.unwrap();
    found.is_some()
}

#[tokio::test]
async fn a_dropped_transaction_is_rolled_back_without_waiting_for_the_next_user() {
    let database = Database::with_cast().await;
    let (db, mut observer) = (single(&database).await, database.connect().await);
    let mut directory = db.directory(None).await.unwrap();
    directory.insert_org("initech", "Initech").await.unwrap().unwrap();
    assert_eq!(others(&mut observer, "*", "xact_start IS NOT NULL").await, 1);
    drop(directory);
    eventually("the rollback", async || {
        others(&mut observer, "*", "xact_start IS NOT NULL").await == 0
    })
    .await;
    assert!(!has_org(&db, "initech").await);
}

#[tokio::test]
async fn a_statement_that_was_given_up_leaves_neither_its_work_nor_its_error() {
    for fails in [false, true] {
        let database = Database::with_cast().await;
        let (db, mut observer) = (single(&database).await, database.connect().await);
        let mut blocker = database.connect().await;
        sqlx::raw_sql("BEGIN; LOCK orgs").execute(&mut blocker).await.unwrap();
        let is_stuck = "wait_event_type = 'Lock'";
        tokio::select! {
            _ = async { db.directory(None).await?.insert_org("initech", "Initech").await } => {
                panic!("the lock did not hold the insert up");
            }
            () = eventually("a wait", async || others(&mut observer, "*", is_stuck).await == 1) => {}
        }
        if fails {
            assert_eq!(others(&mut observer, "pg_cancel_backend(pid)", is_stuck).await, 1);
        }
        drop(blocker);
        assert!(!has_org(&db, "initech").await);
        assert!(has_org(&db, "acme").await);
    }
}

#[tokio::test]
async fn a_connection_that_broke_fails_one_user_at_most() {
    let database = Database::with_cast().await;
    let (db, mut observer) = (single(&database).await, database.connect().await);
    db.ping().await.unwrap();
    assert!(others(&mut observer, "pg_terminate_backend(pid, 10000)", "true").await > 0);
    assert!(db.now().await.err().is_none_or(|fault| fault.is_unavailable()));
    assert!(has_org(&db, "acme").await);
}
