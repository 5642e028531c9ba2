//! The OAuth 2.1 authorisation server, below its doors.
//!
//! The `oauth` crate serves the endpoints that apps call, and `board` the pages that people see.
//! An app arrives (`clients`, `documents`), a person approves it (`consent`, by way of `authorize`
//! or `device`), and it trades its code for tokens (`exchange`, `access_tokens`).

mod access_tokens;
mod authorize;
mod bearer;
mod clients;
mod connections;
mod consent;
mod device;
mod documents;
mod exchange;
mod keys;
mod known_clients;
mod protocol;
mod redirects;
mod resource;

pub use authorize::{Authorization, Unfit};
pub use bearer::{NEEDS_WRITE, bearer_token, challenge};
pub use consent::{Approval, Ask};
pub use device::{DeviceRequest, DeviceStart};
pub use exchange::{ClientClaim, DEVICE_GRANT, Tokens};
pub(crate) use keys::KeyCache;
pub use protocol::{Code, Denial, Failure, Parameters};
pub use redirects::Destination;
pub use resource::Resource;
pub use store::oauth::Connection;
