//! An organisation's usage and its audit log.

use accounts::manage::AuditFilter;
use maud::html;

use super::{audit_entry, section};
use crate::{
    look,
    web::{Drawn, InOrg},
};

const DAYS: i32 = 30;
const ENTRIES: u16 = 50;
const NOUNS: [(&str, &str); 10] = [
    ("", "Everything"),
    ("login", "Sign-ins"),
    ("token", "Tokens"),
    ("connection", "Connections"),
    ("member", "Members"),
    ("service_account", "Service accounts"),
    ("invitation", "Invitations"),
    ("project", "Projects"),
    ("webhook", "Webhooks"),
    ("org", "The organisation"),
];

pub async fn usage(visit: InOrg) -> Drawn {
    let mut usage = visit.accounts().usage(&visit.access, DAYS).await?;
    usage.sort_by_key(|row| std::cmp::Reverse((row.day, row.calls)));
    let room = visit.accounts().room(&visit.access).await?;
    let figure = |label: &str, number: i64, limit: String| {
        html! {
            .card.padded { p.faint.small { (label) } p.figure { (number) } p.hint { (limit) } }
        }
    };
    let calls = usage.iter().map(|row| row.calls).sum();
    let pace = match visit.access.org().limits.calls_per_minute {
        0 => "without a limit".to_owned(),
        most => format!("at most {most} a minute"),
    };
    let by_day = html! {
        @if usage.is_empty() {
            .card.entries { .faint { "No agent has called yet." } }
        } @else {
            .card.table-frame role="group" aria-label="Calls by day" tabindex="0" {
                table.table {
                    thead {
                        tr { th { "Day" } th { "Project" } th { "Agent" } th.number { "Calls" } }
                    }
                    tbody {
                        @for row in &usage {
                            tr {
                                td { (row.day.format("%-d %b")) }
                                td { (row.project) }
                                td { (row.agent) }
                                td.number { (row.calls) }
                            }
                        }
                    }
                }
            }
        }
    };
    let content = html! {
        #figures .tiles {
            (figure("Projects", room.projects.into(), format!("of at most {}", room.max_projects)))
            (figure("Members", room.members.into(), format!("of at most {}", room.max_members)))
            (figure(&format!("Calls in {DAYS} days"), calls, pace))
        }
        (section("calls", "Calls by day", "Days are in UTC.", by_day))
    };
    visit.draw("Usage", content).await
}

pub async fn audit(visit: InOrg) -> Drawn {
    let here = &visit.here;
    let filter = AuditFilter {
        action: here.get("what").map(lists::text::one_line),
        person: here.parsed::<i64>("who")?.map(Into::into),
        before: here.parsed("before")?,
        ..AuditFilter::default()
    };
    let entries = visit.accounts().audit_log(&visit.access, &filter, ENTRIES).await?;
    let members = visit.accounts().members(&visit.access).await?;
    let people = members.iter().map(|member| (member.id.to_string(), member.name.as_str()));
    let people = [(String::new(), "Anyone")].into_iter().chain(people);
    let content = html! {
        section #audit .stack {
            form #log-filter .cluster action=(here.path) data-autosave {
                h2.heading.grow { "Who changed what" }
                select.input.fit name="who" aria-label="Who" {
                    (look::options(people, here.text("who")))
                }
                select.input.fit name="what" aria-label="What" {
                    (look::options(NOUNS, here.text("what")))
                }
            }
            ul.card.entries {
                @for each in &entries { (audit_entry::draw(each)) }
                @if entries.is_empty() { li.faint { "Nothing like that is in the log." } }
            }
            @if let Some(last) = entries.last().filter(|_| entries.len() == usize::from(ENTRIES)) {
                .line { a.button href=(here.with("before", last.seq)) { "Older" } }
            }
        }
    };
    visit.draw("Audit log", content).await
}
