//! The files that the arguments name, as one request body.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::home;

/// What the server takes of our own export. It refuses other files sooner.
const LARGEST: u64 = 256 << 20;
/// What is taken from a folder.
const EXTENSIONS: [&str; 10] =
    ["md", "markdown", "txt", "csv", "tsv", "xlsx", "json", "jsonl", "yml", "yaml"];
/// Where other tools keep their list, among files that are not one.
const KNOWN: [(&str, &str); 2] = [(".beads", "issues.jsonl"), (".taskmaster", "tasks/tasks.json")];

/// A `multipart/form-data` body, and its content type.
pub fn body(paths: &[PathBuf]) -> Result<(Vec<u8>, String)> {
    let mut files = Vec::new();
    for path in paths {
        let before = files.len();
        collect(path, &mut files)?;
        ensure!(
            files.len() > before,
            "{} holds no Markdown, text, CSV, Excel or JSON file",
            path.display()
        );
    }
    let boundary = format!("crewlist-{}", home::random_id());
    let (mut body, mut room) = (Vec::new(), LARGEST);
    for file in files {
        let name = file.to_string_lossy().replace('\\', "/").replace(['"', '\r', '\n'], "_");
        body.extend(format!("--{boundary}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n").bytes());
        let size = read(&file, room + 1, &mut body)
            .with_context(|| format!("can't read {}", file.display()))?;
        room = room.checked_sub(size as u64).context(
            "an import can have at most 20 MB, and a Crewlist export 256 MB; split it, or shorten \
             the export's history",
        )?;
        body.extend(b"\r\n");
    }
    body.extend(format!("--{boundary}--\r\n").bytes());
    Ok((body, format!("multipart/form-data; boundary={boundary}")))
}

fn read(file: &Path, most: u64, into: &mut Vec<u8>) -> std::io::Result<usize> {
    match file == Path::new("-") {
        true => std::io::stdin().take(most).read_to_end(into),
        false => fs::File::open(file)?.take(most).read_to_end(into),
    }
}

fn collect(path: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    if !path.is_dir() {
        files.push(path.to_owned());
    } else if let Some((_, list)) = KNOWN.iter().find(|(folder, _)| path.ends_with(folder)) {
        files.push(path.join(list));
    } else {
        let entries = fs::read_dir(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let mut entries = entries.with_context(|| format!("can't read {}", path.display()))?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let (path, kind) = (entry.path(), entry.file_type()?);
            let is_list = path
                .extension()
                .is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)));
            let name = entry.file_name().to_string_lossy().into_owned();
            // Excel keeps a `~$…` beside each workbook that is open.
            let is_hidden = name.starts_with('.') || name.starts_with("~$");
            // A link could lead out of the folder, to a file that nobody meant to send.
            if !is_hidden && (kind.is_dir() || (kind.is_file() && is_list)) {
                collect(&path, files)?;
            }
        }
    }
    Ok(())
}
