//! One change to many items.

use crewlist_lists::{
    news::{Line, Unheard},
    *,
};

use crate::project::{Project, actor};

/// `count` parents with a subtask each, and a task that needs each parent. Gives every family's keys.
fn families(project: &mut Project, count: usize) -> Vec<KeyAt> {
    let rows = (0..count).flat_map(|n| {
        let (name, row) =
            (format!("Parent {n}"), |title| PlanItem { title, ..PlanItem::default() });
        [
            PlanItem { reference: Some(name.clone()), ..row(name.clone()) },
            PlanItem { parent: Some(name.clone()), ..row(format!("Subtask {n}")) },
            PlanItem { needs: vec![name], ..row(format!("After {n}")) },
        ]
    });
    let plan = Plan { items: rows.collect(), ..Plan::default() };
    project.run(1, &Change::Import(Import { plan, ..Import::default() })).unwrap();
    project.in_order().into_iter().filter(|it| it.needs.is_empty()).map(Item::key_at).collect()
}

fn run(project: &mut Project, session: i32, bulk: Bulk) -> BulkChanged {
    match project.run(session, &bulk.into()) {
        Ok(Outcome::BulkChanged(changed)) => *changed,
        other => panic!("{other:?}"),
    }
}

fn edit(keys: &[KeyAt], change: impl FnOnce(&mut Edit)) -> Bulk {
    let mut edit = Box::new(Edit::of(keys[0]));
    change(&mut edit);
    Bulk::Edit { keys: keys.to_vec(), edit }
}

/// The project gives a rule 100 rounds, so none of these may take one for each item.
#[test]
fn whole_families_move_tick_and_go_in_a_few_rounds() {
    let mut project = Project::new();
    let read = families(&mut project, 120);
    let moved = run(&mut project, 1, edit(&read, |it| it.section = Some("Later".into())));
    assert_eq!(moved.changed().count(), 240);
    let later = project.in_order().into_iter().filter(|it| it.section.is_some()).map(Item::key);
    assert!(later.eq(read.iter().map(|at| at.key)));

    let ticked = run(&mut project, 1, Bulk::Tick { keys: read.clone(), note: None, force: false });
    assert_eq!((ticked.changed().count(), ticked.subtasks, ticked.ready.len()), (240, 0, 120));

    let bare: Vec<KeyAt> = read.iter().rev().map(|at| at.key.into()).collect();
    assert_eq!(run(&mut project, 0, Bulk::Accept { keys: bare.clone() }).changed().count(), 240);
    run(&mut project, 0, Bulk::Reopen { keys: bare.clone(), note: None });
    assert_eq!(project.head.lists[0].open, 360);

    run(&mut project, 0, edit(&bare, |it| it.delete = Some(true)));
    assert_eq!(project.head.lists[0].open, 120);
    // A subtask that was named before its parent still went with it, and comes back with it.
    let restored = run(
        &mut project,
        0,
        edit(&read[..1].iter().map(|at| at.key.into()).collect::<Vec<_>>(), |it| {
            it.delete = Some(false);
        }),
    );
    assert_eq!((restored.verb, restored.subtasks), ("restored", 1));
}

#[test]
fn one_stale_key_refuses_all_even_where_it_is_also_given_bare() {
    let mut project = Project::new();
    let mut read = families(&mut project, 2);
    let renamed = Edit { title: Some("Other work".into()), ..Edit::of(read[3]) };
    let now = project.change(2, Change::Edit(renamed)).mention();
    read.insert(0, read[3].key.into());
    let tick = Bulk::Tick { keys: read, note: None, force: false };
    assert_eq!(project.run(0, &tick.into()).unwrap_err(), Refusal::Stale { item: now });
}

#[test]
fn a_change_that_would_write_too_much_is_refused() {
    let mut project = Project::new();
    let keys = families(&mut project, 20);
    let noted = edit(&keys, |it| it.add_note = Some("x".repeat(60_000)));
    assert_eq!(project.run(1, &noted.into()).unwrap_err(), Refusal::TooLarge(limits::BULK_TEXT));
    let many = Bulk::Accept { keys: vec![keys[0]; limits::BULK.most + 1] };
    assert_eq!(project.run(0, &many.into()).unwrap_err(), Refusal::TooLarge(limits::BULK));
}

#[test]
fn each_change_is_one_line_however_much_other_news_there_is() {
    let edited = |seq: Seq, second: i64, by| Event {
        seq,
        at: Time::from_timestamp(second, 0).unwrap(),
        actor: actor(by),
        item: Some(Subject {
            about: None,
            key: Key { list: Letter::BACKLOG, id: ItemId(seq as i32) },
            title: "Title".into(),
            holder: None,
        }),
        audience: None,
        what: What::edited(vec!["prio".into()], vec!["high".into()]),
        note: None,
    };
    for others in [0, 30] {
        let persons = (1..=503).map(|seq| edited(seq, seq / 501, 0));
        let agents = (0..others).map(|n| edited(504 + n, 2 + n, 1 + n as i32 % 2));
        let unheard =
            Unheard { events: persons.chain(agents).collect(), through: 600, ..Unheard::default() };
        let digest = unheard.digest(SessionId(9), 100, |_| 1);
        let counts = digest.lines.iter().filter_map(|line| match line {
            Line::Bulk { count, .. } => Some(*count),
            _ => None,
        });
        assert_eq!(Vec::from_iter(counts), [500, 3]);
        assert_eq!((digest.lines.len(), digest.more), (2 + usize::from(others > 0), false));
    }
}
