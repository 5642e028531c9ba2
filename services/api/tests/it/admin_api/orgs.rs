use accounts::{Error, Refusal};
use sqlx::AssertSqlSafe;
use testkit::{Installation, Member, SECRET_KEY, World, json};

use super::{acme, id_of, mutate, nodes, refusal};

/// The tables that still hold a row of the org.
async fn tables_holding(world: &World, org: lists::OrgId) -> Vec<String> {
    let mut db = world.database.connect().await;
    let tables = "SELECT table_name::text FROM information_schema.columns
                  WHERE column_name = 'org_id' AND table_schema = current_schema() ORDER BY 1";
    let mut holding = Vec::new();
    for table in sqlx::query_scalar::<_, String>(tables).fetch_all(&mut db).await.unwrap() {
        let any = format!("SELECT EXISTS (SELECT FROM {table} WHERE org_id = {org})");
        if sqlx::query_scalar(AssertSqlSafe(any)).fetch_one(&mut db).await.unwrap() {
            holding.push(table);
        }
    }
    holding
}

async fn delete_account(world: &World, member: &Member) -> Result<(), Error> {
    let accounts = world.accounts();
    let login = world.login(member).await;
    let (caller, _) =
        accounts.authenticate_login(login.cookie.expose(), None, None).await.unwrap().unwrap();
    accounts.delete_account(&caller).await
}

