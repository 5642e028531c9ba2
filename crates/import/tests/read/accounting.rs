//! Every line, cell and value of a file is in an item, or in the count of what was left out.
//!
//! Files are made at random with a word of its own in each such place, which is then looked for.

use crewlist_import::{File, Format, read, read_files};
use lists::Plan;
use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

fn rng() -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &[13; 32])
}

fn pick<'a, T>(rng: &mut impl Rng, from: &'a [T]) -> &'a T {
    &from[rng.random_range(0..from.len())]
}

fn word(number: usize) -> String {
    let letter = |digit: u8| char::from(digit - b'0' + b'a');
    format!("qq{}zz", number.to_string().bytes().map(letter).collect::<String>())
}

fn is_in_an_item(plan: &Plan, word: &str) -> bool {
    format!("{:?}", plan.items).to_lowercase().contains(word)
}

/// The lines that the warnings list.
fn lines_left_out(plan: &Plan) -> Vec<usize> {
    let mut lines = Vec::new();
    for warning in plan
        .warnings
        .iter()
        .filter(|it| it.split(' ').nth(3).is_some_and(|noun| noun.starts_with("line")))
    {
        let before = lines.len();
        for run in warning
            .rsplit_once(": ")
            .expect("a count, a reason and places")
            .1
            .trim_end_matches('.')
            .split(", ")
        {
            let (first, last) = run.split_once('–').unwrap_or((run, run));
            lines.extend(
                first.parse::<usize>().expect("a count, a reason and places")
                    ..=last.parse().expect("a count, a reason and places"),
            );
        }
        assert_eq!(
            warning.split(' ').nth(2).expect("a count, a reason and places"),
            (lines.len() - before).to_string()
        );
    }
    lines
}

/// How many cells or values the warnings count.
fn count_left_out(plan: &Plan) -> usize {
    let counts = plan.warnings.iter().filter(|warning| warning.contains("has no place for"));
    counts
        .map(|warning| {
            warning
                .split(' ')
                .nth(2)
                .expect("a count, a reason and places")
                .parse::<usize>()
                .expect("a count, a reason and places")
        })
        .sum()
}

#[rustfmt::skip]
const BLOCKS: &[&str] = &[
    "", "", "", "## @", "### @", "## Task 1: @", "## Legend", "## Ideas", "---", "@", "A sentence on @.",
    "**@**", "@:", "**Status:** @", "  @", "- @", "  - @", "1. @", "- 🚧 @", "> @", "<!-- @ -->",
    "<!--\n@\n-->", "```\n@\n```", "  ```\n  @\n  ```", "![@](a.png)", "[a]: https://example.com/@",
    "<details><summary>@</summary>", "</details>", "\n| Task | Owner |\n|-|-|\n| @ | Ann |\n",
    "\n| Name | Status |\n|-|-|\n| Dig | @ |\n", "\n| Size | Colour |\n|-|-|\n| 1 | @ |\n",
    "\n| Epic | Status |\n|-|-|\n| @ | Open |\n",
];
const BOXES: [&[&str]; 5] = [
    &[],
    &["- [ ] @", "  - [x] @", "- [~] @", "### [ ] @"],
    &["- [ ] T0# @", "- [x] T0# [P] @"],
    &["- [ ] #. @", "  - [ ] 1.# @"],
    &["## backlog\n- [ ] @\n  - B-a0#\n  - Note: @"],
];

#[test]
fn every_line_of_markdown() {
    let (mut rng, mut formats) = (rng(), Vec::new());
    for round in 0..1_500 {
        let boxes = BOXES[round % BOXES.len()];
        let mut template = String::from("# Plan\n");
        for number in 10..rng.random_range(11..26) {
            let from = if !boxes.is_empty() && rng.random_bool(0.3) { boxes } else { BLOCKS };
            let block = pick(&mut rng, from);
            let (start, rest) = block.split_at(block.len() - block.trim_start_matches('#').len());
            template += &format!("{start}{}\n", rest.replace('#', &number.to_string()));
        }
        let lines: Vec<String> =
            (1..).zip(template.lines()).map(|(at, it)| it.replace('@', &word(at))).collect();
        let file = lines.join("\n");
        let Ok(plan) = read(file.as_bytes(), None) else { continue };
        let left_out = lines_left_out(&plan);
        let is_lost = |&at: &usize| {
            lines[at - 1].contains(&word(at))
                && !is_in_an_item(&plan, &word(at))
                && !left_out.contains(&at)
        };
        let lost: Vec<_> = (1..=lines.len()).filter(is_lost).collect();
        let skipped: usize = plan.skipped.iter().map(|rows| rows.count).sum();
        assert!(
            lost.len() <= skipped,
            "lines {lost:?} of\n{file}\nare not in\n{}",
            crate::picture(&plan)
        );
        formats.push(plan.format);
    }
    for format in ["markdown", "spec-kit", "kiro"] {
        assert!(formats.iter().filter(|it| *it == format).count() > 100, "too few of {format}");
    }
}

#[test]
fn every_line_of_todo_txt() {
    let mut rng = rng();
    let shapes =
        ["(A) @", "x 2026-01-01 @", "# @", "Dig +@", "Dig due:@ due:@", "Dig id:@", "Dig a:@"];
    let lines: Vec<_> =
        (1..=40).map(|at| pick(&mut rng, &shapes).replace('@', &word(at))).collect();
    let plan = read(lines.join("\n").as_bytes(), Some(Format::TodoTxt)).unwrap();
    let left_out = lines_left_out(&plan);
    assert!((1..=40).all(|at| is_in_an_item(&plan, &word(at)) != left_out.contains(&at)));
}

