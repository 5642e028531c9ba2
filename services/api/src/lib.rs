//! The Crewlist server: settings, the router, background jobs and the operator's commands.

mod backups;
mod cli;
mod database;
mod demo;
mod first_start;
mod health;
mod http;
mod node;
mod operator;
mod router;
mod serve;
mod services;
mod settings;
mod telemetry;

pub use cli::main;
pub use node::Node;
pub use services::Services;
pub use settings::Settings;
