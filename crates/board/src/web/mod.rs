//! From a request to who is asking, and from what a handler decided to a response.

mod address;
mod browser;
mod confirmation;
mod cookie;
pub mod guard;
pub mod once;
mod page_error;
mod params;
mod reply;
pub mod shown;
mod undo_offer;
mod visit;
mod wording;

pub use address::{Address, encode, local_path};
pub use cookie::Cookie;
pub use page_error::{AtField, PageError};
pub use params::{Params, Sent};
pub use reply::Reply;
pub use undo_offer::offer_undo;
pub use visit::{InOrg, InProject, SignedIn, Visit};

/// What a handler that draws gives.
pub type Drawn = Result<maud::Markup, PageError>;
/// What a handler that changes something gives.
pub type Done = Result<Reply, PageError>;
