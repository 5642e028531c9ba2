//! The frame of every signed-in page: sidebar, sheet, panel, and what floats over them.

use accounts::{Access, Caller, Project};
use lists::Seq;
use maud::{Markup, Render, html};
use work::AttentionCount;

use super::{
    capped,
    document::{document, mark},
    face, icon,
};
use crate::assets;

/// The page itself.
pub struct Sheet {
    pub title: String,
    /// At the far end of the title's bar.
    pub actions: Markup,
    /// Between the bar and the part that scrolls.
    pub toolbar: Markup,
    pub content: Markup,
}

impl Sheet {
    pub fn new(title: impl Into<String>, content: Markup) -> Self {
        Self { title: title.into(), actions: html! {}, toolbar: html! {}, content }
    }

    /// With its content in a column of reading width.
    pub fn column(title: impl Into<String>, content: Markup) -> Self {
        Self::new(title, html! { .column.stack.loose { (content) } })
    }

    pub fn actions(self, actions: Markup) -> Self {
        Self { actions, ..self }
    }

    pub fn toolbar(self, toolbar: Markup) -> Self {
        Self { toolbar, ..self }
    }
}

/// The project that a page follows, and the event that it was drawn at.
pub struct Live<'a> {
    pub project: &'a Project,
    pub seq: Seq,
}

pub struct Shell<'a> {
    pub caller: &'a Caller,
    pub projects: &'a [Access],
    pub live: Option<Live<'a>>,
    /// What the page is part of, before its title.
    pub within: Option<&'a str>,
    /// How much waits for the person, for the tab's title.
    pub waiting: usize,
    pub nav: Markup,
    /// The sidebar's last links.
    pub foot: Markup,
    /// What follows the sheet: a phone's tabs, the item panel, dialogs.
    pub beside: Markup,
}

impl Shell<'_> {
    pub fn draw(self, sheet: Sheet) -> Markup {
        let waiting = match self.waiting {
            0 => String::new(),
            waiting => format!("({}) ", capped(waiting, AttentionCount::CAP)),
        };
        let title = format!("{waiting}{} · {}", sheet.title, self.within.unwrap_or("Crewlist"));
        let project = self.live.as_ref().map(|live| project_url(live.project, ""));
        let body = html! {
            body data-board=(*assets::VERSION) data-waiting=(self.waiting) data-project=[&project]
                data-zone=[(!self.caller.zone_chosen).then(|| self.caller.zone.name())]
                data-live=[project.as_ref().map(|project| format!("{project}/live"))]
                data-seq=[self.live.as_ref().map(|live| live.seq)] {
                #app .app {
                    nav #side .side popover aria-label="Main" {
                        a.skip href="#content" { "Skip to the page" }
                        .line {
                            (self.switcher())
                            button.icon-button.end type="button" data-opens="palette"
                                aria-label="Search and commands"
                                title="Search and commands (Ctrl K)" {
                                (icon("search"))
                            }
                        }
                        (self.nav)
                        #foot .foot { (self.foot) }
                    }
                    main #sheet .sheet {
                        header #bar .bar {
                            button.icon-button.narrow-only type="button" popovertarget="side"
                                aria-label="Menu" { (icon("menu")) }
                            @if let Some(within) = self.within {
                                span.crumb.clip { (within) }
                                span.faint aria-hidden="true" { "/" }
                            }
                            h1.clip { (sheet.title) }
                            #actions .cluster.end { (sheet.actions) }
                        }
                        #toolbar { (sheet.toolbar) }
                        #content .scroller tabindex="-1" { (sheet.content) }
                    }
                    (self.beside)
                }
                (palette())
                (shortcuts())
                #unsent .unsent role="status" data-keep="always" {}
                #toasts .toasts role="status" data-keep="always" {}
                #offline .offline role="alert" data-keep="always" {}
            }
        };
        document(&title, true, body)
    }

    fn switcher(&self) -> Markup {
        let current = self.live.as_ref().map(|live| live.project);
        html! {
            details #switcher .menu.grow {
                summary.switcher {
                    (mark())
                    span.clip { (current.map_or("Crewlist", |project| &project.name)) }
                    (icon("down"))
                }
                .menu-body {
                    a.menu-item href="/" data-command="Home" data-keys="g h" {
                        (icon("home")) "Home"
                    }
                    a.menu-item href="/today" data-command="Today" data-keys="g t" { (icon("clock")) "Today" }
                    a.menu-item href="/upcoming" data-command="Upcoming" data-keys="g u" { (icon("calendar")) "Upcoming" }
                    @for project in self.projects.iter().map(Access::project) {
                        a.menu-item href=(project_url(project, "")) data-command={
                            "Project: " (project.name) " (" (project.org_slug) ")"
                        } {
                            (icon("folder"))
                            span.grow { (super::project_name(project, self.projects)) }
                            @if current == Some(project) { (icon("check")) }
                        }
                    }
                    hr;
                    a.menu-item href="/settings" data-command="Settings" {
                        (face(&self.caller.person.name, ""))
                        span.clip { (self.caller.person.name) }
                    }
                    button.menu-item type="button" data-opens="shortcuts"
                        data-command="Keyboard shortcuts" data-keys="?" {
                        (icon("keyboard")) "Keyboard shortcuts"
                    }
                    form method="post" action="/logout" data-plain {
                        button.menu-item data-command="Sign out" { (icon("leave")) "Sign out" }
                    }
                }
            }
        }
    }
}

