//! Moving items to another project of the org, in one transaction with both projects locked.

use accounts::Access;
use lists::{
    Actor, Item, Key, Mention, ReadOnly, Refusal,
    rules::{self, Belongings, Head, Transfer, Turn},
};
use store::{Intent, ProjectTx, Record, Session};

use crate::{
    Fault, Work,
    call::agent,
    decide::{aside, decide},
    read::Stop,
};

/// The items that were asked for, each as it was and with its new key.
#[derive(Debug)]
pub struct Transferred {
    pub keys: Vec<(Mention, Key)>,
    /// How many subtasks went along.
    pub subtasks: usize,
}

impl Work {
    /// Without a session, the caller is a person on the board. To repeat it moves nothing, and gives
    /// the same keys.
    pub async fn transfer(
        &self,
        (from, to): (&Access, &Access),
        session: Option<&Session>,
        transfer: &Transfer,
    ) -> Result<Result<Transferred, Refusal>, Fault> {
        Stop::split(Box::pin(self.move_items(from, to, session, transfer)).await)
    }

    async fn move_items(
        &self,
        from: &Access,
        to: &Access,
        session: Option<&Session>,
        transfer: &Transfer,
    ) -> Result<Transferred, Stop> {
        let (source, target) = (from.project(), to.project());
        check(from, to)?;
        let actor = match session {
            Some(session) => Actor::Agent(agent(from, session)),
            None if from.caller().is_human() => Actor::Person(from.caller().person.clone()),
            None => return Err(Refusal::invalid("A change by a token needs a session.").into()),
        };
        let _ticket = self.queues.for_write(source).await;
        for access in [from, to] {
            self.look(access).await?.0.commit().await?;
        }

        let mut tx = self.open(from).await?;
        let mut entries = Vec::new();
        for id in [source.id.min(target.id), source.id.max(target.id)] {
            tx.turn_to(id);
            entries.push(tx.enter(Intent::Write, None, None).await?);
        }
        if entries.iter().any(|entry| !entry.may_write) {
            return Err(Refusal::ReadOnly(ReadOnly::Withdrawn).into());
        }
        let turn = Turn {
            watch: session.map(|it| it.watch.clone()).unwrap_or_default(),
            author: session.filter(|it| !it.is_shared()).map(|it| it.id),
            ..Turn::without_session(actor, entries[1].now).in_zone(&from.caller().zone)
        };
        let at = usize::from(source.id > target.id);
        let (here, there) = (&entries[at].head, &entries[1 - at].head);

        tx.turn_to(source.id);
        let named = tx.items(&Vec::from_iter(transfer.keys.iter().map(|at| at.key.id))).await?;
        let gone = |item: &Item| {
            let to = item.moved_to.as_ref().filter(|to| to.project == target.path())?;
            Some((item.mention(), to.key))
        };
        if let Some(keys) = named.iter().map(gone).collect::<Option<Vec<_>>>()
            && keys.len() == transfer.keys.len()
        {
            return Ok(Transferred { keys, subtasks: 0 });
        }
        let items =
            decide(&mut tx, here, &turn, |facts| rules::leaving(facts, &turn, transfer)).await??;
        let all = belongings(&mut tx, source.path(), here, items).await?;

        tx.turn_to(target.id);
        let arrive = |facts: &_| aside(facts, true, || rules::arrive(facts, &turn, &all));
        let (keys, changes) = decide(&mut tx, there, &turn, arrive).await??;
        let arrival = Record::new(turn.clone(), changes);
        tx.save(&arrival).await?;

        tx.turn_to(source.id);
        let leave = |facts: &_| rules::leave(facts, &turn, &all.items, (&target.path(), &keys));
        let changes = decide(&mut tx, here, &turn, leave).await??;
        self.finish(tx, &Record::new(turn, changes)).await?;
        self.bus.announce(target.org, target.id, &arrival.changes.events);

        let live = all.items.iter().filter(|item| item.deleted_with.is_none()).count();
        let keys = Vec::from_iter(named.iter().map(|item| (item.mention(), keys[&item.id])));
        Ok(Transferred { subtasks: live.saturating_sub(keys.len()), keys })
    }
}

fn check(from: &Access, to: &Access) -> Result<(), Refusal> {
    let path = to.project().path();
    let why = match (from.read_only(), to.read_only()) {
        (Some(reason), _) => return Err(Refusal::ReadOnly(reason)),
        _ if from.project() == to.project() => {
            format!("It is in {path} already. Name another project.")
        }
        (_, Some(_)) => format!("{path} is read-only for you. Name a project that you may change."),
        _ if from.project().org != to.project().org => {
            format!(
                "{path} is another organisation's, and nothing moves between those. Export and import instead."
            )
        }
        _ => return Ok(()),
    };
    Err(Refusal::Invalid(why))
}

async fn belongings(
    tx: &mut ProjectTx,
    from: String,
    head: &Head,
    items: Vec<Item>,
) -> Result<Belongings, Fault> {
    let ids = Vec::from_iter(items.iter().map(|item| item.id));
    let mut all = Belongings { from, lists: head.lists.clone(), items, ..Belongings::default() };
    let every_note = Vec::from_iter(ids.iter().map(|&id| (id, usize::MAX)));
    for (id, note) in tx.newest_notes(&every_note).await?.into_iter().rev() {
        all.notes.entry(id).or_default().push(note);
    }
    let ticks = tx.ticks(&ids).await?.into_iter();
    all.evidence = ticks.filter_map(|tick| Some((tick.item, tick.evidence?))).collect();
    all.pulls = tx.links(&ids).await?;
    all.history = tx.events_of(&ids).await?;
    Ok(all)
}
