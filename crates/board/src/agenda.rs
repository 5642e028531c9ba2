//! Today and Upcoming: a person's dates, and what is worth their look, across all their projects.

use std::collections::HashMap;

use accounts::{Access, Project};
use chrono::{NaiveDate, TimeDelta};
use drawing::item::{Standing, dates, day_name, prio};
use lists::{Concern, Grouped, Item, ProjectId};
use maud::{Markup, html};

use crate::{
    calendar,
    look::{self, NavLink, Sheet, Shell, project_url},
    web::{Drawn, SignedIn},
};

/// How many items a group of Today shows at first, and a page of Upcoming.
const FEW: usize = 20;
const PAGE: usize = 100;
const MOST: usize = 1_000;

type Projects<'a> = HashMap<ProjectId, &'a Project>;

/// The sidebar's links to the pages that span all projects. `here` is the path of the one showing.
pub fn links(here: &str) -> Markup {
    html! {
        #nav-home {
            (NavLink::new("home", "Home", "/".into(), here))
            (NavLink::new("clock", "Today", "/today".into(), here))
            (NavLink::new("calendar", "Upcoming", "/upcoming".into(), here))
        }
    }
}

pub async fn today(visit: SignedIn) -> Drawn {
    let (all, day) = (visit.accounts().projects(&visit.caller).await?, visit.caller.now().today());
    let most = visit.here.parsed("show")?.unwrap_or(FEW).clamp(1, MOST);
    let (today, projects) = (visit.work.today(&all, day, most).await?, by_id(&all));
    let group = |Grouped { kind, total, items }: &Grouped<Concern>| {
        html! {
            section id={ "group-" (*kind as u8) } .stack {
                h2.heading { (kind.heading()) " " span.count { (total) } }
                .card.entries {
                    @for (project, item) in items { (entry(projects[project], item, day)) }
                    @if *total > items.len() && most < MOST {
                        a.faint href={ "/today?show=" (MOST.min(most * 5)) } { "Show more" }
                    } @else if *total > items.len() {
                        .faint { "The other " (total - items.len()) " are in their projects." }
                    }
                }
            }
        }
    };
    let content = html! {
        p #day .faint data-poll="10" { (lists::day_in_words(day)) ", in " (visit.caller.zone.name()) }
        @for (project, count) in &today.messages {
            a.link href=(project_url(projects[project], "")) {
                (look::plural(count, "message")) " for you in " (projects[project].name)
            }
        }
        @for it in &today.groups { (group(it)) }
        @if today.groups.is_empty() && today.messages.is_empty() {
            (look::empty("done", "Nothing for today", "Nothing waits for you, is due or failed its checks.",
                html! { a.button href="/upcoming" { "See what is coming" } }))
        }
    };
    Ok(draw(&visit, &all, "/today", Sheet::column("Today", content)))
}

/// It starts at the day `from`, less the first `skip` entries of that day.
pub async fn upcoming(visit: SignedIn) -> Drawn {
    let (all, today) =
        (visit.accounts().projects(&visit.caller).await?, visit.caller.now().today());
    let from =
        visit.here.get("from").and_then(lists::iso_day).unwrap_or(today + TimeDelta::days(1));
    let skip = visit.here.parsed("skip")?.unwrap_or(0_usize).min(lists::limits::ITEMS.most);
    let last = NaiveDate::from_ymd_opt(2999, 12, 31).unwrap_or(from);
    let found = visit.work.dated(&all, (from, last), skip + PAGE + 1).await?;
    let (shown, projects) =
        (&found[skip.min(found.len())..found.len().min(skip + PAGE)], by_id(&all));
    let next = found.get(skip + PAGE).map(|next| {
        let earlier = found[..skip + PAGE].iter().filter(|it| it.day == next.day).count();
        format!("/upcoming?from={}&skip={earlier}", next.day)
    });
    let content = html! {
        @for day in shown.chunk_by(|a, b| a.day == b.day) {
            section id={ "day-" (day[0].day) } .stack data-poll="10" {
                h2.heading { (look::sentence_case(&day_name(day[0].day, today))) }
                .card.entries { @for it in day { (entry(projects[&it.project], &it.item, today)) } }
            }
        }
        @if let Some(next) = next { p.small { a href=(next) { "Later" } } }
        @if shown.is_empty() {
            (look::empty("calendar", "Nothing is coming up", "Give an item a start or a due date, and it shows here.", html! {}))
        }
        (calendar::section(&visit).await?)
    };
    Ok(draw(&visit, &all, "/upcoming", Sheet::column("Upcoming", content)))
}

fn by_id(all: &[Access]) -> Projects<'_> {
    all.iter().map(|access| (access.project().id, access.project())).collect()
}

fn entry(project: &Project, item: &Item, today: NaiveDate) -> Markup {
    html! {
        a.wraps href=(addresses::item_page(project.path(), item.key())) {
            (Standing::of(item).mark())
            b.grow.two-lines { (item.title) }
            (dates(item, today))
            @if item.is_open() { (prio(item)) }
            @if let Some(claim) = &item.claim { span.chip { span.clip { (claim.holder.name) } } }
            @if let Some(verdict) = item.verdict() { span title=(verdict.title()) { (drawing::proof::mark(verdict)) } }
            span.faint.clip.aside { (project.name) }
        }
    }
}

fn draw(visit: &SignedIn, projects: &[Access], here: &str, sheet: Sheet) -> Markup {
    let shell = Shell {
        caller: &visit.caller,
        projects,
        live: None,
        within: None,
        waiting: 0,
        nav: links(here),
        foot: html! { (NavLink::new("settings", "Settings", "/settings".into(), here)) },
        beside: html! {},
    };
    shell.draw(sheet)
}
