//! Telling apart things that have one name.

/// A name, with its address after it if another of `all` names looks the same.
pub fn distinct<'a>(name: &str, address: &str, all: impl IntoIterator<Item = &'a str>) -> String {
    let folded = lists::text::fold(name);
    match all.into_iter().filter(|other| lists::text::fold(other) == folded).count() {
        0 | 1 => name.to_owned(),
        _ => format!("{name} ({address})"),
    }
}

/// A project's name, told apart from its namesakes in the person's other orgs.
pub fn project_name(project: &accounts::Project, all: &[accounts::Access]) -> String {
    let names = all.iter().map(|access| access.project().name.as_str());
    distinct(&project.name, &project.org_slug, names)
}
