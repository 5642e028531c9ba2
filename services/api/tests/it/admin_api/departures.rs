//! The claims and items of someone who loses a project.

use sqlx::{AssertSqlSafe, Connection};
use testkit::{Answer, Script, World, eventually, json};

use super::{id_of, mutate, text};
use crate::oauth::app::Browser;

const MIGRATION: &str = include_str!("../../../../../migrations/0012_leaving.sql");

/// Every way to lose the right to change `acme/ledger`, for an editor with the id `$ID`.
const LOSSES: [&str; 4] = [
    r#"removeMember(org: "acme", member: "$ID")"#,
    r#"removeProjectMember(org: "acme", project: "ledger", member: "$ID") { slug }"#,
    r#"setProjectMember(org: "acme", project: "ledger", member: "$ID", role: VIEWER) { slug }"#,
    r#"revokeToken(org: "acme", id: "$TOKEN")"#,
];

/// Makes Kim an editor, and gives her id.
async fn seat_kim(world: &World) -> String {
    let id = id_of(world, &world.cast.kim.token).await;
    let put = format!(
        r#"setProjectMember(org: "acme", project: "ledger", member: "{id}", role: EDITOR) {{ slug }}"#
    );
    mutate(&world.script(&world.cast.dana.admin_token), &put).await;
    id
}

async fn waiting_for_locks(world: &World) -> i64 {
    let count = sqlx::query_scalar(
        "SELECT count(*) FROM pg_stat_activity
         WHERE datname = current_database() AND wait_event_type = 'Lock'",
    );
    count.fetch_one(&mut world.database.connect().await).await.unwrap()
}

/// Lets in a claim and a loss, queues them in order for the project's lock, and gives the claim's answer.
async fn race(world: &World, claimer: &Script, loss: &str, claims_first: bool) -> Answer {
    let dana = world.script(&world.cast.dana.admin_token);
    let mut db = world.database.connect().await;
    let mut holder = db.begin().await.unwrap();
    // Only this project's: with another's held too, the loss might queue there, and be overtaken.
    let lock = sqlx::query("SELECT FROM heads WHERE project_id = $1 FOR NO KEY UPDATE");
    lock.bind(world.cast.ledger.id.0).execute(&mut *holder).await.unwrap();
    let queued = async |count| {
        eventually("a wait", async || waiting_for_locks(world).await >= count).await;
    };
    let (claim, ..) = tokio::join!(
        async {
            queued(i64::from(!claims_first)).await;
            claimer.post("claim", json!({})).await
        },
        async {
            queued(i64::from(claims_first)).await;
            mutate(&dana, loss).await
        },
        async {
            queued(2).await;
            holder.commit().await.unwrap();
        },
    );
    claim
}

#[tokio::test]
async fn no_claim_outlasts_the_right_to_make_it_whichever_reaches_the_project_first() {
    for (loss, claims_first) in LOSSES.into_iter().flat_map(|loss| [(loss, true), (loss, false)]) {
        let world = World::new().await;
        let (dana, id) = (world.script(&world.cast.dana.admin_token), seat_kim(&world).await);
        let create = r#"createToken(name: "agent") { secret token { id } }"#;
        let token = mutate(&world.script(&world.cast.kim.admin_token), create).await;
        let loss = loss.replace("$ID", &id).replace("$TOKEN", &text(&token["token"]["id"]));
        let (kim, key) = (world.script(&text(&token["secret"])), dana.add("Wanted").await);

        let claim = race(&world, &kim, &loss, claims_first).await;
        assert!([200, 403].contains(&claim.status), "{loss}: {claim:?}");
        let item = dana.get(&format!("items/{key}")).await.ok();
        assert!(item["claim"].is_null() && item["ready"] == true, "{loss}: {item}");
    }
}

#[tokio::test]
async fn a_service_account_that_is_removed_during_its_call_is_refused() {
    let world = World::new().await;
    let dana = world.script(&world.cast.dana.admin_token);
    let add = r#"addServiceAccount(org: "acme", name: "CI", role: ADMIN) { id }"#;
    let id = text(&mutate(&dana, add).await["id"]);
    let create =
        format!(r#"createToken(name: "job", org: "acme", serviceAccount: "{id}") {{ secret }}"#);
    let job = world.script(&text(&mutate(&dana, &create).await["secret"]));
    dana.add("Wanted").await;
    let claim = race(&world, &job, &LOSSES[0].replace("$ID", &id), false).await;
    assert_eq!(claim.outcome(), (403, "read_only"));
}

#[tokio::test]
async fn their_tasks_become_anyones_and_their_questions_an_owners() {
    for loss in &LOSSES[..2] {
        let world = World::new().await;
        let (claude, id) = (world.agent("claude"), seat_kim(&world).await);
        let add = async |new| claude.ok("add", new).await.key();
        let task = add(json!({ "title": "Hers", "fields": { "for": "Kim" } })).await;
        let part = add(json!({ "title": "Part of it", "parent": task })).await;
        let done = add(json!({ "title": "Finished", "fields": { "for": "Kim" } })).await;
        let sams = add(json!({ "title": "His", "fields": { "for": "Sam" } })).await;
        claude.ok("tick", json!({ "key": done, "force": true })).await;
        let kims = world.agent("codex").with_token(&world.cast.kim.token);
        kims.ok("add", json!({ "kind": "question", "title": "Which bank?" })).await;
        claude.refused("claim", json!({ "key": part })).await;

        mutate(&world.script(&world.cast.dana.admin_token), &loss.replace("$ID", &id)).await;
        let found = |status| json!({ "fields": { "for": "kim" }, "status": status });
        claude.ok("list", found("open")).await.says("Hers").says("was-for");
        claude.ok("list", found("done")).await.says("Finished");
        claude.ok("claim", json!({ "key": part })).await;
        claude.refused("claim", json!({ "key": sams })).await;
        let needs_dana = Browser::of(&world, &world.cast.dana).await.page("/p/acme/ledger").await;
        assert!(needs_dana.contains("Which bank?"), "{needs_dana}");
        claude.ok("list", json!({ "fields": { "for": "Dana" } })).await.says("Which bank?");
    }
}

#[tokio::test]
async fn the_migration_frees_the_tasks_of_those_who_left_before_it() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let key = claude.ok("add", json!({ "title": "His", "fields": { "for": "Sam" } })).await.key();
    let leave = "SET session_replication_role = replica;
                 DELETE FROM members WHERE person_id = (SELECT id FROM people WHERE name = 'Sam')";
    sqlx::raw_sql(leave).execute(&mut world.database.connect().await).await.unwrap();
    claude.refused("claim", json!({ "key": key })).await;

    let backfill = &MIGRATION[MIGRATION.find("DO $$").unwrap()..];
    let sql = AssertSqlSafe(format!("SET ROLE crewlist_confined; {backfill}"));
    sqlx::raw_sql(sql).execute(&mut world.database.connect().await).await.unwrap();
    claude.ok("claim", json!({ "key": key })).await;
}
