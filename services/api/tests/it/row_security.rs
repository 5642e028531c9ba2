//! Row-level security backs up the checks in code, whichever role `DATABASE_URL` names.

use accounts::{NewUser, OrgRole, Scope};
use lists::OrgId;
use sqlx::AssertSqlSafe;
use testkit::{Agent, Database, World, json};

/// Tables that belong to no org, and so have no `org_id`. A new one has to be named here.
const GLOBAL: &[&str] = &[
    "_sqlx_migrations",
    "calendar_feeds",
    "channels",
    "credentials",
    "device_codes",
    "grants",
    "identities",
    "installation",
    "links",
    "notice_settings",
    "oauth_clients",
    "orgs",
    "passkeys",
    "people",
    "recovery_codes",
    "refresh_tokens",
    "sessions",
    "signing_keys",
    "slack_codes",
    "submissions",
    "throttles",
    "totp_keys",
    "transports",
];

/// What is wrong with the schema, by Postgres's own catalogue.
async fn gaps(database: &Database) -> Vec<String> {
    sqlx::query_scalar(
        "SELECT relname || ': ' || gap FROM pg_class c,
         LATERAL (SELECT EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attname = 'org_id')) t (has_org),
         LATERAL (SELECT CASE
             WHEN relkind = 'm' THEN 'a materialised view has no row-level security'
             WHEN relkind = 'v' THEN CASE WHEN NOT coalesce(reloptions @> '{security_invoker=true}', false)
                                          THEN 'a view needs security_invoker=true' END
             WHEN NOT has_org THEN CASE WHEN relname <> ALL ($1) THEN 'no org_id, and not named as global' END
             WHEN NOT (relrowsecurity AND relforcerowsecurity) THEN 'row-level security is not forced'
         END) g (gap)
         WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p', 'v', 'm') AND gap IS NOT NULL
         ORDER BY 1",
    )
    .bind(GLOBAL)
    .fetch_all(&mut database.connect().await)
    .await
    .unwrap()
}

#[tokio::test]
async fn every_tenant_table_has_it_and_one_without_is_noticed() {
    let database = Database::with_cast().await;
    assert_eq!(gaps(&database).await, [""; 0]);

    let careless = "CREATE TABLE a (org_id bigint); CREATE TABLE b (project_id bigint);
                    CREATE VIEW c AS SELECT * FROM items; ALTER TABLE notes NO FORCE ROW LEVEL SECURITY";
    sqlx::raw_sql(careless).execute(&mut database.connect().await).await.unwrap();
    assert_eq!(gaps(&database).await.len(), 4);
}

/// An org with an item, and an agent of its owner's.
async fn tenant(world: &World, org: &str) -> (OrgId, Agent) {
    let (accounts, email) = (world.accounts(), format!("owner@{org}.test"));
    let owner =
        NewUser { email: &email, name: org, org, role: OrgRole::Owner, password_hash: None };
    accounts.add_user(owner).await.unwrap();
    let project = accounts.add_project(org, "Work").await.unwrap();
    let token = accounts.add_token(&email, Scope::Write, None).await.unwrap();
    let agent = Agent::new(&world.http, &world.url("/mcp"), token.expose(), "claude");
    let add = json!({ "title": "Dark theme", "body": "A note", "section": "Later" });
    agent.with_header("idempotency-key", "first").ok("add", add).await;
    (project.org, agent)
}

/// A trigger runs as the server's own transaction does, so it sees what a query that forgot its
/// `WHERE` would see.
async fn a_real_call_can_reach_only_its_own_org(database: Database) {
    let world = World::with().database(database).start().await;
    let (own, agent) = tenant(&world, "acme").await;
    let (other, _) = tenant(&world, "globex").await;
    let spy = format!(
        "CREATE TABLE seen (tenant_table text, org bigint);
         GRANT ALL ON seen TO public;
         CREATE FUNCTION spy() RETURNS trigger LANGUAGE plpgsql AS $$
         DECLARE name text;
         BEGIN
             FOR name IN SELECT attrelid::regclass FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
                         WHERE attname = 'org_id' AND relkind = 'r' LOOP
                 EXECUTE format('INSERT INTO seen SELECT %L, org_id FROM %s', name, name);
             END LOOP;
             UPDATE items SET title = 'Overwritten' WHERE org_id = {other};
             BEGIN
                 INSERT INTO dependents VALUES ({other}, 1, 1, 1);
                 INSERT INTO seen VALUES ('a row written for', {other});
             EXCEPTION WHEN insufficient_privilege THEN NULL;
             END;
             RETURN NULL;
         END $$;
         CREATE TRIGGER spy AFTER INSERT ON events EXECUTE FUNCTION spy()"
    );
    let mut superuser = world.database.connect().await;
    sqlx::raw_sql(AssertSqlSafe(spy)).execute(&mut superuser).await.unwrap();
    agent.add("Light theme").await;

    let seen = sqlx::query_as("SELECT DISTINCT * FROM seen");
    let seen: Vec<(String, i64)> = seen.fetch_all(&mut superuser).await.unwrap();
    assert!(seen.contains(&("notes".into(), own.0)), "{seen:?}");
    assert!(seen.iter().all(|(_, org)| *org == own.0), "{seen:?}");
    let overwritten = sqlx::query("SELECT FROM items WHERE title = 'Overwritten'");
    assert!(overwritten.fetch_all(&mut superuser).await.unwrap().is_empty());
}

#[tokio::test]
async fn it_binds_a_superuser() {
    a_real_call_can_reach_only_its_own_org(Database::blank().await).await;
}

#[tokio::test]
async fn it_binds_a_plain_owner() {
    a_real_call_can_reach_only_its_own_org(Database::with_plain_owner("").await).await;
}
