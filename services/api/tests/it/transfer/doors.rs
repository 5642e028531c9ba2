//! The routes: what they take, what they give, and whom they refuse.

use insta::assert_snapshot;
use reqwest::Response;
use testkit::{Value, World, json};

use super::{counts, export, get, import, import_files, import_request};

async fn problem(response: Response) -> (u16, String) {
    let status = response.status().as_u16();
    (status, response.json::<Value>().await.expect("a problem")["detail"].to_string())
}

#[tokio::test]
async fn a_dry_run_and_a_refusal_change_nothing() {
    let world = World::new().await;
    let file = "Title,Status\nDig,Done\nSow,Open\nFax,Cancelled\n";
    assert_eq!(counts(&import(&world, "ledger", "dry_run=true", file).await), [2, 0, 1]);

    let refusals: [(&str, Vec<u8>, u16, &str); 5] = [
        ("", format!("{file}\"Reap,Open\n").into(), 422, "(line 5)"),
        ("", Vec::new(), 422, "no items were found"),
        ("format=excel", file.into(), 422, "markdown, spec-kit"),
        ("list=nowhere", file.into(), 422, "nowhere"),
        ("", vec![b'a'; (20 << 20) + 1], 413, "20 MB"),
    ];
    for (query, body, status, cause) in refusals {
        let refused =
            problem(import_request(&world, "ledger", query, body).send().await.unwrap()).await;
        assert!(refused.0 == status && refused.1.contains(cause), "{refused:?}");
    }
    world.agent("claude").ok("list", json!({ "status": "all" })).await.omits("Dig");
}

#[tokio::test]
async fn the_body_is_bytes_of_any_encoding_and_past_the_usual_size() {
    let world = World::new().await;
    let file = format!("\u{feff}- [ ] Café\r\n<!-- {} -->", "x".repeat(600_000));
    let bytes: Vec<u8> = file.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let response = import_request(&world, "ledger", "section=Inbox", bytes).send().await.unwrap();
    assert_eq!(counts(&response.json().await.unwrap()), [1, 0, 0]);
    world.agent("claude").ok("list", json!({})).await.says("## Inbox").says("Café");
}

#[tokio::test]
async fn markdown_and_csv_keep_text_as_text() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let formula = json!({
        "title": "=HYPERLINK(\"https://example.com\")", "section": "@home", "body": "-1\nand more",
        "fields": { "labels": "+x", "size": "3" }, "subtasks": ["<img src=x> and *stars*"],
    });
    let key = claude.ok("add", formula).await.key();
    let question =
        json!({ "title": "Tea?", "kind": "question", "options": ["Yes", "No"], "needs": [key] });
    claude
        .ok("answer", json!({ "key": claude.ok("add", question).await.key(), "answer": "Yes" }))
        .await;
    claude.ok("edit", json!({ "key": claude.add("Deleted").await, "delete": true })).await;

    assert_snapshot!("markdown", world.redact(export(&world, "ledger", "markdown").await));
    let csv = export(&world, "ledger", "csv").await;
    import(&world, "web", "", &csv).await;
    let back = world.script(&world.cast.dana.token).get("/api/v1/projects/acme/web/items").await;
    assert_eq!(back.ok()["items"][0]["section"], "@home");
    let csv = csv.strip_prefix('\u{feff}').expect("a byte-order mark");
    // Two times and a question's options end each row.
    let timeless = csv.split_terminator("\r\n").map(|row| row.rsplitn(5, ',').last().unwrap());
    assert_snapshot!("csv", world.redact(timeless.collect::<Vec<_>>().join("\n")));
}

#[tokio::test]
async fn a_large_export_has_every_item_once_and_in_order() {
    let world = World::new().await;
    let file: String = (0..700).map(|n| format!("- [ ] Task {n}\n  - Note {n}\n")).collect();
    import(&world, "ledger", "", &file).await;
    let exported: Value = serde_json::from_str(&export(&world, "ledger", "json").await).unwrap();
    let items = exported["items"].as_array().unwrap().iter();
    let line = |item: &Value| {
        format!(
            "- [ ] {}\n  {}\n",
            item["title"].as_str().unwrap(),
            item["notes"][0]["summary"].as_str().unwrap()
        )
    };
    assert_eq!(items.map(line).collect::<String>(), file);
}

#[tokio::test]
async fn an_org_is_exported_whole_and_only_to_its_admins() {
    let world = World::new().await;
    world.agent("claude").add("Ours").await;
    world.outsider("claude").add("Theirs").await;
    let (cast, path) = (&world.cast, "/api/v1/orgs/acme/export");

    let response = get(&world, &cast.sam.admin_token, path).await;
    assert_eq!(response.headers()["content-disposition"], "attachment; filename=\"acme.json\"");
    let whole: Value = response.json().await.unwrap();
    let paths: Vec<_> =
        whole["projects"].as_array().unwrap().iter().map(|it| &it["project"]["path"]).collect();
    assert_eq!(paths, ["acme/ledger", "acme/web"]);
    assert_eq!(whole["org"]["members"].as_array().unwrap().len(), 3);
    assert!(!whole.to_string().contains("Theirs"));
    assert_eq!(
        counts(&import(&world, "web", "", &whole["projects"][0].to_string()).await),
        [1, 0, 0]
    );

    let csv = get(&world, &cast.sam.admin_token, &format!("{path}?format=csv"))
        .await
        .text()
        .await
        .unwrap();
    assert_eq!(
        csv.lines().skip(1).map(|row| &row[..8]).collect::<Vec<_>>(),
        ["acme/led", "acme/web"]
    );

    for (token, status) in
        [(&cast.sam.token, 403), (&cast.kim.admin_token, 403), (&cast.noor.admin_token, 404)]
    {
        assert_eq!(get(&world, token, path).await.status(), status);
    }
}

#[tokio::test]
async fn only_those_on_a_project_export_it_and_only_its_writers_import() {
    let world = World::new().await;
    let cast = &world.cast;
    for (token, exports, imports) in [
        (&cast.dana.read_token, 200, 403),
        (&cast.kim.token, 404, 404),
        (&cast.noor.admin_token, 404, 404),
    ] {
        assert_eq!(
            get(&world, token, "/api/v1/projects/acme/ledger/export").await.status(),
            exports
        );
        let request =
            world.http.post(world.url("/api/v1/projects/acme/ledger/import")).bearer_auth(token);
        assert_eq!(request.body("- [ ] Sneak in").send().await.unwrap().status(), imports);
    }
}

#[tokio::test]
async fn our_own_export_may_be_larger_than_other_files() {
    let world = World::new().await;
    world.agent("claude").add("Comes back").await;
    let padding = format!(",{}", " ".repeat(20 << 20));
    let file = export(&world, "ledger", "json").await.replacen(',', &padding, 1);
    assert_eq!(counts(&import(&world, "web", "", &file).await), [1, 0, 0]);
}

#[tokio::test]
async fn a_workbook_comes_in_as_a_body_or_among_files_and_the_tool_says_how() {
    let world = World::new().await;
    let file = include_bytes!("../../../../../crates/import/tests/samples/workbook.xlsx");
    let answer = import_request(&world, "ledger", "", &file[..]).send().await.unwrap();
    assert_eq!(counts(&answer.json().await.unwrap()), [5, 0, 0]);
    let files = [("plan.xlsx", &file[..]), ("TODO.md", b"- [ ] Dig")];
    assert_eq!(counts(&import_files(&world, &files).await), [1, 5, 0]);
    let reply = world.agent("claude").call("import", json!({ "text": "plan.xlsx" })).await;
    reply.says("crewlist import FILE.xlsx");
}
