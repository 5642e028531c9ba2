//! `crewlist import` and `crewlist export`.

mod export;
mod import;
mod uploads;

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

pub use self::export::Export;
pub use self::import::Import;

/// For a whole request. The usual twenty seconds are too few for a large project on a slow line.
const PATIENCE: Duration = Duration::from_secs(30 * 60);

/// Restyles the bar, which draws on stderr, and only if that is a terminal.
fn show(bar: &ProgressBar, template: &str) {
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style.progress_chars("=> "));
    }
    bar.enable_steady_tick(Duration::from_millis(100));
}
