//! Passkeys (WebAuthn). Each is discoverable, so signing in takes no address, and tells a stranger
//! nothing of who has one. What a ceremony must remember goes to the browser, sealed.

use std::time::Duration;

use accounts::{Caller, Error, Fault, Refusal, names, throttle::Throttle};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use lists::Time;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use store::directory::Account;
use webauthn_rs::prelude::{
    DiscoverableAuthentication, Passkey, PasskeyRegistration, PublicKeyCredential,
    RegisterPublicKeyCredential, Url, Uuid, Webauthn, WebauthnBuilder, WebauthnError,
};

use super::RecoveryCodes;
use crate::SignIn;

const CEREMONY_LIFE: Duration = Duration::from_secs(600);
const MOST_PASSKEYS: usize = 20;
const SIGNING_IN: &str = "passkey sign-in";
const ENDED: Refusal =
    Refusal::WrongFactor("That took too long, or was sent twice. Try the passkey again.");

/// The browser gives `options` to its authenticator, and sends back `{ state, credential }`.
#[derive(Serialize)]
pub struct Ceremony {
    options: Value,
    state: String,
}

#[derive(Deserialize)]
struct Response<C> {
    state: String,
    credential: C,
}

impl SignIn {
    /// Browsers make passkeys only for a host name: with https, or on localhost.
    pub fn offers_passkeys(&self) -> bool {
        self.webauthn().is_ok()
    }

    pub async fn begin_adding_passkey(&self, caller: &Caller) -> Result<Ceremony, Error> {
        let account = self.factor_owner(caller).await?;
        let known = self.db.directory(None).await?.passkeys_of(account.id).await?;
        let known = known.into_iter().map(|passkey| passkey.handle).collect();
        let user = Uuid::from_u64_pair(0, account.id.0.cast_unsigned());
        let begun = self.webauthn()?.start_passkey_registration(
            user,
            &account.email,
            &account.name,
            Some(known),
        );
        let (challenge, state) = begun.map_err(Fault::internal)?;
        let mut options = json!(challenge.public_key);
        options["authenticatorSelection"]["residentKey"] = "required".into();
        options["authenticatorSelection"]["requireResidentKey"] = true.into();
        Ok(self.ceremony(&adding(caller), options, &state).await?)
    }

    pub async fn add_passkey(
        &self,
        caller: &Caller,
        name: &str,
        answer: &str,
    ) -> Result<Option<RecoveryCodes>, Error> {
        let (account, name) =
            (self.own_account(caller).await?, names::name(name, "A passkey's name")?);
        let (credential, state): (RegisterPublicKeyCredential, PasskeyRegistration) =
            self.resume(&adding(caller), answer).await?;
        let passkey =
            self.webauthn()?.finish_passkey_registration(&credential, &state).map_err(rejected)?;
        let mut directory = self.db.lock_account(caller).await?;
        let is_first = !directory.has_second_factor(account.id).await?;
        if directory.passkeys_of(account.id).await?.len() >= MOST_PASSKEYS {
            return Err(Refusal::LimitReached(format!(
                "You can have {MOST_PASSKEYS} passkeys. Remove one first."
            ))
            .into());
        }
        if !directory
            .insert_passkey(account.id, passkey.cred_id().as_ref(), &name, &json!(passkey))
            .await?
        {
            return Err(
                Refusal::Taken("That passkey is known here already. Make another.".into()).into()
            );
        }
        self.commit_added(directory, caller, &account, &label(&name), is_first).await
    }

    pub async fn remove_passkey(&self, caller: &Caller, id: i64) -> Result<(), Error> {
        let account = self.own_account(caller).await?;
        caller.require_fresh()?;
        let has_other_way =
            account.password_hash.is_some() || !self.linked_providers(caller).await?.is_empty();
        let mut directory = self.db.lock_account(caller).await?;
        let name = directory.delete_passkey(account.id, id).await?;
        let name = name.ok_or_else(|| Refusal::not_found("passkey", &id.to_string()))?;
        if !has_other_way && directory.passkeys_of(account.id).await?.is_empty() {
            return Err(Refusal::forbidden(
                "This is your only way to sign in. Set a password first.",
            )
            .into());
        }
        self.commit_removed(directory, caller, &account, &label(&name)).await
    }

