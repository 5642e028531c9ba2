//! Signatures are checked with the Standard Webhooks library, in `tests/apis`.

use std::time::Duration;

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use server::{Node, Settings};
use testkit::{SECRET_KEY, Script, Value, World, eventually, json, soon};
use tokio::{
    net::TcpListener,
    sync::{mpsc, oneshot},
};

use super::{acme, mutate, refusal, text};

const DAY: Duration = Duration::from_secs(24 * 3600);

/// A request that waits for the test to answer it.
struct Knock {
    id: String,
    body: Value,
    answer: oneshot::Sender<u16>,
}

pub struct Receiver {
    pub url: String,
    knocks: mpsc::UnboundedReceiver<Knock>,
}

impl Receiver {
    pub async fn start() -> Self {
        let (sender, knocks) = mpsc::unbounded_channel();
        let receive = async move |headers: HeaderMap, axum::Json(body): axum::Json<Value>| {
            let (answer, status) = oneshot::channel();
            let id = headers["webhook-id"].to_str().unwrap().to_owned();
            sender.send(Knock { id, body, answer }).ok();
            StatusCode::from_u16(status.await.unwrap_or(500)).unwrap()
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/hook", listener.local_addr().unwrap());
        tokio::spawn(
            axum::serve(listener, Router::new().route("/hook", post(receive))).into_future(),
        );
        Self { url, knocks }
    }

    async fn knock(&mut self) -> Knock {
        soon("a webhook", self.knocks.recv()).await.unwrap()
    }

    pub async fn answer(&mut self, status: u16) -> (String, Value) {
        let Knock { id, body, answer } = self.knock().await;
        answer.send(status).unwrap();
        (id, body)
    }
}

async fn set_up(arguments: &str) -> (World, Script, Receiver, String) {
    let world = World::with().flags(["--allow-private-urls"]).start().await;
    let (dana, receiver) = (world.script(&world.cast.dana.admin_token), Receiver::start().await);
    let create = format!(
        r#"createWebhook(org: "acme", url: "{}" {arguments}) {{ webhook {{ id }} }}"#,
        receiver.url
    );
    let id = text(&mutate(&dana, &create).await["webhook"]["id"]);
    (world, dana, receiver, id)
}

async fn webhook(script: &Script) -> Value {
    let fields =
        "enabled disabledReason failingSince deliveries { nodes { id state attempts status } }";
    acme(script, &format!("webhooks {{ nodes {{ {fields} }} }}")).await["nodes"][0].take()
}

async fn newest_delivery_is(script: &Script, state: &str, attempts: i32) {
    eventually("an attempt to be recorded", async || {
        let newest = webhook(script).await["deliveries"]["nodes"][0].take();
        newest["state"] == state && newest["attempts"] == attempts
    })
    .await;
}

#[tokio::test]
async fn a_delivery_outlives_a_failing_receiver_and_the_node_that_was_sending_it() {
    let (mut world, dana, mut receiver, _) = set_up("").await;
    dana.add("Export").await;
    let (id, body) = receiver.answer(503).await;
    insta::assert_snapshot!(world.redact(format!("{body:#}")));
    newest_delivery_is(&dana, "PENDING", 1).await;

    let unanswered = receiver.knock().await;
    let other = [
        format!("--database-url={}", world.database.url()),
        format!("--secret-key={SECRET_KEY}"),
        "--listen=127.0.0.1:0".into(),
        "--allow-private-urls".into(),
        format!("--public-url={}", world.accounts().public_url()),
    ];
    // The first node is dropped, which stops it as a crash would.
    world.nodes[0] = Node::start(&Settings::from_flags(other).unwrap()).await.unwrap();
    world.advance(Duration::from_secs(61)).await;
    assert_eq!((unanswered.id, receiver.answer(204).await), (id.clone(), (id, body)));
    let dana = world.script(&world.cast.dana.admin_token);
    newest_delivery_is(&dana, "DELIVERED", 2).await;
    assert_eq!(webhook(&dana).await["failingSince"], Value::Null);
}

#[tokio::test]
async fn after_days_of_failure_it_is_switched_off_visibly_and_can_be_revived() {
    let (world, dana, mut receiver, id) = set_up("").await;
    dana.add("Export").await;
    receiver.answer(500).await;
    newest_delivery_is(&dana, "PENDING", 1).await;
    world.advance(4 * DAY).await;
    receiver.answer(500).await;
    newest_delivery_is(&dana, "FAILED", 2).await;

    dana.add("Unheard").await;
    let off = webhook(&dana).await;
    assert_eq!(off["disabledReason"], "Every attempt failed for three days.");
    assert_eq!(off["deliveries"]["nodes"].as_array().unwrap().len(), 1);
    let log = acme(&dana, "auditLog(first: 1) { nodes { action target } }").await;
    assert_eq!(log["nodes"], json!([{ "action": "webhook.disable", "target": "127.0.0.1" }]));

    let again = format!(
        r#"redeliverWebhook(org: "acme", delivery: {}) {{ state }}"#,
        off["deliveries"]["nodes"][0]["id"]
    );
    assert_eq!(refusal(&dana, &again).await, "INVALID");
    mutate(&dana, &format!(r#"updateWebhook(org: "acme", id: "{id}", enabled: true) {{ id }}"#))
        .await;
    mutate(&dana, &again).await;
    assert_eq!(receiver.answer(410).await.1["data"]["event"]["item"]["title"], "Export");
    eventually("410 to switch it off", async || webhook(&dana).await["enabled"] == false).await;
}

#[tokio::test]
async fn a_webhook_hears_its_own_project_and_org_only() {
    let (world, dana, mut of_ledger, _) = set_up(r#"project: "ledger""#).await;
    let mut of_all = Receiver::start().await;
    mutate(&dana, &format!(r#"createWebhook(org: "acme", url: "{}") {{ secret }}"#, of_all.url))
        .await;
    mutate(&dana, r#"createProject(org: "acme", name: "Later") { id }"#).await;

    world.outsider("codex").add("Theirs").await;
    assert_eq!(dana.post("items", json!({ "title": "" })).await.status, 422);
    dana.post("/api/v1/projects/acme/later/items", json!({ "title": "New" })).await.ok();
    assert_eq!(of_all.answer(200).await.1["data"]["project"], "acme/later");
    dana.add("Ours").await;
    assert_eq!(of_ledger.answer(200).await.1["data"]["project"], "acme/ledger");
    let mut db = world.database.connect().await;
    let queued = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM deliveries").fetch_one(&mut db);
    assert_eq!(queued.await.unwrap(), 3);
}

#[tokio::test]
async fn one_webhook_too_many_is_a_limit_reached() {
    let (_world, dana, receiver, _) = set_up("").await;
    let create = format!(r#"createWebhook(org: "acme", url: "{}") {{ secret }}"#, receiver.url);
    for _ in 1..20 {
        mutate(&dana, &create).await;
    }
    assert_eq!(refusal(&dana, &create).await, "LIMIT_REACHED");
}

/// The address is judged as a value: nothing is sent to it.
#[tokio::test]
async fn a_private_address_is_refused_unless_the_operator_allows_it() {
    let world = World::new().await;
    let create =
        format!(r#"createWebhook(org: "acme", url: "{}") {{ secret }}"#, world.url("/hook"));
    assert_eq!(refusal(&world.script(&world.cast.dana.admin_token), &create).await, "INVALID");
}

#[tokio::test]
async fn a_receiver_that_hangs_holds_up_no_other_webhook() {
    let (_world, dana, mut hanging, _) = set_up("").await;
    for number in 0..20 {
        dana.add(&format!("Backlog {number}")).await;
    }
    let mut held = Vec::new();
    for _ in 0..4 {
        held.push(hanging.knock().await);
    }
    let mut healthy = Receiver::start().await;
    mutate(&dana, &format!(r#"createWebhook(org: "acme", url: "{}") {{ secret }}"#, healthy.url))
        .await;
    for number in 0..6 {
        dana.add(&format!("News {number}")).await;
    }
    for _ in 0..6 {
        healthy.answer(200).await;
    }
    // Not one attempt at the other had to run out first.
    assert!(webhook(&dana).await["failingSince"].is_null());
    assert!(held.iter().all(|knock| !knock.answer.is_closed()));
}

async fn next_title(receiver: &mut Receiver) -> String {
    text(&receiver.answer(204).await.1["data"]["event"]["item"]["title"])
}

#[tokio::test]
async fn an_upgrade_sends_what_was_queued_and_what_an_older_node_logs_and_nothing_twice() {
    const MIGRATION: &str = include_str!("../../../../../migrations/0020_log_readers.sql");
    let (world, dana, mut receiver, _) = set_up("").await;
    for title in ["Sent before", "Queued by the trigger", "Logged by an older node"] {
        dana.add(title).await;
        assert_eq!(next_title(&mut receiver).await, title);
        newest_delivery_is(&dana, "DELIVERED", 1).await;
    }

    // As 0.1.0 left it after the second event. The third comes after the migration.
    let seeding = &MIGRATION[MIGRATION.find("DO $$").unwrap()..MIGRATION.rfind("$$;").unwrap() + 3];
    let upgrade = format!(
        "DELETE FROM log_cursors; DELETE FROM jobs; DELETE FROM deliveries WHERE seq = 3;
         UPDATE deliveries SET state = 'pending', attempts = 0 WHERE seq = 2;
         INSERT INTO jobs (org_id, kind, payload)
         SELECT org_id, 'webhook', to_jsonb(id) FROM deliveries WHERE seq = 2;
         UPDATE heads SET last_event = 2 WHERE last_event = 3;
         SET ROLE crewlist_confined; {seeding} RESET ROLE;
         UPDATE heads SET last_event = 3 WHERE last_event = 2"
    );
    sqlx::raw_sql(sqlx::AssertSqlSafe(upgrade))
        .execute(&mut world.database.connect().await)
        .await
        .unwrap();
    let mut titles = [next_title(&mut receiver).await, next_title(&mut receiver).await];
    titles.sort();
    assert_eq!(titles, ["Logged by an older node", "Queued by the trigger"]);
    dana.add("After the upgrade").await;
    assert_eq!(next_title(&mut receiver).await, "After the upgrade");
    assert_eq!(webhook(&dana).await["deliveries"]["nodes"].as_array().unwrap().len(), 4);
}

#[tokio::test]
async fn an_org_whose_cursor_is_held_up_delays_no_other_orgs_webhook() {
    let (world, dana, mut receiver, _) = set_up("").await;
    let (noor, mut theirs) = (world.script(&world.cast.noor.admin_token), Receiver::start().await);
    let create =
        format!(r#"createWebhook(org: "globex", url: "{}") {{ webhook {{ id }} }}"#, theirs.url);
    mutate(&noor, &create).await;

    let mut holder = world.database.connect().await;
    let hold = "BEGIN; SELECT FROM log_cursors c JOIN orgs o ON o.id = c.org_id AND o.slug = 'acme' FOR UPDATE OF c";
    sqlx::raw_sql(hold).execute(&mut holder).await.unwrap();
    dana.add("Held up").await;
    world.outsider("claude").add("Not held up").await;
    assert_eq!(next_title(&mut theirs).await, "Not held up");
    assert!(receiver.knocks.is_empty());
    drop(holder);
    assert_eq!(next_title(&mut receiver).await, "Held up");
}
