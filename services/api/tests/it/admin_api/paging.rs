use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use testkit::{World, json};
use tracing::{Event, Subscriber, instrument::WithSubscriber};
use tracing_subscriber::{Layer, layer::Context, prelude::*};

use super::{acme, mutate, nodes, text};

/// Counts the statements that sqlx logs, but for those that set up a new connection.
struct Statements(Arc<AtomicUsize>);

impl<S: Subscriber> Layer<S> for Statements {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let text = format!("{event:?}");
        let counts = event.metadata().target() == "sqlx::query"
            && !["SET ROLE", "SET plan_cache_mode"].iter().any(|set_up| text.contains(set_up));
        self.0.fetch_add(usize::from(counts), Relaxed);
    }
}

#[tokio::test]
async fn a_page_of_fifty_projects_costs_as_many_queries_as_a_page_of_five() {
    use tower::ServiceExt;

    let world = World::new().await;
    let dana = world.script(&world.cast.dana.admin_token);
    for n in 0..50 {
        mutate(&dana, &format!(r#"createProject(org: "acme", name: "A{n:02}") {{ id }}"#)).await;
    }
    let mut costs = Vec::new();
    for size in [5, 50] {
        let query = format!(
            r#"{{ organization(slug: "acme") {{ projects(first: {size}) {{ nodes {{
                slug counts {{ done }} members {{ nodes {{ member {{ name }} }} }}
                sessions {{ nodes {{ id }} }} claims {{ nodes {{ key }} }} }} }} }} }}"#
        );
        // Straight into the router, so that the node's background queries are not counted.
        let request = axum::http::Request::post("/graphql")
            .header("authorization", format!("Bearer {}", world.cast.dana.admin_token))
            .header("content-type", "application/json")
            .body(json!({ "query": query }).to_string());
        let count = Arc::new(AtomicUsize::new(0));
        let counter = tracing_subscriber::registry().with(Statements(count.clone()));
        let server::Services { work, grants, webhooks, .. } = world.nodes[0].services().clone();
        let door = admin::router(admin::Services {
            sign_in: world.sign_in().clone(),
            forges: world.nodes[0].services().forges.clone(),
            work,
            grants,
            webhooks,
        });
        let response = door.oneshot(request.unwrap()).with_subscriber(counter).await.unwrap();
        let body = axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap();
        assert_eq!(String::from_utf8_lossy(&body).matches(r#""name":"Dana""#).count(), size);
        costs.push(count.load(Relaxed));
    }
    println!("statements for 5 and for 50 projects: {costs:?}");
    assert!(costs[0] > 0 && costs[0] == costs[1], "{costs:?}");
}

#[tokio::test]
async fn following_the_cursors_gives_what_one_large_page_does() {
    let world = World::new().await;
    let dana = world.script(&world.cast.dana.admin_token);
    for (title, kind) in [("A one", "request"), ("A two", "task"), ("A three", "request")] {
        dana.post("items", json!({ "title": title, "kind": kind })).await.ok();
    }
    dana.post("items", json!({ "title": "A parent", "subtasks": ["A child", "A twin"] }))
        .await
        .ok();

    for (field, name, count) in [
        ("members(PAGE) NODES", "name", 3),
        ("projects(PAGE) NODES", "slug", 2),
        ("tokens(PAGE) NODES", "id", 9),
        (r#"auditLog(PAGE, filter: { action: "member.add" }) NODES"#, "target", 3),
        (r#"project(slug: "ledger") { items(PAGE) NODES }"#, "title", 6),
        (r#"project(slug: "ledger") { items(PAGE, find: "a") NODES }"#, "title", 6),
    ] {
        let page = async |arguments: &str| {
            let selection =
                format!("{{ nodes {{ {name} }} pageInfo {{ hasNextPage endCursor }} }}");
            let page =
                acme(&dana, &field.replace("PAGE", arguments).replace("NODES", &selection)).await;
            page.get("items").unwrap_or(&page).clone()
        };
        let whole = nodes(&page("first: 100").await, name);
        let mut last = page("first: 1").await;
        let mut stepped = nodes(&last, name);
        while last["pageInfo"]["hasNextPage"] == true {
            last =
                page(&format!("first: 1, after: {:?}", text(&last["pageInfo"]["endCursor"]))).await;
            stepped.extend(nodes(&last, name));
        }
        assert_eq!((whole.len(), &stepped), (count, &whole), "{field}");
    }
}
