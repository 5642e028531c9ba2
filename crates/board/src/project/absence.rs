//! Since you left: when a person is at a project, and the summary of what they missed.

use accounts::Access;
use maud::{Markup, html};
use work::{Fate, Glance, Missed};

use crate::{
    look::project_url,
    look::{self, icon},
    web::{Done, InProject, Reply, Sent},
};

/// For Home.
pub fn summaries(seen: &[(&Access, &Glance)]) -> Markup {
    html! {
        @if seen.iter().any(|(_, glance)| glance.missed.is_some()) {
            section #since-you-left .stack {
                h2.heading { "Since you left" }
                @for (access, glance) in seen {
                    @if let Some(missed) = &glance.missed {
                        (summary(access, missed, glance.overview.seq))
                    }
                }
            }
        }
    }
}

fn summary(access: &Access, missed: &Missed, through: lists::Seq) -> Markup {
    let project = access.project();
    let url = |rest: &str| project_url(project, rest);
    html! {
        article id={ "missed-" (project.id) } .card.padded.stack {
            header.cluster {
                h3.grow {
                    (project.name) " "
                    span.faint.plain.small { "since " (look::moment(missed.since)) }
                }
                a.button.quiet href=(url("/activity")) { "Activity" }
                (look::post(&url("/caught-up"), &[("through", &through.to_string())], html! {
                    button.button { (icon("check")) "Caught up" }
                }))
            }
            dl.fates {
                @for (&fate, (count, items)) in &missed.fates {
                    @let (word, tone) = match fate {
                        Fate::Failed => ("failed", "bad"),
                        Fate::Dropped => ("dropped", "warn"),
                        Fate::Assumed => ("assumed", "accent"),
                        Fate::Finished => ("finished", "good"),
                    };
                    dt { span class={ "chip " (tone) } { (count) " " (word) } }
                    dd {
                        @for item in items {
                            @let choice = item.question.as_ref().and_then(|it| it.choice.as_ref());
                            a href=(addresses::item_page(project.path(), item.key())) dir="auto" {
                                (item.title)
                                @if let Some(choice) = choice { " " b { (choice.text) } }
                            }
                        }
                        @if *count > items.len() {
                            a.faint href=(url("/activity")) { "and " (count - items.len()) " more" }
                        }
                    }
                }
            }
        }
    }
}

/// For the board's script, which alone knows whether somebody is looking.
pub async fn note_visit(visit: InProject, sent: Sent) -> Done {
    visit.work.note_visit(&visit.access, sent.required("through")?, sent.has("present")).await?;
    Ok(Reply::done())
}

pub async fn catch_up(visit: InProject, sent: Sent) -> Done {
    visit.work.catch_up(&visit.access, sent.required("through")?).await?;
    Ok(Reply::done())
}
