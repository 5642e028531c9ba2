//! What a status says is kept, whatever its column or mark is called.

use crate::shown;

#[track_caller]
fn assert_items(file: &str, items: &str) {
    assert_eq!(shown(file).split_once('\n').map(|(_, items)| items), Some(items));
}

#[test]
fn a_column_that_asks_if_it_is_done() {
    for name in ["Closed?", "Is resolved", "Shipped on", "passes", "✓", ""] {
        assert_items(&format!("Task,Owner,{name}\nDig,,TRUE\nSow,,FALSE\n"), "[x] Dig\n[ ] Sow\n");
    }
    assert_items("Task,Billable\nDig,yes\n", "[ ] Dig  billable:yes\n");
    assert_items("Task,Done\nDig,partly\n", "[ ] Dig  done:partly\n");
    let trello = shown(include_str!("../samples/shapes/trello-due-complete.csv"));
    assert!(trello.contains("[x] Export invoices") && trello.contains("[ ] Publish the beta"));
}

#[test]
fn a_column_that_only_its_cells_give_away() {
    let items = "[x] Dig\n[ ] Sow  status:Blocked\n";
    assert_items("Task,Where it is\nDig,Done\nSow,Blocked\n", items);
    assert_items("| Task | Lane |\n|-|-|\n| Dig | Done |\n| Sow | Blocked |\n", items);
    assert_items(
        r#"[{"name": "Dig", "stage": "done"}, {"name": "Sow", "stage": "Blocked"}]"#,
        items,
    );
    assert_items("Task,Web,App\nDig,Done,Done\n", "[ ] Dig  app:Done  web:Done\n");
}

#[test]
fn a_status_that_says_more_than_open_or_done() {
    assert_items(
        "Task,Status\nDig,⏳\nSow,Done (not released)\n",
        "[ ] Dig  status:⏳\n[x] Sow  status:Done (not released)\n",
    );
    assert_items("Task,Status,State\nDig,Done,Open\n", "[x] Dig  state:Open\n");
    assert_items(
        "- [/] Dig\n- [WIP] Sow\n- 🚧 Reap\n- [ ] ~~Fax~~\n",
        "[ ] Dig  status:[/]\n[ ] Sow  status:WIP\n[ ] Reap  status:🚧\n[ ] Fax  status:struck through\n",
    );
}

#[test]
fn a_status_that_doubts_or_orders_is_open() {
    for status in
        ["Complete by Friday", "Closed - reopened", "Done except tests", "Done?", "Duplicate?"]
    {
        assert_items(
            &format!("Task,Status\nDig,{status}\n"),
            &format!("[ ] Dig  status:{status}\n"),
        );
    }
    assert_items("Task,Status\nDig,Completed by Dana\n", "[x] Dig  status:Completed by Dana\n");
}

#[test]
fn of_two_columns_that_disagree_neither_is_dropped() {
    assert_items(
        "Task,Status,Done\nDig,Done,FALSE\nSow,Open,TRUE\nReap,Open,FALSE\n",
        "[x] Dig  done:FALSE\n[x] Sow  status:Open\n[ ] Reap\n",
    );
}

#[test]
fn the_time_of_a_due_date_is_counted() {
    assert_items(
        "Bug,Due\nDig,2027-02-01 14:30\nSow,2027-02-01 00:00\n",
        "[ ] Dig  due:2027-02-01\n[ ] Sow  due:2027-02-01\nwarning: Left out the time of day of 1 date.\n",
    );
}
