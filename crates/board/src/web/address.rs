//! Addresses on the board.

use std::{fmt, ops::Deref};

use url::form_urlencoded;

use super::Params;

/// A path with its query. It derefs to the query.
#[derive(Clone, Debug)]
pub struct Address {
    pub path: String,
    query: Params,
}

impl Address {
    pub fn new(path: impl Into<String>, query: &str) -> Self {
        Self { path: path.into(), query: Params::parse(query.as_bytes()) }
    }

    /// The same address with `name` set; an empty value removes it.
    pub fn with(&self, name: &str, value: impl fmt::Display) -> Self {
        let (mut address, value) = (self.without(&[name]), value.to_string());
        if !value.is_empty() {
            address.query.0.push((name.to_owned(), value));
        }
        address
    }

    pub fn without(&self, names: &[&str]) -> Self {
        let mut address = self.clone();
        address.query.0.retain(|(name, _)| !names.contains(&name.as_str()));
        address
    }
}

impl Deref for Address {
    type Target = Params;

    fn deref(&self) -> &Params {
        &self.query
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut query = form_urlencoded::Serializer::new(String::new());
        match query.extend_pairs(&self.query.0).finish() {
            query if query.is_empty() => f.write_str(&self.path),
            query => write!(f, "{}?{query}", self.path),
        }
    }
}

/// Percent-encodes a path's segment or a query's value.
pub fn encode(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}

/// A name as a path's segment. Browsers take `.` and `..` for steps, however they are encoded, so
/// those get a space after them, which no name ends in.
pub fn segment(name: &str) -> String {
    if matches!(name, "." | "..") { format!("{name}%20") } else { encode(name) }
}

/// `next` if a browser would stay on this server when sent there, and otherwise Home.
pub fn local_path(next: &str) -> &str {
    let is_plain = next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_plain && next.starts_with('/') && !next.starts_with("//") { next } else { "/" }
}
