//! Adding, renaming, moving and removing lists, sections and views.

use lists::{
    Change, How, Letter, ListChange, Outcome, Refusal, SectionChange, Side, Status, ViewChange,
    text::name_key,
};

use crate::{
    project::{listing::read_search, views::pickers},
    web::{AtField, Done, InProject, PageError, Reply, Sent},
};

/// The field that a refusal is about.
fn typed(sent: &Sent) -> &'static str {
    if sent.sent("rename").is_some() { "rename" } else { "name" }
}

fn rename(sent: &Sent) -> Option<String> {
    sent.sent("rename").map(str::to_owned)
}

pub async fn list(visit: InProject, sent: Sent) -> Done {
    let (name, remove) = (sent.text("name").to_owned(), sent.has("remove"));
    let change = ListChange { name, rename: rename(&sent), remove };
    Ok(match visit.act(Change::List(change)).await.at(typed(&sent))? {
        Outcome::ListChanged { how: How::Removed, .. } => {
            Reply::go(visit.list_url(Letter::BACKLOG)).saying("Removed the list")
        }
        Outcome::ListChanged { list, .. } => Reply::go(visit.list_url(list.letter)),
        _ => Reply::done(),
    })
}

pub async fn section(visit: InProject, sent: Sent) -> Done {
    let before = sent.owned("before").map(|name| (Side::Before, name));
    let change = SectionChange {
        kind: sent.owned("list"),
        name: sent.text("name").to_owned(),
        rename: rename(&sent),
        beside: before.or(sent.owned("after").map(|name| (Side::After, name))),
        park: sent.parsed("park")?,
        remove: sent.has("remove"),
    };
    Ok(match visit.act(Change::Section(change)).await.at(typed(&sent))? {
        Outcome::SectionChanged { name, how: How::Added, .. } => {
            Reply::say(format!("Added the section “{name}” at the end"))
        }
        Outcome::SectionChanged { name, how: How::Parked, .. } => {
            Reply::say(format!("Parked “{name}”. No agent is offered its tasks."))
        }
        Outcome::SectionChanged { name, how: How::Removed, .. } => {
            Reply::say(format!("Removed the section “{name}”, and kept its items"))
        }
        _ => Reply::done(),
    })
}

pub async fn view(visit: InProject, sent: Sent) -> Done {
    let name = sent.text("name").to_owned();
    let change = match sent.has("remove") {
        true => ViewChange { name, remove: true, ..ViewChange::default() },
        false => described(&visit, &sent, name).await?,
    };
    if change.rename.is_none() && !change.remove {
        // The same command would change a view of that name, which the person has not seen.
        let views = visit.work.overview(&visit.access).await?.views;
        let wanted = name_key(change.name.trim());
        if views.iter().any(|view| name_key(&view.name) == wanted) {
            return Err(Refusal::NameTaken { name: change.name }).at("name");
        }
    }
    Ok(match visit.act(Change::View(change)).await.at(typed(&sent))? {
        Outcome::ViewChanged { how: How::Removed, .. } => {
            Reply::go(visit.url("/views")).saying("Removed the view")
        }
        Outcome::ViewChanged { view, .. } => Reply::go(visit.view_url(&view)),
        _ => Reply::done(),
    })
}

async fn described(visit: &InProject, sent: &Sent, name: String) -> Result<ViewChange, PageError> {
    let search = read_search(visit, sent.text("find")).await.at("find")?;
    let change = ViewChange {
        name,
        layout: sent.parsed("layout")?,
        kind: Some(sent.text("list").trim().to_owned()),
        status: Some(sent.parsed("status")?.unwrap_or(Status::Open)),
        fields: Some(search.fields),
        find: Some(search.find.unwrap_or_default()),
        rename: rename(sent),
        ..ViewChange::default()
    };
    Ok(pickers::read(sent, change))
}
