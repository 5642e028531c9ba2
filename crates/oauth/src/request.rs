//! Reading what a client posts, and who it says it is.

use std::net::IpAddr;

use accounts::Secret;
use axum::{
    body::Bytes,
    extract::{FromRequest, Request},
    http::{HeaderValue, header::AUTHORIZATION},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use grants::{ClientClaim, Code, Denial, Parameters};
use url::form_urlencoded;

use crate::rejection::Rejection;

pub struct Posted {
    pub body: Bytes,
    pub from: Option<IpAddr>,
}

impl<S: Send + Sync> FromRequest<S> for Posted {
    type Rejection = Rejection;

    async fn from_request(request: Request, state: &S) -> Result<Self, Rejection> {
        let from = request.extensions().get().copied();
        let body = Bytes::from_request(request, state).await.map_err(|refused| {
            let description = "The body must arrive whole, and be at most 64 KiB.";
            Rejection::new(refused.status(), Code::InvalidRequest.as_str(), description)
        })?;
        Ok(Self { body, from })
    }
}

pub struct ClientForm {
    pub claim: ClientClaim,
    pub form: Parameters,
    pub from: Option<IpAddr>,
}

impl<S: Send + Sync> FromRequest<S> for ClientForm {
    type Rejection = Rejection;

    async fn from_request(request: Request, state: &S) -> Result<Self, Rejection> {
        let authorization = request.headers().get(AUTHORIZATION).cloned();
        let Posted { body, from } = Posted::from_request(request, state).await?;
        if body.trim_ascii_start().starts_with(b"{") {
            let text = "Send the parameters as application/x-www-form-urlencoded, not as JSON.";
            return Err(Code::InvalidRequest.because(text).into());
        }
        let form = Parameters::parse(&body);
        let claim = claim(basic(authorization.as_ref())?, &form)?;
        Ok(Self { claim, form, from })
    }
}

/// Some clients repeat in the form what they send by Basic. That passes, if the two agree.
fn claim(basic: Option<ClientClaim>, form: &Parameters) -> Result<ClientClaim, Denial> {
    let (id, secret) = (form.optional("client_id")?, form.optional("client_secret")?);
    let Some(basic) = basic else {
        let secret = secret.map(|secret| secret.to_owned().into());
        return Ok(ClientClaim { id: id.map(str::to_owned), secret });
    };
    let pairs = [(id, basic.id.as_deref()), (secret, basic.secret.as_ref().map(Secret::expose))];
    if pairs.iter().any(|(in_form, in_header)| in_form.is_some() && in_form != in_header) {
        let text = "The form and the Authorization header disagree on the client. Use one of them.";
        return Err(Code::InvalidRequest.because(text));
    }
    Ok(basic)
}

/// Another scheme is passed over: some clients send their expired bearer token along.
fn basic(header: Option<&HeaderValue>) -> Result<Option<ClientClaim>, Denial> {
    let parts = header.and_then(|header| header.to_str().ok()?.split_once(' '));
    let Some((_, encoded)) = parts.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("basic"))
    else {
        return Ok(None);
    };
    let pair = STANDARD.decode(encoded.trim()).ok().and_then(|pair| String::from_utf8(pair).ok());
    let unreadable = || Code::InvalidClient.because("Basic authentication must hold id:secret.");
    // The last colon, since an id that is a URL does not always come encoded.
    let (id, secret) =
        pair.as_deref().and_then(|pair| pair.rsplit_once(':')).ok_or_else(unreadable)?;
    let decode = |text: &str| {
        form_urlencoded::parse(text.as_bytes()).next().map(|(text, _)| text.into_owned())
    };
    Ok(Some(ClientClaim { id: decode(id), secret: decode(secret).map(Into::into) }))
}
