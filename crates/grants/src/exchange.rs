//! The token endpoint and revocation (RFC 7009).

use std::{net::IpAddr, time::Duration};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use chrono::TimeDelta;
use serde::Serialize;
use serde_json::json;
use store::{
    Directory,
    directory::Author,
    oauth::{Grant, GrantKey},
};

use crate::Grants;
use crate::{
    Code, Denial, Failure, Parameters, access_tokens, access_tokens::scope_words,
    clients::unknown_client,
};
use accounts::{CredentialKind, Fault, Secret};
use secrets::{Prefix, digest};

pub const DEVICE_GRANT: &str = "urn:ietf:params:oauth:grant-type:device_code";

/// A grant ends when it has gone this long without a refresh.
const IDLE_LIFE: Duration = Duration::from_secs(180 * 24 * 3600);

/// An app's processes share a refresh token, and some present it minutes after another has.
const REFRESH_GRACE: TimeDelta = TimeDelta::minutes(15);

/// A code sent twice within this time is a double submit, which should not cost the first its grant.
const CODE_RACE: TimeDelta = TimeDelta::seconds(10);

/// Who an app says it is, from the form or from Basic authentication.
pub struct ClientClaim {
    pub id: Option<String>,
    pub secret: Option<Secret>,
}

impl ClientClaim {
    pub(crate) fn required_id(&self) -> Result<&str, Denial> {
        self.id.as_deref().ok_or_else(|| Code::InvalidRequest.because("client_id is missing."))
    }

    /// To refresh or revoke, a public client may leave its id out: it proves nothing anyway.
    pub(crate) fn prove(&self, id: &str, secret_digest: Option<&[u8]>) -> Result<(), Denial> {
        if self.id.as_deref().is_some_and(|claimed| claimed != id) {
            return Err(Code::InvalidGrant.because("This was issued to another client."));
        }
        let given = self.secret.as_ref().map(Secret::digest);
        if secret_digest.is_some_and(|stored| given.is_none_or(|given| given != stored)) {
            return Err(Code::InvalidClient.because("The client secret is missing or wrong."));
        }
        Ok(())
    }
}

#[derive(Serialize)]
pub struct Tokens {
    access_token: String,
    token_type: &'static str,
    expires_in: i64,
    refresh_token: String,
    scope: &'static str,
}

impl Grants {
    pub async fn exchange(
        &self,
        claim: &ClientClaim,
        form: &Parameters,
        from: Option<IpAddr>,
    ) -> Result<Tokens, Failure> {
        let outcome = match form.required("grant_type")? {
            "authorization_code" => self.redeem_code(claim, form, from).await,
            "refresh_token" => self.refresh(claim, form, from).await,
            DEVICE_GRANT => self.poll_device(claim, form).await,
            _ => Err(Code::UnsupportedGrantType.because(format!(
                "grant_type must be authorization_code, refresh_token or {DEVICE_GRANT}."
            )))?,
        };
        // An app registers again only when it is told that its id is unknown.
        if let (Err(Failure::Denied(_)), Some(id)) = (&outcome, &claim.id) {
            self.stored_client(id).await?.ok_or_else(unknown_client)?;
        }
        outcome
    }

    async fn redeem_code(
        &self,
        claim: &ClientClaim,
        form: &Parameters,
        from: Option<IpAddr>,
    ) -> Result<Tokens, Failure> {
        let dead =
            || Code::InvalidGrant.because("The code is unknown, expired or used. Start again.");
        let (code, verifier) = (form.required("code")?, form.required("code_verifier")?);
        // Or a client could be slipped a code that was meant for another.
        claim.required_id()?;
        if !is_verifier(verifier) {
            let text = "code_verifier must be 43 to 128 letters, digits and the signs - . _ ~";
            return Err(Code::InvalidRequest.because(text).into());
        }
        let code = Prefix::CODE.digest_of(code).ok_or_else(dead)?;
        let mut directory = self.db.directory(None).await?;
        let grant = directory.lock_grant(GrantKey::Code(&code)).await?.ok_or_else(dead)?;
        self.check_request(&grant, claim, form)?;
        if grant.code_challenge != Some(URL_SAFE_NO_PAD.encode(digest(verifier))) {
            Err(Code::InvalidGrant.because("code_verifier does not match the code_challenge."))?;
        }
        if form
            .optional("redirect_uri")?
            .is_some_and(|uri| Some(uri) != grant.redirect_uri.as_deref())
        {
            Err(Code::InvalidGrant
                .because("redirect_uri is not the one that the code was sent to."))?;
        }
        let Some(started_at) = grant.started_at else {
            return self.issue_tokens(directory, &grant, Prefix::REFRESH_TOKEN.generate()).await;
        };
        if grant.now - started_at > CODE_RACE {
            self.end_grant(directory, &grant, "its code was used again", from).await?;
        }
        Err(dead().into())
    }

