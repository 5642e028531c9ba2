//! Text that must stay out of logs, and the key that seals what must be read back.

mod secret;
mod secret_key;

pub use secret::{Prefix, Secret, digest};
pub use secret_key::SecretKey;
