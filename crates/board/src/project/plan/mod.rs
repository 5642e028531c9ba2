//! Plan: what open items wait on, needs and subtasks, as a graph read from left to right.

mod layout;

use lists::State;
use maud::{Markup, html};
use work::{Plan, PlanStep};

use self::layout::Spot;
use super::{
    Page,
    row::{self, Standing},
};
use crate::{
    look::{self, Sheet},
    web::Drawn,
};

const WIDTH: usize = 194;
const HEIGHT: usize = 76;
const GAP: usize = 40;
const ROW: usize = HEIGHT + 14;
const HEADINGS: usize = 28;
/// How many waiting tasks the page starts with, and the most it draws.
const FIRST: usize = 24;
const MOST: usize = 216;

pub async fn show(page: Page) -> Drawn {
    let shown = page.here.parsed("show")?.unwrap_or(FIRST).clamp(1, MOST);
    let plan = page.work.plan(&page.access, shown).await?;
    let (items, more): (Vec<_>, _) =
        (plan.steps.iter().map(|step| &step.item).collect(), plan.more);
    if items.is_empty() {
        let text = "When an item needs another first, the two show here, joined. \
                    Add a need in an item’s panel, or ask an agent to plan the order.";
        let empty = look::empty("plan", "Nothing waits on anything", text, html! {});
        return page.draw(Sheet::new("Plan", empty)).await;
    }
    let needs: Vec<_> = plan.steps.iter().map(|step| step.after.clone()).collect();
    let spots = layout::place(&needs);
    let worst = (0..items.len()).rev().max_by_key(|&node| spots[node].holds_up.len()).unwrap_or(0);
    let toolbar = html! {
        .toolbar.wordy {
            p.small.grow {
                (row::link(&page, items[worst], "link"))
                span.faint {
                    " holds up the most" @if more { " of those shown" } ": "
                    (look::plural(spots[worst].holds_up.len(), "task")) "."
                }
            }
            @if more && shown < MOST {
                a.button href=(page.here.with("show", shown * 3)) { "Show more" }
            } @else if more {
                span.faint.small { "The rest is under Waiting, in each list." }
            }
        }
    };
    let graph = graph(&page, &plan, &needs, &spots, worst);
    page.draw(Sheet::new("Plan", graph).toolbar(toolbar)).await
}

fn graph(page: &Page, plan: &Plan, needs: &[Vec<usize>], spots: &[Spot], worst: usize) -> Markup {
    let corner = |spot: &Spot| (spot.column * (WIDTH + GAP), HEADINGS + spot.row * ROW);
    let columns = spots.iter().map(|spot| spot.column + 1).max().unwrap_or(1);
    let rows = spots.iter().map(|spot| spot.row + 1).max().unwrap_or(1);
    let curve = |from: usize, to: usize| {
        let ((x1, y1), (x2, y2)) = (corner(&spots[from]), corner(&spots[to]));
        let (x1, y1, y2, bend) =
            (x1 + WIDTH, y1 + HEIGHT / 2, y2 + HEIGHT / 2, x2.saturating_sub(GAP / 2));
        format!("M{x1} {y1}H{}C{bend} {y1} {bend} {y2} {x2} {y2}", x2.saturating_sub(GAP))
    };
    let is_critical = |node: usize| node == worst || spots[worst].holds_up.contains(&node);
    let mut edges: Vec<_> = (needs.iter().enumerate())
        .flat_map(|(node, needs)| needs.iter().map(move |&need| (need, node)))
        .collect();
    edges.sort_by_key(|&(need, _)| is_critical(need));
    let mut order: Vec<_> = (0..spots.len()).collect();
    order.sort_by_key(|&node| (spots[node].column, spots[node].row));
    html! {
        svg #graph .graph width=(columns * (WIDTH + GAP) - GAP / 2) height=(HEADINGS + rows * ROW) {
            @for column in 0..columns {
                text x=(column * (WIDTH + GAP) + 2) y="12" {
                    @if column == 0 { "Can start now" } @else { "Step " (column + 1) }
                }
            }
            g {
                @for (need, node) in edges {
                    path.edge.critical[is_critical(need)] d=(curve(need, node)) {}
                }
            }
            @for at in order {
                @let (x, y) = corner(&spots[at]);
                foreignObject id={ "node-" (plan.steps[at].item.id.0) } x=(x) y=(y) width=(WIDTH)
                    height=(HEIGHT) {
                    (node(page, plan, &plan.steps[at], &spots[at]))
                }
            }
        }
    }
}

fn node(page: &Page, plan: &Plan, step: &PlanStep, spot: &Spot) -> Markup {
    let (item, held) = (&step.item, spot.holds_up.len());
    let key = item.key();
    let waits_on = step.after.iter().map(|&at| plan.steps[at].item.key().to_string());
    let waits_on = waits_on.collect::<Vec<_>>().join(", ");
    html! {
        a.card.node.waits[spot.column > 0].opened[row::is_opened(page, item)]
            href=(page.item_url(key, "")) data-item=(key) title=(item.title) {
            span.line {
                (Standing::of(item).mark())
                span.key.grow { (key) }
                @if step.left_out > 0 {
                    span.chip { (step.left_out) " not drawn" }
                } @else if item.state() == State::Done {
                    span.chip.warn {
                        @if item.is_declined() { "Declined" }
                        @else if item.is_lost() { "Lost" }
                        @else { "To review" }
                    }
                } @else if held > 0 {
                    span.chip.accent[spot.column == 0] { "Holds up " (held) @if plan.more { "+" } }
                }
            }
            span.two-lines { (item.title) }
            @if !waits_on.is_empty() { span.unseen { "Waits on " (waits_on) } }
        }
    }
}
