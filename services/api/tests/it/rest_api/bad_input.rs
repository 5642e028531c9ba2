use std::fmt::Write;

use testkit::{Answer, World, json};

#[tokio::test]
async fn bad_input_gets_a_problem_that_names_the_cause_and_changes_nothing() {
    let world = World::new().await;
    let script = world.script(&world.cast.dana.token);
    let (long, huge) = ("x".repeat(301), "x".repeat(1 << 20));
    let deep = format!("{}{}", r#"{"title":"a","subtasks":["#.repeat(500), "]}".repeat(500));
    let mut told = String::new();
    for (method, path, body) in [
        ("POST", "items", "{\"title\": "),
        ("POST", "items", "[\"Title\"]"),
        ("POST", "items", "{\"title\": \"a\"} {}"),
        ("POST", "items", ""),
        ("POST", "items", r#"{"title": 7}"#),
        ("POST", "items", r#"{"title": " \u0000 "}"#),
        ("POST", "items", r#"{"title": "a", "prio": "high"}"#),
        ("POST", "items", r#"{"title": "a", "needs": ["nope"]}"#),
        ("POST", "items", r#"{"title": "a", "needs": ["B-zzzz"]}"#),
        ("POST", "items", r#"{"title": "a", "subtasks": [{"title": null}]}"#),
        ("POST", "items", r#"{"title": "a", "kind": "\u0000"}"#),
        ("POST", "items", &json!({ "title": long }).to_string()),
        ("POST", "items", &json!({ "title": huge }).to_string()),
        ("POST", "items", &deep),
        ("GET", "items?limit=0", ""),
        ("GET", "items?status=busy", ""),
        ("GET", "items?prio=high", ""),
        ("GET", "items?fields=prio", ""),
        ("GET", "items?from=elsewhere", ""),
        ("GET", "items/B-zzzz", ""),
        ("GET", "items/%00", ""),
        ("GET", "items/%ff", ""),
        ("GET", "events?after=-1", ""),
        ("PUT", "items", "{}"),
        ("GET", "tasks", ""),
        ("GET", "/api/v1/projects/%00/x/items", ""),
    ] {
        let request = script.request(method, path).header("content-type", "application/json");
        let answer = Answer::to(request.body(body.to_owned())).await;
        assert_eq!(answer.header("content-type"), "application/problem+json", "{answer:?}");
        assert_eq!(answer.body["status"], answer.status);
        let (body, detail) = (lists::text::excerpt(body), answer.body["detail"].as_str().unwrap());
        writeln!(told, "{method} {path} {body}\n  {} {}: {detail}", answer.status, answer.code())
            .unwrap();
    }
    insta::assert_snapshot!(told);

    let form = Answer::to(script.request("POST", "items").form(&[("title", "a")])).await;
    assert_eq!(form.outcome(), (415, "not_json"));
    assert_eq!(script.get("events").await.ok()["events"], json!([]));
}

#[tokio::test]
async fn a_body_saved_with_a_byte_order_mark_reads_like_a_clean_one() {
    let world = World::new().await;
    let request = world.script(&world.cast.dana.token).request("POST", "items");
    let request = request.header("content-type", "Application/JSON; charset=UTF-8");
    assert_eq!(
        Answer::to(request.body("\u{feff}{\"title\": \"Zoë\"}\r\n")).await.ok()["title"],
        "Zoë"
    );
}
