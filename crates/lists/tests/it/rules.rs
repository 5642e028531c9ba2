//! After any run of changes, all that is stored equals what would be worked out from scratch.

use std::collections::BTreeSet;

use crewlist_lists::{
    rules::{Edge, Finding},
    terms::Part,
    *,
};
use evidence::Verdict;
use proptest::prelude::*;

use crate::{
    project::{Project, dana},
    seeded,
};

/// Makes a change of three random numbers, so that every run is one that can happen.
fn change(project: &Project, (what, a, b): (u8, usize, usize)) -> Change {
    let items: Vec<_> = project.items.values().map(Item::key).collect();
    let pick = |n: usize| items.get(n % items.len().max(1)).copied();
    let word = |words: &[&str], n: usize| words[n % words.len()].to_owned();
    let kind = |n| word(&["task", "task", "task", "ideas", "request", "question"], n);
    let section = |n| word(&["", "Now", "Soon", "Later"], n);
    let title = word(&["red fox", "red hen", "blue hen", "old fox"], b);
    let side = if a % 2 == 0 { Side::Before } else { Side::After };
    let new = NewItem { title: title.clone(), ..NewItem::default() };
    let (Some(key), Some(other)) = (pick(a), pick(b)) else { return Change::Add(new) };
    let (at, force) = (KeyAt::from(key), b % 2 == 0);
    let edit = Edit::of(at);
    let fields = |name: &str, values: &[&str]| Fields::from([(name.to_owned(), word(values, b))]);
    match what {
        0..=2 => Change::Add(NewItem { kind: Some(kind(a)), section: Some(section(b)), ..new }),
        3..=5 => Change::Add(NewItem { parent: Some(key), ..new }),
        6 => Change::Add(NewItem { parent: Some(key), needs: vec![other], ..new }),
        7 => {
            let subtask = NewItem { needs: vec![other], ..new.clone() };
            Change::Add(NewItem {
                parent: Some(key).filter(|_| force),
                subtasks: vec![subtask],
                ..new
            })
        }
        8..=11 => Change::Edit(Edit {
            needs: Some(pick(a + b).into_iter().chain([other]).take(b % 3).collect()),
            ..edit
        }),
        12..=13 => Change::Edit(Edit { parent: Some(Some(other).filter(|_| b % 5 > 0)), ..edit }),
        14 => Change::Edit(Edit { beside: Some((side, other)), ..edit }),
        15 => Change::Edit(Edit { kind: Some(kind(b)), ..edit }),
        16 => Change::Edit(Edit { section: Some(section(b)), ..edit }),
        17 | 45..=48 => {
            Change::Edit(Edit { fields: fields("prio", &["", "urgent", "HIGH", "low"]), ..edit })
        }
        18 => Change::Edit(Edit { fields: fields("for", &["", "", "you", "codex"]), ..edit }),
        19 => Change::Edit(Edit { title: Some(title), ..edit }),
        20 => Change::Edit(Edit { add_note: Some(title), ..edit }),
        21 => Change::Edit(Edit { remove_note: Some(b as i32 % 2 + 1), ..edit }),
        22..=24 => Change::Edit(Edit { delete: Some(what == 22), force, ..edit }),
        25..=27 => Change::Tick { key: at, note: None, force },
        28 | 49 => Change::Reopen { key: at, note: None },
        29..=30 => Change::Claim { key: Some(at), force },
        31..=32 => Change::Claim { key: None, force: false },
        33 => Change::Release { key: Some(at).filter(|_| force), note: None, force },
        41..=42 => Change::Gate(Gate::ALL[b % 3]),
        43..=44 => Change::Review { key: at, accepted: b % 3 > 0 },
        34 => Change::Answer { key: at, answer: word(&["yes", "no"], b), resting: Resting::Reopen },
        35 => Change::Assume { key: at, option: Some(word(&["yes", "no"], b)), why: None },
        36 => Change::List(ListChange { name: "ideas".into(), remove: force, rename: None }),
        37 => Change::Section(SectionChange {
            name: section(a),
            beside: Some((side, section(b))),
            ..SectionChange::default()
        }),
        38 => Change::Section(SectionChange {
            name: section(a),
            rename: Some(section(b)),
            remove: force,
            ..SectionChange::default()
        }),
        50.. => {
            let keys = [a, b, a + b, a * b].into_iter().filter_map(pick).map(KeyAt::from).collect();
            Change::Bulk(match change(project, (8 + (a + b) as u8 % 42, b, a)) {
                Change::Edit(edit) => Bulk::Edit { keys, edit: Box::new(edit) },
                Change::Reopen { note, .. } => Bulk::Reopen { keys, note },
                Change::Review { .. } => Bulk::Accept { keys },
                Change::Import(_) => Bulk::Add(vec![NewItem { parent: Some(key), ..new }; 2]),
                _ => Bulk::Tick { keys, note: None, force },
            })
        }
        _ => {
            let link = |n: usize| {
                if n.is_multiple_of(4) {
                    pick(n / 4).unwrap().to_string()
                } else {
                    (n % 4).to_string()
                }
            };
            let row = |n: usize| PlanItem {
                reference: Some(n.to_string()),
                title: format!("row {n} of {}", a % 3),
                section: Some(section(a + n)),
                parent: Some(link(a * n + b)).filter(|_| (a + n).is_multiple_of(2)),
                needs: vec![link(a + n), link(b * n)],
                done: (b + n).is_multiple_of(3),
                ..PlanItem::default()
            };
            let plan = Plan { items: (1..=3).map(row).collect(), ..Plan::default() };
            Change::Import(Import { plan, ..Import::default() })
        }
    }
}

