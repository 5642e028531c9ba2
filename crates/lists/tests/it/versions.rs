//! A change that gives a version is refused exactly when a later one is someone else's work.

use crewlist_lists::*;
use proptest::prelude::*;

use crate::{project::Project, seeded};

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn only_others_work_makes_a_version_stale(steps in prop::collection::vec((0..3, 0_usize..4, 0..4), 1..30)) {
        let mut project = Project::new();
        let key = project.add("Title");
        // The session behind each version, from the first on.
        let mut authors = vec![1];
        for (step, (session, age, what)) in steps.into_iter().enumerate() {
            let read = authors.len().saturating_sub(age).max(1);
            let edit = Edit::of(KeyAt { key, version: Some(Version(read as i32)) });
            let (edit, raises) = match what {
                0 => (Edit { add_note: Some("A note".into()), ..edit }, false),
                1 => (Edit { section: Some(format!("Section {step}")), ..edit }, false),
                _ => (Edit { title: Some(format!("Title {step}")), ..edit }, true),
            };
            // A person's own changes count too: they may come from another tab.
            let is_stale = authors[read..].iter().any(|&author| author != session || session == 0);
            let result = project.run(session, &Change::Edit(edit));
            prop_assert_eq!(matches!(result, Err(Refusal::Stale { .. })), is_stale);
            prop_assert_eq!(result.is_ok(), !is_stale);
            if raises && !is_stale {
                authors.push(session);
            }
            prop_assert_eq!(project.items[&key.id].revision.current, Version(authors.len() as i32));
        }
    }
}

#[test]
fn a_version_from_the_future_is_stale() {
    let mut project = Project::new();
    let key = KeyAt { key: project.add("Title"), version: Some(Version(2)) };
    let result = project.run(1, &Change::Tick { key, note: None, force: true });
    assert!(matches!(result, Err(Refusal::Stale { .. })), "{result:?}");
}
