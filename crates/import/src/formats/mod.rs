//! One reader for each format. All of them yield [`Rows`](crate::row::Rows).

pub(crate) mod backlog_md;
pub(crate) mod beads;
pub(crate) mod crewlist;
pub(crate) mod csv;
pub(crate) mod github;
pub(crate) mod jira;
mod jira_markup;
pub(crate) mod kiro;
pub(crate) mod kiro_requirements;
pub(crate) mod linear;
pub(crate) mod own_checklist;
pub(crate) mod own_sheet;
pub(crate) mod spec_kit;
pub(crate) mod task_list;
pub(crate) mod taskmaster;
pub(crate) mod taskwarrior;
pub(crate) mod todoist;
pub(crate) mod todotxt;
pub(crate) mod trello;
