//! Kiro's `requirements.md`, whose acceptance criteria its tasks name by number: `_Requirements: 1.2_`.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::pattern;
use crate::row::Rows;

static HEADING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^#+ *(?:requirement +([0-9]+)|(acceptance criteria))?"));
static ENTRY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[0-9]+\.)?([0-9]+)\.? +(.+)"));
static REFERENCES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)requirements?[:*_ ]+([0-9][0-9., ]*)"));

/// Each requirement's criteria, with their numbers.
pub(crate) struct Requirements(HashMap<String, Vec<(String, String)>>);

impl Requirements {
    pub fn read(text: &str) -> Self {
        let (mut all, mut requirement, mut is_within) = (HashMap::<_, Vec<_>>::new(), "", false);
        for line in text.lines() {
            let trimmed = line.trim();
            if let Some(heading) = HEADING.captures(trimmed) {
                requirement = heading.get(1).map_or(requirement, |number| number.as_str());
                is_within = heading.get(2).is_some();
            } else if is_within {
                let criteria = all.entry(requirement.to_owned()).or_default();
                match (ENTRY.captures(trimmed), criteria.last_mut()) {
                    (Some(entry), _) => criteria.push((entry[1].to_owned(), entry[2].to_owned())),
                    (None, Some((_, wrapped))) if trimmed != line.trim_end() => {
                        wrapped.extend([" ", trimmed]);
                    }
                    _ => {}
                }
            }
        }
        Self(all)
    }

    /// Gives each task the criteria that it names. A bare `2` names all of the second requirement.
    pub fn attach(&self, rows: &mut Rows) {
        for row in &mut rows.rows {
            let named = REFERENCES.captures_iter(&row.description).filter_map(|it| it.get(1));
            let mut references = Vec::from_iter(named.flat_map(|it| it.as_str().split([',', ' '])));
            references.sort_unstable();
            references.dedup();
            let boxes = String::from_iter(references.into_iter().flat_map(|it| self.boxes(it)));
            row.describe_under("Done when", &boxes);
        }
    }

    fn boxes(&self, reference: &str) -> impl Iterator<Item = String> {
        let (requirement, own) =
            reference.trim_end_matches('.').split_once('.').unwrap_or((reference, ""));
        let criteria =
            self.0.get(requirement).filter(|_| !requirement.is_empty()).into_iter().flatten();
        let named = criteria.filter(move |(number, _)| own.is_empty() || number == own);
        named.map(|(_, text)| format!("- [ ] {text}\n"))
    }
}
