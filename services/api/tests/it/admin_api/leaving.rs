//! What an admin or a token made, when they go.

use futures::future::join_all;
use sqlx::AssertSqlSafe;
use testkit::{Installation, SECRET_KEY, Script, Value, World, json};

use super::{acme, id_of, mutate, nodes, refusal, text};
use crate::oauth::app::Browser;

const MIGRATION: &str = include_str!("../../../../../migrations/0012_leaving.sql");

struct Token {
    id: String,
    script: Script,
}

impl Token {
    async fn made_by(world: &World, maker: &Script, arguments: &str) -> Self {
        let create = format!("createToken(scope: ADMIN, {arguments}) {{ secret token {{ id }} }}");
        let made = mutate(maker, &create).await;
        Self { id: text(&made["token"]["id"]), script: world.script(&text(&made["secret"])) }
    }

    async fn works(&self) -> bool {
        self.script.get("items").await.status == 200
    }
}

/// Sam's token `parent` has made a token of his own and one of a service account, which in turn
/// has made a token, a webhook and an invitation.
struct Scene {
    world: World,
    dana: Script,
    sam: String,
    parent: Token,
    child: Token,
    deploy: Token,
    spare: Token,
}

impl Scene {
    async fn new() -> Self {
        let world = World::with().flags(["--allow-private-urls"]).start().await;
        let dana = world.script(&world.cast.dana.admin_token);
        let add = r#"addServiceAccount(org: "acme", name: "CI", role: ADMIN) { id }"#;
        let ci = mutate(&dana, add).await["id"].take();
        let sams = world.script(&world.cast.sam.admin_token);
        let parent = Token::made_by(&world, &sams, r#"name: "parent""#).await;
        let child = Token::made_by(&world, &parent.script, r#"name: "child""#).await;
        let for_ci = format!(r#"name: "deploy", org: "acme", serviceAccount: {ci}"#);
        let deploy = Token::made_by(&world, &parent.script, &for_ci).await;
        let spare = Token::made_by(&world, &deploy.script, r#"name: "spare""#).await;
        let hook =
            format!(r#"createWebhook(org: "acme", url: "{}") {{ secret }}"#, world.url("/no"));
        mutate(&deploy.script, &hook).await;
        mutate(&dana, &hook).await;
        mutate(&deploy.script, r#"inviteMember(org: "acme", email: "sam@home.test") { id }"#).await;
        let sam = id_of(&world, &world.cast.sam.token).await;
        Self { world, dana, sam, parent, child, deploy, spare }
    }

    /// Which of `deploy`, `spare`, the webhook and the invitation are open.
    async fn open(&self) -> [bool; 4] {
        let webhooks = acme(&self.dana, "webhooks { nodes { enabled } }").await;
        assert_eq!(webhooks["nodes"][1]["enabled"], true, "Dana's own");
        let invitations = acme(&self.dana, "invitations { totalCount }").await;
        [
            self.deploy.works().await,
            self.spare.works().await,
            webhooks["nodes"][0]["enabled"] == true,
            invitations["totalCount"] == 1,
        ]
    }

    async fn listed(&self, field: &str) -> Vec<String> {
        let field = format!("{field} {{ nodes {{ description }} }}");
        nodes(&acme(&self.dana, &field).await, "description")
    }

    fn removal(&self, arguments: &str) -> String {
        format!(r#"removeMember(org: "acme", member: "{}" {arguments})"#, self.sam)
    }

    fn revocation(&self, arguments: &str) -> String {
        format!(r#"revokeToken(id: "{}" {arguments})"#, self.parent.id)
    }

    fn sams_own(&self) -> Script {
        self.world.script(&self.world.cast.sam.admin_token)
    }
}

const SAMS: [&str; 4] = [
    r#"Token "deploy" of CI in acme"#,
    r#"Token "spare" of CI in acme"#,
    "Webhook of acme to 127.0.0.1",
    "Invitation of sam@home.test to acme",
];

#[tokio::test]
async fn removal_lists_what_an_admin_made_and_pauses_it_until_it_is_switched_on() {
    let scene = Scene::new().await;
    assert_eq!(scene.listed(&format!(r#"madeBy(member: "{}")"#, scene.sam)).await, SAMS);
    mutate(&scene.dana, &scene.removal("")).await;
    assert_eq!(scene.open().await, [false; 4]);
    assert_eq!(scene.deploy.script.get("/api/v1/me").await.status, 401);
    assert_eq!(
        nodes(&acme(&scene.dana, "auditLog(first: 5) { nodes { action } }").await, "action"),
        ["member.remove", "invitation.revoke", "webhook.disable", "token.pause", "token.pause"]
    );
    let tokens = acme(&scene.dana, "tokens { nodes { name pausedReason } }").await;
    let paused =
        json!({ "name": "deploy", "pausedReason": "Sam, who made it, is no longer a member." });
    assert!(tokens["nodes"].as_array().unwrap().contains(&paused), "{tokens}");

    let resume =
        |token: &Token| format!(r#"resumeToken(org: "acme", id: "{}") {{ id }}"#, token.id);
    mutate(&scene.dana, &resume(&scene.deploy)).await;
    mutate(&scene.dana, &format!(r#"revokeToken(org: "acme", id: "{}")"#, scene.spare.id)).await;
    assert_eq!(refusal(&scene.dana, &resume(&scene.spare)).await, "NOT_FOUND");
    assert_eq!(scene.open().await, [true, false, false, false]);
}

#[tokio::test]
async fn the_remover_may_keep_it_and_the_leaver_may_not() {
    let scene = Scene::new().await;
    assert_eq!(refusal(&scene.sams_own(), &scene.removal("keep: true")).await, "FORBIDDEN");
    mutate(&scene.dana, &scene.removal("keep: true")).await;
    assert_eq!(scene.open().await, [true, true, true, false]);
}

#[tokio::test]
async fn demotion_leaving_and_deleting_the_account_close_the_same() {
    let scene = Scene::new().await;
    let demote =
        format!(r#"setMemberRole(org: "acme", member: "{}", role: MEMBER) {{ id }}"#, scene.sam);
    mutate(&scene.dana, &demote).await;
    assert_eq!(scene.open().await, [false; 4]);

    for (path, form) in
        [("/o/acme/leave", ("", "")), ("/settings/delete", ("confirm", "sam@acme.test"))]
    {
        let scene = Scene::new().await;
        Browser::of(&scene.world, &scene.world.cast.sam).await.post(path, &[form]).await;
        assert_eq!(scene.open().await, [false; 4], "{path}");
    }
}

#[tokio::test]
async fn the_board_asks_what_to_keep() {
    let scene = Scene::new().await;
    let dana = Browser::of(&scene.world, &scene.world.cast.dana).await;
    let sam = Browser::of(&scene.world, &scene.world.cast.sam).await;
    for page in [
        dana.page(&format!("/o/acme/members?remove={}", scene.sam)).await,
        dana.page(&format!("/o/acme/access?revoke={}", scene.parent.id)).await,
        sam.page(&format!("/settings/tokens?revoke={}", scene.parent.id)).await,
        sam.page("/o/acme").await,
    ] {
        let page = page.replace("&quot;", "\"");
        assert!(SAMS.iter().all(|made| page.contains(made)), "{page}");
    }
    let kim = Browser::of(&scene.world, &scene.world.cast.kim).await;
    assert_eq!(kim.get(&format!("/o/acme/members?remove={}", scene.sam)).await.status(), 403);
    assert_eq!(
        kim.get(&format!("/settings/tokens?revoke={}", scene.parent.id)).await.status(),
        404
    );

    dana.post("/o/acme/members/remove", &[("id", &scene.sam), ("keep", &scene.deploy.id)]).await;
    assert_eq!(scene.open().await, [true, false, false, false]);
    assert!(dana.page("/o/acme/access").await.contains("Paused. Sam, who made it,"));
    dana.post("/o/acme/tokens/resume", &[("id", &scene.spare.id)]).await;
    assert!(scene.spare.works().await);
}

#[tokio::test]
async fn a_revoked_token_takes_all_that_it_made_unless_that_is_kept() {
    for (org, keep) in [("", false), (r#"org: "acme""#, false), ("", true)] {
        let scene = Scene::new().await;
        let listed = scene.listed(&format!(r#"madeWith(token: "{}")"#, scene.parent.id)).await;
        assert_eq!(listed, [&[r#"Token "child""#], &SAMS[..]].concat());
        let revoker = if org.is_empty() { scene.sams_own() } else { scene.dana.clone() };
        mutate(&revoker, &scene.revocation(if keep { "keep: true" } else { org })).await;
        assert!(!scene.parent.works().await);
        assert_eq!((scene.child.works().await, scene.open().await), (keep, [keep; 4]));
    }
}

#[tokio::test]
async fn a_rotation_keeps_what_the_token_made_and_hides_it_from_no_earlier_maker() {
    for by_itself in [true, false] {
        let scene = Scene::new().await;
        let revoker = if by_itself { &scene.parent } else { &scene.child };
        mutate(&revoker.script, &scene.revocation("")).await;
        assert_eq!((scene.child.works().await, scene.open().await), (true, [true; 4]));
        mutate(&scene.dana, &scene.removal("")).await;
        assert_eq!(scene.open().await, [false; 4]);
    }
    let scene = Scene::new().await;
    mutate(&scene.child.script, &scene.revocation("keep: false")).await;
    assert_eq!((scene.child.works().await, scene.open().await), (true, [false; 4]));
}

#[tokio::test]
async fn a_token_makes_none_that_escapes_its_revocation() {
    let scene = Scene::new().await;
    let mint = async || {
        let create = r#"mutation { createToken(name: "late") { secret } }"#;
        let mut secrets = Vec::new();
        while let Value::String(secret) =
            &scene.parent.script.graphql(create).await.body["data"]["createToken"]["secret"]
        {
            secrets.push(secret.clone());
        }
        secrets
    };
    let (sam, revocation) = (scene.sams_own(), scene.revocation(""));
    let (minted, _) = tokio::join!(join_all([mint(), mint(), mint()]), mutate(&sam, &revocation));
    for secret in minted.concat() {
        assert_eq!(scene.world.script(&secret).get("items").await.status, 401);
    }
}

#[tokio::test]
async fn the_migration_finds_makers_in_the_audit_log() {
    let scene = Scene::new().await;
    // The migration's last statement, on rows as they were, and under row-level security.
    let forget = ["credentials", "webhooks", "invitations"]
        .map(|table| format!("UPDATE {table} SET made_by = '{{}}', made_with = '{{}}';"));
    let backfill = &MIGRATION[MIGRATION.find("DO $$").unwrap()..];
    let sql = format!("{} SET ROLE crewlist_confined; {backfill}", forget.concat());
    let mut db = scene.world.database.connect().await;
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut db).await.unwrap();

    assert_eq!(scene.listed(&format!(r#"madeBy(member: "{}")"#, scene.sam)).await, SAMS);
    let listed = scene.listed(&format!(r#"madeWith(token: "{}")"#, scene.parent.id)).await;
    assert_eq!(listed, [&[r#"Token "child""#], &SAMS[..]].concat());
}

#[tokio::test]
async fn a_server_keeps_an_operator() {
    let world = World::new().await;
    let (dana, sam) = (&world.cast.dana, &world.cast.sam);
    let id = id_of(&world, &sam.token).await;
    let promote = format!(r#"setMemberRole(org: "acme", member: "{id}", role: OWNER) {{ id }}"#);
    mutate(&world.script(&dana.admin_token), &promote).await;
    let (browser, confirm) = (Browser::of(&world, dana).await, [("confirm", dana.email)]);
    let refused = browser.post("/settings/delete", &confirm).await;
    assert_eq!(refused.status(), 403);
    assert!(refused.text().await.unwrap().contains("only operator"));

    let operator = Installation::new(env!("CARGO_BIN_EXE_crewlist-server"))
        .with("DATABASE_URL", &world.database.url())
        .with("CREWLIST_SECRET_KEY", SECRET_KEY);
    let step_down = ["admin", "set-operator", "--email", dana.email, "--remove"];
    assert!(operator.fails(&step_down).await.contains("only operator"));
    operator.ok(&["admin", "set-operator", "--email", sam.email]).await;
    assert_eq!(browser.post("/settings/delete", &confirm).await.status(), 303);
    assert_eq!(world.script(&dana.token).get("/api/v1/me").await.status, 401);
}
