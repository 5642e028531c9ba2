use crewlist_import::{limits::MAX_ROWS, read};
use insta::assert_snapshot;
use lists::{Actor, What};

use crate::shown;

#[test]
fn beads() {
    assert_snapshot!(shown(include_str!("../samples/beads.jsonl")));
}

#[test]
fn task_master() {
    assert_snapshot!(shown(include_str!("../samples/taskmaster.json")));
    assert_eq!(
        shown(r#"{"tasks": [{"id": 1, "title": "Dig", "status": "pending"}]}"#),
        "taskmaster\n[ ] Dig  source-id:1\n"
    );
}

#[test]
fn github() {
    assert_snapshot!(shown(include_str!("../samples/github.json")));
    let pages = r#"[{"title": "One", "number": 1}][{"title": "Two", "number": 2}]"#;
    assert_eq!(shown(pages), "github\n[ ] One  source-id:#1\n[ ] Two  source-id:#2\n");
}

#[test]
fn an_issue_has_one_id_whether_gh_or_the_api_gave_it() {
    let id = |file: &str| read(file.as_bytes(), None).unwrap().items.remove(0).source_id;
    let from_gh = id(r#"[{"title": "A", "url": "https://github.com/acme/shop/issues/7"}]"#);
    assert!(from_gh.is_some());
    assert_eq!(
        from_gh,
        id(r#"[{"title": "B", "url": "https://api.github.com/repos/acme/shop/issues/7"}]"#)
    );
}

#[test]
fn trello() {
    assert_snapshot!(shown(include_str!("../samples/trello.json")));
    let card = r#"{"id": "c", "name": "Paint", "idList": "l", "checklists": [{"idCard": "c", "checkItems": [{"name": "Tape"}]}]}"#;
    assert_eq!(shown(card), "trello\n[ ] Paint\n[ ] Tape  (under Paint)\n");
}

#[test]
fn a_file_of_only_deleted_rows_is_understood() {
    assert_eq!(
        shown(r#"{"id": "bd-1", "title": "Gone", "status": "tombstone"}"#),
        "beads\nskipped 1 deleted\n"
    );
}

#[test]
fn a_repeated_id_is_a_warning() {
    assert_snapshot!(shown(
        r#"{"id": "bd-1", "title": "Dig"}
           {"id": "bd-1", "title": "Dig", "status": "closed"}
           {"id": "bd-2", "title": "Sow"}
           {"id": "bd-2", "title": "Reap"}"#
    ));
}

#[test]
fn broken_json_names_the_cause_and_the_line() {
    let row = r#"{"id": "bd-1", "title": "Dig"}"#;
    assert_snapshot!(
        [
            shown(format!("{row}\n{{\"id\": \"bd-2\", \"title\": }}\n")),
            shown(format!("[{row},\n{row}")),
            shown(format!("{row}\n<<<<<<< HEAD\n{row}\n=======\n>>>>>>> main\n")),
            shown(r#"{"name": "shop", "version": "1.0"}"#),
        ]
        .join("\n")
    );
}

#[test]
fn our_own_export() {
    let file = include_str!("../samples/crewlist.json");
    assert_snapshot!(shown(file));
    assert_eq!(
        shown(format!(r#"{{"crewlist": 1, "org": "acme", "projects": [{file}]}}"#)),
        shown(file)
    );

    let history = read(file.as_bytes(), None).unwrap().backup.unwrap().history;
    assert_eq!(history[2].actor, Actor::imported("claude for Dana".into()));
    assert_eq!(history[2].what, What::Ticked { note: Some("Leek Crewlist news".into()) });
}

#[test]
fn an_export_that_can_not_be_read_says_why() {
    let file = include_str!("../samples/crewlist.json");
    assert_snapshot!(
        [
            shown(file.replace(r#""crewlist":1"#, r#""crewlist":2"#)),
            shown(file.replace(r#""key":"B-0d1x","serial""#, r#""key":"B-0","serial""#)),
            shown(format!(r#"{{"crewlist": 1, "projects": [{file}, {file}]}}"#)),
        ]
        .join("\n")
    );
}

#[test]
fn github_issues_inside_a_project_or_a_graphql_answer() {
    let project = r#"{"items": [{"title": "Dig", "status": "In Progress", "priority": "P1", "content": {"number": 4, "body": "Deep"}},
        {"title": "Sow", "status": "Completed", "content": {}}], "totalCount": 2}"#;
    let expected = "github\n[ ] Dig  prio:high  source-id:#4  status:In Progress\n    \"Deep\"\n[x] Sow\n\
        warning: Left out 1 value that an item has no place for, under totalCount.\n";
    assert_eq!(shown(project), expected);
    let answer = r#"{"data": {"repository": {"issues": {"edges": [{"node": {"title": "Dig", "state": "CLOSED"}}]}}}}"#;
    assert_eq!(shown(answer), "github\n[x] Dig\n");
}

#[test]
fn a_notes_summary_is_its_first_telling_line() {
    let body = format!("<!-- Say what broke -->\\n### The bug\\n\\n{}", "It hangs. ".repeat(20));
    let file = format!(r#"[{{"title": "Hang", "body": "{body}"}}]"#);
    let plan = read(file.as_bytes(), None).unwrap();
    let summary = plan.items[0].notes[0].summary.as_deref().unwrap();
    assert_eq!(summary, format!("{}It hangs.…", "It hangs. ".repeat(11)));
}

#[test]
fn a_missing_id_matches_nothing() {
    let board = r#"{"lists": [{"name": "Done"}], "members": [{"fullName": "Ann"}],
        "cards": [{"name": "Dig", "checklists": [{"checkItems": [{"name": "Spade"}]}]}, {"name": "Sow"}],
        "actions": [{"type": "commentCard", "data": {"text": "Whose?", "card": {}}}]}"#;
    assert!(
        shown(board).starts_with(
            "trello\n[ ] Dig\n[ ] Spade  (under Dig)\n[ ] Sow\nwarning: Left out 4 values"
        ),
        "{}",
        shown(board)
    );

    let tasks = r#"{"tasks": [{"title": "Dig"}, {"id": 2, "title": "Sow", "testStrategy": "Look", "dependencies": [1]}]}"#;
    let plan = read(tasks.as_bytes(), None).unwrap();
    assert_eq!((&plan.items[0].source_id, plan.items[1].needs.len()), (&None, 0));

    let sheet = read(b"Summary,Issue key\nDig,-\nSow,TBD\nReap,TBD\n", None).unwrap();
    assert!(sheet.items.iter().all(|item| item.source_id.is_none()) && sheet.warnings.is_empty());
}

#[test]
fn a_note_in_our_export_is_a_persons_unless_the_file_says_otherwise() {
    let note = |by: &str| format!(r#"{{"summary": "Mind", {by}, "at": "2026-01-01T00:00:00Z"}}"#);
    let notes = [
        r#""by": "Dana""#,
        r#""by": "claude for Dana""#,
        r#""by": "Kai for Ops", "by_person": true"#,
    ];
    let file = export_of([format!(r#""notes": [{}]"#, notes.map(note).join(","))]);
    let notes = read(file.as_bytes(), None).unwrap().items.remove(0).notes;
    assert_eq!(notes.iter().map(|note| note.is_persons).collect::<Vec<_>>(), [true, false, true]);
}

#[test]
fn deleted_items_do_not_count_towards_an_exports_limit() {
    let deleted = std::iter::repeat_n(r#""deleted_with": "B-0001""#.to_owned(), MAX_ROWS + 1);
    assert_eq!(read(export_of(deleted).as_bytes(), None).unwrap().items.len(), MAX_ROWS + 1);
}

/// An export with an item for each of these fields.
fn export_of(fields: impl IntoIterator<Item = String>) -> String {
    let times = r#""added_at":"2026-01-01T00:00:00Z","changed_at":"2026-01-01T00:00:00Z""#;
    let item =
        |own| format!(r#"{{"key":"B-0001","serial":0,"version":1,"title":"a",{times},{own}}}"#);
    format!(
        r#"{{"crewlist":1,"items":[{}]}}"#,
        fields.into_iter().map(item).collect::<Vec<_>>().join(",")
    )
}
