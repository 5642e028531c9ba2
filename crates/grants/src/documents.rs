//! Client ID metadata documents: an app whose id is a URL publishes its own metadata there.

use std::net::IpAddr;

use store::oauth::Client;
use url::Url;

use crate::Grants;
use crate::{
    Code, Destination, FRESH_SECONDS, Failure,
    clients::{Metadata, is_plain_id, unknown_client},
    known_clients,
};
use accounts::throttle::{Throttle, network};
use outbound::{Reply, StatusCode};

const RETRY_SECONDS: i64 = 60;

impl Grants {
    /// Finds the client of an authorisation request.
    pub(crate) async fn client_redirecting_to(
        &self,
        id: &str,
        redirect_uri: Option<&str>,
        from: Option<IpAddr>,
    ) -> Result<Client, Failure> {
        let Some(known) = known_clients::find(id, redirect_uri) else {
            return self.client(id, from).await;
        };
        if self.stored_client(id).await?.is_none() {
            self.db.save_client(&known).await?;
        }
        Ok(known)
    }

    /// Finds a client, and reads its document if it has one and our copy is missing or old.
    pub(crate) async fn client(&self, id: &str, from: Option<IpAddr>) -> Result<Client, Failure> {
        let stored = self.stored_client(id).await?;
        let is_fresh = |client: &Client| client.document_age.is_none_or(|age| age < FRESH_SECONDS);
        if stored.as_ref().is_some_and(is_fresh) || !self.reads_document_at(id) {
            return Ok(stored.ok_or_else(unknown_client)?);
        }
        self.accounts.attempt(&Throttle::APPS_FROM_NETWORK, &network(from)).await?;
        let reply = self.outbound.get(id, &[("accept", "application/json")]).await;
        let read = reply.map_err(|failure| failure.to_string()).and_then(|reply| read(id, &reply));
        let client = match (read, stored) {
            (Ok(client), _) => client,
            // The last good copy serves while the app's host is in trouble.
            (Err(why), Some(stored)) => {
                tracing::warn!(client = id, why, "a client's metadata document could not be read");
                Client { document_age: Some(FRESH_SECONDS - RETRY_SECONDS), ..stored }
            }
            (Err(why), None) => Err(Code::InvalidClient.because(format!(
                "The app's metadata document could not be read. {why} If this server can't reach \
                 the internet, its operator can set CREWLIST_CLIENT_DOCUMENTS=off."
            )))?,
        };
        self.db.save_client(&client).await?;
        Ok(client)
    }

    fn reads_document_at(&self, id: &str) -> bool {
        let is_fit = |url: Url| {
            let is_safe = url.scheme() == "https"
                || (url.scheme() == "http" && self.outbound.allows_private());
            // A URL that parsing rewrites, as it does dot segments, could pose as another.
            is_safe && url.as_str() == id && url.path() != "/" && url.fragment().is_none()
        };
        self.takes_client_documents && is_plain_id(id) && Url::parse(id).is_ok_and(is_fit)
    }
}

fn read(id: &str, reply: &Reply) -> Result<Client, String> {
    if reply.status != StatusCode::OK {
        return Err(format!("Its address answered {}.", reply.status));
    }
    if reply.is_cut {
        return Err("It is larger than 64 KiB.".into());
    }
    // The parser's own words could quote a page that only this server can reach.
    let metadata =
        Metadata::parse(&reply.body).map_err(|_| "It is not client metadata in JSON.")?;
    if metadata.client_id.as_deref() != Some(id) {
        return Err("Its client_id is not its own address.".into());
    }
    // Some prefer a method that we lack, and list `none` among those that they can do.
    let mut others = metadata.token_endpoint_auth_methods_supported.iter().flatten();
    let preferred = metadata.token_endpoint_auth_method.as_deref().unwrap_or("none");
    if preferred != "none" && !others.any(|method| method == "none") {
        return Err("It does not offer the authentication method none.".into());
    }
    let (name, uses_device_grant) = (metadata.name(), metadata.uses_device_grant());
    let mut redirect_uris = metadata.redirect_uris.unwrap_or_default();
    redirect_uris.retain(|uri| Destination::of(uri).is_some());
    Ok(Client {
        id: id.to_owned(),
        name,
        redirect_uris,
        secret_digest: None,
        uses_device_grant,
        document_age: Some(0),
    })
}
