//! Figures: how a project or an organisation is doing over a span of days.

mod chart;

use accounts::{Error, Refusal};
use axum::response::Response;
use chrono::Days;
use lists::figures::{Counts, Figures};
use maud::{Markup, html};
use work::{Export, Span};

use self::chart::Chart;
use crate::{
    look::{self, Field, Sheet, Tone, section},
    project::{Page, transfer::download},
    web::{Address, Drawn, InOrg, InProject, PageError},
};

pub async fn of_project(page: Page) -> Drawn {
    let figures = async { page.work.figures(&page.access, span(&page.here)?).await }.await;
    page.draw(Sheet::column("Figures", draw(figures, &page.here, page.caller.checked_at)?)).await
}

pub async fn of_org(visit: InOrg) -> Drawn {
    let figures = async { visit.work.org_figures(&visit.access, span(&visit.here)?).await }.await;
    visit.draw("Figures", draw(figures, &visit.here, visit.caller.checked_at)?).await
}

pub async fn project_csv(visit: InProject) -> Result<Response, PageError> {
    let figures = visit.work.figures(&visit.access, span(&visit.here)?).await?;
    Ok(download(Export::of_figures(&visit.access.project().path(), &figures)?))
}

pub async fn org_csv(visit: InOrg) -> Result<Response, PageError> {
    let figures = visit.work.org_figures(&visit.access, span(&visit.here)?).await?;
    Ok(download(Export::of_figures(&visit.access.org().slug, &figures)?))
}

fn span(here: &Address) -> Result<Span, Refusal> {
    let day = |name| {
        here.parsed(name)
            .map_err(|_| Refusal::invalid("That is no day. Give one with a year of four digits."))
    };
    Ok(Span { from: day("start")?, to: day("end")? })
}

/// A span that is refused stays in its form, to be mended.
fn draw(
    figures: Result<Figures, Error>,
    here: &Address,
    now: lists::Time,
) -> Result<Markup, PageError> {
    Ok(match figures {
        Ok(figures) => {
            let [from, to] = [figures.from, figures.to].map(|day| day.to_string());
            html! { (span_form([&from, &to], here, now)) (sums(&figures)) }
        }
        Err(Error::Refused(Refusal::Invalid(why))) => html! {
            (span_form([here.text("start"), here.text("end")], here, now))
            div #refusal role="alert" { (look::notice(Tone::Bad, why)) }
        },
        Err(error) => return Err(error.into()),
    })
}

fn span_form([from, to]: [&str; 2], here: &Address, now: lists::Time) -> Markup {
    let today = now.date_naive();
    let csv = Address::new(format!("{}.csv", here.path), "").with("start", from).with("end", to);
    html! {
        section #span .stack {
            .cluster {
                @for (days, label) in [(7, "7 days"), (30, "30 days"), (90, "90 days"), (365, "A year")] {
                    @let start = (today - Days::new(days - 1)).to_string();
                    @let is_shown = from == start && to == today.to_string();
                    a.button.primary[is_shown] aria-current=[is_shown.then_some("true")] href=(Address::new(&here.path, "").with("start", start)) { (label) }
                }
                span.grow {}
                a.button href=(csv) download { "CSV" }
            }
            form #span-form .stack action=(here.path) {
                .fields {
                    (Field::new("span-form", "start", "From").kind("date", "off").value(from))
                    (Field::new("span-form", "end", "To").kind("date", "off").value(to))
                }
                .line { button.button { "Show these days" } span.hint { "Days are in UTC." } }
            }
        }
    }
}

