//! Finds work again that was formatted, or whose new file was moved, on its way to its first commit.

use super::history::History;
use super::marks::{self, File, FileMarks};
use super::work::Part;

/// The text without what formatters add, drop and swap.
fn substance(file: &File) -> Option<String> {
    let kept = file.text.as_ref()?.chars().filter(|c| !c.is_whitespace() && !",;".contains(*c));
    Some(kept.map(|c| if c == '\'' { '"' } else { c }).collect())
}

impl History<'_> {
    /// The part's files, with those that no commit has as they were in the form that one does.
    pub fn refitted(&self) -> Option<Vec<FileMarks>> {
        let Part { files, base, began, .. } = self.part;
        let commits = self.recent_commits(&["--all"])?;
        let mut unseen: Vec<usize> = (0..files.len()).collect();
        for commit in &commits {
            let held = self.of(&commit.id)?;
            unseen.retain(|&index| held.0[index].contains(&false));
        }
        let mut refitted = files.clone();
        if unseen.is_empty() {
            return Some(refitted);
        }
        let (own, base) = (self.own_files()?, self.files(base.as_deref())?);
        unseen.retain(|&index| {
            substance(&own[index]).is_some_and(|it| Some(it) != substance(&base[index]))
        });
        for commit in &commits {
            let there = self.files(Some(&commit.id))?;
            for index in
                unseen.extract_if(.., |index| substance(&own[*index]) == substance(&there[*index]))
            {
                refitted[index].marks =
                    marks::between(&base[index], &there[index]).into_iter().collect();
                refitted[index].after.clone_from(&there[index].version);
            }
        }
        for index in unseen {
            let file = &mut refitted[index];
            let has_left = file.is_new() && !self.part.checkout.root.join(&file.path).exists();
            if let Some(blob) =
                file.after.as_ref().filter(|_| has_left && file.added_lines().next().is_some())
            {
                let (since, wanted) =
                    (format!("--since=@{began}"), format!("--find-object={}", blob.id));
                let range =
                    self.part.fork.iter().map(|fork| format!("^{fork}")).collect::<String>();
                let search = [
                    "log",
                    "--all",
                    &since,
                    &wanted,
                    "--format=",
                    "--name-only",
                    "--no-renames",
                    "-z",
                    &range,
                ];
                let search: Vec<&str> = search.into_iter().filter(|it| !it.is_empty()).collect();
                if let Some(path) =
                    self.git.text(&search)?.split('\0').rfind(|path| !path.is_empty())
                {
                    path.clone_into(&mut file.path);
                }
            }
        }
        Some(refitted)
    }
}
