//! Other tools' acceptance criteria come in as ours.

use crewlist_import::{File, read_files};

/// Each item's criteria.
fn criteria(files: &[(&str, &str)]) -> Vec<Vec<String>> {
    let files =
        Vec::from_iter(files.iter().map(|(path, text)| File { path, bytes: text.as_bytes() }));
    let of = |item: &lists::PlanItem| {
        item.notes
            .iter()
            .flat_map(|note| lists::criteria::read(&note.body))
            .map(|it| it.text)
            .collect()
    };
    read_files(&files, None).expect("a plan").items.iter().map(of).collect()
}

#[test]
fn of_backlog_md_task_master_and_beads() {
    let backlog = "---\nid: task-1\ntitle: T\nstatus: To Do\n---\n## Description\nWords\n## Acceptance Criteria\n\
        <!-- AC:BEGIN -->\n- [ ] #1 A\n<!-- AC:END -->\n## Implementation Plan\n1. C\n## Definition of Done\n- [x] #1 B\n";
    let taskmaster = r#"{"tasks":[{"id":1,"title":"T","status":"pending","details":"C","acceptanceCriteria":["A"],"testStrategy":"B"}]}"#;
    let beads =
        r#"{"id":"bd-1","title":"T","issue_type":"task","acceptance_criteria":"A\nB","notes":"C"}"#;
    for file in [("task-1.md", backlog), ("tasks.json", taskmaster), ("issues.jsonl", beads)] {
        assert_eq!(criteria(&[file]), [["A", "B"]], "{}", file.0);
    }
}

#[test]
fn of_kiro_by_the_numbers_that_each_task_names() {
    let tasks = "- [ ] 1. First\n  - Do it\n  - _Requirements: 1.2, 2.1, 9.9_\n- [ ] 2. Second\n  - _Requirements: 1_\n- [ ] 3. Third\n";
    let requirements = "# Requirements\n### Requirement 1\n1. No criterion\n#### Acceptance Criteria\n\n1. A\n2. B,\n   wrapped\n\
        ### Requirement 2: More\n#### Acceptance Criteria\n1. C\n";
    let saved_on_windows = format!("\u{feff}{}", requirements.replace('\n', "\r\n"));
    for requirements in [requirements, &saved_on_windows] {
        let files = [
            ("specs/a/tasks.md", tasks),
            ("specs/b/requirements.md", ""),
            ("specs/a/requirements.md", requirements),
        ];
        assert_eq!(criteria(&files), [&["B, wrapped", "C"][..], &["A", "B, wrapped"], &[]]);
    }
}
