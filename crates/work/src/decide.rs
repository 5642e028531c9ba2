//! Runs a rule, loading the facts that it asks for until it has enough.

use lists::{
    Change, Key, NewItem, Outcome, Refusal, Shown,
    rules::{self, Changes, Facts, Halt, Head, Turn},
};
use store::ProjectTx;
use tokio::runtime::{Handle, RuntimeFlavor};

use crate::{Fault, Step};

/// Past either of these, a rule computes for too long to run among the async tasks.
const MUCH_TEXT: usize = 2_000;
const MANY_ITEMS: usize = 200;

/// Runs `rule` on more and more facts. Each round loads all that the last one missed.
pub(crate) async fn decide<T>(
    tx: &mut ProjectTx,
    head: &Head,
    turn: &Turn,
    rule: impl Fn(&Facts) -> Result<T, Halt>,
) -> Result<Result<T, Refusal>, Fault> {
    let mut facts = Facts::new(head.clone());
    loop {
        match rule(&facts) {
            Ok(decided) => return Ok(Ok(decided)),
            Err(Halt::Refused(refusal)) => return Ok(Err(refusal)),
            Err(Halt::Missing(wants)) => {
                crate::ticks::gather_wanted(tx, turn, &wants, &mut facts).await?;
                tx.load(wants, &mut facts).await?;
            }
        }
    }
}

pub(crate) fn as_shown<'a>(
    tx: &'a mut ProjectTx,
    head: &'a Head,
    turn: &'a Turn,
    shown: Option<(Key, Shown)>,
) -> Step<'a, Result<(), Refusal>> {
    Box::pin(async move {
        let Some((key, shown)) = shown else { return Ok(Ok(())) };
        decide(tx, head, turn, |facts| rules::check_shown(facts, turn, key, shown)).await
    })
}

pub(crate) async fn change(
    tx: &mut ProjectTx,
    head: &Head,
    turn: &Turn,
    change: &Change,
) -> Result<(Result<Outcome, Refusal>, Changes), Fault> {
    let has_much_text = text_size(change) > MUCH_TEXT;
    let rule = |facts: &Facts| aside(facts, has_much_text, || rules::decide(facts, turn, change));
    Ok(match decide(tx, head, turn, rule).await? {
        Ok((outcome, changes)) => (Ok(outcome), changes),
        Err(refusal) => (Err(refusal), Changes::default()),
    })
}

/// Runs a long rule so that other tenants' calls don't queue behind it on its thread.
pub(crate) fn aside<T>(facts: &Facts, has_much_text: bool, rule: impl FnOnce() -> T) -> T {
    let is_long = has_much_text || facts.item_count() > MANY_ITEMS;
    match is_long && Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread {
        true => tokio::task::block_in_place(rule),
        false => rule(),
    }
}

/// About how many bytes the change has to make search terms of.
fn text_size(change: &Change) -> usize {
    fn of_new(new: &NewItem) -> usize {
        let own = new.title.len() + new.body.as_ref().map_or(0, String::len);
        own + new.subtasks.iter().map(of_new).sum::<usize>()
    }
    let note = match change {
        Change::Import(_) | Change::Note { .. } => return usize::MAX,
        Change::Edit(edit) if edit.remove_note.is_some() => return usize::MAX,
        Change::Add(new) => return of_new(new),
        Change::Bulk(lists::Bulk::Add(items)) => return items.iter().map(of_new).sum(),
        Change::Bulk(bulk) => return bulk.text_size(),
        Change::Edit(edit) => &edit.add_note,
        Change::Assume { why: note, .. }
        | Change::Decline { reason: note, .. }
        | Change::Release { note, .. }
        | Change::Reopen { note, .. }
        | Change::Tick { note, .. } => note,
        _ => &None,
    };
    note.as_ref().map_or(0, String::len)
}
