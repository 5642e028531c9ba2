//! A quote that is never closed makes a CSV parser swallow the rows after it without a word.

use crate::Unreadable;
use crate::limits::MAX_COLUMNS;

#[derive(Clone, Copy)]
enum At {
    CellStart,
    Bare,
    Quoted,
    /// Just past a quote inside a quoted cell, which either closes it or is doubled.
    Quote,
}

/// The text with any spaces before an opening quote removed, or the line where a quote runs away.
pub(super) fn checked(text: &str, delimiter: u8, first_line: usize) -> Result<String, Unreadable> {
    let delimiter = char::from(delimiter);
    let mut clean = String::with_capacity(text.len());
    let (mut at, mut line, mut opened, mut cells) = (At::CellStart, first_line, first_line, 0);
    for c in text.chars() {
        at = match (at, c) {
            (At::Quoted, '"') => At::Quote,
            (At::Quoted, _) | (At::Quote, '"') => At::Quoted,
            (At::Quote, ' ') if line > opened => continue,
            (At::CellStart, ' ') => At::CellStart,
            (At::CellStart, '"') => {
                clean.truncate(clean.trim_end_matches(' ').len());
                opened = line;
                At::Quoted
            }
            (_, '\n') => {
                cells = 0;
                At::CellStart
            }
            (_, c) if c == delimiter => {
                cells += 1;
                At::CellStart
            }
            (At::Quote, _) if line > opened => return Err(runaway(opened)),
            _ => At::Bare,
        };
        if cells > MAX_COLUMNS {
            return Err(Unreadable::past_limit("5,000 columns").at(line));
        }
        line += usize::from(c == '\n');
        clean.push(c);
    }
    if matches!(at, At::Quoted) { Err(runaway(opened)) } else { Ok(clean) }
}

fn runaway(line: usize) -> Unreadable {
    let next_step = "Close it, and write a quote inside a cell as two (\"\"). If the file was cut short, export it again.";
    Unreadable::new("a cell opens a quote that is never closed", next_step).at(line)
}
