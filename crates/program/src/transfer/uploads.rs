//! The files that the arguments name, as one request body.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::home;

/// What the server takes of our own export. It refuses other files sooner.
const LARGEST: u64 = 4 << 30;
/// What is taken from a folder.
const EXTENSIONS: [&str; 10] =
    ["md", "markdown", "txt", "csv", "tsv", "xlsx", "json", "jsonl", "yml", "yaml"];
/// Where other tools keep their list, among files that are not one.
const KNOWN: [(&str, &str); 2] = [(".beads", "issues.jsonl"), (".taskmaster", "tasks/tasks.json")];

/// A `multipart/form-data` body in a file without a name, with its length and its content type.
pub fn body(paths: &[PathBuf]) -> Result<(File, u64, String)> {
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
    let mut body = tempfile::tempfile().context("can't make a temporary file")?;
    let mut room = LARGEST;
    for file in files {
        let name = file.to_string_lossy().replace('\\', "/").replace(['"', '\r', '\n'], "_");
        write!(
            body,
            "--{boundary}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n"
        )?;
        let size = copy(&file, room, &mut body)
            .with_context(|| format!("can't read {}", file.display()))?;
        room = room
            .checked_sub(size)
            .context("an import can have at most 20 MB, and a Crewlist export 4 GB; split it")?;
        body.write_all(b"\r\n")?;
    }
    write!(body, "--{boundary}--\r\n")?;
    let length = body.stream_position()?;
    body.rewind()?;
    Ok((body, length, format!("multipart/form-data; boundary={boundary}")))
}

/// Gives the file's size, or some size above `most`.
fn copy(file: &Path, most: u64, into: &mut File) -> io::Result<u64> {
    if file == Path::new("-") {
        return io::copy(&mut io::stdin().take(most + 1), into);
    }
    let file = File::open(file)?;
    match file.metadata()?.len() {
        size if size > most => Ok(size),
        _ => io::copy(&mut file.take(most + 1), into),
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
