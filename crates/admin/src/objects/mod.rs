//! The types of the schema.

mod credentials;
mod forge;
mod items;
mod logs;
mod made;
mod organization;
mod people;
mod project;
mod rules;
mod run;
mod webhook;

pub(crate) use credentials::*;
pub(crate) use forge::*;
pub(crate) use items::*;
pub(crate) use logs::*;
pub(crate) use made::*;
pub(crate) use organization::*;
pub(crate) use people::*;
pub(crate) use project::*;
pub(crate) use rules::*;
pub(crate) use run::*;
pub(crate) use webhook::*;
