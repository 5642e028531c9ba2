//! An organisation's usage.

use maud::html;

use crate::{
    look::section,
    web::{Drawn, InOrg},
};

const DAYS: i32 = 30;

pub async fn show(visit: InOrg) -> Drawn {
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
                                td { (row.project) @if row.project_deleted { " " span.faint { "(deleted)" } } }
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
