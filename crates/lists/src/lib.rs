//! The rules of the lists: keys, versions, readiness, claims, questions and news.
//!
//! Nothing here does I/O. A door builds a [`Command`]; `work` runs its rule on the few facts that
//! the rule asks for, and gets an [`Outcome`] with changes and events, or a [`Refusal`].

mod actor;
mod agenda;
mod arrangement;
mod attempts;
mod bad_input;
mod bulk;
mod command;
pub mod criteria;
mod dates;
mod event;
mod excerpt;
mod ids;
mod issue;
mod item;
mod key;
mod known_fields;
pub mod limits;
mod list;
pub mod news;
mod outcome;
mod place;
mod plan;
mod policy;
mod pulls;
mod query;
mod question;
mod reading;
mod refusal;
mod repeat;
pub mod rules;
mod schedule;
mod shown;
mod side_effects;
mod stint;
pub mod terms;
pub mod text;
mod undo;
mod version;
mod view;
pub mod wake;
mod watch;
mod words;
mod work_count;
mod zone;

pub use actor::*;
pub use agenda::*;
pub use arrangement::*;
pub use attempts::*;
pub use bad_input::*;
pub use bulk::*;
pub use command::*;
pub use dates::*;
pub use event::*;
pub use excerpt::*;
pub use ids::*;
pub use issue::*;
pub use item::*;
pub use key::*;
pub use known_fields::*;
pub use list::*;
pub use outcome::*;
pub use place::*;
pub use plan::*;
pub use policy::*;
pub use pulls::*;
pub use query::*;
pub use question::*;
pub use reading::*;
pub use refusal::*;
pub use repeat::*;
pub use schedule::*;
pub use shown::*;
pub use side_effects::*;
pub use stint::*;
pub use undo::*;
pub use version::*;
pub use view::*;
pub use watch::*;
pub use work_count::*;
pub use zone::*;

/// A moment by the database's clock.
pub type Time = chrono::DateTime<chrono::Utc>;