/// A link in the sidebar. The command palette offers each one.
pub struct NavLink<'a> {
    symbol: &'a str,
    label: String,
    address: String,
    is_here: bool,
    count: Markup,
    keys: Option<&'a str>,
    drop: Option<String>,
}

impl<'a> NavLink<'a> {
    /// `here` is the path of the page that is showing.
    pub fn new(symbol: &'a str, label: impl Into<String>, address: String, here: &str) -> Self {
        let (label, is_here) = (label.into(), address == here);
        Self { symbol, label, address, is_here, count: html! {}, keys: None, drop: None }
    }

    pub fn count(self, count: Markup) -> Self {
        Self { count, ..self }
    }

    pub fn keys(self, keys: &'a str) -> Self {
        Self { keys: Some(keys), ..self }
    }

    /// What dropping an item on it posts.
    pub fn drop(self, drop: String) -> Self {
        Self { drop: Some(drop), ..self }
    }

    /// The same link as one of a phone's tabs.
    pub fn docked(&self) -> Markup {
        html! {
            a href=(self.address) aria-current=[self.is_here.then_some("page")] {
                (icon(self.symbol)) (self.label) " " (self.count)
            }
        }
    }
}

impl Render for NavLink<'_> {
    fn render(&self) -> Markup {
        html! {
            a.nav-link href=(self.address) aria-current=[self.is_here.then_some("page")]
                data-command=(self.label) data-keys=[self.keys] data-drop=[&self.drop] {
                (icon(self.symbol))
                span.grow.clip { (self.label) }
                (self.count)
            }
        }
    }
}

fn palette() -> Markup {
    html! {
        dialog #palette .palette aria-label="Search and commands" data-keep="always" {
            input role="combobox" aria-expanded="true" aria-controls="palette-options"
                aria-label="Search or type a command" placeholder="Search or type a command…"
                autocomplete="off" spellcheck="false";
            ul #palette-options role="listbox" aria-label="Results" {}
            p hidden { "Nothing matches. Try other words." }
        }
    }
}

fn shortcuts() -> Markup {
    const SHORTCUTS: [(&str, &[&str]); 19] = [
        ("Search and commands", &["Ctrl", "K"]),
        ("Search this list", &["/"]),
        ("Add an item", &["C"]),
        ("Next or previous item", &["J", "K"]),
        ("Open, close", &["Enter", "Esc"]),
        ("Choose an option", &["1", "…", "9"]),
        ("Select", &["S"]),
        ("Select downwards or upwards", &["Shift", "J", "K"]),
        ("Select all that match", &["Ctrl", "A"]),
        ("Priority, whom it is for", &["P", "F"]),
        ("Move to a section, a list", &["M", "L"]),
        ("Set any field", &["="]),
        ("Tick", &["X"]),
        ("Rename", &["E"]),
        ("Move up or down", &["Alt", "↑", "↓"]),
        ("Indent, or change column", &["Alt", "←", "→"]),
        ("Delete", &["Del"]),
        ("Undo", &["Z"]),
        ("Go to Needs you, To review, Agents, Backlog, Plan", &["G", "N R A B P"]),
    ];
    html! {
        dialog #shortcuts aria-labelledby="shortcuts-title" data-keep="always" {
            .stack {
                .line {
                    h2 #shortcuts-title { "Keyboard shortcuts" }
                    button.icon-button.end type="button" data-closes aria-label="Close" {
                        (icon("close"))
                    }
                }
                dl.shortcuts {
                    @for (does, keys) in SHORTCUTS {
                        dt { (does) }
                        dd { @for key in keys { kbd { (key) } } }
                    }
                }
                label.check { input #single-keys type="checkbox"; "Use single-key shortcuts" }
            }
        }
    }
}

/// The address of one of a project's pages; `rest` is empty or starts with a slash.
pub fn project_url(project: &Project, rest: &str) -> String {
    addresses::project_page(project.path(), rest)
}
