//! The pages of one project.

pub mod absence;
pub mod activity;
pub mod agents;
pub mod answer;
mod archived;
mod asides;
mod attempts;
mod cell;
pub mod changes;
pub mod connect;
mod feed;
pub mod forge;
pub mod list;
mod listing;
pub mod live;
mod lost;
pub mod messages;
pub mod needs_you;
mod page;
mod panel;
pub mod picker;
pub mod plan;
mod question;
pub mod review;
mod row;
pub mod rules;
pub mod runs;
pub mod search;
pub mod selection;
pub mod transfer;
pub mod views;

use drawing::proof;
pub use page::Page;
pub use row::{Standing, prio as prio_chip};
