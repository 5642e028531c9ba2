//! Random runs of a person's changes, undone.

use std::collections::BTreeSet;

use lists::{
    Change, Edit, Fields, Gate, Import, Key, ListChange, NewItem, NoteChange, Plan, PlanItem,
    Resting, SectionChange, Side, ViewChange,
};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use testkit::{Value, World, json};
use work::Undo;

use super::export;
use crate::tools::board;

const RUN: usize = 10;

/// Work in every state, in sections and in a list of its own.
async fn fill(world: &World) {
    let (claude, codex) = (world.agent("claude"), world.agent("codex"));
    let add = async |arguments| claude.ok("add", arguments).await.key();
    let options = ["SQLite: no server", "Postgres: many writers"];
    let assumed =
        add(json!({ "title": "Which store?", "kind": "question", "options": options })).await;
    claude.ok("assume", json!({ "key": assumed, "option": "1" })).await;
    let asked = add(json!({ "title": "May I push?", "kind": "question", "body": "red fox" })).await;
    let request = add(json!({ "title": "Buy the domain", "kind": "request" })).await;
    let schema = add(json!({ "title": "Schema", "section": "Now", "needs": assumed })).await;
    claude.ok("tick", json!({ "key": schema, "note": "Two red tables" })).await;
    let built = add(json!({ "title": "Queries", "section": "Now", "needs": schema })).await;
    claude.ok("tick", json!({ "key": built })).await;
    let subtasks = json!([{ "title": "Tag", "fields": { "for": "you" } }, { "title": "Push" }]);
    let needs = [asked, request];
    add(json!({ "title": "Release", "section": "Soon", "needs": needs, "subtasks": subtasks }))
        .await;
    let held =
        add(json!({ "title": "Old hen", "fields": { "prio": "urgent" }, "body": "red" })).await;
    codex.ok("claim", json!({ "key": held })).await;
    claude.ok("lists", json!({ "name": "ideas" })).await;
    let idea = add(json!({ "title": "Idea", "kind": "ideas", "section": "Later" })).await;
    claude.ok("tick", json!({ "key": idea })).await;
    claude.ok("view", json!({ "name": "Now" })).await;
}

fn any_change(rng: &mut StdRng, keys: &[Key]) -> Change {
    let mut word = |words: &[&str]| (*words.choose(rng).unwrap()).to_owned();
    let (title, answer) = (word(&["red fox", "blue hen", "old fox"]), word(&["1", "2", "neither"]));
    let kind = word(&["task", "task", "ideas", "bugs", "request", "question"]);
    let [section, other_section] = [(); 2].map(|()| word(&["", "Now", "Soon", "Later", "New"]));
    let field = (word(&["prio", "for", "size"]), word(&["", "", "urgent", "low", "you", "codex"]));
    let list = word(&["ideas", "bugs"]);
    let [key, other] = [(); 2].map(|()| *keys.choose(rng).unwrap());
    let (flag, number) = (rng.random_bool(0.5), rng.random_range(1..=2));
    let side = if flag { Side::Before } else { Side::After };
    let resting = if flag { Resting::Reopen } else { Resting::Keep };
    let edit = Edit { force: true, ..Edit::of(key.into()) };
    let new = NewItem { title: title.clone(), ..NewItem::default() };
    let named = SectionChange { name: section.clone(), ..SectionChange::default() };
    match rng.random_range(0..30) {
        0 => Change::Add(NewItem { kind: Some(kind), section: Some(section), ..new }),
        1 => Change::Add(NewItem {
            parent: Some(key),
            needs: Vec::from_iter(flag.then_some(other)),
            ..new
        }),
        2 => Change::Edit(Edit { needs: Some(Vec::from_iter(flag.then_some(other))), ..edit }),
        3 => Change::Edit(Edit { parent: Some(flag.then_some(other)), ..edit }),
        4 | 5 => Change::Edit(Edit { beside: Some((side, other)), ..edit }),
        6 => Change::Edit(Edit { kind: Some(kind), ..edit }),
        7 => Change::Edit(Edit { section: Some(section), ..edit }),
        8 => Change::Edit(Edit { fields: Fields::from([field]), ..edit }),
        9 => Change::Edit(Edit { title: Some(title), ..edit }),
        10 => Change::Edit(Edit { add_note: Some(title), ..edit }),
        11 => Change::Note { key, number, change: NoteChange::Remove },
        12 => Change::Note { key, number, change: NoteChange::Edit { body: title } },
        13 => Change::Edit(Edit { delete: Some(true), ..edit }),
        14 => Change::Edit(Edit { delete: Some(false), ..edit }),
        15 => Change::Tick { key: key.into(), note: flag.then_some(title), force: true },
        16 | 17 => Change::Reopen { key: key.into(), note: flag.then_some(title) },
        18 => Change::Review { key: key.into(), accepted: flag },
        19 | 20 => Change::Answer { key: key.into(), answer, resting },
        21 => Change::Decline { key: key.into(), reason: flag.then_some(title), resting },
        22 => Change::Release { key: Some(key.into()), note: None, force: true },
        23 if flag => Change::Gate(*Gate::ALL.choose(rng).unwrap()),
        23 => Change::Instructions { text: title },
        24 => Change::List(ListChange { name: list, remove: flag, rename: None }),
        25 => Change::Section(SectionChange { beside: Some((side, other_section)), ..named }),
        26 if flag => Change::Section(SectionChange { rename: Some(other_section), ..named }),
        26 | 27 => Change::Section(SectionChange { remove: true, ..named }),
        28 => {
            let (rename, remove) = ((number == 1 && !flag).then_some(title), flag);
            Change::View(ViewChange { name: section, rename, remove, ..ViewChange::default() })
        }
        _ => {
            let row = |at: usize| PlanItem {
                reference: Some(at.to_string()),
                title: format!("{title} {at}"),
                section: Some([&section, &other_section][at % 2].clone()),
                parent: [None, Some("0".into()), Some(key.to_string())][at].clone(),
                needs: Vec::from_iter((at == 0).then(|| other.to_string())),
                done: flag && at == 1,
                ..PlanItem::default()
            };
            let plan = Plan { items: (0..3).map(row).collect(), ..Plan::default() };
            Change::Import(Import { plan, ..Import::default() })
        }
    }
}

