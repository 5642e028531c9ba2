//! The key by which the server knows a form that it has handled before.

use accounts::Accounts;
use maud::{Markup, PreEscaped};

pub const FORM_KEY: &str = "once";

/// Gives each posted form of a page the page's key. Users' text is escaped, so it can't pass for
/// a form's tag, nor end one.
pub fn with_keys(page: &Markup) -> Markup {
    let field = super::hidden(&[(FORM_KEY, &Accounts::form_key())]).into_string();
    let (mut keyed, mut rest) = (String::with_capacity(page.0.len()), page.0.as_str());
    while let Some(start) = rest.find("<form ")
        && let Some(length) = rest[start..].find('>')
    {
        let (before, after) = rest.split_at(start + length + 1);
        keyed += before;
        if before[start..].contains(r#" method="post""#) {
            keyed += &field;
        }
        rest = after;
    }
    PreEscaped(keyed + rest)
}