#[rustfmt::skip]
const NAMES: &[&str] = &[
    "Status", "State", "Stage", "Done", "Completed at", "Archived", "Priority", "Section", "List", "Id",
    "Key", "Description", "Notes", "Comments", "Labels", "Owner", "Due", "Deadline", "Date", "Link",
    "Type", "Created", "Sprint", "Resolution", "Resolved", "Attachment", "Custom field (Rank)",
    "Custom field (Why)", "Project", "Estimate", "Name", "Summary", "Anything", "",
];

#[test]
fn every_cell_of_a_sheet() {
    let mut rng = rng();
    let sheets = [
        ("csv", "Title,Priority", "@,@"),
        ("jira", "Summary,Issue key,Issue id", "@,@,@"),
        ("linear", "ID,Title,Cycle Number", "@,@,@"),
        ("csv", "TYPE,CONTENT,INDENT", "task,@,1"),
        ("csv", "Key,Title,Status,List,Section,Parent,Needs", "@,@,@,@,@,,"),
    ];
    for round in 0..400 {
        let (format, header, row) = sheets[round % sheets.len()];
        let more: Vec<&str> = (0..rng.random_range(1..8)).map(|_| *pick(&mut rng, NAMES)).collect();
        let mut file = format!("{header},{}\n", more.join(","));
        for _ in 0..3 {
            let cells = more.len() + usize::from(rng.random_bool(0.1));
            file += &format!(
                "{row}{}\n",
                (0..cells).map(|_| *pick(&mut rng, &[",@", ",@", ","])).collect::<String>()
            );
        }
        let words: Vec<_> = (0..file.matches('@').count()).map(word).collect();
        let file = words.iter().fold(file, |file, word| file.replacen('@', word, 1));
        let plan = read(file.as_bytes(), None).unwrap();
        let missing = words.iter().filter(|word| !is_in_an_item(&plan, word)).count();
        assert_eq!(
            (plan.format.as_str(), missing),
            (format, count_left_out(&plan)),
            "{file}\n{}",
            crate::picture(&plan)
        );
    }
}

/// The JSON pointer of every object.
fn objects(value: &Value, at: &str) -> Vec<String> {
    let below: Vec<(String, &Value)> = match value {
        Value::Array(values) => (0..).zip(values).map(|(at, it)| (format!("{at}"), it)).collect(),
        Value::Object(fields) => fields.iter().map(|(name, it)| (name.clone(), it)).collect(),
        _ => Vec::new(),
    };
    let below = below.into_iter().flat_map(|(name, it)| objects(it, &format!("{at}/{name}")));
    below.chain(value.is_object().then(|| at.to_owned())).collect()
}

#[test]
fn every_value_of_json() {
    let mut rng = rng();
    let comments = json!([{ "body": "Why?", "author": { "login": "ann" } }]);
    let files = [
        json!([{ "id": "bd-1", "title": "Dig", "issue_type": "task", "comments": comments }]),
        json!([{ "number": 1, "title": "Dig", "labels": [{ "name": "a" }], "comments": comments }]),
        json!({ "tasks": [{ "id": 1, "title": "Dig", "testStrategy": "Look", "subtasks": [{ "title": "Sow" }] }] }),
        json!({ "lists": [{ "id": "l", "name": "Now" }], "cards": [{ "name": "Dig", "idList": "l" }] }),
        json!([{ "uuid": "u", "description": "Dig", "status": "pending", "annotations": [{ "description": "Why?" }] }]),
        json!({ "phases": [{ "name": "One", "stories": [{ "title": "Dig", "children": [{ "title": "Sow" }] }] }] }),
    ];
    let marker = word(0);
    let shapes =
        [json!(marker), json!([marker]), json!({ "deep": marker }), json!([{ "name": marker }])];
    for file in &files {
        let before = count_left_out(&read(file.to_string().as_bytes(), None).unwrap());
        for _ in 0..250 {
            let (mut file, name) = (file.clone(), pick(&mut rng, NAMES).to_lowercase());
            let at = pick(&mut rng, &objects(&file, "")).clone();
            let object = file.pointer_mut(&at).unwrap().as_object_mut().unwrap();
            // Trello's ids only lead from one part of a board to another.
            if object.contains_key(&name) || name == "id" {
                continue;
            }
            object.insert(name, pick(&mut rng, &shapes).clone());
            let plan = read(file.to_string().as_bytes(), None).unwrap();
            let is_told = is_in_an_item(&plan, &marker) || count_left_out(&plan) > before;
            assert!(is_told, "{file}\n{}", crate::picture(&plan));
        }
    }
}

#[test]
fn every_key_of_front_matter() {
    for name in NAMES.iter().filter(|name| !["", "Id"].contains(name)) {
        let task = format!(
            "---\nid: task-1\ntitle: Dig\ncreated_date: 2026-01-01\n{name}: {}\n---\n",
            word(0)
        );
        let plan =
            read_files(&[File { path: "tasks/task-1.md", bytes: task.as_bytes() }], None).unwrap();
        assert!(is_in_an_item(&plan, &word(0)) || count_left_out(&plan) == 1, "{name}");
    }
}
