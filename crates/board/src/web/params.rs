//! Names and values, from a query, a path or a posted form.

use std::{ops::Deref, str::FromStr};

use axum::{
    body::Bytes,
    extract::{FromRequest, Request},
    http::StatusCode,
};
use url::form_urlencoded;

use super::PageError;

#[derive(Clone, Debug, Default)]
pub struct Params(pub(super) Vec<(String, String)>);

impl Params {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    /// The value as it was sent, even if blank.
    pub fn sent(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The value as it was sent, or an empty one.
    pub fn text(&self, name: &str) -> &str {
        self.sent(name).unwrap_or_default()
    }

    /// The value, trimmed, unless it is blank.
    pub fn get(&self, name: &str) -> Option<&str> {
        Some(self.text(name).trim()).filter(|value| !value.is_empty())
    }

    pub fn owned(&self, name: &str) -> Option<String> {
        self.get(name).map(str::to_owned)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// A value that one of our own controls chose, so a bad one needs no finer words.
    pub fn parsed<T: FromStr>(&self, name: &str) -> Result<Option<T>, PageError> {
        self.get(name).map(|value| value.parse().map_err(|_| unreadable(name))).transpose()
    }

    pub fn required<T: FromStr>(&self, name: &str) -> Result<T, PageError> {
        self.parsed(name)?.ok_or_else(|| unreadable(name))
    }
}

fn unreadable(name: &str) -> PageError {
    PageError::invalid(format!("The {name} is missing or can't be read. Choose it again.")).at(name)
}

/// A posted form.
pub struct Sent(pub Params);

impl Deref for Sent {
    type Target = Params;

    fn deref(&self) -> &Params {
        &self.0
    }
}

impl<S: Send + Sync> FromRequest<S> for Sent {
    type Rejection = PageError;

    async fn from_request(request: Request, _: &S) -> Result<Self, PageError> {
        Ok(Self(Params::parse(&read_body(request).await?)))
    }
}

pub(super) async fn read_body(request: Request) -> Result<Bytes, PageError> {
    Bytes::from_request(request, &()).await.map_err(|refused| {
        let message = match refused.status() {
            StatusCode::PAYLOAD_TOO_LARGE => "A form can hold at most 1 MB. Send less at once.",
            _ => "The form did not arrive whole. Send it again.",
        };
        PageError::new(refused.status(), message)
    })
}
