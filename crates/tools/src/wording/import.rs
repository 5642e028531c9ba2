//! The answer to an import, which accounts for everything that was in the file.

use lists::{Imported, Item};

use super::{
    line, names,
    room::{fit, total},
};
use crate::quote::inline;

pub fn word(imported: &Imported) -> Vec<String> {
    let mut lines = vec![account(imported)];
    let warnings = imported.warnings.iter().map(|text| format!("Warning: {}", inline(text, 400)));
    lines.extend(fit(warnings.collect(), 1_500, |left| {
        format!("And {} that did not fit here.", names::counted(left, "more warning"))
    }));

    // The keys of a dry run will be other items' keys.
    let show = |item: &Item| match imported.dry_run {
        true => format!("  {} {}", line::tick_box(item), inline(&item.title, 80)),
        false => format!("  {}", line::start(item, 80)),
    };
    let mut sample: Vec<_> = imported.sample.iter().map(show).collect();
    // The keys of a short plan save a call to list; of a long file, a taste is enough.
    let is_whole = sample.len() == imported.added && total(&sample) <= 1_500;
    sample.truncate(if is_whole { imported.added } else { 5 });
    let others = imported.added.saturating_sub(sample.len());
    if others > 0 && !sample.is_empty() {
        sample.push(format!("  and {} more", names::number(others)));
    }
    lines.extend(sample);

    lines.push(match &imported.next_up {
        _ if imported.dry_run => "To do it, call import again without dry_run.".into(),
        Some(next) => names::next_up(next),
        None => "See the work with list.".into(),
    });
    lines
}

fn account(imported: &Imported) -> String {
    let start = if imported.dry_run { "Dry run, nothing changed. Would add" } else { "Added" };
    let (added, format) = (names::counted(imported.added, "item"), names::name(&imported.format));
    let done = match imported.done {
        0 => String::new(),
        done => format!(", {} of them done", names::number(done)),
    };
    let skipped = imported.skipped.iter().map(|rows| rows.count).sum();
    let reasons = imported.skipped.iter();
    let reasons = reasons.map(|rows| format!("{} {}", rows.count, inline(&rows.reason, 80)));
    let reasons =
        if skipped == 0 { String::new() } else { format!(": {}", names::some(reasons, 8)) };
    let (existing, skipped) = (names::number(imported.existing), names::number(skipped));
    format!(
        "{start} {added}{done} (format: {format}). {existing} already there, {skipped} skipped{reasons}."
    )
}
