//! A search finds what is there, the best match first.

use testkit::{World, json};

use super::{add, titles};

#[tokio::test]
async fn every_beginning_of_a_word_finds_it_and_the_exact_word_comes_first() {
    let world = World::new().await;
    let claude = world.agent("claude");
    add(&claude, json!({ "title": "In a note", "body": "Mind the authors" })).await;
    add(&claude, json!({ "title": "Whole in a note", "body": "Mind auth" })).await;
    claude.add("Authentication rewrite").await;
    add(&claude, json!({ "title": "Move src/auth/store.rs", "section": "Later" })).await;
    add(&claude, json!({ "title": "Auth", "kind": "request" })).await;

    let best_first = [
        "Auth",
        "Move src/auth/store.rs",
        "Authentication rewrite",
        "Whole in a note",
        "In a note",
    ];
    assert_eq!(titles(&claude, json!({ "find": "auth" })).await, best_first);
    for length in 1..="authentication".len() {
        let found = titles(&claude, json!({ "find": &"authentication"[..length] })).await;
        assert!(found.contains(&"Authentication rewrite".into()), "{length}: {found:?}");
    }

    let (script, mut paged) = (world.script(&world.cast.dana.read_token), Vec::new());
    let mut next = Some(String::new());
    while let Some(from) = next {
        let page = script.get(&format!("items?find=auth&limit=2{from}")).await.ok();
        paged.extend(page["items"].as_array().unwrap().iter().map(|item| item["title"].clone()));
        next = page["next"].as_str().map(|next| format!("&from={next}"));
    }
    assert_eq!(paged, best_first);
    assert!(titles(&world.outsider("codex"), json!({ "find": "auth" })).await.is_empty());
}

#[tokio::test]
async fn a_beginning_stands_for_all_its_words() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let word = |n: u8| format!("conf{}{}", char::from(b'a' + n / 26), char::from(b'a' + n % 26));
    let items = (0..80).map(|n| format!("{} {}", word(n), ["red", "blue"][usize::from(n % 2)]));
    claude
        .ok("import", json!({ "items": Vec::from_iter(items.chain(["Plain red".into()])) }))
        .await;
    assert_eq!(titles(&claude, json!({ "find": "conf" })).await.len(), 80);
    assert_eq!(titles(&claude, json!({ "find": "conf red" })).await.len(), 40);
    assert_eq!(titles(&claude, json!({ "find": "con c blu" })).await.len(), 40);
}

#[tokio::test]
async fn parts_of_names_versions_options_and_answers_are_found() {
    let world = World::new().await;
    let claude = world.agent("claude");
    claude.add("Fix refreshToken expiry").await;
    claude.add("Release v1.24.3").await;
    let question =
        json!({ "title": "Which?", "kind": "question", "options": ["SQLite: no server"] });
    let question = add(&claude, question).await;
    claude.ok("answer", json!({ "key": question, "answer": "Cockroach" })).await;
    let find = async |words| titles(&claude, json!({ "find": words, "status": "all" })).await;
    for (words, title) in [
        ("token", "Fix refreshToken expiry"),
        ("refreshtok", "Fix refreshToken expiry"),
        ("1.24", "Release v1.24.3"),
        ("1.2", "Release v1.24.3"),
        ("24.3", "Release v1.24.3"),
        ("sqlite server", "Which?"),
        ("cockroach", "Which?"),
    ] {
        assert_eq!(find(words).await, [title], "{words}");
    }
    claude.ok("answer", json!({ "key": question, "answer": "Postgres" })).await;
    assert!(find("cockroach").await.is_empty() && find("3.24").await.is_empty());
}

#[tokio::test]
async fn a_word_stays_findable_while_any_part_of_the_item_has_it() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let key =
        add(&claude, json!({ "title": "High tide", "body": "high", "fields": { "prio": "high" } }))
            .await;
    claude.ok("edit", json!({ "key": key, "add_note": "Still high" })).await;
    for (mut change, matches) in [
        (json!({ "fields": { "prio": "low" } }), 1),
        (json!({ "title": "Ebb" }), 1),
        (json!({ "remove_note": 2 }), 1),
        (json!({ "remove_note": 1 }), 0),
    ] {
        change["key"] = json!(key);
        claude.ok("edit", change).await;
        assert_eq!(titles(&claude, json!({ "find": "high" })).await.len(), matches);
    }
}

#[tokio::test]
async fn an_imported_id_leads_to_its_item() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let file = "ID,Title\nPAN-841,Pan 84 times\nPAN-84,Paint the door\nT-1000,Sand it\n";
    claude.ok("import", json!({ "text": file })).await;
    assert_eq!(
        titles(&claude, json!({ "find": "pan-84" })).await,
        ["Paint the door", "Pan 84 times"]
    );
    for (tool, arguments, title) in [
        ("list", json!({ "key": "PAN-84" }), "Paint the door"),
        ("claim", json!({ "key": "T-1000" }), "Sand it"),
        ("add", json!({ "title": "Then", "needs": ["pan-84"] }), "Paint the door"),
    ] {
        let refused = claude.refused(tool, arguments.clone()).await;
        refused.says("under which this was imported").says(title);
        world.outsider("codex").refused(tool, arguments).await.omits("imported").omits(title);
    }
    claude.refused("list", json!({ "key": "PAN-9" })).await.says("one item's key");
}
