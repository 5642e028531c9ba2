//! The types of the schema.

mod access;
mod credentials;
mod figures;
mod forge;
mod items;
mod logs;
mod made;
mod organization;
mod people;
mod project;
mod rules;
mod run;
mod sign_in;
mod webhook;

pub(crate) use self::sign_in::*;
pub(crate) use access::*;
pub(crate) use credentials::*;
pub(crate) use figures::*;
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
