//! Every route, by what it is about.

#![allow(unused_qualifications, reason = "in what utoipa generates for `params`")]

mod account;
mod bulk;
mod editing;
mod events;
mod items;
mod lists;
mod moving;
mod policy;
mod program;
mod records;
mod runs;
mod sessions;
mod transfer;
mod views;
mod wakes;
mod working;

use crate::Routes;

pub(crate) fn all() -> Routes {
    Routes::new()
        .merge(account::routes())
        .merge(bulk::routes())
        .merge(editing::routes())
        .merge(moving::routes())
        .merge(events::routes())
        .merge(items::routes())
        .merge(lists::routes())
        .merge(policy::routes())
        .merge(program::routes())
        .merge(runs::routes())
        .merge(sessions::routes())
        .merge(transfer::routes())
        .merge(records::routes())
        .merge(views::routes())
        .merge(wakes::routes())
        .merge(working::routes())
}