fn sums(figures: &Figures) -> Markup {
    let total = figures.total();
    let tile = |label: &str, figure: String, of: String| {
        html! {
            .card.padded { p.faint.small { (label) } p.figure { (figure) } p.hint { (of) } }
        }
    };
    let waited = total.answer_seconds + total.review_seconds;
    let agents = figures.by_agent();
    let people =
        Vec::from_iter(figures.by_person().into_iter().map(|((name, _), counts)| (name, counts)));
    html! {
        @if !figures.is_complete { (look::notice(Tone::Warn, "The history is still being counted, so these are too low. Look again in a minute.")) }
        #figures .tiles {
            (tile("Tasks ticked", total.done.to_string(), format!("{} opened again since", total.share_reopened().map_or("none".to_owned(), |part| share(Some(part))))))
            (tile("From ready to done", duration(total.mean_lead_seconds()), format!("the mean of {}", look::plural(total.timed, "task"))))
            (tile("Waiting for people", duration((total.answers + total.reviews > 0).then_some(waited as f64)),
                format!("in all, for {} and {}", look::plural(total.answers, "answer"), look::plural(total.reviews, "review"))))
            (tile("Checks passed", share(total.share_passed()), format!("of {} by agents; {} failed", total.judged, total.failed)))
            (tile("Cost of runs", dollars(&total), tokens(&total)))
        }
        @if figures.rows.is_empty() { .card.entries { .faint { "Nothing was ticked, answered or run in these days." } } }
        @else {
            (Chart { id: "ticked", title: "Tasks ticked", value: |it| Some(it.done as f64), words: |count| format!("{count:.0}") }.draw(figures))
            (Chart { id: "lead", title: "From ready to done, the mean", value: Counts::mean_lead_seconds, words: |it| duration(Some(it)) }.draw(figures))
            (Chart { id: "waited", title: "Waiting for people, in all", value: |it| Some((it.answer_seconds + it.review_seconds) as f64), words: |it| duration(Some(it)) }.draw(figures))
            (Chart { id: "cost", title: "Cost of runs", value: Counts::dollars, words: |it| format!("${it:.2}") }.draw(figures))
            @if !agents.is_empty() { (section("agents", "By agent", "", table("Agent", &agents, false))) }
            (section("people", "By person", "Each with their agents. A wait counts for whoever ended it.", table("Person", &people, true)))
        }
    }
}

fn table(who: &str, rows: &[(String, Counts)], has_waits: bool) -> Markup {
    html! {
        .card.table-frame role="group" aria-label={ "Figures by " (who.to_lowercase()) } tabindex="0" {
            table.table {
                thead { tr {
                    th { (who) }
                    @for heading in ["Ticked", "Ready to done", "Passed", "Reopened", "Cost"] { th.number { (heading) } }
                    @if has_waits { th.number { "To answer" } th.number { "To review" } }
                } }
                tbody { @for (name, it) in rows { tr {
                    td { (name) }
                    td.number { (it.done) } td.number { (duration(it.mean_lead_seconds())) }
                    td.number { (share(it.share_passed())) } td.number { (share(it.share_reopened())) } td.number { (dollars(it)) }
                    @if has_waits { td.number { (duration(it.mean_answer_seconds())) } td.number { (duration(it.mean_review_seconds())) } }
                } } }
            }
        }
    }
}

const NONE: &str = "–";

/// Never 100% of less than all, nor 0% of more than none.
fn share(part: Option<f64>) -> String {
    let percent = |part: f64| {
        if part > 0.0 && part < 1.0 { (part * 100.0).clamp(1.0, 99.0) } else { part * 100.0 }
    };
    part.map_or(NONE.to_owned(), |part| format!("{:.0}%", percent(part)))
}

fn duration(seconds: Option<f64>) -> String {
    match seconds {
        None => NONE.to_owned(),
        Some(seconds) if seconds > 0.0 && seconds < 0.5 => "under 1 s".to_owned(),
        Some(seconds @ ..90.0) => format!("{seconds:.0} s"),
        Some(seconds @ ..5_400.0) => format!("{:.0} min", seconds / 60.0),
        Some(seconds @ ..172_800.0) => format!("{:.1} h", seconds / 3_600.0),
        Some(seconds) => format!("{:.1} d", seconds / 86_400.0),
    }
}

fn dollars(counts: &Counts) -> String {
    let more = if counts.priced_tokens < counts.tokens { "+" } else { "" };
    counts.dollars().map_or(NONE.to_owned(), |dollars| format!("${dollars:.2}{more}"))
}

fn tokens(counts: &Counts) -> String {
    match counts.tokens - counts.priced_tokens {
        0 => look::plural(counts.tokens, "token"),
        unpriced => {
            format!("{}, {unpriced} of them without a price", look::plural(counts.tokens, "token"))
        }
    }
}
