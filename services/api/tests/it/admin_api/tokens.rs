use std::time::Duration;

use testkit::{Value, World, json};

use super::{acme, mutate, nodes, refusal, text};

fn create(arguments: &str) -> String {
    format!(
        r#"createToken(name: "child", {arguments}) {{ secret token {{ id org project expiresAt }} }}"#
    )
}

#[tokio::test]
async fn a_token_made_by_a_token_reaches_no_further_and_lasts_no_longer() {
    let world = World::new().await;
    let dana = world.script(&world.cast.dana.admin_token);
    let expiry = world.db().now().await.unwrap() + Duration::from_secs(3600);
    let narrow =
        format!(r#"scope: ADMIN, org: "acme", project: "ledger", expiresAt: "{expiry:?}""#);
    let parent = mutate(&dana, &create(&narrow)).await;
    let narrow = world.script(&text(&parent["secret"]));

    let child = mutate(&narrow, &create("scope: WRITE")).await;
    for field in ["org", "project", "expiresAt"] {
        assert_eq!(child["token"][field], parent["token"][field]);
    }
    for (arguments, code) in [
        (r#"org: "acme""#, "FORBIDDEN"),
        (r#"org: "acme", project: "web""#, "NOT_FOUND"),
        (r#"org: "globex""#, "NOT_FOUND"),
        (r#"expiresAt: "2999-01-01T00:00:00Z""#, "FORBIDDEN"),
        (r#"expiresAt: "2001-01-01T00:00:00Z""#, "INVALID"),
        (r#"project: "ledger""#, "INVALID"),
    ] {
        assert_eq!(refusal(&narrow, &create(arguments)).await, code, "{arguments}");
    }
    for wider in [
        r#"createOrganization(name: "Mine") { id }"#,
        r#"deleteProject(org: "acme", project: "web")"#,
        r#"suspendOrganization(org: "globex") { id }"#,
    ] {
        assert_eq!(refusal(&narrow, wider).await, "FORBIDDEN");
    }
    let seen = narrow.data("{ viewer { tokens { nodes { project } } } }").await;
    assert_eq!(nodes(&seen["viewer"]["tokens"], "project"), ["ledger", "ledger"]);

    let child = world.script(&text(&child["secret"]));
    child.get("items").await.ok();
    world.advance(Duration::from_secs(3601)).await;
    assert_eq!(child.get("items").await.status, 401);
}

#[tokio::test]
async fn an_admin_takes_only_their_own_org_away_from_a_token_and_its_children() {
    let world = World::new().await;
    let [dana, sam] = [&world.cast.dana, &world.cast.sam].map(|it| world.script(&it.admin_token));
    mutate(&sam, r#"createOrganization(name: "Side") { id }"#).await;
    mutate(&sam, r#"createProject(org: "side", name: "Hobby") { id }"#).await;
    let private = mutate(&sam, &create(r#"org: "side""#)).await;
    let wide = mutate(&sam, &create("scope: ADMIN")).await;
    let at_work = mutate(&sam, &create(r#"org: "acme""#)).await;
    let revoke = |made: &Value| format!(r#"revokeToken(org: "acme", id: {})"#, made["token"]["id"]);

    let listed = nodes(&acme(&dana, "tokens { nodes { id } }").await, "id");
    assert!(
        listed.contains(&text(&wide["token"]["id"]))
            && !listed.contains(&text(&private["token"]["id"]))
    );
    assert_eq!(refusal(&dana, &revoke(&private)).await, "NOT_FOUND");
    mutate(&dana, &revoke(&wide)).await;

    let wide = world.script(&text(&wide["secret"]));
    let child = world.script(&text(&mutate(&wide, &create("scope: READ")).await["secret"]));
    let revoke_own = format!("revokeToken(id: {})", at_work["token"]["id"]);
    assert_eq!(refusal(&wide, &revoke_own).await, "NOT_FOUND");
    for script in [wide, child] {
        let projects = script.get("/api/v1/projects").await.ok()["projects"].take();
        assert_eq!((&projects[0]["path"], &projects[1]), (&json!("side/hobby"), &json!(null)));
    }
}

#[tokio::test]
async fn dead_tokens_do_not_count_against_the_limit_and_are_swept() {
    let world = World::new().await;
    let (dana, mut db) =
        (world.script(&world.cast.dana.admin_token), world.database.connect().await);
    let revoked = mutate(&dana, &create("scope: READ")).await;
    mutate(&dana, &format!("revokeToken(id: {})", revoked["token"]["id"])).await;
    let hourly = "INSERT INTO credentials (person_id, kind, name, digest, scope, expires_at)
                  SELECT id, 'token', 'hourly', int4send(n), 'read', clock() + interval '1 hour'
                  FROM people, generate_series(1, 500) n WHERE name = 'Dana'";
    sqlx::query(hourly).execute(&mut db).await.unwrap();
    assert_eq!(refusal(&dana, &create("scope: READ")).await, "LIMIT_REACHED");

    world.advance(Duration::from_secs(31 * 24 * 3600)).await;
    mutate(&dana, &create("scope: READ")).await;
    world.db().delete_expired().await.unwrap();
    let kept = sqlx::query_scalar("SELECT name FROM credentials WHERE name <> 'command line'");
    let kept: Vec<String> = kept.fetch_all(&mut db).await.unwrap();
    assert_eq!(kept, ["child"]);
}
