//! JSON lists of tasks that no tracker of ours wrote.

use crewlist_import::{File, read_files};
use insta::assert_snapshot;

use crate::{picture, shown};

#[test]
fn done_and_needs_under_any_of_their_names() {
    let expected = "json\n[x] Export invoices  source-id:1\n[x] Dark theme  source-id:2\n\
        [ ] Publish the beta  source-id:3  (needs Export invoices)\n";
    assert_eq!(shown(include_str!("../samples/shapes/tasks-with-completed.json")), expected);
}

#[test]
fn ralphs_stories() {
    let expected = "json\n[x] Export invoices  source-id:S-1\n[ ] Publish the beta  source-id:S-2\n\
        warning: Left out 1 value that an item has no place for, under project.\n";
    assert_eq!(shown(include_str!("../samples/shapes/stories-with-passes.json")), expected);
}

#[test]
fn any_ordinary_shape() {
    let files = [
        r#"["Dig", "Sow"]"#,
        r#"[{"content": "Dig", "status": "completed"}, {"content": "Sow", "status": "in_progress"}]"#,
        r#"[{"description": "Dig", "steps": ["Fetch a spade", "Push"], "passes": false}]"#,
        r#"{"todo": ["Dig"], "done": [{"name": "Sow"}], "users": [{"name": "Ann"}]}"#,
        r#"{"T1": {"title": "Dig", "done": true}, "T2": {"title": "Sow", "needs": ["T1"]}}"#,
        r#"{"phases": [{"name": "Spring", "tasks": [{"name": "Dig", "subtasks": ["Fetch a spade"]}]}]}"#,
        r#"{"data": {"result": [{"key": "K-1", "fields": {"summary": "Dig", "status": {"name": "Done"}}}]}}"#,
    ];
    assert_snapshot!(files.map(shown).join("\n"));
}

#[test]
fn claude_codes_folder_is_one_list() {
    let files = [
        (
            "tasks/a/10.json",
            r#"{"id": "10", "subject": "Sow", "status": "pending", "blockedBy": ["9"]}"#,
        ),
        (
            "tasks/a/9.json",
            r#"{"id": "9", "subject": "Dig", "status": "completed", "blocks": ["10"]}"#,
        ),
        ("tasks/b/9.json", r#"{"id": "9", "subject": "Bake", "status": "pending"}"#),
    ];
    let plan = read_files(&files.map(|(path, text)| File { path, bytes: text.as_bytes() }), None);
    let expected =
        "json\n[x] Dig  source-id:9\n[ ] Sow  source-id:10  (needs Dig)\n[ ] Bake  source-id:9\n";
    assert_eq!(picture(&plan.unwrap()), expected);
}

#[test]
fn taskwarrior() {
    assert_snapshot!(shown(
        r#"[{"id": 0, "uuid": "a1", "description": "Dig", "status": "completed"},
            {"id": 0, "uuid": "a2", "description": "Rake", "status": "completed"},
            {"id": 0, "uuid": "a3", "description": "Fax", "status": "deleted"},
            {"id": 1, "uuid": "a4", "description": "Water", "status": "recurring"},
            {"id": 2, "uuid": "a5", "description": "Sow", "status": "waiting", "project": "Garden",
             "due": "20260131T120000Z", "priority": "H", "tags": ["out"], "depends": "a1,a2",
             "annotations": [{"entry": "20260102T100000Z", "description": "Beans"}]}]"#
    ));
}
