//! Ids that are none, and ids that a spreadsheet took for numbers.

use std::sync::LazyLock;

use regex::Regex;

use crate::pattern;
use crate::plural::counted;
use crate::row::Rows;

/// From this many digits on, a spreadsheet rounds a number without being asked to.
const ROUNDED_FROM: usize = 12;

/// Whether a cell stands for a missing id, as `-` and `TBD` do.
pub(crate) fn is_placeholder(id: &str) -> bool {
    let words = ["", "na", "none", "null", "nil", "undefined", "tbd", "tba", "new"];
    words.contains(&crate::words::squeezed(id).as_str())
}

/// The id 10061 after a spreadsheet has shown it as `10061.0` or `10,061`.
pub(crate) fn whole_number(name: &str) -> Option<String> {
    let mut groups = name.strip_suffix(".0").unwrap_or(name).split([',', '.', ' ']);
    let is_grouped = groups.next().is_some_and(|first| !first.is_empty())
        && groups.all(|group| group.len() == 3);
    let digits = name.strip_suffix(".0").unwrap_or(name).replace([',', '.', ' '], "");
    (is_grouped && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(digits)
}

pub(crate) enum Exponent {
    /// The id in digits.
    Exact(String),
    /// Its last digits are lost, and other ids may look the same.
    Rounded,
}

/// Reads an id such as `1.0061E+04`. Without its plus, `12e4` is more likely hexadecimal.
pub(crate) fn exponent(id: &str) -> Option<Exponent> {
    static FORM: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^([1-9])(?:[.,]([0-9]+))?[eE]\+([0-9]{1,2})$"));
    let parts = FORM.captures(id)?;
    let digits = format!("{}{}", &parts[1], parts.get(2).map_or("", |rest| rest.as_str()));
    let length = parts[3].parse::<usize>().ok()? + 1;
    if length >= ROUNDED_FROM && digits.len() < length {
        return Some(Exponent::Rounded);
    }
    let digits = digits.trim_end_matches('0');
    (digits.len() <= length).then(|| Exponent::Exact(format!("{digits:0<length$}")))
}

/// Writes such ids out. Drops rounded ones and placeholders, by which a row would pass for another.
pub(crate) fn settle(rows: &mut Rows) {
    let mut rounded = 0;
    for row in &mut rows.rows {
        let mut is_rounded = false;
        for id in [&mut row.id, &mut row.global_id, &mut row.alias] {
            id.take_if(|id| is_placeholder(id));
            match id.as_deref().and_then(exponent) {
                Some(Exponent::Exact(digits)) => *id = Some(digits),
                Some(Exponent::Rounded) => (*id, is_rounded) = (None, true),
                None => {}
            }
        }
        rounded += usize::from(is_rounded);
    }
    if rounded > 0 {
        rows.warn(format!(
            "Left out {} that a spreadsheet had rounded, as in 1.2E+15. To keep ids, import the \
             file as it was exported.",
            counted(rounded, "id")
        ));
    }
}
