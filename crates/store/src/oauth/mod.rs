//! Queries of the OAuth authorisation server.

mod clients;
mod connections;
mod devices;
mod grants;
mod keys;

pub use clients::*;
pub use connections::*;
pub use devices::*;
pub use grants::*;
pub use keys::*;
