//! Export, then import into an empty project, gives the same lists.

use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use testkit::{Agent, Value, World, json};

use super::{counts, export, import};

#[rustfmt::skip]
const TEXTS: [&str; 10] = [
    "Export invoices", "=SUM(A1:A9)", "Café \"crème\", brûlée", "請求書を出力", "[x] <b>not</b> *markup*",
    "'+quoted", "- a dash", "C:\\temp\\.cache", "🎉", "Tom & Jerry; tabs",
];

/// Makes changes of every kind. Many are refused, which changes nothing.
async fn work_at_random(agent: &Agent, rng: &mut StdRng) {
    let pick = |rng: &mut StdRng, from: &[&str]| from.choose(rng).expect("a choice").to_string();
    agent.ok("lists", json!({ "name": "bugs" })).await;
    let mut keys = vec![agent.add("First").await];
    for _ in 0..60 {
        let [key, other] = [(); 2].map(|()| keys.choose(rng).expect("a key").clone());
        let question = keys.iter().rfind(|key| key.starts_with('Q')).unwrap_or(&key).clone();
        let (text, section) = (pick(rng, &TEXTS), pick(rng, &["Now", "Später", "a / b"]));
        let kind = pick(rng, &["task", "request", "bugs"]);
        let (tool, arguments) = match rng.random_range(0..20) {
            0..3 => ("add", json!({ "title": text, "kind": kind, "section": section })),
            3..6 => (
                "add",
                json!({ "title": text, "parent": key, "body": format!("{text}\n\n- [ ] Not a task") }),
            ),
            6 => (
                "add",
                json!({ "title": text, "kind": "question", "options": ["2: even", "1"], "recommended": "1" }),
            ),
            7 => ("add", json!({ "title": text, "needs": [key, question] })),
            8 | 9 => ("tick", json!({ "key": key, "note": text, "force": true })),
            10 => ("edit", json!({ "key": key, "needs": [other], "add_note": text })),
            11 => (
                "edit",
                json!({ "key": key, "fields": { "prio": "high", "for": "Sam", "odd": text } }),
            ),
            12 => ("edit", json!({ "key": key, "before": other })),
            13 => ("edit", json!({ "key": key, "kind": kind, "section": section })),
            14 => ("edit", json!({ "key": key, "delete": rng.random_bool(0.8) })),
            15 => ("answer", json!({ "key": question, "answer": text })),
            16 => ("assume", json!({ "key": question })),
            17 => ("section", json!({ "kind": "task", "name": section, "before": "Now" })),
            18 => (
                "view",
                json!({ "name": section, "layout": "board", "kind": kind, "group_by": "prio" }),
            ),
            _ => ("tick", json!({ "key": key, "done": false })),
        };
        let reply = agent.call(tool, arguments).await;
        keys.extend((tool == "add" && !reply.is_error).then(|| reply.key()));
    }
}

/// What an agent sees of the lists, in every state.
async fn seen(agent: &Agent) -> Vec<String> {
    let mut seen = vec![agent.ok("lists", json!({})).await.answer().to_owned()];
    for status in ["all", "ready", "waiting", "deleted"] {
        let reply = agent.ok("list", json!({ "status": status })).await;
        // The first line names the project, and what came in done is not up for review.
        seen.extend(reply.answer().lines().skip(1).map(|line| line.replace("  (to review)", "")));
    }
    seen
}

fn parsed(export: &str) -> Value {
    serde_json::from_str(export).expect("JSON")
}

