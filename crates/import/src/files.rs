//! Several files as one import, such as a Backlog.md folder.

use lists::Plan;

use crate::decode::{Decoded, decode};
use crate::formats::backlog_md::{self, Config};
use crate::formats::crewlist;
use crate::limits::{MAX_BYTES, MAX_FILES, MAX_LINKS, MAX_ROWS, most_bytes};
use crate::links::Tally;
use crate::row::{Rows, Skip};
use crate::settle::{count_skipped, settle};
use crate::{Format, Unreadable, detect};

#[derive(Clone, Copy, Debug)]
pub struct File<'a> {
    /// With the folders that it lies in, since `archive/tasks/…` says something about a task.
    pub path: &'a str,
    pub bytes: &'a [u8],
}

/// Reads several files into one plan. If any is a Backlog.md task they are taken as that folder,
/// whose other files are left out; otherwise each is read on its own.
pub fn read_files(files: &[File<'_>], format: Option<Format>) -> Result<Plan, Unreadable> {
    let format = checked_size(files, format)?;
    if files.len() > MAX_FILES {
        return Err(Unreadable::past_limit("20,000 files"));
    }
    let is_task =
        |file: &File<'_>| decode(file.bytes).is_ok_and(|decoded| backlog_md::is_one(&decoded.text));
    if format.map_or_else(|| files.iter().any(is_task), |format| format == Format::BacklogMd) {
        return read_backlog(files);
    }
    let mut plan = Plan::default();
    let mut formats = Vec::new();
    let has_tasks = files.iter().any(|file| names(file.path).next() == Some("tasks.md"));
    let (papers, files): (Vec<_>, Vec<&File<'_>>) =
        files.iter().partition(|file| has_tasks && is_spec_paper(file.path));
    plan.warnings.extend(left_out(&papers, "of a spec, whose work is in its tasks.md"));
    for file in &files {
        let before = (plan.items.len(), plan.skipped.clone());
        let read = decode(file.bytes).and_then(|decoded| add(decoded, format, &mut plan));
        let format = read.map_err(|error| error.in_file(file.path))?;
        for item in &mut plan.items[before.0..] {
            item.folder = feature_folder(file.path).map(str::to_owned);
        }
        if files.len() > 1 && before == (plan.items.len(), plan.skipped.clone()) {
            plan.warnings
                .push(format!("No items were found in {:?}.", lists::text::excerpt(file.path)));
        } else if !formats.contains(&format) {
            formats.push(format);
        }
    }
    finish(plan, &formats)
}

/// The parts of a path, the file's own name first.
fn names(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\'])
}

/// `billing` for `specs/billing/tasks.md`.
fn feature_folder(path: &str) -> Option<&str> {
    let mut names = names(path);
    names.next().filter(|&name| name == "tasks.md")?;
    names.next().filter(|name| !["", ".", ".."].contains(name))
}

/// Whether spec-kit, Kiro or OpenSpec keeps this file beside a `tasks.md`.
fn is_spec_paper(path: &str) -> bool {
    #[rustfmt::skip]
    const PAPERS: [&str; 10] = [
        "spec.md", "plan.md", "research.md", "data-model.md", "quickstart.md", "requirements.md",
        "design.md", "proposal.md", "contracts", "checklists",
    ];
    names(path).next() != Some("tasks.md") && names(path).take(2).any(|name| PAPERS.contains(&name))
}

fn left_out(files: &[&File<'_>], which: &str) -> Option<String> {
    let mut tally = Tally::default();
    for file in files {
        tally.add(|| lists::text::excerpt(names(file.path).next().unwrap_or_default()));
    }
    tally.warning("Left out", "file", which)
}

fn read_backlog(files: &[File<'_>]) -> Result<Plan, Unreadable> {
    let text_of = |file: &File<'_>| decode(file.bytes).map(|decoded| decoded.text);
    let config = match files.iter().find(|file| Config::is_named(file.path)) {
        Some(file) => text_of(file)
            .and_then(|text| Config::read(&text))
            .map_err(|error| error.in_file(file.path))?,
        None => Config::default(),
    };
    let (mut tasks, others): (Vec<&File<'_>>, Vec<_>) = files
        .iter()
        .filter(|file| !Config::is_named(file.path))
        .partition(|file| file.path.to_lowercase().ends_with(".md"));
    tasks.sort_by_cached_key(|file| (numbers_in_name(file.path), file.path));
    let (mut plan, mut rows) = (Plan::default(), Rows::default());
    for file in tasks {
        let before = rows.rows.len();
        let read =
            text_of(file).and_then(|text| backlog_md::read(file.path, &text, &config, &mut rows));
        read.map_err(|error| error.in_file(file.path))?;
        if rows.rows.len() == before {
            count_skipped(&mut plan, Skip::NotATask.reason(), 1);
        }
    }
    plan.warnings.extend(left_out(&others, "beside the Backlog.md folder's tasks"));
    backlog_md::name_milestones(&mut rows);
    settle(rows, Format::BacklogMd, &mut plan);
    finish(plan, &[Format::BacklogMd])
}

/// `[100, 2]` for `tasks/back-100.2 - Title.md`, so that tasks come in the order they were made.
fn numbers_in_name(path: &str) -> Vec<u64> {
    let id = names(path).next().and_then(|name| name.split(' ').next()).unwrap_or_default();
    id.split(['-', '.']).filter_map(|part| part.parse().ok()).collect()
}

/// Refuses what is too large. A file that passes only as an export is read as nothing else.
pub(crate) fn checked_size(
    files: &[File<'_>],
    format: Option<Format>,
) -> Result<Option<Format>, Unreadable> {
    let bytes: usize = files.iter().map(|file| file.bytes.len()).sum();
    let most = if let [only] = files { most_bytes(only.bytes) } else { MAX_BYTES };
    if bytes > most {
        return Err(Unreadable::past_limit(format!("{} MB", most >> 20)));
    }
    Ok(if bytes > MAX_BYTES { Some(Format::Crewlist) } else { format })
}

/// Adds one file's items to the plan, and gives its format.
pub(crate) fn add(
    decoded: Decoded,
    given: Option<Format>,
    plan: &mut Plan,
) -> Result<Format, Unreadable> {
    let is_backup =
        given.map_or_else(|| crewlist::is_one(&decoded.text), |given| given == Format::Crewlist);
    if plan.backup.is_some() || (is_backup && !plan.items.is_empty()) {
        return Err(Unreadable::new(
            "an exported project can't be mixed with other files",
            "Import it on its own.",
        ));
    }
    if is_backup {
        *plan = crewlist::read(&decoded.text)?;
        return Ok(Format::Crewlist);
    }
    let (format, rows) = detect::read(&decoded.text, given)?;
    let before = plan.items.len();
    plan.warnings.extend(decoded.warning);
    settle(rows, format, plan);
    if plan.items.len() > MAX_ROWS {
        return Err(Unreadable::past_limit("100,000 items"));
    }
    if plan.items[before..].iter().any(|item| !item.needs.is_empty())
        && plan.items.iter().map(|item| item.needs.len()).sum::<usize>() > MAX_LINKS
    {
        return Err(Unreadable::past_limit("1,000,000 dependencies"));
    }
    Ok(format)
}

/// A file whose rows were all skipped has been understood; one without any has not.
pub(crate) fn finish(plan: Plan, formats: &[Format]) -> Result<Plan, Unreadable> {
    let is_understood = |reason: &str| reason != Skip::Untitled.reason();
    if plan.items.is_empty()
        && plan.backup.is_none()
        && !plan.skipped.iter().any(|skipped| is_understood(&skipped.reason))
    {
        let format = formats.first().copied().unwrap_or(Format::Markdown);
        let cause = format!(
            "no items were found. It was read as {format}, looking for {}",
            format.looks_for()
        );
        return Err(Unreadable::new(cause, "Check that it is the right file, or name its format."));
    }
    let formats: Vec<&str> = formats.iter().map(|format| format.name()).collect();
    Ok(Plan { format: formats.join(", "), ..plan })
}
