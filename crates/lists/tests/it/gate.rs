//! Failed work under a project's gate.

use crewlist_lists::{rules::Finding, *};
use evidence::Verdict;

use crate::project::Project;

/// A ticked task, and a subtask of one that needs it.
fn ticked_and_needed(project: &mut Project) -> (Key, Key) {
    let need = project.add("Parse");
    let subtasks = vec![NewItem { title: "Colours".into(), ..NewItem::default() }];
    let new = NewItem { title: "Print".into(), needs: vec![need], subtasks, ..NewItem::default() };
    let parent = project.change(1, Change::Add(new));
    project.change(1, Change::Tick { key: need.into(), note: None, force: false });
    let subtask = project.subtasks(parent.id).next().unwrap().key();
    (need, subtask)
}

#[test]
fn failed_work_frees_nothing_until_it_passes_or_a_person_accepts_it() {
    let mut project = Project::new();
    project.run(0, &Change::Gate(Gate::Failed)).unwrap();
    let (need, work) = ticked_and_needed(&mut project);
    let is_ready = |project: &Project| project.items[&work.id].is_ready();
    assert!(is_ready(&project), "work without a verdict has not failed");

    let failed = Finding::Verdict(need.id, Verdict::CheckFailed);
    assert_eq!(
        project.learn(failed.clone()),
        [What::LateEvidence { verdict: Verdict::CheckFailed }]
    );
    assert_eq!(project.learn(failed.clone()), []);
    let refusal = project.run(1, &Change::Claim { key: Some(work.into()), force: false });
    let Err(Refusal::Waits { held, .. }) = refusal else { panic!("{refusal:?}") };
    assert_eq!(*held, [HeldNeed { key: need, why: Hold::Failed }]);

    project.learn(Finding::Verdict(need.id, Verdict::ChecksPassed));
    assert!(is_ready(&project));
    project.learn(failed);
    assert!(!is_ready(&project));
    project.change(0, Change::Review { key: need.into(), accepted: true });
    assert!(is_ready(&project));
    project.change(0, Change::Review { key: need.into(), accepted: false });
    assert!(!is_ready(&project));
}

#[test]
fn switching_the_gate_reaches_work_that_failed_before() {
    let mut project = Project::new();
    let (need, work) = ticked_and_needed(&mut project);
    project.learn(Finding::Verdict(need.id, Verdict::CheckFailed));
    assert!(project.items[&work.id].is_ready());
    let held = vec![HeldNeed { key: need, why: Hold::Failed }];
    for (gate, held) in
        [(Gate::Failed, held.clone()), (Gate::Unreviewed, held), (Gate::Off, vec![])]
    {
        project.run(0, &Change::Gate(gate)).unwrap();
        let work = &project.items[&work.id];
        assert_eq!((work.is_ready(), &work.derived.held_needs), (held.is_empty(), &held));
    }
}

#[test]
fn a_verdict_on_work_that_was_opened_again_changes_nothing() {
    let mut project = Project::new();
    let (need, _) = ticked_and_needed(&mut project);
    project.change(0, Change::Reopen { key: need.into(), note: None });
    assert_eq!(project.learn(Finding::Verdict(need.id, Verdict::CheckFailed)), []);
}
