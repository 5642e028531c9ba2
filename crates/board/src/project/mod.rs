//! The pages of one project.

pub mod activity;
pub mod agents;
mod archived;
mod attempts;
pub mod changes;
pub mod connect;
mod feed;
pub mod list;
mod listing;
pub mod live;
mod lost;
pub mod needs_you;
mod page;
mod panel;
pub mod plan;
mod proof;
mod question;
pub mod review;
mod row;
pub mod rules;
pub mod search;
pub mod transfer;
pub mod views;

pub use page::Page;
pub use row::Standing;
