//! One change to all the selected items, and pasted lines as new ones.

use lists::{Bulk, BulkChanged, Change, Edit, Fields, KeyAt, NewItem, Outcome, limits, text};

use crate::{
    look::plural,
    web::{AtField, Done, InProject, PageError, Reply, Sent},
};

pub async fn change(visit: InProject, sent: Sent) -> Done {
    if sent.get("action") == Some("start") {
        return crate::project::runs::start(visit, sent).await;
    }
    let keys: Result<Vec<KeyAt>, _> = sent.all("key").map(str::parse).collect();
    let keys = keys.ok().filter(|keys| !keys.is_empty());
    let keys = keys.ok_or_else(|| PageError::invalid("Nothing is selected. Select some items."))?;
    let mut edit = Box::new(Edit::of(keys[0]));
    let bulk = match sent.get("action") {
        Some("tick") => Bulk::Tick { keys, note: None, force: false },
        Some("accept") => Bulk::Accept { keys },
        Some(action @ ("delete" | "restore")) => {
            edit.delete = Some(action == "delete");
            Bulk::Edit { keys, edit }
        }
        Some(_) => return Err(PageError::invalid("That can't be done to a selection.")),
        None => {
            let field = |name: &str| (name.to_owned(), sent.text("value").to_owned());
            edit.fields = Fields::from_iter(sent.get("name").map(field));
            edit.kind = sent.owned("list");
            edit.section = sent.sent("section").map(str::to_owned);
            Bulk::Edit { keys, edit }
        }
    };
    Ok(said(&visit.act(Change::Bulk(bulk)).await?))
}

pub async fn add_lines(visit: InProject, sent: Sent) -> Done {
    let mut items = outline(sent.text("lines")).at("lines")?;
    let (kind, section, parent) =
        (sent.owned("list"), sent.owned("section"), sent.parsed("parent")?);
    for item in &mut items {
        (item.kind, item.section, item.parent) = (kind.clone(), section.clone(), parent);
    }
    Ok(said(&visit.act(Change::Bulk(Bulk::Add(items))).await.at("lines")?))
}

/// An item for each line that is not blank or a rule, under the nearest line above that is indented less.
fn outline(lines: &str) -> Result<Vec<NewItem>, PageError> {
    let (mut items, mut indents) = (Vec::new(), Vec::new());
    for (number, line) in (1..).zip(text::lines(lines).lines()) {
        let title = text::one_line(without_bullet(line.trim()));
        if title.chars().all(|c| "-=*_ ".contains(c)) {
            continue;
        }
        if title.chars().count() > limits::TITLE.most {
            let most = limits::TITLE.most;
            let said = format!("Line {number} has over {most} characters. Shorten or split it.");
            return Err(PageError::invalid(said));
        }
        let blanks = line.chars().take_while(|c| c.is_whitespace());
        let indent: usize = blanks.map(|c| if c == '\t' { 4 } else { 1 }).sum();
        indents.retain(|&above| above < indent);
        limits::DEPTH.check(indents.len())?;
        let mut siblings: &mut Vec<NewItem> = &mut items;
        for _ in &indents {
            let last = siblings.len() - 1;
            siblings = &mut siblings[last].subtasks;
        }
        siblings.push(NewItem { title, ..NewItem::default() });
        indents.push(indent);
    }
    if items.is_empty() {
        return Err(PageError::invalid("There are no lines. Paste or type some first."));
    }
    Ok(items)
}

/// A ticked box stays in the title, since it says something.
fn without_bullet(line: &str) -> &str {
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_number = (1..=3).contains(&(line.len() - numbered.len()));
    let rest = match is_number {
        true => numbered.strip_prefix(['.', ')']),
        false => line.strip_prefix(['-', '*', '+', '•']),
    };
    let rest = rest.filter(|rest| rest.starts_with(char::is_whitespace)).map_or(line, str::trim);
    rest.strip_prefix("[ ] ").unwrap_or(rest)
}

fn said(outcome: &Outcome) -> Reply {
    let Outcome::BulkChanged(bulk) = outcome else { return Reply::done() };
    let BulkChanged { verb, items, subtasks, reopened_parents, .. } = &**bulk;
    let changed: Vec<_> = bulk.changed().collect();
    let what = match &changed[..] {
        [] => return Reply::say("Nothing changed: it was already so"),
        [item] => format!("“{}”", text::shorten(&item.title, 48)),
        several => plural(several.len(), "item"),
    };
    let mut said = match *verb {
        "accepted" => format!("Marked {what} as looking good"),
        verb => format!("{} {what}", crate::look::sentence_case(verb)),
    };
    if *subtasks > 0 {
        said += &format!(", with {}", plural(subtasks, "subtask"));
    }
    if changed.len() < items.len() {
        said += &format!(". {} needed no change", items.len() - changed.len());
    }
    if !reopened_parents.is_empty() {
        said += &format!(". That opened {} again", plural(reopened_parents.len(), "parent"));
    }
    Reply::say(said)
}
