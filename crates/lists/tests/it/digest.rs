//! However little room each reply has, the digests tell every event once and in order.

use crewlist_lists::{
    news::{Line, Unheard},
    *,
};
use proptest::prelude::*;

use crate::{project::actor, seeded};

const ME: SessionId = SessionId(9);

fn event(seq: Seq, (by, what, item): (i32, u8, i32)) -> Event {
    let key = Key { list: Letter::BACKLOG, id: ItemId(item) };
    let subject =
        Subject { key, title: "Title".into(), holder: (item == 0).then_some(ME), about: None };
    let (what, item) = match what {
        0 => (
            What::Message {
                to: "all".into(),
                text: "Hello".into(),
                agent: None,
                crossed: Vec::new(),
            },
            None,
        ),
        1..=4 => (What::Added, Some(subject)),
        _ => (What::Released, Some(subject)),
    };
    let note = (what == What::Added).then_some(NoteRef { number: 1, length: 0 });
    // The gaps are events that were not for this session.
    Event { seq: seq * 2, at: Time::UNIX_EPOCH, actor: actor(by), item, audience: None, what, note }
}

fn must_be_told_whole(event: &Event) -> bool {
    (event.actor.is_human() && event.note.is_some()) || matches!(event.what, What::Message { .. })
}

fn log(kinds: Vec<(i32, u8, i32)>) -> Vec<Event> {
    (1..).zip(kinds).map(|(seq, kind)| event(seq, kind)).collect()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn nothing_is_dropped_or_told_twice(
        kinds in prop::collection::vec((prop::sample::select(&[0, 1, 1, 1, 1, 1, 2][..]), 0_u8..7, 0..30), 0..80),
        room in 2_usize..20,
    ) {
        let events = log(kinds);
        let through = events.len() as Seq * 2 + 1;
        let (mut cursor, mut whole) = (0, Vec::new());
        while cursor < through {
            let unheard = events.iter().filter(|event| event.seq > cursor).cloned().collect();
            let unheard = Unheard { events: unheard, through, ..Unheard::default() };
            let digest = unheard.digest(ME, room, |_| 1);
            prop_assert!(digest.lines.len() <= room && digest.through > cursor);
            prop_assert_eq!(digest.more, digest.through < through);

            let told: Vec<_> = unheard.events.iter().filter(|e| e.seq <= digest.through).collect();
            let (mut at_least, mut has_runs) = (0, false);
            for line in &digest.lines {
                at_least += match line {
                    Line::One(event) => {
                        prop_assert!(told.contains(event));
                        whole.extend(must_be_told_whole(event).then_some(event.seq));
                        1
                    }
                    Line::Run { count, named, .. } | Line::Bulk { count, named, .. } => {
                        prop_assert_eq!(named.len(), 8.min(*count));
                        has_runs = true;
                        *count
                    }
                    Line::Counts { verbs, .. } => verbs.iter().map(|(_, count)| count).sum(),
                };
            }
            // A run counts items, and may have touched one twice.
            prop_assert!(at_least == told.len() || (has_runs && at_least < told.len()));
            cursor = digest.through;
        }
        let expected = events.iter().filter(|event| must_be_told_whole(event)).map(|event| event.seq);
        prop_assert_eq!(whole, Vec::from_iter(expected));
    }
}

#[test]
fn a_persons_many_changes_are_told_whole_until_a_word_waits_behind_them() {
    let digest = |last| {
        let events = log((1..=30).map(|item| (0, 5, item)).chain([last]).collect());
        let unheard = Unheard { events, through: 100, ..Unheard::default() };
        let digest = unheard.digest(ME, 20, |_| 1);
        (digest.lines.len(), digest.more)
    };
    assert_eq!(digest((0, 5, 31)), (20, true));
    assert_eq!(digest((0, 0, 31)), (2, false));
}

#[test]
fn routine_changes_fold_only_past_twelve_lines() {
    let lines = |count: i32| {
        let events = log((1..=count).map(|item| (1 + item % 2, 1, item)).collect());
        let unheard = Unheard { events, through: 100, ..Unheard::default() };
        let digest = unheard.digest(ME, 1_000, |_| 1);
        (digest.lines.len(), format!("{:?}", digest.lines.last().unwrap()))
    };
    assert_eq!(lines(12).0, 12);
    assert_eq!(lines(13), (1, r#"Counts { agents: 2, items: 13, verbs: [("added", 13)] }"#.into()));
}
