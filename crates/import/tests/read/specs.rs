//! The formats of tools that plan in Markdown.

use crewlist_import::{File, read_files};
use insta::assert_snapshot;

use crate::{picture, shown};

#[test]
fn spec_kit() {
    assert_snapshot!(shown(include_str!("../samples/spec-kit.md")));
}

#[test]
fn kiro() {
    assert_snapshot!(shown(include_str!("../samples/kiro.md")));
}

fn folder(files: &[(&str, &str)]) -> String {
    let files: Vec<_> =
        files.iter().map(|(path, text)| File { path, bytes: text.as_bytes() }).collect();
    read_files(&files, None).map_or_else(|error| error.to_string(), |plan| picture(&plan))
}

#[test]
fn a_backlog_md_folder() {
    assert_snapshot!(folder(&[
        ("backlog/tasks/back-100.10 - Menu.md", include_str!("../samples/backlog-task.md")),
        ("backlog/config.yml", "project_name: Café\nstatuses: [Idea, Cooking, Shipped out]\n"),
        (
            "backlog/tasks/back-100 - Open.md",
            "---\nid: BACK-100\ntitle: Open\nstatus: Cooking\npriority: high\n---\n"
        ),
        (
            "backlog/completed/back-100.01 - Rent.md",
            "---\nid: task-100.01\ntitle: Rent\nstatus: Idea\n---\n"
        ),
        (
            "backlog/archive/tasks/back-100 - Old.md",
            "---\nid: task-100\ntitle: Old\nstatus: Idea\n---\n"
        ),
        (
            "backlog/drafts/draft-100 - Maybe.md",
            "---\nid: DRAFT-100\ntitle: Maybe\nstatus: To Do\n---\n"
        ),
        (
            "backlog/decisions/decision-1 - Tea.md",
            "---\nid: decision-1\ntitle: Tea\nstatus: accepted\n---\n"
        ),
        ("backlog/readme.md", "# Tasks\n\n- [ ] Not one\n"),
    ]));
}

#[test]
fn broken_front_matter_names_its_file_and_line() {
    let refusal = folder(&[(
        "tasks/task-1.md",
        "---\nid: task-1\ntitle: One\nstatus: Idea\nlabels: [a]]\n---\n",
    )]);
    assert!(
        refusal.starts_with("Can't import \"tasks/task-1.md\" (line 5): the YAML is not valid"),
        "{refusal}"
    );
}

#[test]
fn ids_start_again_in_each_file() {
    let shown = folder(&[
        ("a/tasks.md", "- [ ] T001 Dig\n- [ ] T002 Sow (depends on T001)\n"),
        ("b/tasks.md", "- [ ] T001 Mix\n- [ ] T002 Bake (depends on T001)\n"),
    ]);
    assert!(
        shown.contains("(needs Dig)")
            && shown.contains("(needs Mix)")
            && !shown.contains("warning"),
        "{shown}"
    );
}

#[test]
fn spec_kit_with_a_heading_for_each_task() {
    assert_snapshot!(shown(
        "# Tasks: Reader\n\n## Phase 1\n\n### T001: Make the tables ✅\n**File**: `schema.sql`\n\n\
         ### T002 [P] - Open a book\n**Dependencies**: T001\n- **Acceptance**:\n  - [x] PDF\n    - Up to 50 MB\n  - [x] EPUB\n\n\
         ## Phase 2\n\n### T003 [P]: Turn a page\n**Status**: Pending\n- [x] Forward\n"
    ));
}

#[test]
fn a_specs_folder_gives_only_its_tasks() {
    let shown = folder(&[
        ("specs/001/checklists/clarity.md", "- [x] No jargon\n"),
        ("specs/001/plan.md", "- Use Postgres\n"),
        ("specs/001/tasks.md", "- [ ] T001 Dig\n"),
        ("TODO.md", "- [ ] Sow\n"),
    ]);
    let expected = "spec-kit, markdown\n[ ] Dig  source-id:T001\n[ ] Sow\n\
        warning: Left out 2 files of a spec, whose work is in its tasks.md: clarity.md, plan.md.\n";
    assert_eq!(shown, expected);
    assert_eq!(folder(&[("plan.md", "- Use Postgres\n")]), "markdown\n[ ] Use Postgres\n");
}

#[test]
fn a_backlog_md_folder_names_its_milestones_and_what_came_with_it() {
    let shown = folder(&[
        (
            "backlog/tasks/task-1.md",
            "---\nid: task-1\ntitle: Dig\nstatus: To Do\nmilestone: m-2\n---\n",
        ),
        ("backlog/milestones/m-2 - spring.md", "---\nid: m-2\ntitle: Spring\n---\n"),
        ("Jira.csv", "Summary\nSow\n"),
    ]);
    let expected = "backlog-md\n## Spring\n[ ] Dig  source-id:task-1\nskipped 1 not a task\n\
        warning: Left out 1 file beside the Backlog.md folder's tasks: Jira.csv.\n";
    assert_eq!(shown, expected);
}
