//! The one list of the columns of `items`. Reading, writing and the SQL for both follow from it.

/// Calls `$then` with every column but `id`.
///
/// A *stored* column has the type that it is read as, and its value for an item. An *indexed* one
/// follows from the others, and is only written, for queries to filter on. `None` is NULL.
macro_rules! with_item_columns {
    ($then:ident) => {
        $then! {
            |item|
            stored {
                serial: i32 = Some(item.serial),
                list: &'r str = Some(item.list),
                section: Option<String> = item.section.as_ref(),
                in_parked_section: Option<bool> = item.in_parked_section.then_some(true),
                place: Bytes = Some(format!("\\x{}", hex::encode(&item.place.0))),
                parent: Option<i32> = item.parent,
                title: String = Some(&item.title),
                fields: MaybeJson<Fields> = Some(&item.fields).filter(|all| !all.is_empty()),
                assignee: String = Some(item.assignee.as_ref().map(Assignee::code).unwrap_or_default()),
                schedule: MaybeJson<Schedule> = Some(&item.schedule).filter(|it| **it != Schedule::default()),
                needs: Keys = filled(&item.needs),
                question: MaybeJson<Question> = item.question.as_deref(),
                version: i32 = Some(item.revision.current.0),
                version_author: Option<i32> = item.revision.author.map(|session| session.0),
                version_base: i32 = Some(item.revision.base.0),
                claim: MaybeJson<Claim> = item.claim.as_ref(),
                done: MaybeJson<Done> = item.done.as_ref(),
                review: Option<&'r str> = item.review,
                deleted_with: Option<i32> = item.deleted_with,
                moved_to: MaybeJson<Box<Forwarding>> = item.moved_to.as_ref(),
                notes: i32 = Some(item.notes),
                last_note: i32 = Some(item.last_note),
                summary: Option<String> = item.summary.as_ref(),
                added_by: Option<i64> = item.added_by,
                added_at: Time = Some(item.added_at),
                changed_at: Time = Some(item.changed_at),
                interruptions: MaybeJson<Vec<Interruption>> = filled(&item.interruptions),
                reopened: MaybeJson<Reopening> = item.reopened.as_deref(),
                reopened_needs: Keys = filled(&item.reopened_needs),
                had_persons_note: bool = Some(item.had_persons_note),
                had_criteria: Option<bool> = item.had_criteria.then_some(true),
                had_pulls: Option<bool> = item.had_pulls.then_some(true),
                issue: MaybeJson<Box<lists::Issue>> = item.issue.as_ref(),
                waits_on: Keys = filled(&item.derived.waits_on),
                reserved_for: Option<i32> = item.derived.reserved_for.map(|session| session.0),
                starts: MaybeJson<Start> = item.derived.starts,
                due_soon: Option<NaiveDate> = item.derived.due_soon,
                open_subtasks: i32 = Some(item.derived.open_subtasks),
                done_subtasks: i32 = Some(item.derived.done_subtasks),
                had_subtasks: bool = Some(item.derived.had_subtasks),
                was_needed: bool = Some(item.derived.was_needed),
                held_needs: MaybeJson<Vec<HeldNeed>> = filled(&item.derived.held_needs),
                urgency: i16 = Some(item.derived.urgency as u8),
                urgent_waiters: i32 = Some(item.derived.urgent_waiters),
                high_waiters: i32 = Some(item.derived.high_waiters),
            }
            indexed {
                need_ids = filled(&item.needs).map(|all| Vec::from_iter(all.iter().map(|it| it.id))),
                state = Some(item.state()),
                holder = item.holder().map(|session| session.0),
                prio = Some(item.prio() as u8),
                ready = Some(item.is_ready()),
                waiting = Some(item.is_deferred() || item.awaits_acceptance() || (item.is_open() && !item.derived.waits_on.is_empty())),
                offered = Some(item.is_on_offer()),
                assigned = Some(item.is_open() && item.own_assignee().is_some()),
                ticked_for = reviewer(item),
                due = item.due().filter(|_| item.is_open()),
                start_day = item.start_day().filter(|_| item.is_open() && item.schedule.start.is_some()),
                unaccepted = item.awaits_acceptance().then_some(true),
                alarm = item.schedule.alarm(),
            }
        }
    };
}

macro_rules! select_list {
    (|$item:ident| stored { $($name:ident: $type:ty = $value:expr,)* } indexed $indexed:tt) => {
        concat!("i.id", $(", i.", stringify!($name),)*)
    };
}

/// What `ItemRow` reads, of a table or subquery called `i`.
macro_rules! item_columns {
    () => {
        with_item_columns!(select_list)
    };
}
