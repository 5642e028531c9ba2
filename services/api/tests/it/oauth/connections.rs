use accounts::{Caller, NewUser, OrgRole};
use testkit::{Member, World, json, soon};

use super::app::{ALLOW, App, agent, works};

async fn admin(world: &World, member: &Member) -> Caller {
    world.accounts().authenticate(&member.admin_token, None, None).await.unwrap().unwrap().0
}

#[tokio::test]
async fn revoking_on_one_node_ends_a_wait_on_the_other_and_frees_the_claim() {
    let world = World::with().nodes(2).redis().flags(["--poll=600"]).start().await;
    let app = App::new(&world).await;
    let tokens = app.connect(&world.cast.dana, &[], ALLOW).await;
    let planner = agent(&world, &tokens);
    let key = planner.add("Held").await;
    planner.ok("claim", json!({ "key": key })).await;
    // In a session of its own, to which the lapse of that claim is no news.
    let waiter = agent(&world, &tokens);
    waiter.ok("list", json!({})).await;

    let revoke = async {
        testkit::eventually("a wait", async || !world.nodes[1].services().bus.watched().is_empty())
            .await;
        app.send(0, "revoke", &[("token", tokens.text("access_token"))]).await
    };
    let wait = waiter.refused("news", json!({ "wait": 50 }));
    let (revoked, ended) = soon("the wait's end", async { tokio::join!(revoke, wait) }).await;
    assert_eq!(revoked.status, 200);
    ended.says("access to this project has ended");
    assert!(!works(&world, &tokens).await);
    app.refresh(1, &tokens).await.is_error(400, "invalid_grant");
    world.agent("claude").ok("claim", json!({ "key": key })).await;
    assert_eq!(app.send(0, "revoke", &[("token", "unknown")]).await.status, 200);
}

#[tokio::test]
async fn an_api_token_is_not_said_to_be_revoked_while_it_goes_on_working() {
    let world = World::new().await;
    let (app, token) = (App::new(&world).await, world.cast.dana.token.as_str());
    app.send(0, "revoke", &[("token", token)]).await.is_error(400, "unsupported_token_type");
    world.script(token).get("items").await.ok();
}

#[tokio::test]
async fn people_see_and_revoke_only_their_own_connections() {
    let world = World::new().await;
    let (accounts, app) = (world.accounts(), App::new(&world).await);
    let tokens = app.connect(&world.cast.dana, &[], ALLOW).await;
    let (dana, noor) =
        (admin(&world, &world.cast.dana).await, admin(&world, &world.cast.noor).await);
    let [connection] = &world.grants().connections(&dana).await.unwrap()[..] else {
        panic!("not one")
    };
    assert_eq!((connection.name.as_str(), &connection.projects), ("Planner", &None));
    let me = world.script(tokens.text("access_token")).get("/api/v1/me").await.ok();
    assert_eq!(me["credential"]["kind"], "connection");

    let globex = accounts.org(&noor, "globex").await.unwrap();
    assert!(world.grants().connections(&noor).await.unwrap().is_empty());
    assert!(world.grants().org_connections(&globex).await.unwrap().is_empty());
    assert!(world.grants().revoke_connection(&noor, connection.id).await.is_err());
    assert!(world.grants().revoke_org_connection(&globex, connection.id).await.is_err());
    let as_member = accounts.org(&admin(&world, &world.cast.kim).await, "acme").await.unwrap();
    assert!(world.grants().org_connections(&as_member).await.is_err());
    assert!(world.grants().revoke_org_connection(&as_member, connection.id).await.is_err());
    assert!(works(&world, &tokens).await);

    world.grants().revoke_connection(&dana, connection.id).await.unwrap();
    assert!(!works(&world, &tokens).await);
    assert!(world.grants().connections(&dana).await.unwrap().is_empty());
}

#[tokio::test]
async fn an_admin_takes_away_only_their_own_org() {
    let world = World::new().await;
    let (accounts, dana) = (world.accounts(), &world.cast.dana);
    let guest = NewUser {
        email: dana.email,
        name: dana.name,
        org: "globex",
        role: OrgRole::Admin,
        password_hash: None,
    };
    accounts.add_user(guest).await.unwrap();
    let both = [
        ("decision", "allow"),
        ("reach", "some"),
        ("project", "acme/ledger"),
        ("project", "globex/vault"),
    ];
    let tokens = App::new(&world).await.connect(dana, &[], &both).await;

    let globex = accounts.org(&admin(&world, &world.cast.noor).await, "globex").await.unwrap();
    let [connection] = &world.grants().org_connections(&globex).await.unwrap()[..] else {
        panic!("not one")
    };
    assert_eq!(connection.projects, Some(vec!["globex/vault".to_owned()]));
    world.grants().revoke_org_connection(&globex, connection.id).await.unwrap();
    agent(&world, &tokens)
        .at("/mcp")
        .ok("projects", json!({}))
        .await
        .says("acme/ledger")
        .omits("vault");

    let acme = accounts.org(&admin(&world, &world.cast.sam).await, "acme").await.unwrap();
    world.grants().revoke_org_connection(&acme, connection.id).await.unwrap();
    assert!(!works(&world, &tokens).await);
}