fn keys_of(items: &Value) -> Vec<Key> {
    let items = items.as_array().unwrap().iter();
    items.map(|item| item["key"].as_str().unwrap().parse().unwrap()).collect()
}

/// All that users can see of the project, but for versions, history and the `withdrawn` items.
async fn content(world: &World, withdrawn: &BTreeSet<i32>) -> Value {
    let script = world.script(&world.cast.dana.read_token);
    let mut file = export(world).await;
    let mut all = json!({
        "items": script.get("items?status=all&limit=1000").await.ok()["items"],
        "found": script.get("items?status=all&find=red").await.ok()["items"],
        "counts": script.get("lists").await.ok(),
        "exported": file["items"].take(),
        "lists": file["lists"],
        "views": file["views"],
        "rules": [file["project"]["gate"], file["project"]["instructions"]],
    });
    all["exported"].as_array_mut().unwrap().retain(|item| {
        let is_withdrawn = withdrawn.contains(&keys_of(&json!([item]))[0].id.0);
        assert!(!is_withdrawn || item["deleted_with"].is_string(), "{item}");
        !is_withdrawn
    });
    for part in ["items", "found", "exported"] {
        for item in all[part].as_array_mut().unwrap() {
            (item["version"], item["changed_at"]) = (Value::Null, Value::Null);
            // A request's tick that comes back is logged anew.
            if let Some(event) = item.pointer_mut("/done/event") {
                event.take();
            }
        }
    }
    all
}

#[tokio::test]
async fn any_ten_changes_undone_give_the_project_back() {
    let world = World::new().await;
    fill(&world).await;
    let (work, dana) = (world.nodes[0].work(), board(&world).await);
    let start = content(&world, &BTreeSet::new()).await;
    let (mut withdrawn, mut kinds) = (BTreeSet::new(), BTreeSet::new());
    let seeds = std::env::var("SEEDS").map_or(25, |seeds| seeds.parse().unwrap());

    for seed in 0..seeds {
        let (mut rng, mut made) = (StdRng::seed_from_u64(seed), Vec::new());
        let (first, mut keys) = (keys_of(&start["exported"]), keys_of(&start["exported"]));
        while made.len() < RUN {
            let change = any_change(&mut rng, &keys);
            if let Ok((_, Some(_))) = super::act_and_agree(work, &dana, change.clone().into()).await
            {
                if matches!(change, Change::Add(_) | Change::Import(_)) {
                    keys = keys_of(&export(&world).await["items"]);
                    keys.retain(|key| !withdrawn.contains(&key.id.0));
                }
                made.push(change);
            }
        }
        let is_new = |key: &&Key| first.iter().all(|old| old.id != key.id);
        withdrawn.extend(keys.iter().filter(is_new).map(|key| key.id.0));

        for change in made.iter().rev() {
            match work.undo(&dana, None).await.unwrap().unwrap() {
                Undo::Done(undone) => {
                    kinds.insert(undone.doing.split(' ').next().unwrap().to_owned())
                }
                other => panic!("seed {seed}: {other:?} for {change:?} of {made:#?}"),
            };
        }
        assert!(matches!(work.undo(&dana, None).await.unwrap().unwrap(), Undo::Nothing));
        let now = content(&world, &withdrawn).await;
        for (part, before) in start.as_object().unwrap() {
            assert_eq!(&now[part], before, "seed {seed}, {part}, after {made:#?}");
        }
    }
    assert!(kinds.len() >= 12, "only {kinds:?} were undone");
}
