//! Finds a status by what its cells say, when its column has a name that we don't know.

use super::Column;
use crate::state::State;
use crate::words::{self, squeezed};

/// What the cells of one column look like.
#[derive(Clone, Copy, Default)]
pub(crate) struct Signs {
    filled: usize,
    /// Yes, no, true, false and the like, which may be about anything.
    flags: usize,
    /// Words and marks for a state.
    states: usize,
    done: usize,
}

impl Signs {
    pub fn add(&mut self, cell: &str) {
        if cell.is_empty() {
            return;
        }
        self.filled += 1;
        if cell.len() > 40 || cell.split_whitespace().count() > 3 {
            return;
        }
        let state = words::status(cell);
        if words::is_flag(cell) {
            self.flags += 1;
        } else if state.is_some() || !cell.contains(char::is_alphabetic) && words::is_mark(cell) {
            self.states += 1;
            self.done += usize::from(state == Some(State::Done) && words::says_only_done(cell));
        }
    }
}

/// The one column that is a status, and whether it holds words or a yes. A grid of several, such
/// as one for each platform, has none.
pub(crate) fn status_among<'a, T>(
    columns: impl Iterator<Item = (T, &'a str, Signs)>,
) -> Option<(T, Column)> {
    let (mut named, mut others) = (Vec::new(), Vec::new());
    for (column, name, signs) in columns.filter(|(.., signs)| signs.filled > 0) {
        let name = squeezed(name);
        let is_named = ["status", "state", "stage", "progress", "workflow", "lane", "resolution"]
            .iter()
            .any(|word| name.contains(word));
        let is_unnamed = name.is_empty() || name == "x";
        if is_named && signs.states + signs.flags > 0 {
            named.push((column, Column::Status));
        } else if is_unnamed && signs.flags == signs.filled {
            others.push((column, Column::Done));
        } else if signs.done > 0 && (signs.states + signs.flags) * 2 >= signs.filled {
            others.push((column, Column::Status));
        }
    }
    let mut found = if named.is_empty() { others } else { named };
    found.pop().filter(|_| found.is_empty())
}