fn family<'a>(project: &'a Project, item: &'a Item) -> impl Iterator<Item = &'a Item> {
    std::iter::successors(Some(item), |item| item.parent.map(|id| &project.items[&id]))
}

/// The contract's words: open, its needs and its parents' met, and no open subtask.
fn is_ready(project: &Project, item: &Item) -> bool {
    let is_met = |need: &Item| {
        let is_chosen = need.question.as_ref().is_some_and(|question| question.choice.is_some());
        let is_held = need.review == Some(Review::Pending)
            && match project.head.gate {
                Gate::Off => false,
                Gate::Failed => need.done.as_ref().unwrap().verdict == Some(Verdict::CheckFailed),
                Gate::Unreviewed => true,
            };
        (need.done.is_some() && !is_held) || need.deleted_with.is_some() || is_chosen
    };
    item.kind() == Kind::Task
        && item.is_open()
        && family(project, item)
            .flat_map(|item| &item.needs)
            .all(|need| is_met(&project.items[&need.id]))
        && !project.subtasks(item.id).any(Item::is_open)
}

/// The nearest `for`, looking up to the first claimed ancestor.
fn meant_for<'a>(project: &'a Project, item: &'a Item) -> Option<&'a String> {
    let above = family(project, item).skip(1).take_while(|above| above.claim.is_none());
    [item].into_iter().chain(above).find_map(|member| member.fields.get("for"))
}

/// Urgent and high pass to open subtasks and to what is waited on; low, to subtasks without a prio.
fn urgency(project: &Project, item: &Item) -> Prio {
    if !item.is_open() {
        return item.prio();
    }
    let parent = item.parent.map(|id| &project.items[&id]).filter(|parent| parent.is_open());
    let above = parent.map(|parent| urgency(project, parent));
    let inherits_low = above == Some(Prio::Low) && !item.fields.contains_key("prio");
    let waits = |other: &&Item| other.is_open() && other.derived.waits_on.contains(&item.key());
    let lent = project.items.values().filter(waits).map(|waiter| urgency(project, waiter));
    let raised = lent.chain(above).filter(|&lent| lent < Prio::Normal);
    raised.fold(if inherits_low { Prio::Low } else { item.prio() }, Prio::min)
}

/// Pairs of a done parent and its open subtask.
fn done_over_open(project: &Project) -> BTreeSet<(ItemId, ItemId)> {
    let open = project.items.values().filter(|item| item.is_open());
    let pairs = open.filter_map(|item| Some((item.parent?, item.id)));
    pairs.filter(|(parent, _)| project.items[parent].done.is_some()).collect()
}

fn next_up(project: &Project, session: i32) -> Option<ItemId> {
    let name = crate::project::actor(session).agent()?.name.clone();
    let is_offered = |item: &&Item| {
        item.list == Letter::BACKLOG
            && is_ready(project, item)
            && item.claim.is_none()
            && meant_for(project, item).is_none_or(|who| *who == name)
            && family(project, item).find_map(Item::holder).is_none_or(|holder| holder.0 == session)
    };
    project
        .in_order()
        .into_iter()
        .filter(is_offered)
        .min_by_key(|item| urgency(project, item))
        .map(|item| item.id)
}

