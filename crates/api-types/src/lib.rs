//! The JSON that the API answers with. These names are a promise to scripts, so they are kept apart
//! from the types of `lists`, which may change.

mod actor;
mod arrangement;
mod attempts;
mod event;
mod forge;
mod imported;
mod item;
mod proof;
mod run;

pub use actor::*;
pub use arrangement::*;
pub use event::*;
pub use imported::*;
pub use item::*;
pub use proof::*;
pub use run::*;

pub fn all<'a, T: 'a, U: From<&'a T>>(values: impl IntoIterator<Item = &'a T>) -> Vec<U> {
    values.into_iter().map(U::from).collect()
}
