//! The browser's way to a provider and back. What it must remember rides in a sealed cookie, so
//! any node can take the return, and a stranger's attempts store nothing.

use std::{net::IpAddr, time::Duration};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use lists::{PersonId, Time};
use serde::{Deserialize, Serialize};

use super::{
    Provider,
    provider::{BoxError, Proofs, causes},
};
use crate::{Admission, SignIn};
use accounts::{Caller, Error, Fault, Refusal, Secret};

pub const FLOW_LIFE: Duration = Duration::from_secs(900);
const PURPOSE: &str = "outside sign-in";

#[derive(Serialize, Deserialize)]
struct Flow {
    /// By the path of its callback.
    provider: String,
    proofs: Proofs,
    next: String,
    /// Who asked to add the identity to their account.
    linking: Option<PersonId>,
    expires_at: Time,
}

pub struct SsoRedirect {
    /// Where to send the browser.
    pub url: String,
    /// For it to keep until it comes back.
    pub cookie: Secret,
}

pub struct SsoOutcome {
    /// None if the person was signed in, and has added the identity to their account.
    pub admission: Option<Admission>,
    pub next: String,
}

impl SignIn {
    pub fn provider(&self, id: &str) -> Result<&Provider, Refusal> {
        let found = self.options.providers.iter().find(|provider| provider.id == id);
        found.ok_or_else(|| Refusal::not_found("sign-in provider", id))
    }

    /// `next` is the page to end on. If it is an invitation's, the invitee may get an account.
    pub async fn begin_sso(
        &self,
        provider: &Provider,
        next: &str,
        linking: Option<&Caller>,
    ) -> Result<SsoRedirect, Error> {
        if let Some(caller) = linking {
            caller.require_own_sign_in()?;
            // A way into the whole account. An org's provider only ever opens that org.
            if provider.org.is_none() {
                caller.require_fresh()?;
            }
        }
        let started = provider.authorize_url(self.callback(provider)).await;
        let (url, proofs) = started.map_err(|error| failed(provider, &error))?;
        let flow = Flow {
            provider: provider.callback_path(),
            proofs,
            next: next.to_owned(),
            linking: linking.map(|caller| caller.person.id),
            expires_at: self.db.now().await? + FLOW_LIFE,
        };
        let plain = serde_json::to_vec(&flow).map_err(Fault::internal)?;
        let sealed = self.accounts.secret_key().seal(PURPOSE, &plain)?;
        Ok(SsoRedirect { url, cookie: URL_SAFE_NO_PAD.encode(sealed).into() })
    }

    /// Takes the callback's query, the flow's cookie, and whoever is signed in now.
    pub async fn finish_sso(
        &self,
        provider: &Provider,
        query: &str,
        cookie: &str,
        caller: Option<&Caller>,
        from: Option<IpAddr>,
    ) -> Result<SsoOutcome, Error> {
        let (state, now) = (parameter(query, "state"), self.db.now().await?);
        let caller_id = caller.map(|caller| caller.person.id);
        let is_this_flow = |flow: &Flow| {
            flow.provider == provider.callback_path()
                && state.as_ref() == Some(flow.proofs.state.secret())
                && flow.expires_at > now
                && (flow.linking.is_none() || flow.linking == caller_id)
        };
        let flow = self.open_flow(cookie).filter(is_this_flow).ok_or_else(|| {
            Refusal::invalid(
                "This sign-in took too long, or began in another browser, or a later one has replaced it. Start again.",
            )
        })?;
        let code = parameter(query, "code").ok_or_else(|| {
            Refusal::Invalid(format!("{} did not sign you in. Start again.", provider.label))
        })?;
        let identity = provider.identify(self.callback(provider), &code, flow.proofs).await;
        let identity = identity.map_err(|error| failed(provider, &error))?;

        let admission = match (&provider.org, caller.filter(|_| flow.linking.is_some())) {
            (Some((org, _)), linking) => {
                self.enter_org(*org, provider, &identity, linking, from).await?.map(Admission::In)
            }
            (None, Some(caller)) => {
                self.link_identity(caller, provider, &identity).await.map(|()| None)?
            }
            (None, None) => {
                let invitation = flow.next.strip_prefix("/invite?code=");
                Some(self.sign_in_as(provider, &identity, invitation, from).await?)
            }
        };
        Ok(SsoOutcome { admission, next: flow.next })
    }

    fn open_flow(&self, cookie: &str) -> Option<Flow> {
        let sealed = URL_SAFE_NO_PAD.decode(cookie).ok()?;
        serde_json::from_slice(&self.accounts.secret_key().open(PURPOSE, &sealed).ok()?).ok()
    }

    pub(super) fn callback(&self, provider: &Provider) -> String {
        self.accounts.url_of(&provider.callback_path())
    }
}

/// Nothing if it is empty, or given twice with different values.
fn parameter(query: &str, name: &str) -> Option<String> {
    let pairs = url::form_urlencoded::parse(query.as_bytes());
    let mut values = pairs.filter(|(key, value)| key == name && !value.is_empty()).map(|it| it.1);
    let first = values.next()?;
    values.all(|value| value == first).then(|| first.into_owned())
}

fn failed(provider: &Provider, error: &BoxError) -> Refusal {
    tracing::warn!(provider = provider.id, error = causes(error), "an outside sign-in failed");
    if provider.org.is_some() {
        // The org's owner has no log to look in, and the provider's words are no secret of ours.
        let cause = lists::text::shorten(&lists::text::one_line(&causes(error)), 300);
        return Refusal::Invalid(format!(
            "Signing in with {} didn't work: {cause}. Try again, or tell an owner there.",
            provider.label
        ));
    }
    Refusal::Invalid(format!(
        "Signing in with {} didn't work. Try again, or ask the server's operator to look in its log.",
        provider.label
    ))
}
