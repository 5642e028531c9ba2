//! What other tools' and people's words for a status or a priority mean here.

use lists::Prio;
use unicode_normalization::UnicodeNormalization;

use crate::state::{Skip, State};

#[rustfmt::skip]
const DONE: &[&str] = &[
    "done", "closed", "complete", "completed", "finished", "resolved", "shipped", "released",
    "implemented", "merged", "fixed", "delivered", "deployed", "launched", "erledigt", "fertig",
    "abgeschlossen", "geschlossen", "terminé", "terminée", "fait", "fini", "fermé", "résolu",
    "hecho", "terminado", "terminada", "listo", "finalizado", "finalizada", "completado", "completada",
    "cerrado", "cerrada", "resuelto", "concluído", "concluido", "concluída", "concluídos",
    "feito", "fatto", "completato", "completata", "chiuso", "gereed", "klaar", "voltooid",
    "afgerond", "klar", "gotowe", "zrobione", "hotovo", "готово", "выполнено", "сделано",
    "закрыт", "закрыто", "完了", "完了済み", "クローズ", "済", "完成", "已完成", "완료",
];
#[rustfmt::skip]
const CANCELLED: &[&str] = &[
    "cancelled", "canceled", "wontfix", "wontdo", "duplicate", "rejected", "declined",
    "abandoned", "dropped", "obsolete", "removed", "superseded", "anulowane",
    "abgebrochen", "storniert", "annulé", "annulée",
    "cancelado", "cancelada", "annullato", "geannuleerd", "отменено", "キャンセル", "中止", "已取消",
];
/// Words that say there is work left, also when a word for done follows: "not done".
#[rustfmt::skip]
const OPEN: &[&str] = &[
    "not", "no", "non", "nicht", "pas", "não", "niet", "не", "almost", "nearly", "mostly",
    "partially", "partly", "partial", "half", "to", "todo", "open", "new", "backlog", "planned",
    "pending", "progress", "wip", "doing", "started", "review", "blocked", "waiting", "ready",
    "incomplete", "false",
];
/// Words that take back a word for done or cancelled: "done except tests".
const HEDGES: &[&str] =
    &["except", "but", "reopened", "mostly", "partly", "partially", "maybe", "if"];
#[rustfmt::skip]
const YES: &[&str] = &[
    "yes", "y", "true", "x", "1", "ja", "oui", "sí", "si", "sim", "wahr", "vrai", "verdadero",
    "checked", "да",
];
const NO: &[&str] = &["no", "n", "false", "0", "nein", "non", "não", "falsch", "faux", "falso"];
/// Words that may stand beside "done" in the name of a column of finished work.
#[rustfmt::skip]
const FILLER: &[&str] = &[
    "recently", "already", "tasks", "items", "features", "work", "cards", "issues", "stories",
    "milestones", "sprint", "this", "last", "week", "month", "and", "in", "v", "q", "itens",
];

pub(crate) const DONE_MARKS: [char; 7] = ['✅', '✓', '✔', '☑', '🗹', '☒', '√'];
/// Boxes without a tick.
pub(crate) const BLANK_MARKS: &str = "⬜🔲🔳☐□◻⭕⚪";
/// Signs on open work that say how it stands.
pub(crate) const OPEN_MARKS: &str = "⏳🚧🔄🔜❌🟡🟠🔵🔴🟢⚫📋💡";

