//! Changing an item's text, fields, notes, needs and place.

use lists::{Change, Edit, Fields, Item, Key, Refusal, Side, text};

use super::{about_parents, named, state};
use crate::{
    project::search,
    web::{AtField, Done, InProject, Reply, Sent, Trouble},
};

/// How often an edit is tried while others keep changing the item under it.
const TRIES: usize = 4;

/// Makes the edit that `decide` draws from the item as it is at that very version.
async fn amend(visit: &InProject, decide: impl Fn(&Item, Edit) -> Result<Edit, Trouble>) -> Done {
    let mut tries = 0;
    loop {
        let item = visit.item(visit.key()?).await?;
        let edit = decide(&item, Edit::of(item.key_at()))?;
        match visit.work.act(&visit.access, Change::Edit(edit)).await? {
            Err(Refusal::Stale { .. }) if tries < TRIES => tries += 1,
            result => return Ok(result.map(|_| Reply::done())?),
        }
    }
}

/// A form carries in `was` the text that the person set out to change. Only a change to that
/// text is a collision, whatever else has happened to the item.
fn check_unchanged(sent: &Sent, now: &str, wanted: &str) -> Result<(), Trouble> {
    match sent.sent("was") {
        Some(was) if was != now && now != wanted => Err(Trouble::collision(now)),
        _ => Ok(()),
    }
}

pub async fn title(visit: InProject, sent: Sent) -> Done {
    let title = sent.text("title");
    let retitle = |item: &Item, edit| {
        check_unchanged(&sent, &item.title, title)?;
        Ok(Edit { title: Some(title.to_owned()), ..edit })
    };
    amend(&visit, retitle).await.at("title")
}

pub async fn field(visit: InProject, sent: Sent) -> Done {
    let (name, value) = (text::field_name(sent.text("name")).at("name")?, sent.text("value"));
    // A field that the item has goes by its own name, so that a stray `priority` can be removed.
    let name = if sent.sent("was").is_some() { name } else { lists::attribute_name(&name) };
    let set = |item: &Item, edit| {
        check_unchanged(&sent, item.fields.get(&name).map_or("", String::as_str), value)?;
        Ok(Edit { fields: Fields::from([(name.clone(), value.to_owned())]), ..edit })
    };
    amend(&visit, set).await.at("value")
}

pub async fn note(visit: InProject, sent: Sent) -> Done {
    let edit = Edit::of(visit.key()?.into());
    let edit = match (sent.parsed("remove")?, sent.has("body")) {
        (Some(number), _) => Edit { remove_note: Some(number), ..edit },
        (None, true) => Edit { add_note: Some(sent.text("body").to_owned()), ..edit },
        (None, false) => {
            return Err(Trouble::invalid("The note is empty. Write it first.").at("body"));
        }
    };
    visit.act(Change::Edit(edit)).await.at("body")?;
    Ok(Reply::done())
}

pub async fn needs(visit: InProject, sent: Sent) -> Done {
    let removed: Option<Key> = sent.parsed("remove")?;
    let added = match removed {
        None => Some(the_one_meant(&visit, sent.text("need")).await.at("need")?),
        Some(_) => None,
    };
    let change = |item: &Item, edit| {
        let is_kept = |need: &Key| removed.or(added).is_none_or(|other| other.id != need.id);
        let needs = item.needs.iter().copied().filter(is_kept).chain(added).collect();
        Ok(Edit { needs: Some(needs), ..edit })
    };
    amend(&visit, change).await.at("need")
}

async fn the_one_meant(visit: &InProject, words: &str) -> Result<Key, Trouble> {
    let mut items = search::matching(visit, words).await?;
    if items.iter().any(Item::is_open) {
        items.retain(Item::is_open);
    }
    let is_named = |item: &Item| text::fold(&item.title) == text::fold(words.trim());
    if items.iter().any(is_named) {
        items.retain(is_named);
    }
    let named = |item: &Item| format!("{} “{}”", item.key(), text::shorten(&item.title, 40));
    match items.as_slice() {
        [item] => Ok(item.key()),
        [] => Err(Trouble::invalid("No item has that key or those words. Try others.")),
        several => {
            let some: Vec<_> = several.iter().take(4).map(named).collect();
            Err(Trouble::invalid(format!("Several match: {}. Type one’s key.", some.join(", "))))
        }
    }
}

/// Where an item was dropped: beside or under another, in a section or list, or in a lane that
/// stands for a field's value or for a status.
pub async fn relocate(visit: InProject, sent: Sent) -> Done {
    match sent.get("status") {
        Some("done") => return state::tick(visit, sent).await,
        Some(_) => return state::make_ready(visit, sent).await,
        None if sent.has("name") => return field(visit, sent).await,
        None => {}
    }
    let before = sent.parsed("before")?.map(|key| (Side::Before, key));
    let edit = Edit {
        beside: before.or(sent.parsed("after")?.map(|key| (Side::After, key))),
        parent: sent.parsed("parent")?.map(Some),
        kind: sent.owned("list"),
        section: sent.sent("section").map(str::to_owned),
        ..Edit::of(visit.key()?.into())
    };
    let moved = visit.act(Change::Edit(edit)).await?;
    Ok(match about_parents(&moved) {
        more if more.is_empty() => Reply::done(),
        more => Reply::say(format!("Moved {}{more}", named(&moved))),
    })
}
