//! Prints what a file or folder would import: `cargo run --example plan -- TODO.md`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use crewlist_import::{File, read_files};

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut found = Vec::new();
    for path in env::args_os().skip(1).map(PathBuf::from) {
        collect(&path, &mut found)?;
    }
    let files: Vec<File<'_>> = found.iter().map(|(path, bytes)| File { path, bytes }).collect();
    let plan = read_files(&files, None)?;
    let count = |test: fn(&&lists::PlanItem) -> bool| plan.items.iter().filter(test).count();
    let (done, subtasks, waiting) = (
        count(|item| item.done),
        count(|item| item.parent.is_some()),
        count(|item| !item.needs.is_empty()),
    );
    let skipped: Vec<String> = plan
        .skipped
        .iter()
        .map(|skipped| format!("{} {}", skipped.count, skipped.reason))
        .collect();
    println!(
        "{}: {} items, {done} done, {subtasks} with a parent, {waiting} with needs; skipped {skipped:?}",
        plan.format,
        plan.items.len()
    );
    for item in &plan.items {
        let tick = if item.done { 'x' } else { ' ' };
        let notes: Vec<&str> = item.notes.iter().map(|note| note.body.as_str()).collect();
        println!(
            "[{tick}] {:?} in {:?} under {:?} needs {:?} {:?} {notes:?}",
            item.title, item.section, item.parent, item.needs, item.fields
        );
    }
    plan.warnings.iter().for_each(|warning| eprintln!("{warning}"));
    Ok(())
}

fn collect(path: &Path, found: &mut Vec<(String, Vec<u8>)>) -> io::Result<()> {
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| collect(&entry?.path(), found));
    }
    found.push((path.display().to_string(), fs::read(path)?));
    Ok(())
}
