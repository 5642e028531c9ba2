//! Changing an item's text, fields, notes, needs and place.

use lists::{Change, Edit, Fields, Item, Key, Refusal, Shown, Side, rules::Transfer, text};

use super::{about_parents, named, state};
use crate::web::{AtField, Done, InProject, PageError, Reply, Sent};

/// How often an edit is tried while others keep changing the item under it.
const TRIES: usize = 4;

/// Makes the edit that `decide` draws from the item as it is at that very version.
async fn amend(visit: &InProject, decide: impl Fn(&Item, Edit) -> Result<Edit, PageError>) -> Done {
    let mut tries = 0;
    loop {
        let item = visit.item(visit.key()?).await?;
        let edit = decide(&item, Edit::of(item.key_at()))?;
        match visit.work.act(&visit.access, Change::Edit(edit)).await? {
            Err(Refusal::Stale { .. }) if tries < TRIES => tries += 1,
            result => {
                visit.report_own_change(Shown::of(&item), &result?);
                return Ok(Reply::done());
            }
        }
    }
}

/// A form carries in `was` the text that the person set out to change. Only a change to that
/// text is a collision, whatever else has happened to the item.
fn check_unchanged(sent: &Sent, now: &str, wanted: &str) -> Result<(), PageError> {
    match sent.sent("was") {
        Some(was) if was != now && now != wanted => Err(PageError::collision(now)),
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

pub async fn needs(visit: InProject, sent: Sent) -> Done {
    let removed: Option<Key> = sent.parsed("remove")?;
    let added = match removed {
        None => Some(sent.required::<Key>("need")?),
        Some(_) => None,
    };
    let change = |item: &Item, edit| {
        let is_kept = |need: &Key| removed.or(added).is_none_or(|other| other.id != need.id);
        let needs = item.needs.iter().copied().filter(is_kept).chain(added).collect();
        Ok(Edit { needs: Some(needs), ..edit })
    };
    amend(&visit, change).await.at("need")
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
    Ok(Reply::say(format!("Moved {}{}", named(&moved), about_parents(&moved))))
}

/// To another project. Moving it back is the way to undo that.
pub async fn transfer(visit: InProject, sent: Sent) -> Done {
    let found = visit.accounts().find_projects(&visit.caller, sent.text("project")).await?;
    let [to] = &found[..] else {
        return Err(PageError::invalid("That project is not yours any more. Choose another."))
            .at("project");
    };
    let transfer = Transfer { keys: vec![visit.key()?.into()], force: false };
    let moved = visit.work.transfer((&visit.access, to), None, &transfer).await?.at("project")?;
    let page = addresses::item_page(to.project().path(), moved.keys[0].1);
    Ok(Reply::go(page).saying(format!("Moved to {}", to.project().name)))
}
