//! Undoing one's own changes.

use lists::Undoable;
use maud::{Markup, html};
use work::Undo;

use crate::{
    look,
    web::{Done, InProject, PageError, Reply, Sent},
};

pub async fn undo(visit: InProject, sent: Sent) -> Done {
    let seq = sent.parsed("change")?;
    match visit.work.undo(&visit.access, seq).await?? {
        Undo::Done(change) => Ok(Reply::say(format!("Undid {}", named(&change)))),
        Undo::Refused(change, refusal) => Err(PageError::invalid(format!(
            "Could not undo {}. {} Undo now goes to your change before it.",
            named(&change),
            PageError::from(refusal).message()
        ))),
        Undo::Nothing if seq.is_some() => Ok(Reply::say("That can’t be undone any more")),
        Undo::Nothing => Ok(Reply::say("Nothing to undo")),
    }
}

fn named(Undoable { doing, item, .. }: &Undoable) -> String {
    match item {
        Some(item) => format!("{doing} “{}”", lists::text::shorten(&item.title, 48)),
        None => doing.clone(),
    }
}

/// For Z, and for the command palette.
pub fn command(visit: &InProject) -> Markup {
    html! {
        form #undo method="post" action=(visit.url("/undo")) hidden data-repeatable {
            button data-command="Undo my last change" data-keys="z" { (look::icon("undo")) }
        }
    }
}