/// Lower-case letters and digits only, so that `Due Date`, `due_date` and `dueDate` are one name.
pub(crate) fn squeezed(name: &str) -> String {
    if name.is_ascii() {
        return name.replace(|c: char| !c.is_ascii_alphanumeric(), "").to_ascii_lowercase();
    }
    name.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(crate) fn words(text: &str) -> Vec<String> {
    let text: String = text.nfkc().take(400).collect();
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.take(24).map(str::to_lowercase).collect()
}

pub(crate) fn has_done_mark(text: &str) -> bool {
    text.contains(DONE_MARKS)
        || [":white_check_mark:", ":heavy_check_mark:"].iter().any(|code| text.contains(code))
}

/// What a status says, going by its first telling word and only then by its marks.
pub(crate) fn status(text: &str) -> Option<State> {
    let words = words(text);
    let phrase = words.concat();
    if ["wontdo", "wontfix", "willnotdo", "willnotfix", "notplanned"]
        .iter()
        .any(|end| phrase.contains(end))
    {
        return Some(State::Skipped(Skip::Cancelled));
    }
    let by_word = words.iter().find_map(|word| match word.as_str() {
        "archived" => Some(State::Skipped(Skip::Archived)),
        "deleted" | "tombstone" => Some(State::Skipped(Skip::Deleted)),
        word if OPEN.contains(&word) => Some(State::Open),
        word if DONE.contains(&word) => Some(State::Done),
        word if CANCELLED.contains(&word) => Some(State::Skipped(Skip::Cancelled)),
        _ => None,
    });
    // "Complete by Friday" is an order, and "Completed by Dana" a fact.
    let is_order = phrase.starts_with("completeby") || phrase.starts_with("completebefore");
    let is_hedged = text.contains('?') || words.iter().any(|word| HEDGES.contains(&word.as_str()));
    let by_word = by_word.map(|state| if is_order || is_hedged { State::Open } else { state });
    let says_yes = YES.contains(&phrase.as_str()) && phrase != "1";
    by_word.or((says_yes || has_done_mark(text) || text.trim() == "100%").then_some(State::Done))
}

/// Whether a cell of a "Done" or "Completed at" column says so, with a word, a mark or a date.
pub(crate) fn is_yes(cell: &str) -> bool {
    let by_digits =
        || match cell.trim().trim_end_matches('%').trim().replace(',', ".").parse::<f64>() {
            Ok(percent) if cell.contains('%') => percent >= 100.0,
            // A whole, a hundred percent, or a date that a spreadsheet shows as a count of days.
            Ok(number) => (number - 1.0).abs() < f64::EPSILON || number >= 100.0,
            Err(_) => cell.chars().filter(char::is_ascii_digit).count() >= 3 && !cell.contains('%'),
        };
    status(cell).map_or_else(by_digits, |state| state == State::Done)
}

/// The state of everything under a heading or in a board's column, if its name is no more than
/// that state: "Done", "Recently shipped", but not "Fixed income" or "Definition of done".
pub(crate) fn state_of_place(name: &str) -> Option<State> {
    let mut words = words(name);
    words.retain(|word| {
        !FILLER.contains(&word.as_str()) && !word.contains(|c: char| c.is_ascii_digit())
    });
    let only =
        |list: &[&str]| !words.is_empty() && words.iter().all(|word| list.contains(&word.as_str()));
    if only(DONE) {
        Some(State::Done)
    } else if only(CANCELLED) || matches!(words.concat().as_str(), "wontdo" | "wontfix") {
        Some(State::Skipped(Skip::Cancelled))
    } else {
        None
    }
}

pub(crate) fn is_word_for_done(word: &str) -> bool {
    DONE.contains(&word)
}

/// Yes, no, true, false and the like.
pub(crate) fn is_flag(cell: &str) -> bool {
    let word = squeezed(cell);
    let is_digit = word == "0" || word == "1";
    (YES.contains(&word.as_str()) || NO.contains(&word.as_str())) && (!is_digit || cell == word)
}

/// Whether a cell starts with a sign for some state.
pub(crate) fn is_mark(cell: &str) -> bool {
    cell.starts_with(|c| {
        DONE_MARKS.contains(&c) || BLANK_MARKS.contains(c) || OPEN_MARKS.contains(c)
    })
}

/// Whether a cell of a "Done" or "Completed at" column says only if or when.
pub(crate) fn is_yes_or_no(cell: &str) -> bool {
    is_flag(cell)
        || says_only_open(cell)
        || says_only_done(cell)
        || matches!(cell, "❌" | "✗" | "✘" | "0%")
        || crate::dates::is_date(cell)
}

/// Whether a status says no more than "open", and so is not worth a field.
pub(crate) fn says_only_open(status: &str) -> bool {
    match squeezed(status).as_str() {
        "" => {
            status.chars().all(|c| BLANK_MARKS.contains(c) || " []-–—\u{fe0f}".contains(c))
                && status != "[-]"
        }
        word => ["open", "todo", "pending", "new", "notstarted", "no", "false"].contains(&word),
    }
}

/// Whether a status says no more than "done".
pub(crate) fn says_only_done(text: &str) -> bool {
    (words(text).len() <= 1 || text.starts_with(':')) && status(text) == Some(State::Done)
}

/// A priority given in words or as `P0` to `P4`. A bare number has no meaning of its own: tools
/// count from 0 or 1, and in both directions.
pub(crate) fn priority(text: &str) -> Option<Prio> {
    words(text).iter().find_map(|word| match word.as_str() {
        "urgent" | "highest" | "critical" | "blocker" | "p0" | "urgente" | "höchste"
        | "dringend" | "最高" => Some(Prio::Urgent),
        "high" | "p1" | "hoch" | "haute" | "élevée" | "alta" | "alto" | "hoog" | "высокий"
        | "高" => Some(Prio::High),
        "medium" | "med" | "normal" | "major" | "none" | "no" | "p2" | "mittel" | "moyenne"
        | "media" | "média" | "gemiddeld" | "средний" | "中" => Some(Prio::Normal),
        "low" | "lowest" | "minor" | "trivial" | "p3" | "p4" | "niedrig" | "basse" | "faible"
        | "baja" | "baixa" | "bassa" | "laag" | "низкий" | "低" => Some(Prio::Low),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_count_before_marks() {
        assert_eq!(status("🟢 Done"), Some(State::Done));
        assert_eq!(status("✅"), Some(State::Done));
        assert_eq!(status("Done (not released)"), Some(State::Done));
        assert_eq!(status("✅ Planned"), Some(State::Open));
        assert_eq!(status("Not done"), Some(State::Open));
        assert_eq!(status("To be released"), Some(State::Open));
        assert_eq!(status("Won't Do"), Some(State::Skipped(Skip::Cancelled)));
        assert_eq!(status("🟢"), None);
    }

    #[test]
    fn a_place_is_done_only_when_its_name_says_nothing_else() {
        assert_eq!(state_of_place("🎉 Recently shipped (v1.2)"), Some(State::Done));
        assert_eq!(state_of_place("Definition of done"), None);
        assert_eq!(state_of_place("Fixed income"), None);
        assert_eq!(state_of_place("Sprint 3"), None);
    }
}