    /// Stores nothing, so anyone may ask.
    pub async fn begin_passkey_sign_in(&self) -> Result<Ceremony, Error> {
        let (challenge, state) =
            self.webauthn()?.start_discoverable_authentication().map_err(Fault::internal)?;
        Ok(self.ceremony(SIGNING_IN, json!(challenge.public_key), &state).await?)
    }

    /// The account whose passkey has answered.
    pub(crate) async fn check_passkey(&self, answer: &str) -> Result<Account, Error> {
        let (credential, state): (PublicKeyCredential, DiscoverableAuthentication) =
            self.resume(SIGNING_IN, answer).await?;
        let unknown = || {
            Refusal::WrongFactor(
                "That passkey is not known here, or was removed. Use another way in.",
            )
        };
        let mut directory = self.db.directory(None).await?;
        let stored =
            directory.lock_passkey(credential.get_credential_id()).await?.ok_or_else(unknown)?;
        let mut passkey: Passkey = serde_json::from_value(stored.body).map_err(Fault::corrupt)?;
        let result = self
            .webauthn()?
            .finish_discoverable_authentication_v2(&credential, state, &passkey)
            .map_err(rejected)?;
        passkey.update_credential(&result);
        directory.note_passkey_use(stored.id, &json!(passkey)).await?;
        let account = directory.account(stored.person).await?.ok_or_else(unknown)?;
        directory.commit().await?;
        Ok(account)
    }

    fn webauthn(&self) -> Result<Webauthn, Refusal> {
        let build = || {
            let url = Url::parse(self.accounts.public_url()).ok()?;
            let host = url.domain().filter(|host| {
                url.scheme() == "https" || host.rsplit('.').next() == Some("localhost")
            })?;
            WebauthnBuilder::new(host, &url).ok()?.rp_name("Crewlist").build().ok()
        };
        build().ok_or_else(|| Refusal::forbidden(
            "Passkeys need this server to have a host name, with https or as localhost. Ask its operator to set CREWLIST_PUBLIC_URL.",
        ))
    }

    async fn ceremony(
        &self,
        purpose: &str,
        options: Value,
        state: &(impl Serialize + Sync),
    ) -> Result<Ceremony, Fault> {
        let plain = json!([self.db.now().await? + CEREMONY_LIFE, state]).to_string();
        let sealed = self.accounts.secret_key().seal(purpose, plain.as_bytes())?;
        Ok(Ceremony { options, state: URL_SAFE_NO_PAD.encode(sealed) })
    }

    /// The authenticator's answer, and what the ceremony began with. Each is resumed once, since a
    /// passkey that is synced has no counter to show a replay.
    async fn resume<C: DeserializeOwned, S: DeserializeOwned>(
        &self,
        purpose: &str,
        answer: &str,
    ) -> Result<(C, S), Error> {
        let open = || {
            let Response { state, credential } = serde_json::from_str(answer).ok()?;
            let plain = self
                .accounts
                .secret_key()
                .open(purpose, &URL_SAFE_NO_PAD.decode(&state).ok()?)
                .ok()?;
            Some((state, credential, serde_json::from_slice::<(Time, S)>(&plain).ok()?))
        };
        let (sealed, credential, (ends, state)) = open().ok_or(ENDED)?;
        if ends <= self.db.now().await? {
            return Err(ENDED.into());
        }
        match self.accounts.attempt(&Throttle::ANSWERS_TO_CHALLENGE, &sealed).await {
            Err(Error::Refused(_)) => Err(ENDED.into()),
            counted => counted.map(|()| (credential, state)),
        }
    }
}

/// Binds the ceremony to the login that was fresh when it began.
fn adding(caller: &Caller) -> String {
    format!("passkey of login {}", caller.credential)
}

fn label(name: &str) -> String {
    format!("the passkey “{name}”")
}

fn rejected(error: WebauthnError) -> Refusal {
    tracing::info!(%error, "a passkey was rejected");
    Refusal::WrongFactor(
        "That passkey could not be checked. It must be unlocked with a PIN, a fingerprint or a face. Try again.",
    )
}