    async fn refresh(
        &self,
        claim: &ClientClaim,
        form: &Parameters,
        from: Option<IpAddr>,
    ) -> Result<Tokens, Failure> {
        let dead =
            || Code::InvalidGrant.because("The refresh token no longer works. Sign in again.");
        let token = form.required("refresh_token")?;
        let digest = Prefix::REFRESH_TOKEN.digest_of(token).ok_or_else(dead)?;
        let mut directory = self.db.directory(None).await?;
        let grant =
            directory.lock_grant(GrantKey::RefreshToken(&digest)).await?.ok_or_else(dead)?;
        self.check_request(&grant, claim, form)?;
        let first_use = directory.use_refresh_token(&digest).await?.ok_or_else(dead)?;
        if grant.now - first_use > REFRESH_GRACE {
            self.end_grant(directory, &grant, "an old refresh token was used again", from).await?;
            return Err(dead().into());
        }
        // Derived, so that a retry gets the same successor although only digests are stored.
        let successor = self.accounts.secret_key().derive("refresh token", token.as_bytes());
        self.issue_tokens(directory, &grant, Prefix::REFRESH_TOKEN.secret_of(successor)).await
    }

    pub(crate) fn check_request(
        &self,
        grant: &Grant,
        claim: &ClientClaim,
        form: &Parameters,
    ) -> Result<(), Denial> {
        claim.prove(&grant.client_id, grant.client_secret_digest.as_deref())?;
        let asked = form.resource(self.accounts.public_url())?;
        if asked.is_some_and(|asked| asked.path() != grant.resource) {
            return Err(Code::InvalidTarget.because("resource is not the one that was approved."));
        }
        Ok(())
    }

    pub(crate) async fn issue_tokens(
        &self,
        mut directory: Directory,
        grant: &Grant,
        refresh_token: Secret,
    ) -> Result<Tokens, Failure> {
        directory.extend_grant(grant.id, &refresh_token.digest(), IDLE_LIFE).await?;
        let access_token = self.accounts.sign_access_token(&mut directory, grant).await?;
        self.db.commit(directory).await?;
        Ok(Tokens {
            access_token,
            token_type: "Bearer",
            expires_in: access_tokens::LIFE_SECONDS,
            refresh_token: refresh_token.expose().to_owned(),
            scope: scope_words(grant.scope),
        })
    }

    /// Either kind of token ends its whole grant. One that is unknown is no error.
    pub async fn revoke_by_token(
        &self,
        claim: &ClientClaim,
        form: &Parameters,
        from: Option<IpAddr>,
    ) -> Result<(), Failure> {
        let token = form.required("token")?;
        if let Some(id) = &claim.id {
            let client = self.stored_client(id).await?.ok_or_else(unknown_client)?;
            claim.prove(id, client.secret_digest.as_deref())?;
        }
        // A plain 200 would say that it has stopped working.
        if Prefix::TOKEN.digest_of(token).is_some() {
            let text = "This is an API token. Revoke it in Settings, or with the admin API.";
            return Err(Code::UnsupportedTokenType.because(text).into());
        }
        let refresh_digest = Prefix::REFRESH_TOKEN.digest_of(token);
        let key = match (&refresh_digest, self.accounts.read_access_token(token).await?) {
            (Some(digest), _) => GrantKey::RefreshToken(digest),
            (None, Some((grant, _))) => GrantKey::Id(grant),
            (None, None) => return Ok(()),
        };
        let mut directory = self.db.directory(None).await?;
        let Some(grant) = directory.lock_grant(key).await? else { return Ok(()) };
        claim.prove(&grant.client_id, grant.client_secret_digest.as_deref())?;
        Ok(self.end_grant(directory, &grant, "the app signed out", from).await?)
    }

    async fn end_grant(
        &self,
        mut directory: Directory,
        grant: &Grant,
        reason: &str,
        from: Option<IpAddr>,
    ) -> Result<(), Fault> {
        let person = grant.person();
        let credential = Some((grant.id, CredentialKind::Grant, grant.name.clone()));
        let author = Author { credential, ..Author::visitor(&person, from) };
        let entry = author.did("connection.revoke", &grant.name).with(json!({ "reason": reason }));
        directory.audit_person(person.id, &grant.reach(), &entry).await?;
        directory.revoke_credential(grant.id).await?;
        self.db.commit_narrowing(directory).await
    }
}

/// A shorter one could be found from its challenge, which passes through the browser (RFC 7636).
fn is_verifier(text: &str) -> bool {
    (43..=128).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte))
}
