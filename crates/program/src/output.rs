//! Standard output.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anyhow::Result;

/// Prints without the control characters by which others' text could drive the terminal.
pub fn print(text: impl Display) -> Result<()> {
    let text = text.to_string().replace(|c: char| c.is_control() && c != '\n' && c != '\t', "");
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
