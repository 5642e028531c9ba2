//! The stored credentials, one for each server.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::oauth;
use super::{Client, Failure};
use crate::home::{self, Lock};
use crate::link::origin;

// No `Debug` in this file: these hold secrets.

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Credential {
    Token { token: String },
    Grant(Grant),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Grant {
    pub client_id: String,
    pub access: String,
    pub refresh: String,
    pub expires: DateTime<Utc>,
}

impl Credential {
    pub fn bearer(&self) -> &str {
        match self {
            Self::Token { token } => token,
            Self::Grant(grant) => &grant.access,
        }
    }

    fn is_usable(&self, rejected: Option<&str>) -> bool {
        let expiring = matches!(self, Self::Grant(grant) if grant.expires < Utc::now() + TimeDelta::minutes(1));
        !expiring && rejected != Some(self.bearer())
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Credentials {
    last: Option<String>,
    servers: BTreeMap<String, Credential>,
}

impl Credentials {
    fn read() -> Result<Self> {
        Ok(home::read(&home::path("credentials.json"))?.unwrap_or_default())
    }

    fn write(&self) -> Result<()> {
        home::write(&home::path("credentials.json"), self)
    }

    async fn lock() -> Result<Lock> {
        Lock::wait(&home::path("credentials.lock")).await
    }

    pub async fn change<T>(change: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let _lock = Self::lock().await?;
        let mut credentials = Self::read()?;
        let result = change(&mut credentials);
        credentials.write().map(|()| result)
    }

    pub fn insert(&mut self, server: &str, credential: Credential) {
        self.servers.insert(server.to_owned(), credential);
        self.last = Some(server.to_owned());
    }

    pub fn remove(&mut self, server: &str) -> Option<Credential> {
        self.servers.remove(server)
    }
}

/// The server for a command that has no link to go by.
pub fn default_server() -> Result<Option<String>> {
    match home::setting("CREWLIST_URL") {
        Some(address) => origin(&address).map(Some),
        None => Ok(Credentials::read()?.last),
    }
}

/// The bearer token for the client's server, other than one that it has just `rejected`.
pub async fn token(client: &Client, rejected: Option<&str>) -> Result<String, Failure> {
    let server = &client.server;
    let signed_out = || Failure::SignedOut(server.clone());
    let named = home::setting("CREWLIST_URL").and_then(|address| origin(&address).ok());
    if let Some(token) = home::setting("CREWLIST_TOKEN").filter(|_| named.as_ref() == Some(server))
    {
        // Signing in would not help, since the variable outranks it.
        let unknown = || anyhow!("{server} does not know CREWLIST_TOKEN; replace or unset it");
        return Ok(rejected.is_none().then_some(token).ok_or_else(unknown)?);
    }
    let credential = Credentials::read()?.remove(server).ok_or_else(signed_out)?;
    if credential.is_usable(rejected) {
        return Ok(credential.bearer().to_owned());
    }

    // One process refreshes; the others find its result when their turn comes.
    let _lock = Credentials::lock().await?;
    let mut credentials = Credentials::read()?;
    let credential = credentials.servers.get_mut(server).ok_or_else(signed_out)?;
    if credential.is_usable(rejected) {
        return Ok(credential.bearer().to_owned());
    }
    let Credential::Grant(grant) = credential else { return Err(signed_out()) };
    *grant = oauth::refresh(client, grant).await?;
    let access = grant.access.clone();
    credentials.write()?;
    Ok(access)
}
