//! A person's roles in an org and its projects, in words.

use serde_json::{Value, json};

use crate::{OrgRole, ProjectRole};

/// A phrase to follow "as": `an editor of Ledger and Web, and a viewer of Docs`. `projects` has
/// each project's name.
pub fn describe_roles(role: OrgRole, projects: &[(String, ProjectRole)]) -> String {
    if role != OrgRole::Member {
        return format!("an {role}, who can edit every project");
    }
    let with_role = |(role, noun): (ProjectRole, &str)| {
        let names = projects.iter().filter(|(_, held)| *held == role);
        let names: Vec<_> = names.map(|(name, _)| name.as_str()).collect();
        Some(match names.split_last()? {
            (only, []) => format!("{noun} of {only}"),
            (last, others) => format!("{noun} of {} and {last}", others.join(", ")),
        })
    };
    let nouns = [(ProjectRole::Editor, "an editor"), (ProjectRole::Viewer, "a viewer")];
    let parts: Vec<_> = nouns.into_iter().filter_map(with_role).collect();
    if parts.is_empty() { "a member, on no project yet".to_owned() } else { parts.join(", and ") }
}

/// The same for an audit entry.
pub(crate) fn details(role: OrgRole, projects: &[(String, ProjectRole)]) -> Value {
    let mut details = json!({ "role": role });
    for (detail, role) in [("editor_of", ProjectRole::Editor), ("viewer_of", ProjectRole::Viewer)] {
        let names = projects.iter().filter(|(_, held)| *held == role);
        let names: Vec<_> = names.map(|(name, _)| name).collect();
        if !names.is_empty() {
            details[detail] = json!(names);
        }
    }
    details
}
