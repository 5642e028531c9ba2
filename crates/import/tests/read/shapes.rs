//! Files whose items are easy to mistake.

use insta::assert_snapshot;

use crate::shown;

#[test]
fn tables_outweigh_a_few_lines_of_help() {
    assert_snapshot!(shown(include_str!("../samples/shapes/tables-under-headings.md")));
    let file = "## Now\n| Feature | Priority |\n|-|-|\n| Dig | P1 |\n## Ideas\n- Sow\n## Rules\n1. Be brief\n";
    assert!(
        shown(file)
            .starts_with("markdown\n## Now\n[ ] Dig  prio:high\n## Ideas\n[ ] Sow\nwarning:")
    );
}

#[test]
fn a_table_of_tasks_beside_boxes_adds_its_own_rows() {
    let file = "- [ ] Dig\n\n| Task | Status |\n|-|-|\n| Dig | Open |\n| Sow | Done |\n";
    assert_eq!(shown(file), "markdown\n[ ] Dig\n[x] Sow\nskipped 1 repeated\n");
}

#[test]
fn a_plans_headings_are_its_tasks() {
    assert_snapshot!(shown(include_str!("../samples/shapes/plan-task-headings.md")));
    let unnumbered = "# Plan\n## Dig\n**Files:**\n- a\n## Sow\n- Owner: Ann\n";
    assert_eq!(
        shown(unnumbered),
        "markdown\n[ ] Dig\n    \"**Files:**\\n- a\"\n[ ] Sow\n    \"- Owner: Ann\"\n"
    );
    let with_steps = "### Task 1: Dig\nDeep.\n- [ ] Fetch a spade\n### Task 2: Sow\nBeans.\n";
    let expected = "markdown\n## Task 1: Dig\n[ ] Fetch a spade\n    \"Deep.\"\n## (none)\n[ ] Task 2: Sow\n    \"Beans.\"\n";
    assert_eq!(shown(with_steps), expected);
}

#[test]
fn what_follows_a_box_is_its_note() {
    assert_snapshot!(shown(include_str!("../samples/shapes/text-after-a-box.md")));
    let file = "- [ ] Dig\n\n**Later:**\n- [ ] Sow\n\n---\nUpdated in May\n";
    let expected = "markdown\n[ ] Dig\n[ ] Sow  heading:Later\nwarning: Left out 1 line of text outside any item: 7.\n";
    assert_eq!(shown(file), expected);
}

#[test]
fn each_row_with_too_many_cells_is_named() {
    assert_snapshot!(shown(include_str!("../samples/shapes/todoist-bare-commas.csv")));
    let shown = shown("Task,Cost\nDig, deep,1\nSow,2\n\nReap,1,000\n");
    assert!(
        shown.contains("[ ] Dig, deep  cost:1\n") && shown.ends_with("See lines 2, 5.\n"),
        "{shown}"
    );
    assert_eq!(
        crate::shown("Task,Cost\nDig,1,\nSow,2,\n"),
        "csv\n[ ] Dig  cost:1\n[ ] Sow  cost:2\n"
    );
}

#[test]
fn task_masters_priority_is_read() {
    let shown = shown(include_str!("../samples/shapes/taskmaster-high-parent.json"));
    assert!(shown.contains("[ ] Stop the data loss  prio:high"), "{shown}");
}
