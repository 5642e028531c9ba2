use insta::assert_snapshot;

use crate::shown;

#[test]
fn with_boxes_only_the_boxes_are_items() {
    assert_snapshot!(shown(include_str!("../samples/boxes.md")));
}

#[test]
fn a_table_is_read_by_its_headers_and_words_before_its_emoji() {
    assert_snapshot!(shown(include_str!("../samples/table.md")));
}

#[test]
fn a_table_needs_neither_a_title_header_nor_a_status_header() {
    let file = "| # | Module | Ready? |\n|-|-|-|\n| 1 | Parser | [x] |\n| 2 | Printer | [ ] |\n";
    assert_eq!(shown(file), "markdown\n[x] Parser  source-id:1\n[ ] Printer  source-id:2\n");
}

#[test]
fn bullets_under_headings_are_items() {
    assert_snapshot!(shown(
        "# ✅ Roadmap\n\nWhat we plan.\n\n## Contents\n- [Next](#next)\n\n## Next\n- Trade with\nother players\n  - Haggle\n\
         - ~~Craft~~\n- Fight (done)\n- Fix the done button\n\n## Recently shipped\n1. Walk\n\n## License\n- MIT\n"
    ));
}

#[test]
fn a_heading_for_each_item() {
    assert_snapshot!(shown(
        "Roadmap\n=======\n\n## Planned\n\n### Status page\n\nShow more.\n\n### ~~Prevent sleep~~ ✓\n\nStay awake.\n\n\
         ### Metrics\n\n**Status:** Shipped\n"
    ));
}

#[test]
fn plain_notes_are_one_item_to_a_line() {
    let file = "Buy milk, eggs\n  the brown ones\nDONE: Call Ann\n\nLater:\n#12 is slow\n";
    let expected = "markdown\n[ ] Buy milk, eggs\n[ ] the brown ones  (under Buy milk, eggs)\n[x] Call Ann\n## Later\n[ ] #12 is slow\n";
    assert_eq!(shown(file), expected);
}

#[test]
fn boxes_as_people_type_them() {
    let file = "[ ] Bare\n-[x] Tight\n - [] Stray\n\t+ [ x] Tabbed\n> - [✓] Quoted\n";
    let expected =
        "markdown\n[ ] Bare\n[x] Tight\n[ ] Stray\n[x] Tabbed  (under Stray)\n[x] Quoted\n";
    assert_eq!(shown(file), expected);
    assert_eq!(shown(format!("```markdown\n{file}```\n")), expected);
}

#[test]
fn finding_nothing_says_what_was_looked_for() {
    for file in ["", " \n\n", "# Notes\n\nNothing is planned.\n", "```\n- [ ] An example\n```\n"] {
        let refusal = shown(file);
        assert!(
            refusal.contains("no items were found") && refusal.contains("checkboxes"),
            "{refusal}"
        );
    }
}

#[test]
fn todo_txt() {
    assert_snapshot!(shown(include_str!("../samples/todo.txt")));
}

#[test]
fn a_sentence_that_names_columns_is_not_a_header() {
    for file in [
        "# Plan\n\nEach card has an id, title, status\n\n- [ ] Draw it, then ship, soon\n",
        "- Show id, title, status\n- Sort by name, owner, date\n",
        "Title | Status\n--- | ---\nDraw it | Done\n",
        "# Tasks\nDraw it\n",
        "TODO:\nDraw it\n",
    ] {
        assert!(shown(file).starts_with("markdown\n"), "{}", shown(file));
    }
    assert_eq!(shown("Task\nDraw it\n"), "csv\n[ ] Draw it\n");
}

#[test]
fn any_sign_makes_a_box_and_any_tick_ticks_it() {
    let file = "- [√] Root\n- [→] Arrow\n- [⏸️] Paused\n- [x] Pay 📅 2026-01-31 ✅ 2026-01-30\n- [1] Source\n";
    let expected = "markdown\n[x] Root\n[ ] Arrow  status:[→]\n[ ] Paused  status:[⏸️]\n[x] Pay  due:2026-01-31\n\
        warning: Left out 1 line of bullets that are not items: 5.\n";
    assert_eq!(shown(file), expected);
}

#[test]
fn a_bullet_may_carry_its_mark_at_either_end() {
    let file = "* Parse [x]\n* Solve [ ]\n* DONE Plot\n* TODO Print\n* 💡 Colour\n* Index a[x]\n* Take []\n";
    let expected = "markdown\n[x] Parse\n[ ] Solve\n[x] Plot\n[ ] Print\n[ ] Colour  status:💡\n[ ] Index a[x]\n[ ] Take []\n";
    assert_eq!(shown(file), expected);
}

#[test]
fn a_heading_with_a_box_is_a_box() {
    let file = "## Now\n### [x] Roof\nSlate.\n### [ ] Walls\n- Brick\n- [x] North\n## Later\n- [ ] Paint\n";
    let expected = "markdown\n## Now\n[x] Roof\n    \"Slate.\"\n[ ] Walls\n    \"- Brick\"\n\
        [x] North  (under Walls)\n## Later\n[ ] Paint\n";
    assert_eq!(shown(file), expected);
}

#[test]
fn headings_over_nothing_are_items_whatever_stands_under_the_others() {
    let file = "#Plans\n## Overview\nall of it\n## Pause\n## Undo\nonly the last\nfew steps\n## Freeze\n## Search\n";
    let expected = "markdown\n[ ] Pause\n[ ] Undo\n    \"only the last\\nfew steps\"\n[ ] Freeze\n[ ] Search\n\
        skipped 1 not a task\n";
    assert_eq!(shown(file), expected);
}

#[test]
fn what_stands_beside_a_list_of_bullets_is_accounted_for() {
    let file =
        "## Styles\nSet up the compiler\n## Ideas\n- Stats\n## Non-goals\n- Billing\n- Chat\n";
    let expected = "markdown\n## Ideas\n[ ] Stats\nskipped 2 not a task\n\
        warning: Left out 1 line of headings over no item: 1.\n\
        warning: Left out 1 line of text outside any item: 2.\n";
    assert_eq!(shown(file), expected);
}

#[test]
fn a_list_as_typed_in_a_text_editor() {
    let file =
        "ping at the start\n\nWeb:\n-Waves : DONE\n-Shop -> done\n- Menu with\n-v for detail\n";
    let expected = "markdown\n## Web\n[x] Waves\n[x] Shop\n[ ] Menu with -v for detail\n\
        warning: Left out 1 line of text outside any item: 1.\n";
    assert_eq!(shown(file), expected);
}

#[test]
fn a_tables_cells_tell_which_column_has_the_title() {
    let file = "| Symbol | Meaning |\n|-|-|\n| ✅ | production-ready |\n\n\
        | Task | Status | Summary |\n|-|-|-|\n| Dig | ✅ | Two spades deep |\n\n\
        | Task | Description | Status |\n|-|-|-|\n| T2 | Sow | Open |\n";
    let expected = "markdown\n[x] Dig\n    \"Two spades deep\"\n[ ] Sow  source-id:T2\n\
        warning: Left out 2 lines of tables that list no tasks: 1, 3.\n";
    assert_eq!(shown(file), expected);
}
