//! The rules of the lists: keys, versions, readiness, claims, questions and news.
//!
//! Nothing here does I/O. A door builds a [`Command`]; `work` runs its rule on the few facts that
//! the rule asks for, and gets an [`Outcome`] with changes and events, or a [`Refusal`].

mod actor;
mod attempts;
mod bad_input;
mod command;
mod event;
mod ids;
mod item;
mod key;
pub mod limits;
mod list;
pub mod news;
mod outcome;
mod place;
mod plan;
mod policy;
mod query;
mod question;
mod reading;
mod refusal;
pub mod rules;
mod stint;
pub mod terms;
pub mod text;
mod version;
mod view;
mod watch;
mod words;

pub use actor::*;
pub use attempts::*;
pub use bad_input::*;
pub use command::*;
pub use event::*;
pub use ids::*;
pub use item::*;
pub use key::*;
pub use list::*;
pub use outcome::*;
pub use place::*;
pub use plan::*;
pub use policy::*;
pub use query::*;
pub use question::*;
pub use reading::*;
pub use refusal::*;
pub use stint::*;
pub use version::*;
pub use view::*;
pub use watch::*;

/// A moment by the database's clock.
pub type Time = chrono::DateTime<chrono::Utc>;