fn has_loop(project: &Project) -> bool {
    let mut moments = project.items.keys().flat_map(|&id| [(id, Edge::Start), (id, Edge::End)]);
    moments.any(|moment| project.upstream(moment).contains(&moment))
}

fn check_item(project: &Project, item: &Item) {
    assert_eq!(item.is_ready(), is_ready(project, item), "{item:#?}");
    assert_eq!(item.derived.urgency, urgency(project, item), "{item:#?}");
    let count = |state| project.subtasks(item.id).filter(|s| s.state() == state).count() as i32;
    assert_eq!(
        (item.derived.open_subtasks, item.derived.done_subtasks),
        (count(State::Open), count(State::Done))
    );
    assert_eq!(item.derived.reserved_for, family(project, item).skip(1).find_map(Item::holder));
    for key in item.needs.iter().chain(&item.derived.waits_on) {
        assert_eq!(*key, project.items[&key.id].key());
    }
    if item.kind() == Kind::Task {
        let resolve = |who: &String| Assignee::resolve(who, None, &[dana()]).0;
        assert_eq!(item.assignee, meant_for(project, item).map(resolve), "{item:#?}");
    }
    let is_done = |need: &&Key| project.items[&need.id].done.is_some();
    let held = item.derived.held_needs.iter().map(|held| &held.key);
    assert!(held.eq(item.derived.waits_on.iter().filter(is_done)), "{item:#?}");
    assert!(item.claim.is_none() || item.is_open());
    assert_eq!(item.question.is_some(), item.kind() == Kind::Question);

    let container = match (item.parent.map(|id| &project.items[&id]), &item.section) {
        (Some(parent), section) => {
            assert_eq!((parent.list, &parent.section), (item.list, section));
            assert!(parent.deleted_with.is_none() || item.deleted_with.is_some());
            parent.place.clone()
        }
        (None, Some(name)) => {
            Place::of_section(Some(&project.sections[&(item.list, text::name_key(name))].rank))
        }
        (None, None) => Place::of_section(None),
    };
    assert_eq!(item.place.container(), container);

    let notes: Vec<_> =
        project.notes.range((item.id, 0)..(item.id, i32::MAX)).map(|(_, n)| n).collect();
    assert_eq!(
        (item.notes as usize, item.summary.as_ref()),
        (notes.len(), notes.last().map(|n| &n.summary))
    );
    let own = [(Part::TITLE, terms::of_title(item)), (Part::DETAILS, terms::of_details(item))];
    let parts = notes.into_iter().map(|note| (Part::note(note.number), terms::of_note(note)));
    let expected = (parts.chain(own))
        .flat_map(|(part, terms)| terms.into_iter().map(move |term| (item.id, part, term)));
    let stored = project.terms.iter().filter(|(id, ..)| *id == item.id).cloned();
    assert_eq!(stored.collect::<BTreeSet<_>>(), expected.collect());
}

fn check(project: &Project) {
    project.items.values().for_each(|item| check_item(project, item));
    for list in &project.head.lists {
        let of_list = project.items.values().filter(|item| item.list == list.letter);
        let count = |state| of_list.clone().filter(|item| item.state() == state).count() as i32;
        assert_eq!((list.open, list.done), (count(State::Open), count(State::Done)));
    }
    let places: BTreeSet<_> = project.items.values().map(|item| (item.list, &item.place)).collect();
    assert_eq!(places.len(), project.items.len(), "two items share a place");
    let needs =
        project.items.values().flat_map(|item| item.needs.iter().map(|need| (item.id, need.id)));
    assert_eq!(project.needs, needs.collect());
    assert!(!has_loop(project));
}

