use crewlist_import::read;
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
        shown(r#"{"tasks": [{"id": 1, "title": "Dig"}]}"#),
        "taskmaster\n[ ] Dig  source-id:1\n"
    );
}

#[test]
fn github() {
    assert_snapshot!(shown(include_str!("../samples/github.json")));
    assert_eq!(shown(r#"[{"title": "One"}][{"title": "Two"}]"#), "github\n[ ] One\n[ ] Two\n");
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
    let expected =
        "github\n[ ] Dig  prio:high  source-id:#4  status:In Progress\n    \"Deep\"\n[x] Sow\n";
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
