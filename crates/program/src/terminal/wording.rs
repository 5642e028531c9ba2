//! The server's JSON, as lines for a terminal.

use serde_json::Value;

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn each(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn line(item: &Value) -> String {
    let mark = if item["done"] == true { "x" } else { " " };
    let mut parts =
        vec![format!("[{mark}] {}", text(&item["key"])), text(&item["title"]).to_owned()];
    let fields = item["fields"].as_object().into_iter().flatten();
    parts.extend(fields.map(|(name, value)| format!("{name}:{}", text(value))));
    let waits: Vec<&str> = each(&item["waits_on"]).map(text).collect();
    parts.extend((!waits.is_empty()).then(|| format!("(waits on {})", waits.join(", "))));
    parts.extend(item["claim"]["agent"].as_str().map(|agent| format!("(claimed by {agent})")));
    let loss = match item["git"]["reverted"].as_bool() {
        Some(true) => "(its merge was reverted)",
        Some(false) => "(its work was deleted unmerged)",
        None => "(its work was lost)",
    };
    parts.extend((item["lost"] == true).then(|| loss.to_owned()));
    let choice = &item["question"]["choice"];
    parts.extend(
        choice["text"].as_str().map(|chosen| format!("({}: {chosen})", text(&choice["source"]))),
    );
    parts.join("  ")
}

pub fn page(page: &Value) -> String {
    let mut lines = Vec::new();
    let (mut list, mut section) = ("", "");
    for item in each(&page["items"]) {
        if list != text(&item["list"]) {
            (list, section) = (text(&item["list"]), "");
            lines.push(list.to_owned());
        }
        if section != text(&item["section"]) {
            section = text(&item["section"]);
            lines.push(format!(
                "  ## {}",
                if section.is_empty() { "(no section)" } else { section }
            ));
        }
        let indent = if item["parent"].is_null() { "  " } else { "    " };
        lines.push(format!("{indent}{}", line(item)));
    }
    lines.extend(page["next"].as_str().map(|next| format!("There is more: add --from '{next}'")));
    if lines.is_empty() {
        "No items. Add one with `crewlist add`.".to_owned()
    } else {
        lines.join("\n")
    }
}

pub fn in_full(item: &Value) -> String {
    let mut lines = vec![line(item)];
    let options = each(&item["question"]["options"]).enumerate();
    lines.extend(options.map(|(index, option)| format!("  {}. {}", index + 1, text(option))));
    let subtasks = each(&item["subtasks"]);
    lines.extend(
        subtasks.map(|task| format!("  Subtask {}  {}", text(&task["key"]), text(&task["title"]))),
    );
    lines.extend(item["git"]["summary"].as_str().map(|state| format!("  Git: {state}")));
    let diff = &item["git"]["diff"];
    lines.extend(
        diff["summary"]
            .as_str()
            .map(|size| format!("  Changes: {size} {}", text(&diff["url"])).trim_end().to_owned()),
    );
    lines.extend(item.get("evidence").map(evidence).unwrap_or_default());
    for note in each(&item["notes"]) {
        lines.push(format!("  Note: {}", text(&note["summary"])));
        lines.extend(text(&note["body"]).lines().map(|line| format!("    {line}")));
    }
    lines.join("\n")
}

fn evidence(seen: &Value) -> Vec<String> {
    let verdict = text(&seen["summary"]);
    let mut lines = vec![format!("  Evidence, as reported by the agent's own computer: {verdict}")];
    for check in each(&seen["checks"]) {
        let count = check["counting_line"].as_str().map(|count| format!(" ({count})"));
        let (command, outcome) = (text(&check["command"]), text(&check["summary"]));
        let folder = check["folder"].as_str().map(|folder| format!(" (in {folder})"));
        let (folder, count) = (folder.unwrap_or_default(), count.unwrap_or_default());
        lines.push(format!("    {command}{folder}: {outcome}{count}"));
    }
    lines.extend(seen["doubt"].as_str().map(|doubt| format!("    {doubt}")));
    for (heading, field) in
        [("Files changed", "files"), ("Changed after the last passing check", "changed_after_pass")]
    {
        let files: Vec<&str> = each(&seen[field]).map(text).collect();
        lines.extend((!files.is_empty()).then(|| format!("    {heading}: {}", files.join(", "))));
    }
    let pull = &seen["pull_request"];
    let state = pull["summary"].as_str();
    lines.extend(state.map(|state| format!("    Pull request #{}: {state}", pull["number"])));
    lines
}
