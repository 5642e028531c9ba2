//! One figure over time, as bars.

use chrono::Days;
use lists::figures::{Counts, Figures};
use maud::{Markup, html};

use crate::look::section;

const MOST_BARS: u64 = 60;

pub struct Chart {
    pub id: &'static str,
    pub title: &'static str,
    pub value: fn(&Counts) -> Option<f64>,
    pub words: fn(f64) -> String,
}

impl Chart {
    /// Nothing, if every bar would be empty. A long span has several days to a bar.
    pub fn draw(&self, figures: &Figures) -> Markup {
        let offset = |day: chrono::NaiveDate| (day - figures.from).num_days().unsigned_abs();
        let days = offset(figures.to) + 1;
        let width =
            if days <= MOST_BARS { 1 } else { days.div_ceil(MOST_BARS).next_multiple_of(7) };
        let mut bars = vec![Counts::default(); days.div_ceil(width) as usize];
        for (day, counts) in figures.by_day() {
            bars[(offset(day) / width) as usize] += counts;
        }
        let values =
            Vec::from_iter(bars.iter().map(|counts| (self.value)(counts).unwrap_or_default()));
        let most = values.iter().copied().fold(0.0, f64::max);
        if most <= 0.0 {
            return html! {};
        }
        let start = |bar: usize| (figures.from + Days::new(bar as u64 * width)).format("%-d %b %Y");
        let each = if width == 1 { "day".to_owned() } else { format!("{width} days") };
        let caption = format!("A bar for each {each}. The highest is {}.", (self.words)(most));
        section(
            self.id,
            self.title,
            "",
            html! {
                figure.card.padded.bars {
                    svg viewBox={ "0 0 " (values.len() * 10) " 100" } preserveAspectRatio="none" role="img" aria-label={ (self.title) ". " (caption) } {
                        @for (bar, value) in values.iter().enumerate().filter(|(_, value)| **value > 0.0) {
                            @let height = (value / most * 100.0).max(1.0);
                            rect x=(bar * 10 + 1) width="8" y={ (format!("{:.1}", 100.0 - height)) } height={ (format!("{height:.1}")) } {
                                title { (start(bar)) ": " ((self.words)(*value)) }
                            }
                        }
                    }
                    figcaption.hint { span { (start(0)) } span { (caption) } span { (figures.to.format("%-d %b %Y")) } }
                }
            },
        )
    }
}
