//! The OAuth server, as apps and people meet it.

pub mod app;
mod codes;
mod connections;
mod consent;
mod device;
mod discovery;
mod documents;
mod registration;
mod secrets;
mod tokens;
