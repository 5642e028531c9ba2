//! The authorisation request, and the address that carries its answer back to the app.

use std::net::IpAddr;

use store::oauth::{Client, NewCode};
use url::form_urlencoded::Serializer;

use crate::Grants;
use crate::{Approval, Ask, Code, Denial, Destination, Failure, Parameters, Resource, redirects};
use accounts::{Caller, Error, Secret};
use secrets::Prefix;

/// A request that is fit to be put to a person.
#[derive(Clone, Debug)]
pub struct Authorization {
    pub ask: Ask,
    pub destination: Destination,
    way_back: WayBack,
    challenge: String,
}

/// A request whose app and redirect URI are good, so that the app can be told what else is wrong.
#[derive(Clone, Debug)]
pub struct Unfit {
    pub destination: Destination,
    pub redirect: String,
}

#[derive(Clone, Debug)]
struct WayBack {
    redirect_uri: String,
    state: Option<String>,
    issuer: String,
}

impl WayBack {
    fn with(&self, answer: &[(&str, &str)]) -> String {
        let mut query = Serializer::new(String::new());
        query.extend_pairs(answer).extend_pairs(self.state.iter().map(|state| ("state", state)));
        query.append_pair("iss", &self.issuer);
        let joint = if self.redirect_uri.contains('?') { '&' } else { '?' };
        format!("{}{joint}{}", self.redirect_uri, query.finish())
    }

    fn denying(&self, denial: &Denial) -> String {
        self.with(&[("error", denial.error), ("error_description", &denial.error_description)])
    }
}

impl Authorization {
    /// Where to send the person who says no.
    pub fn denied(&self) -> String {
        self.way_back.denying(&Code::AccessDenied.because("The person did not allow the app."))
    }
}

impl Grants {
    /// An error means that no redirect can be trusted, and is for the person to read.
    pub async fn read_authorization(
        &self,
        query: &str,
        from: Option<IpAddr>,
    ) -> Result<Result<Authorization, Unfit>, Failure> {
        let parameters = Parameters::parse(query.as_bytes());
        let (id, asked) = (parameters.required("client_id")?, parameters.optional("redirect_uri")?);
        let client = self.client_redirecting_to(id, asked, from).await?;
        let (redirect_uri, destination) = redirect_uri(&client, &parameters)?;
        let state = parameters.optional("state")?.map(str::to_owned);
        let way_back =
            WayBack { redirect_uri, state, issuer: self.accounts.public_url().to_owned() };
        Ok(match self.read_ask(client, &way_back.redirect_uri, &parameters) {
            Ok((ask, challenge)) => Ok(Authorization { ask, destination, way_back, challenge }),
            Err(denial) => Err(Unfit { destination, redirect: way_back.denying(&denial) }),
        })
    }

    /// Makes the grant, and gives the address that takes its code to the app.
    pub async fn approve(
        &self,
        caller: &Caller,
        request: &Authorization,
        approval: &Approval,
    ) -> Result<Secret, Error> {
        let code = Prefix::CODE.generate();
        let stored = NewCode {
            digest: &code.digest(),
            redirect_uri: &request.way_back.redirect_uri,
            challenge: &request.challenge,
        };
        let (directory, _) = self.grant(caller, &request.ask, approval, Some(stored)).await?;
        self.db.commit(directory).await?;
        Ok(request.way_back.with(&[("code", code.expose())]).into())
    }

    fn read_ask(
        &self,
        client: Client,
        redirect_uri: &str,
        parameters: &Parameters,
    ) -> Result<(Ask, String), Denial> {
        if parameters.required("response_type")? != "code" {
            return Err(Code::UnsupportedResponseType.because("response_type must be code."));
        }
        let challenge = parameters.required("code_challenge")?;
        let is_digest = challenge.len() == 43
            && challenge.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if parameters.optional("code_challenge_method")? != Some("S256") || !is_digest {
            return Err(Code::InvalidRequest.because(
                "code_challenge_method must be S256, and code_challenge 43 characters of base64url.",
            ));
        }
        let resource =
            parameters.resource(self.accounts.public_url())?.unwrap_or(Resource::Account);
        let origin = accounts::manage::rules::app_origin(&client.id, Some(redirect_uri));
        Ok((Ask { client, scope: parameters.scope()?, resource, origin }, challenge.to_owned()))
    }
}

fn redirect_uri(client: &Client, parameters: &Parameters) -> Result<(String, Destination), Denial> {
    let asked = match (parameters.optional("redirect_uri")?, &client.redirect_uris[..]) {
        (None, [only]) => only.as_str(),
        _ => parameters.required("redirect_uri")?,
    };
    let is_known = client.redirect_uris.iter().any(|known| redirects::matches(known, asked));
    let destination = Destination::of(asked).filter(|_| is_known).ok_or_else(|| {
        Code::InvalidRequest.because(
            "The app asked to send you to an address that it did not register. \
             Remove the connection in the app, and add it again.",
        )
    })?;
    Ok((asked.to_owned(), destination))
}
