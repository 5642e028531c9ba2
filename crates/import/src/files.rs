//! Several files as one import, such as a Backlog.md folder.

use std::collections::BTreeMap;

use lists::Plan;

use crate::formats::backlog_md::{self, Config};
use crate::formats::kiro_requirements::Requirements;
use crate::limits::{MAX_BYTES, MAX_FILES, most_bytes};
use crate::links::Cases;
use crate::planner::Planner;
use crate::row::Rows;
use crate::settle::count_skipped;
use crate::state::Skip;
use crate::text::Text;
use crate::{Format, Unreadable};

#[derive(Clone, Copy, Debug)]
pub struct File<'a> {
    /// With the folders that it lies in, since `archive/tasks/…` says something about a task.
    pub path: &'a str,
    pub bytes: &'a [u8],
}

/// Reads several files into one plan. If any is a Backlog.md task they are taken as that folder,
/// whose other files are left out; otherwise each is read on its own.
pub fn read_files(files: &[File<'_>], format: Option<Format>) -> Result<Plan, Unreadable> {
    check_size(files)?;
    if files.len() > MAX_FILES {
        return Err(Unreadable::past_limit("20,000 files"));
    }
    let is_task =
        |file: &File<'_>| Text::of(file.bytes).is_ok_and(|text| backlog_md::is_one(&text.content));
    if format.map_or_else(|| files.iter().any(is_task), |format| format == Format::BacklogMd) {
        return read_backlog(files);
    }
    let mut planner = Planner::new(format);
    let has_tasks = files.iter().any(|file| names(file.path).next() == Some("tasks.md"));
    let (papers, files): (Vec<_>, Vec<&File<'_>>) =
        files.iter().partition(|file| has_tasks && is_spec_paper(file.path));
    planner.plan.warnings.extend(left_out(&papers, "of a spec, whose work is in its tasks.md"));
    // Claude Code keeps a list as a folder, with a file for each task.
    let mut lone_tasks: BTreeMap<&str, Vec<(Vec<u64>, Rows)>> = BTreeMap::new();
    for file in &files {
        let in_file = |error: Unreadable| error.in_file(file.path);
        let plan = &planner.plan;
        let (items, warnings, skipped) =
            (plan.items.len(), plan.warnings.len(), plan.skipped.clone());
        let mut is_empty = true;
        for (format, mut rows) in planner.read(file.bytes).map_err(in_file)? {
            let beside = file.path.strip_suffix("tasks.md").filter(|_| format == Format::Kiro);
            let is_beside = |paper: &&&File<'_>| {
                beside.is_some() && paper.path.strip_suffix("requirements.md") == beside
            };
            if let Some(paper) = papers.iter().find(is_beside) {
                let text = Text::of(paper.bytes).map_err(|error| error.in_file(paper.path))?;
                Requirements::read(&text.content).attach(&mut rows);
            }
            if format == Format::Json && rows.is_one_of_many {
                let folder = file.path.rsplit_once(['/', '\\']).map_or("", |(folder, _)| folder);
                lone_tasks.entry(folder).or_default().push((numbers_in_name(file.path), rows));
                is_empty = false;
            } else {
                planner.add(format, rows).map_err(in_file)?;
            }
        }
        let plan = &mut planner.plan;
        if let Some(folder) = feature_folder(file.path) {
            plan.items[items..].iter_mut().for_each(|item| item.folder = Some(folder.to_owned()));
        }
        if files.len() > 1 {
            let name = lists::text::excerpt(file.path);
            for warning in plan.warnings.iter_mut().skip(warnings) {
                *warning = format!("{name}: {warning}");
            }
            if is_empty && (items, &skipped) == (plan.items.len(), &plan.skipped) {
                plan.warnings.push(format!("No items were found in {name:?}."));
            }
        }
    }
    for mut tasks in lone_tasks.into_values() {
        tasks.sort_by(|(one, _), (other, _)| one.cmp(other));
        let mut list = Rows::default();
        tasks.into_iter().try_for_each(|(_, task)| list.append(task))?;
        planner.add(Format::Json, list)?;
    }
    planner.finish()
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
    let mut cases = Cases::default();
    for file in files {
        cases.add(|| lists::text::excerpt(names(file.path).next().unwrap_or_default()));
    }
    cases.warning("Left out", "file", which)
}

fn read_backlog(files: &[File<'_>]) -> Result<Plan, Unreadable> {
    let text_of = |file: &File<'_>| Text::of(file.bytes).map(|text| text.content);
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
    let (mut planner, mut rows) = (Planner::new(Some(Format::BacklogMd)), Rows::default());
    for file in tasks {
        let before = rows.rows.len();
        let read =
            text_of(file).and_then(|text| backlog_md::read(file.path, &text, &config, &mut rows));
        read.map_err(|error| error.in_file(file.path))?;
        if rows.rows.len() == before {
            count_skipped(&mut planner.plan, Skip::NotATask.reason(), 1);
        }
    }
    planner.plan.warnings.extend(left_out(&others, "beside the Backlog.md folder's tasks"));
    backlog_md::name_milestones(&mut rows);
    backlog_md::note_reused_ids(&mut rows);
    planner.add(Format::BacklogMd, rows)?;
    planner.finish()
}

/// `[100, 2]` for `tasks/back-100.2 - Title.md`, so that tasks come in the order they were made.
fn numbers_in_name(path: &str) -> Vec<u64> {
    let id = names(path).next().and_then(|name| name.split(' ').next()).unwrap_or_default();
    id.split(['-', '.']).filter_map(|part| part.parse().ok()).collect()
}

pub(crate) fn check_size(files: &[File<'_>]) -> Result<(), Unreadable> {
    let bytes: usize = files.iter().map(|file| file.bytes.len()).sum();
    let most = if let [only] = files { most_bytes(only.bytes) } else { MAX_BYTES };
    if bytes > most {
        return Err(Unreadable::past_limit(format!("{} MB", most >> 20)));
    }
    Ok(())
}