#[tokio::test]
async fn any_project_comes_back_the_same() {
    let world = World::new().await;
    for seed in 0..4 {
        let [from, to] = ["from", "to"].map(|name| format!("{name}{seed}"));
        let mut agents = Vec::new();
        for name in [&from, &to] {
            world.accounts().add_project("acme", name).await.unwrap();
            agents.push(world.agent("claude").at(&format!("/p/acme/{name}/mcp")));
        }
        work_at_random(&agents[0], &mut StdRng::seed_from_u64(seed)).await;
        let file = export(&world, &from, "json").await;
        let first = parsed(&file);
        let rows = first["items"].as_array().unwrap().len() as u64;
        assert!(rows > 10, "seed {seed} made too little to tell");

        let answer = import(&world, &to, "", &file).await;
        assert_eq!(
            (counts(&answer), &answer["warnings"]),
            ([rows, 0, 0], &json!([])),
            "seed {seed}"
        );
        assert_eq!(seen(&agents[1]).await, seen(&agents[0]).await, "seed {seed}");
        let mut second = parsed(&export(&world, &to, "json").await);
        assert_eq!(
            second["history"].as_array_mut().unwrap().pop().unwrap()["what"]["type"],
            "imported"
        );
        for part in ["lists", "views", "items", "history"] {
            assert_eq!(second[part], first[part], "the {part} of seed {seed}");
        }

        let adds_nothing = async |project: &str, file: &str| {
            let answer = import(&world, project, "", file).await;
            assert_eq!(
                (counts(&answer), &answer["warnings"]),
                ([0, rows, 0], &json!([])),
                "seed {seed}"
            );
        };
        for project in [&from, &to] {
            adds_nothing(project, &file).await;
        }
        // Past 20 MB it is read as a stream, also into a project in which it gets new keys.
        let padded = file.clone() + &" ".repeat(work::LARGEST_IMPORT);
        for has_items in [false, true] {
            let mut results = Vec::new();
            for (way, file) in [("whole", &file), ("streamed", &padded)] {
                let name = format!("{way}{seed}{has_items}");
                world.accounts().add_project("acme", &name).await.unwrap();
                if has_items {
                    import(&world, &name, "", "- [ ] Here before").await;
                }
                assert_eq!(counts(&import(&world, &name, "", file).await), [rows, 0, 0]);
                let mut result = parsed(&export(&world, &name, "json").await);
                result["history"].as_array_mut().unwrap().pop();
                results.push(match has_items {
                    false => json!([result["items"], result["history"]]),
                    true => {
                        json!([live_items(&result), result["history"].as_array().unwrap().len()])
                    }
                });
            }
            assert_eq!(results[0], results[1], "seed {seed}");
        }
        adds_nothing(&to, &padded).await;
        adds_nothing(&format!("whole{seed}true"), &file).await;

        let added = agents[1].add("After the move").await;
        assert!(!file.contains(&added[1..]), "seed {seed} made {added} twice");

        // The other two formats keep less, and all that they keep comes back.
        let live = live_items(&first);
        for format in ["markdown", "csv"] {
            let (name, file) = (format!("{format}{seed}"), export(&world, &from, format).await);
            let rows = live.len() as u64;
            world.accounts().add_project("acme", &name).await.unwrap();
            for (project, expected) in
                [(&from, [0, rows, 0]), (&name, [rows, 0, 0]), (&name, [0, rows, 0])]
            {
                let answer = import(&world, project, "", &file).await;
                assert_eq!(counts(&answer), expected, "{file}");
                // An item may need a deleted one, which these formats don't hold.
                let mut warnings = answer["warnings"].as_array().unwrap().iter();
                assert!(warnings.all(|it| it.to_string().contains("not in the file")), "{answer}");
            }
            assert_eq!(live_items(&parsed(&export(&world, &name, "json").await)), live, "{file}");
        }
    }
}

/// What each item that is not deleted is, with places in the lists for keys.
fn live_items(export: &Value) -> Vec<Value> {
    let all = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let mut items = all(&export["items"]);
    items.retain(|item| item["deleted_with"].is_null());
    let place = |key: &Value| items.iter().position(|item| item["key"] == *key);
    let gist = |item: &Value| {
        let mut needs: Vec<_> = all(&item["needs"]).iter().filter_map(place).collect();
        needs.sort_unstable();
        json!({
            "same": (["title", "section", "fields", "options", "recommended"].map(|name| &item[name])),
            "list": item["key"].as_str().expect("a key")[..1],
            "parent": place(&item["parent"]),
            "needs": needs,
            "done": item["done"].is_object(),
            "answer": item["choice"]["text"],
            "notes": all(&item["notes"]).iter().map(|note| note["summary"].clone()).collect::<Vec<_>>(),
        })
    };
    items.iter().map(gist).collect()
}

#[tokio::test]
async fn in_a_project_with_items_an_export_gets_new_keys_and_vouches_for_nobody() {
    let world = World::new().await;
    let (claude, codex) = (world.agent("claude"), world.agent("codex"));
    claude.add("Already here").await;
    codex.ok("news", json!({})).await;
    let file = include_str!("../../../../../crates/import/tests/samples/crewlist.json");
    claude.ok("import", json!({ "text": file })).await.says("Added 4 items");

    let told = [
        codex.ok("news", json!({})).await,
        claude.ok("list", json!({ "status": "all" })).await,
        claude.ok("list", json!({ "history": true })).await,
    ];
    for reply in &told {
        reply.omits("(human)").omits("B-7m2d");
    }
    insta::assert_snapshot!(
        world.redact(told[..2].iter().map(|reply| reply.answer()).collect::<Vec<_>>().join("\n\n"))
    );
    told[2].says("(imported) answered");
}

#[tokio::test]
async fn a_long_imported_history_does_not_hold_up_news() {
    let world = World::new().await;
    let codex = world.agent("codex");
    codex.ok("news", json!({})).await;
    let event = |number| json!({ "number": number, "at": "2026-01-01T00:00:00Z", "by": "Ann", "what": { "type": "message", "to": "all", "text": "Old" } });
    let file =
        json!({ "crewlist": 1, "items": [], "history": (1..3_500).map(event).collect::<Vec<_>>() });
    import(&world, "ledger", "", &file.to_string()).await;
    world.agent("claude").add("Fresh").await;
    codex.ok("news", json!({})).await.says("Fresh").omits("Old");
    assert_eq!(
        parsed(&export(&world, "ledger", "json").await)["history"].as_array().unwrap().len(),
        3_501
    );
}

#[tokio::test]
async fn a_forged_count_in_the_history_does_no_harm() {
    let world = World::new().await;
    let what = json!({ "type": "imported", "added": u64::MAX, "source": "x" });
    let event = json!({ "number": 1, "at": "2026-01-01T00:00:00Z", "by": "Ann", "what": what });
    let file = json!({ "crewlist": 1, "items": [], "history": [event] });
    assert_eq!(counts(&import(&world, "ledger", "", &file.to_string()).await), [0, 0, 0]);
}
