//! What the card shows, drawn from the board's own parts.

use std::collections::HashMap;

use accounts::Access;
use chrono::NaiveDate;
use drawing::{
    item::{Standing, dates, option, prio},
    marks::{byline, plural},
    proof,
};
use lists::{Concern, Grouped, Item, ItemId, Listing, ProjectId, Proof, Shown};
use maud::{Markup, html};
use work::Today;

/// How many projects' matches are drawn.
const PROJECTS: usize = 4;

pub struct Drawing<'a> {
    pub server: &'a str,
    pub projects: &'a [Access],
    pub day: NaiveDate,
    pub today: Today,
    pub proofs: HashMap<(ProjectId, ItemId), Proof>,
    pub listings: Vec<(Access, Listing)>,
    /// The model asked for certain items, which therefore come first.
    pub is_filtered: bool,
}

impl Drawing<'_> {
    pub fn card(&self) -> Markup {
        let (name, page) = match self.projects {
            [only] => (&*only.project().name, addresses::project_page(only.project().path(), "")),
            _ => ("Today", "/today".into()),
        };
        // The list of one project has the rest.
        let is_shown = |group: &&Grouped<Concern>| {
            self.projects.len() > 1 || !matches!(group.kind, Concern::Urgent | Concern::AtWork)
        };
        let groups = html! { @for group in self.today.groups.iter().filter(is_shown) { (self.group(group, &page)) } };
        let lists = html! {
            @for (access, listing) in self.listings.iter().take(PROJECTS) { (self.list(access, listing)) }
            @if self.listings.len() > PROJECTS { p.faint.small { "And in " (plural(self.listings.len() - PROJECTS, "more project")) "." } }
        };
        html! {
            header.line { h1.grow.clip { (name) } a.link.small href={ (self.server) (page) } { "Open the board" } }
            @if self.is_filtered { (lists) (groups) } @else { (groups) (lists) }
            @if groups.0.is_empty() && lists.0.is_empty() { p.faint { "Nothing needs you right now." } }
        }
    }

    fn group(&self, Grouped { kind, total, items }: &Grouped<Concern>, page: &str) -> Markup {
        let owner = |id| self.projects.iter().find(|access| access.project().id == id);
        html! {
            section.stack.tight {
                h2.small.faint { (kind.heading()) " " span.count { (total) } }
                @for (access, item) in items.iter().filter_map(|(id, item)| Some((owner(*id)?, item))) {
                    article.stack.tight {
                        (self.row(access, item))
                        (self.options(access, item))
                        @if let Some(found) = self.proofs.get(&(access.project().id, item.id)) {
                            .byline {
                                @if let Some(done) = &item.done { (byline(&done.by)) }
                                (proof::mark(found.verdict())) span { (found.verdict().title()) }
                                a.link.end href=(self.link(access, item)) { "Review on the board" }
                            }
                            (proof::proof(item, found))
                        }
                    }
                }
                @if *total > items.len() { a.link.small href={ (self.server) (page) } { (total - items.len()) " more on the board" } }
            }
        }
    }

    /// To overturn an assumption may open finished work again, which the board shows first.
    fn options(&self, access: &Access, item: &Item) -> Markup {
        let may_answer = access.read_only().is_none();
        html! {
            @if let Some(question) = item.question.as_ref().filter(|it| may_answer && it.choice.is_none()) {
                .options data-project=(access.project().path()) data-key=(item.key()) data-shown=(Shown::of(item)) {
                    @for (at, text) in question.options.iter().enumerate() {
                        @let is_favoured = question.recommended == Some(at);
                        button.option.favoured[is_favoured] type="button" value=(at + 1) {
                            (option(at, text, is_favoured.then_some("Recommended")))
                        }
                    }
                }
            }
        }
    }

    fn list(&self, access: &Access, listing: &Listing) -> Markup {
        let page = listing.page(usize::MAX, |_| 0);
        // Above the whole list, what waits for a person has been drawn already.
        let is_new = |item: &&&Item| {
            let mut drawn = self
                .today
                .groups
                .iter()
                .filter(|it| it.kind == Concern::Waiting)
                .flat_map(|it| &it.items);
            self.is_filtered || drawn.all(|(_, other)| other.id != item.id)
        };
        let items = Vec::from_iter(page.shelves.iter().flat_map(|(_, items)| items).filter(is_new));
        html! {
            @if !items.is_empty() {
                section.stack.tight {
                    h2.small.faint { @if self.is_filtered { "Found" } @else { "The list" } }
                    @for item in items { (self.row(access, item)) }
                    @if page.left.number > 0 {
                        a.link.small href={ (self.server) (addresses::project_page(access.project().path(), "/lists/backlog")) } {
                            (page.left.number) @if page.left.at_least { "+" } " more on the board"
                        }
                    }
                }
            }
        }
    }

    fn row(&self, access: &Access, item: &Item) -> Markup {
        html! {
            a.entry href=(self.link(access, item)) {
                (Standing::of(item).mark())
                b.grow dir="auto" { (item.title) }
                (dates(item, self.day))
                @if item.is_open() { (prio(item)) }
                @if let Some(claim) = &item.claim { span.chip { span.clip { (claim.holder.name) } } }
                @if self.projects.len() > 1 { span.faint.small.clip { (access.project().name) } }
            }
        }
    }

    fn link(&self, access: &Access, item: &Item) -> String {
        format!("{}{}", self.server, addresses::item_page(access.project().path(), item.key()))
    }
}
