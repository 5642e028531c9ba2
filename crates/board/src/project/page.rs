//! What the pages of a project share: its sidebar, its counts, and the panel of an open item.

use std::ops::Deref;

use axum::{extract::FromRequestParts, http::request::Parts};
use lists::{Key, Letter, List, View};
use maud::{Markup, html};
use work::{AttentionCount, Overview, Whose, Work};

use super::{changes::undo, panel, row};
use crate::{
    look::{self, Live, NavLink, Sheet, Shell, icon},
    web::{Address, Drawn, InProject, PageError},
};

/// A visit to one of a project's pages.
pub struct Page {
    visit: InProject,
    /// Read before all else on the page, so that the stream announces whatever the page missed.
    pub overview: Overview,
    /// The page's address, without the open item.
    pub here: Address,
    pub opened: Option<Key>,
}

impl Deref for Page {
    type Target = InProject;

    fn deref(&self) -> &InProject {
        &self.visit
    }
}

impl FromRequestParts<Work> for Page {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, work: &Work) -> Result<Self, PageError> {
        let visit = InProject::from_request_parts(parts, work).await?;
        let overview = work.overview(&visit.access).await?;
        let opened = visit.here.parsed("item").map_err(|_| PageError::not_found())?;
        Ok(Self { here: visit.here.without(&["item"]), visit, overview, opened })
    }
}

impl Page {
    pub async fn draw(&self, sheet: Sheet) -> Drawn {
        let projects = self.accounts().projects(&self.caller).await?;
        let panel = match self.opened {
            Some(key) => Some(panel::draw(self, key, &projects).await?),
            None => None,
        };
        let project = self.access.project();
        let link = |symbol, label, rest| self.link(symbol, label, self.url(rest));
        let Overview { waiting, to_review, agents, .. } = self.overview;
        let count = |number, urgent| look::count(number, AttentionCount::CAP, urgent);
        let backlog = self.link("list", "Lists", self.list_url(Letter::BACKLOG));
        let first = [
            link("inbox", "Needs you", "").count(count(waiting.mine, true)).keys("g n"),
            link("review", "To review", "/review").count(count(to_review.mine, false)).keys("g r"),
            link("agent", "Agents", "/agents").count(count(agents, false)).keys("g a"),
        ];
        let shell = Shell {
            caller: &self.caller,
            projects: &projects,
            live: Some(Live { project, seq: self.overview.seq }),
            within: Some(&project.name),
            waiting: waiting.mine,
            nav: html! {
                #nav-overview {
                    @for link in &first { (link) }
                    (link("prompt", "Runs", "/runs"))
                    (link("activity", "Activity", "/activity"))
                    (link("chart", "Figures", "/figures"))
                    (link("plan", "Plan", "/plan").keys("g p"))
                }
                (self.lists())
                (self.views())
            },
            foot: html! {
                (link("note", "Rules", "/rules"))
                (link("plug", "Connect", "/connect"))
                (link("transfer", "Import and export", "/import"))
                (self.link("settings", "Settings", "/settings".into()))
            },
            beside: html! {
                nav #dock .dock aria-label="Shortcuts" {
                    @for link in &first { (link.docked()) }
                    (backlog.docked())
                }
                @if let Some(panel) = panel { (panel) }
                @if self.may_edit() { (self.composer()) (row::tools()) (undo::command(self)) }
            },
        };
        let actions = html! {
            (sheet.actions)
            @if self.may_edit() {
                button #new-item .icon-button type="button" data-opens="compose" data-keys="c"
                    data-command="Add an item" aria-label="Add an item" title="Add an item (C)" {
                    (icon("plus"))
                }
            } @else {
                span.chip { @if self.access.is_archived() { "Archived" } @else { "Read-only" } }
            }
        };
        Ok(shell.draw(Sheet { actions, ..sheet }))
    }

    pub fn whose(&self) -> Whose {
        if self.here.get("whose") == Some("everyone") { Whose::Everyone } else { Whose::Mine }
    }

    /// The way between one's own and everyone's, where they differ.
    pub fn whose_tabs(&self, counts: AttentionCount) -> Markup {
        let is_mine = self.whose() == Whose::Mine;
        let tab = |label, number, whose, showing| {
            let label = html! { (label) " " (look::count(number, AttentionCount::CAP, false)) };
            (label, self.here.with("whose", whose).to_string(), showing)
        };
        html! {
            @if !is_mine || counts.everyone > counts.mine {
                (look::tabs("Whose", vec![
                    tab("Mine", counts.mine, "", is_mine),
                    tab("Everyone’s", counts.everyone, "everyone", !is_mine),
                ]))
            }
        }
    }

    /// The lists to choose from.
    pub fn list_options(&self, chosen: Option<Letter>) -> Markup {
        let lists = self.overview.lists.iter().map(|l| (l.letter, look::sentence_case(&l.name)));
        look::options(lists, &chosen.map(|letter| letter.to_string()).unwrap_or_default())
    }

    fn link<'a>(&self, symbol: &'a str, label: &str, address: String) -> NavLink<'a> {
        NavLink::new(symbol, label, address, &self.here.path)
    }

    fn lists(&self) -> Markup {
        let link = |list: &List| {
            let name = look::sentence_case(&list.name);
            let link = self.link(row::list_symbol(list.letter), &name, self.list_url(list.letter));
            let link = if list.letter == Letter::BACKLOG { link.keys("g b") } else { link };
            let open = look::count(list.open.unsigned_abs() as usize, usize::MAX, false);
            link.count(open).drop(format!("list={}", list.letter))
        };
        let form = html! {
            form #new-list .stack method="post" action=(self.url("/lists")) {
                (look::Field::new("new-list", "name", "New list").placeholder("Ideas").first())
                button.button.primary { "Add list" }
            }
        };
        html! {
            #nav-lists {
                .group {
                    h2 { "Lists" } @if self.may_edit() { (look::menu("plus", "Add a list", form)) }
                }
                @for list in &self.overview.lists { (link(list)) }
            }
        }
    }

    fn views(&self) -> Markup {
        let link = |view: &View| self.link(view.layout.word(), &view.name, self.view_url(view));
        html! {
            #nav-views {
                .group { h2 { "Views" } }
                @for view in &self.overview.views { (link(view)) }
                (self.link("filter", "All views", self.url("/views")))
            }
        }
    }

    fn composer(&self) -> Markup {
        let showing = List::find(&self.overview.lists, self.path.text("list")).ok();
        let lists = self.list_options(showing.map(|list| list.letter));
        html! {
            dialog #compose aria-labelledby="compose-heading" {
                form #compose-form .stack method="post" action=(self.url("/items")) {
                    .line {
                        h2 #compose-heading { "Add an item" }
                        button.icon-button.end type="button" data-closes aria-label="Close" {
                            (icon("close"))
                        }
                    }
                    input.input name="title" required autocomplete="off" aria-label="Title"
                        placeholder="Title";
                    textarea.input name="body" aria-label="Note"
                        placeholder="A note, in Markdown (optional)" {}
                    .line {
                        select.input.fit name="list" aria-label="List" { (lists) }
                        button.button.primary.end { "Add" }
                    }
                }
            }
        }
    }
}
