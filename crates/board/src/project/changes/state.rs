//! Adding, answering, ticking, freeing, reviewing and deleting.

use lists::{Change, Did, Edit, HeldNeed, Kind, NewItem, Outcome, Resting};
use maud::html;

use super::{about_parents, named};
use crate::{
    look,
    web::{AtField, Done, InProject, PageError, Reply, Sent},
};

pub async fn add(visit: InProject, sent: Sent) -> Done {
    lists::limits::BODY.check(sent.text("body").len()).at("body")?;
    let item = NewItem {
        title: sent.text("title").to_owned(),
        kind: sent.owned("list"),
        section: sent.owned("section"),
        body: sent.owned("body"),
        parent: sent.parsed("parent")?,
        ..NewItem::default()
    };
    let added = visit.act(Change::Add(item)).await.at("title")?;
    let Outcome::Changed(changed) = &added else { return Ok(Reply::done()) };
    let key = changed.item.key();
    Ok(Reply::say(html! {
        "Added " a.link href=(visit.item_url(key, "")) data-item=(key) { (key) }
        (about_parents(&added))
    }))
}

pub async fn answer(visit: InProject, sent: Sent) -> Done {
    let key = visit.key()?;
    let answer = Change::Answer {
        key: key.into(),
        answer: sent.text("answer").into(),
        resting: resting(&sent),
    };
    if let Outcome::Changed(changed) = visit.act(answer).await.at("answer")?
        && let Did::Choose { reopened, .. } = changed.did
        && !reopened.is_empty()
    {
        let tasks = look::plural(reopened.len() + changed.reopened_parents.len(), "task");
        return Ok(Reply::say(format!("Answered. That opened {tasks} again.")));
    }
    // One tap is easily the wrong one.
    Ok(Reply::say(html! {
        "Answered. " a.link href=(visit.item_url(key, "")) data-item=(key) { "Change it" }
    }))
}

pub async fn decline(visit: InProject, sent: Sent) -> Done {
    let (key, reason) = (visit.key()?.into(), sent.owned("reason"));
    let no = Change::Decline { key, reason, resting: resting(&sent) };
    let declined = named(&visit.act(no).await.at("reason")?);
    Ok(Reply::say(format!("Said no to {declined}. What needs it goes on waiting.")))
}

fn resting(sent: &Sent) -> Resting {
    match sent.get("work") {
        Some("keep") => Resting::Keep,
        _ => Resting::Reopen,
    }
}

pub async fn tick(visit: InProject, sent: Sent) -> Done {
    let key = visit.key()?;
    let item = visit.item(key).await?;
    // A person outranks a claim without force, and would not expect one tap to tick subtasks too.
    let tick = Change::Tick { key: key.into(), note: sent.owned("note"), force: false };
    let ticked = visit.act(tick).await.at("note")?;
    if let Some(reply) = keep_words(&visit, &ticked, sent.owned("note"), "done").await? {
        return Ok(reply);
    }
    let ticked = named(&ticked);
    if item.is_lost() {
        return Ok(Reply::say(format!("{ticked} counts as done")));
    }
    Ok(Reply::say(format!("Ticked {ticked}")))
}

pub async fn reopen(visit: InProject, sent: Sent) -> Done {
    let (key, note) = (visit.key()?, sent.owned("reason"));
    if note.is_none() && visit.item(key).await?.review.is_some() {
        let message = "An agent did this. Choose Open again in its panel, and tell it why.";
        let message = sent.sent("reason").map_or(message, |_| "Say why, so the agent can mend it.");
        return Err(PageError::invalid(message).at("reason"));
    }
    let opened = visit.act(Change::Reopen { key: key.into(), note }).await.at("reason")?;
    if let Some(reply) = keep_words(&visit, &opened, sent.owned("reason"), "open").await? {
        return Ok(reply);
    }
    Ok(Reply::say(format!("Opened {} again{}", named(&opened), about_parents(&opened))))
}

/// A rule leaves out the note of a change that was so already. A person's words are never dropped.
async fn keep_words(
    visit: &InProject,
    outcome: &Outcome,
    words: Option<String>,
    state: &str,
) -> Result<Option<Reply>, PageError> {
    if !matches!(outcome, Outcome::Changed(changed) if changed.note_left_out) {
        return Ok(None);
    }
    visit.act(Change::Edit(Edit { add_note: words, ..Edit::of(visit.key()?.into()) })).await?;
    let item = named(outcome);
    Ok(Some(Reply::say(format!("{item} was {state} already, so your words are now a note on it"))))
}

/// What dropping an item on the Ready lane means follows from what kept it out of there.
pub async fn make_ready(visit: InProject, sent: Sent) -> Done {
    let item = visit.item(visit.key()?).await?;
    if !item.is_open() {
        reopen(visit, sent).await
    } else if item.claim.is_some() {
        free(visit).await
    } else {
        Err(PageError::invalid(match (item.kind(), item.derived.waits_on.first()) {
            (Kind::Task, Some(&need)) => match HeldNeed::find(&item.derived.held_needs, need) {
                Some(why) => format!("It waits on {need}, which is {}. Review that.", why.words()),
                None => format!("It waits on {need}. Finish that first."),
            },
            (Kind::Task, None) if item.derived.open_subtasks > 0 => {
                "It has open subtasks. Tick those first.".to_owned()
            }
            _ => "It is open already.".to_owned(),
        }))
    }
}

pub async fn free(visit: InProject) -> Done {
    visit.act(Change::Release { key: Some(visit.key()?.into()), note: None, force: true }).await?;
    Ok(Reply::say("Freed. Any other agent can take it now."))
}

pub async fn review(visit: InProject, sent: Sent) -> Done {
    let (key, accepted) = (visit.key()?, sent.required("accepted")?);
    let item = named(&visit.act(Change::Review { key: key.into(), accepted }).await?);
    Ok(match accepted {
        true => Reply::say(format!("{item} looks good")),
        false => Reply::say(format!("{item} is back in To review")),
    })
}

pub async fn delete(visit: InProject) -> Done {
    let key = visit.key()?;
    let edit = Edit { delete: Some(true), ..Edit::of(key.into()) };
    let deleted = named(&visit.act(Change::Edit(edit)).await?);
    Ok(Reply::say(format!("Deleted {deleted}")))
}

pub async fn restore(visit: InProject) -> Done {
    let edit = Edit { delete: Some(false), ..Edit::of(visit.key()?.into()) };
    let restored = visit.act(Change::Edit(edit)).await?;
    Ok(Reply::say(format!("Restored {}{}", named(&restored), about_parents(&restored))))
}
