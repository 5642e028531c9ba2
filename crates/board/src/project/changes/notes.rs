//! Adding, editing, removing and erasing notes.

use lists::{Change, Cursor, Edit, Key, Note, NoteChange, text};
use maud::{Markup, html};

use crate::{
    look,
    web::{AtField, Done, InProject, PageError, Reply, Sent},
};

pub async fn post(visit: InProject, sent: Sent) -> Done {
    let key = visit.key()?;
    let change = |number, change| visit.act(Change::Note { key, number, change });
    if let Some(number) = sent.parsed("remove")? {
        change(number, NoteChange::Remove).await?;
        return Ok(Reply::say("Removed the note"));
    }
    if let Some(number) = sent.parsed("erase")? {
        change(number, NoteChange::Erase).await?;
        return Ok(Reply::say("Erased the note. If it held a secret, replace that too."));
    }
    let body = sent.text("body").to_owned();
    if let Some(number) = sent.parsed("edit")? {
        let detail = visit.detail(key, Some(Cursor::Note { number, offset: 0 })).await?;
        let now = detail.notes.iter().find(|note| note.number == number).map(source);
        let is_unseen =
            |now: &&str| [sent.text("was"), &body].iter().all(|it| text::lines(it) != **now);
        if let Some(now) = now.filter(is_unseen) {
            let message = "You changed this note elsewhere meanwhile. Save again to replace that:";
            return Err(PageError::collision_saying(message, now).at("body"));
        }
        change(number, NoteChange::Edit { body }).await.at("body")?;
        return Ok(Reply::say("Saved the note"));
    }
    if !sent.has("body") {
        return Err(PageError::invalid("The note is empty. Write it first.").at("body"));
    }
    visit
        .act(Change::Edit(Edit { add_note: Some(body), ..Edit::of(key.into()) }))
        .await
        .at("body")?;
    Ok(Reply::done())
}

/// The note as its author typed it.
pub fn source(note: &Note) -> &str {
    if note.body.is_empty() { &note.summary } else { &note.body }
}

pub fn erase_form(visit: &InProject, key: Key, number: i32, class: &str) -> Markup {
    let content = html! {
        p.hint { "For a pasted secret. It goes from the history too, with no Undo." }
        button class=(class) { "Erase this note" }
    };
    look::post(&visit.item_url(key, "/notes"), &[("erase", &number.to_string())], content)
}
