//! The device grant (RFC 8628), for a program on a machine with no browser.

use std::{net::IpAddr, time::Duration};

use lists::CredentialId;
use serde::Serialize;
use store::{
    Directory,
    oauth::{GrantKey, NewDeviceCode},
};

use crate::Grants;
use crate::{
    Approval, Ask, ClientClaim, Code, DEVICE_GRANT, Failure, Parameters, Resource, Tokens,
    clients::unknown_client,
};
use accounts::{
    Caller, Error, Refusal,
    throttle::{Throttle, network},
};
use secrets::Prefix;

const LIFE: Duration = Duration::from_secs(900);
const INTERVAL_SECONDS: i64 = 5;

/// Without vowels, so that no code spells a word.
const LETTERS: &[u8] = b"BCDFGHJKLMNPQRSTVWXZ";

#[derive(Serialize)]
pub struct DeviceStart {
    device_code: String,
    user_code: String,
    verification_uri: String,
    verification_uri_complete: String,
    expires_in: u64,
    interval: i64,
}

/// A device that waits for a person's decision.
#[derive(Clone, Debug)]
pub struct DeviceRequest {
    pub ask: Ask,
    /// As the device shows it.
    pub user_code: String,
}

impl Grants {
    pub async fn start_device(
        &self,
        claim: &ClientClaim,
        parameters: &Parameters,
        from: Option<IpAddr>,
    ) -> Result<DeviceStart, Failure> {
        let client = self.client(claim.required_id()?, from).await?;
        claim.prove(&client.id, client.secret_digest.as_deref())?;
        // No redirect URI ties this grant to the app, so a stranger could borrow any public id.
        if !client.uses_device_grant {
            let text = format!("The client's grant_types must hold {DEVICE_GRANT}.");
            return Err(Code::UnauthorizedClient.because(text).into());
        }
        let resource =
            parameters.resource(self.accounts.public_url())?.unwrap_or(Resource::Account);
        let scope = parameters.scope()?;
        self.accounts.attempt(&Throttle::APPS_FROM_NETWORK, &network(from)).await?;

        let device_code = Prefix::DEVICE_CODE.generate();
        let mut directory = self.db.directory(None).await?;
        let user_code = loop {
            let user_code = new_user_code();
            let new = NewDeviceCode {
                digest: &device_code.digest(),
                user_code_digest: &self.user_code_digest(&user_code),
                client: &client.id,
                scope,
                resource: &resource.path(),
                life: LIFE,
            };
            if directory.insert_device_code(new).await? {
                break user_code;
            }
        };
        self.db.commit(directory).await?;
        let verification_uri = self.accounts.url_of(addresses::DEVICE);
        Ok(DeviceStart {
            device_code: device_code.expose().to_owned(),
            verification_uri_complete: format!("{verification_uri}?user_code={user_code}"),
            verification_uri,
            user_code,
            expires_in: LIFE.as_secs(),
            interval: INTERVAL_SECONDS,
        })
    }

    /// Finds the device that shows the code which the person typed.
    pub async fn read_device(&self, caller: &Caller, typed: &str) -> Result<DeviceRequest, Error> {
        caller.require_login()?;
        let (throttle, person) = (&Throttle::DEVICE_CODE_GUESSES, caller.person.id.to_string());
        self.accounts.attempt(throttle, &person).await?;
        let user_code = as_shown(typed);
        let digest = self.user_code_digest(&user_code);
        let waiting = self.db.directory(None).await?.waiting_device(&digest).await?;
        let waiting = waiting.ok_or_else(no_such_device)?;
        self.accounts.forgive(throttle, &person).await?;

        let client = self.stored_client(&waiting.client_id).await?.ok_or_else(no_such_device)?;
        let resource = Resource::stored(&waiting.resource)?;
        let origin = accounts::manage::rules::app_origin(&client.id, None);
        Ok(DeviceRequest { ask: Ask { client, scope: waiting.scope, resource, origin }, user_code })
    }

    pub async fn approve_device(
        &self,
        caller: &Caller,
        request: &DeviceRequest,
        approval: &Approval,
    ) -> Result<(), Error> {
        let (directory, grant) = self.grant(caller, &request.ask, approval, None).await?;
        self.decide_device(directory, request, Some(grant)).await
    }

    pub async fn deny_device(&self, request: &DeviceRequest) -> Result<(), Error> {
        self.decide_device(self.db.directory(None).await?, request, None).await
    }

    async fn decide_device(
        &self,
        mut directory: Directory,
        request: &DeviceRequest,
        grant: Option<CredentialId>,
    ) -> Result<(), Error> {
        if !directory.decide_device(&self.user_code_digest(&request.user_code), grant).await? {
            return Err(no_such_device().into());
        }
        Ok(self.db.commit(directory).await?)
    }

    pub(crate) async fn poll_device(
        &self,
        claim: &ClientClaim,
        form: &Parameters,
    ) -> Result<Tokens, Failure> {
        let code = form.required("device_code")?;
        let dead =
            || Code::InvalidGrant.because("The device code is unknown or used. Start again.");
        let digest = Prefix::DEVICE_CODE.digest_of(code).ok_or_else(dead)?;
        let client = self.stored_client(claim.required_id()?).await?.ok_or_else(unknown_client)?;
        claim.prove(&client.id, client.secret_digest.as_deref())?;

        let mut directory = self.db.directory(None).await?;
        let poll = directory.poll_device(&digest).await?;
        let poll = poll.filter(|poll| poll.client_id == client.id).ok_or_else(dead)?;
        // A second's slack, for a timer that runs early or a request that was held up.
        let is_early =
            poll.polled_at.is_some_and(|at| (poll.now - at).num_seconds() < INTERVAL_SECONDS - 1);
        let denial = match poll.credential_id {
            None if poll.decided => Code::AccessDenied.because("The person did not allow the app."),
            _ if poll.expired => {
                Code::ExpiredToken.because("The device code has expired. Start again.")
            }
            Some(id) => {
                let grant = directory.lock_grant(GrantKey::Id(CredentialId(id))).await?;
                let grant = grant.filter(|grant| grant.started_at.is_none()).ok_or_else(dead)?;
                self.check_request(&grant, claim, form)?;
                return self
                    .issue_tokens(directory, &grant, Prefix::REFRESH_TOKEN.generate())
                    .await;
            }
            None if is_early => Code::SlowDown.because("Wait longer between polls."),
            None => Code::AuthorizationPending.because("The person has not decided yet."),
        };
        self.db.commit(directory).await?;
        Err(denial.into())
    }

    fn user_code_digest(&self, user_code: &str) -> [u8; 32] {
        self.accounts.secret_key().derive("user code", user_code.as_bytes())
    }
}

fn new_user_code() -> String {
    let letters = (0..8).map(|_| char::from(LETTERS[rand::random_range(0..LETTERS.len())]));
    as_shown(&letters.collect::<String>())
}

/// `bcdf ghjk` is `BCDF-GHJK`.
fn as_shown(typed: &str) -> String {
    let letters = typed.replace(|c: char| !c.is_ascii_alphanumeric(), "").to_ascii_uppercase();
    let (first, rest) = letters.split_at(letters.len().min(4));
    format!("{first}-{rest}")
}

fn no_such_device() -> Refusal {
    Refusal::invalid("No device is waiting with that code. Check it, or start again on the device.")
}