#[tokio::test]
async fn deleting_an_org_leaves_no_row_of_it_and_touches_no_other() {
    let world = World::with().flags(["--allow-private-urls"]).start().await;
    let dana = world.script(&world.cast.dana.admin_token);
    let hook =
        format!(r#"createWebhook(org: "acme", url: "{}") {{ secret }}"#, world.url("/nowhere"));
    mutate(&dana, &hook).await;
    mutate(&dana, r#"addServiceAccount(org: "acme", name: "CI") { id }"#).await;
    let item = json!({ "title": "Private", "section": "Now", "body": "A note" });
    dana.with("idempotency-key", "k").post("items", item).await.ok();
    dana.post("claim", json!({})).await.ok();
    acme(&dana, "usage { totalCount }").await;
    world.outsider("codex").add("Theirs").await;
    let (ours, theirs) = (world.cast.ledger.org, world.cast.vault.org);
    let before = tables_holding(&world, theirs).await;
    assert!(tables_holding(&world, ours).await.len() > 12);

    mutate(&dana, r#"deleteOrganization(org: "acme")"#).await;
    assert_eq!(tables_holding(&world, ours).await, [""; 0]);
    let after = tables_holding(&world, theirs).await;
    assert!(before.iter().all(|table| after.contains(table)));
    assert_eq!(dana.get("items").await.status, 404);
}

#[tokio::test]
async fn deleting_an_account_frees_its_claims_and_leaves_no_org_without_an_owner() {
    let world = World::new().await;
    let (cast, sam) = (&world.cast, world.script(&world.cast.sam.token));
    let key = sam.add("Held").await;
    sam.post("claim", json!({})).await.ok();

    assert!(matches!(
        delete_account(&world, &cast.dana).await,
        Err(Error::Refused(Refusal::LastOwner(_)))
    ));
    delete_account(&world, &cast.sam).await.unwrap();
    assert_eq!(sam.get("/api/v1/me").await.status, 401);
    world.agent("claude").ok("claim", json!({ "key": key })).await;
    let log =
        acme(&world.script(&cast.dana.admin_token), "auditLog(first: 1) { nodes { action } }")
            .await;
    assert_eq!(nodes(&log, "action"), ["account.delete"]);

    delete_account(&world, &cast.noor).await.unwrap();
    assert_eq!(tables_holding(&world, cast.vault.org).await, [""; 0]);
}

#[tokio::test]
async fn the_operator_limits_and_suspends_an_org_without_seeing_into_it() {
    let world = World::new().await;
    let [operator, noor] =
        [&world.cast.dana, &world.cast.noor].map(|it| world.script(&it.admin_token));
    let all = operator.data("{ organizations { nodes { slug } } }").await;
    assert_eq!(nodes(&all["organizations"], "slug"), ["acme", "globex"]);
    assert_eq!(
        operator.graphql(r#"{ organization(slug: "globex") { id } }"#).await.code(),
        "NOT_FOUND"
    );

    assert_eq!(
        refusal(&operator, r#"setLimits(org: "globex", members: -1) { id }"#).await,
        "INVALID"
    );
    mutate(&operator, r#"setLimits(org: "globex", projects: 1, members: 1) { id }"#).await;
    for one_more in [
        r#"createProject(org: "globex", name: "Two")"#,
        r#"addServiceAccount(org: "globex", name: "CI")"#,
        r#"inviteMember(org: "globex", email: "lee@globex.test")"#,
    ] {
        assert_eq!(refusal(&noor, &format!("{one_more} {{ id }}")).await, "LIMIT_REACHED");
    }

    let items = "/api/v1/projects/globex/vault/items";
    mutate(&operator, r#"suspendOrganization(org: "globex") { id }"#).await;
    assert_eq!(noor.get(items).await.status, 404);
    assert_eq!(noor.get("/api/v1/orgs/globex/export").await.status, 403);
    assert_eq!(
        refusal(&noor, r#"createProject(org: "globex", name: "New") { id }"#).await,
        "FORBIDDEN"
    );
    assert_eq!(
        refusal(&noor, r#"renameOrganization(org: "globex", name: "New") { id }"#).await,
        "FORBIDDEN"
    );
    mutate(&operator, r#"suspendOrganization(org: "globex", suspended: false) { id }"#).await;
    noor.get(items).await.ok();
}

#[tokio::test]
async fn the_operator_hands_over_to_someone_else() {
    let world = World::new().await;
    let (dana, sam) = (&world.cast.dana, &world.cast.sam);
    let installation = Installation::new(env!("CARGO_BIN_EXE_crewlist-server"))
        .with("DATABASE_URL", &world.database.url())
        .with("CREWLIST_SECRET_KEY", SECRET_KEY);
    installation.ok(&["admin", "set-operator", "--email", sam.email]).await;
    installation.ok(&["admin", "set-operator", "--email", dana.email, "--remove"]).await;

    let limit = r#"setLimits(org: "globex", members: 5) { id }"#;
    mutate(&world.script(&sam.admin_token), limit).await;
    assert_eq!(refusal(&world.script(&dana.admin_token), limit).await, "FORBIDDEN");
}

#[tokio::test]
async fn a_project_is_renamed_archived_shared_and_deleted() {
    let world = World::new().await;
    let (sam, kim) =
        (world.script(&world.cast.sam.admin_token), world.script(&world.cast.kim.token));
    let ledger =
        |field: &str, rest: &str| format!(r#"{field}(org: "acme", project: "ledger"{rest}"#);
    let member = format!(r#", member: "{}""#, id_of(&world, &world.cast.kim.token).await);
    let write = async || kim.post("items", json!({ "title": "Task" })).await.status;

    assert_eq!(
        refusal(&sam, &ledger("renameProject", r#", name: "WEB") { id }"#)).await,
        "NAME_TAKEN"
    );
    let renamed = mutate(&sam, &ledger("renameProject", r#", name: "Books") { slug name }"#)).await;
    assert_eq!(renamed, json!({ "slug": "ledger", "name": "Books" }));
    for (mutation, status) in [
        (ledger("setProjectMember", &format!("{member}, role: VIEWER) {{ id }}")), 403),
        (ledger("setProjectMember", &format!("{member}, role: EDITOR) {{ id }}")), 201),
        (ledger("archiveProject", ") { id }"), 403),
        (ledger("archiveProject", ", archived: false) { id }"), 201),
        (ledger("removeProjectMember", &format!("{member}) {{ id }}")), 404),
    ] {
        mutate(&sam, &mutation).await;
        assert_eq!(write().await, status, "{mutation}");
    }
    mutate(&sam, &ledger("deleteProject", ")")).await;
    mutate(&sam, r#"createProject(org: "acme", name: "Ledger") { id }"#).await;
    assert_eq!(sam.get("items").await.ok()["items"], json!([]));
}