fn steps() -> impl Strategy<Value = Vec<(i32, (u8, usize, usize))>> {
    prop::collection::vec((0..3, (0_u8..60, 0_usize..1000, 0_usize..1000)), 1..50)
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn readiness_urgency_parents_counts_and_terms_stay_true(steps in steps()) {
        let mut project = Project::new();
        for (session, numbers) in steps {
            let ticked = project.items.values().filter(|item| item.review.is_some());
            if let Some(id) = ticked.map(|item| item.id).nth(numbers.1 % 4) {
                project.learn(Finding::Verdict(id, Verdict::ALL[numbers.2 % 2]));
                check(&project);
            }
            let (change, offered) = (change(&project, numbers), next_up(&project, session));
            let imported = done_over_open(&project);
            match (&change, project.run(session, &change)) {
                (Change::Claim { key: None, .. }, Ok(Outcome::Changed(changed))) => {
                    prop_assert_eq!(Some(changed.item.id), offered);
                }
                (_, Ok(Outcome::NothingToClaim { .. })) => prop_assert_eq!(None, offered),
                (_, Ok(Outcome::Changed(changed))) => if let (Did::Tick { next_up: told, .. }, 1..) = (changed.did, session) {
                    prop_assert_eq!(told.map(|item| item.key.key.id), next_up(&project, session));
                },
                (_, Ok(_)) => {}
                (_, Err(_)) => continue,
            }
            prop_assert!(matches!(change, Change::Import(_)) || done_over_open(&project).is_subset(&imported));
            check(&project);
        }
    }

    /// The test above shows that no loop gets in. This one, that nothing else is taken for one.
    #[test]
    fn a_need_is_refused_exactly_when_it_closes_a_loop(steps in steps(), pairs in prop::collection::vec(any::<(u16, u16)>(), 10)) {
        let mut project = Project::new();
        for (session, numbers) in steps {
            let _refused_or_not = project.run(session, &change(&project, numbers));
        }
        let live: Vec<_> = project.items.values().filter(|item| item.deleted_with.is_none()).map(Item::key).collect();
        for (a, b) in pairs.into_iter().filter(|_| !live.is_empty()) {
            let [key, need] = [a, b].map(|n| live[usize::from(n) % live.len()]);
            let mut naive = project.clone();
            naive.items.get_mut(&key.id).unwrap().needs = vec![need];
            let result = project.run(1, &Change::Edit(Edit { needs: Some(vec![need]), ..Edit::of(key.into()) }));
            prop_assert_eq!(result.is_err(), has_loop(&naive));
            if let Err(refusal) = result {
                let Refusal::Loop { path } = refusal else { panic!("{refusal:?}") };
                prop_assert!(path.len() > 1 && path.first() == path.last(), "{:?}", path);
                prop_assert!(path.iter().any(|item| item.key.key == key), "{:?}", path);
            }
        }
    }
}

#[test]
fn a_chain_as_long_as_a_large_import_is_checked_without_recursion() {
    let row = |n: usize| PlanItem {
        reference: Some(n.to_string()),
        title: format!("Step {n}"),
        needs: vec![((n + 1) % 5_000).to_string()],
        ..PlanItem::default()
    };
    let plan = Plan { items: (0..5_000).map(row).collect(), ..Plan::default() };
    let mut project = Project::new();
    let outcome = project.run(1, &Change::Import(Import { plan, ..Import::default() }));
    let Ok(Outcome::Imported(imported)) = outcome else { panic!("{outcome:?}") };
    assert_eq!((imported.added, imported.warnings.len()), (5_000, 1));
    assert_eq!(project.items.values().filter(|item| item.is_ready()).count(), 1);
}

#[test]
fn urgency_goes_down_a_long_chain_in_a_few_rounds_and_leaves_it_again() {
    let row = |n: usize| PlanItem {
        reference: Some(n.to_string()),
        title: format!("Step {n}"),
        needs: Vec::from_iter(n.checked_sub(1).map(|before| before.to_string())),
        ..PlanItem::default()
    };
    let plan = Plan { items: (0..500).map(row).collect(), ..Plan::default() };
    let mut project = Project::new();
    project.run(1, &Change::Import(Import { plan, ..Import::default() })).unwrap();
    let last = project.in_order()[499].key();
    for (prio, expected) in [("urgent", Prio::Urgent), ("high", Prio::High), ("", Prio::Normal)] {
        let fields = Fields::from([("prio".to_owned(), prio.to_owned())]);
        project.change(1, Change::Edit(Edit { fields, ..Edit::of(last.into()) }));
        assert!(project.items.values().all(|item| item.derived.urgency == expected), "{prio}");
    }
}

#[test]
fn an_assignee_fits_an_index_entry_however_long_its_name_folds() {
    let (assignee, _) = Assignee::resolve(&"\u{fdfa}".repeat(300), None, &[]);
    assert!(assignee.code().len() < 2_000);
}
