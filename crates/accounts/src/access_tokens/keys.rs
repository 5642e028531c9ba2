//! The keys that sign access tokens. One signs; a retired one verifies until its tokens are gone.

use std::{
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as P256, EcdsaKeyPair, KeyPair};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use jsonwebtoken::{DecodingKey, EncodingKey};
use serde_json::{Value, json};
use store::{Directory, oauth::SigningKey};

use crate::{Accounts, Fault};

const PURPOSE: &str = "signing key";

/// A node forgets a key that has left the database within this time.
const CACHE_LIFE: Duration = Duration::from_secs(600);

type PublicKeys = Vec<(String, Vec<u8>)>;

/// Spares each call a round trip for the public keys.
#[derive(Default)]
pub(crate) struct KeyCache(Mutex<Option<(Instant, PublicKeys)>>);

impl KeyCache {
    fn find(&self, kid: &str) -> Option<DecodingKey> {
        let cache = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (_, keys) = cache.as_ref().filter(|(read_at, _)| read_at.elapsed() < CACHE_LIFE)?;
        key_among(keys, kid)
    }

    fn fill(&self, keys: PublicKeys) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some((Instant::now(), keys));
    }
}

fn key_among(keys: &PublicKeys, kid: &str) -> Option<DecodingKey> {
    keys.iter().find(|(id, _)| id == kid).map(|(_, point)| DecodingKey::from_ec_der(point))
}

impl Accounts {
    /// Signs with a new key from now on, and gives its id. Nobody is signed out.
    pub async fn rotate_signing_key(&self) -> Result<String, Fault> {
        let mut directory = self.db().directory(None).await?;
        directory.retire_signing_key().await?;
        let (id, _) = self.signing_key(&mut directory).await?;
        self.db().commit(directory).await?;
        Ok(id)
    }

    /// The public keys, as a JWK set.
    pub async fn jwks(&self) -> Result<Value, Fault> {
        // A verifier that reads the set before the first token is signed must not cache it empty.
        let mut directory = self.db().directory(None).await?;
        self.signing_key(&mut directory).await?;
        self.db().commit(directory).await?;

        let jwk = |(id, point): &(String, Vec<u8>)| {
            let (x, y) = point.get(1..)?.split_at_checked(32)?;
            let [x, y] = [x, y].map(|half| URL_SAFE_NO_PAD.encode(half));
            Some(json!({
                "kty": "EC", "crv": "P-256", "alg": "ES256", "use": "sig", "kid": id, "x": x, "y": y,
            }))
        };
        let keys: Vec<_> = self.db().public_keys().await?.iter().filter_map(jwk).collect();
        Ok(json!({ "keys": keys }))
    }

    /// The key that signs, and its id. The first is made when it is first needed.
    pub(super) async fn signing_key(
        &self,
        directory: &mut Directory,
    ) -> Result<(String, EncodingKey), Fault> {
        loop {
            if let Some(key) = directory.signing_key().await? {
                let pkcs8 = self.secret_key().open(PURPOSE, &key.sealed_key)?;
                return Ok((key.id, EncodingKey::from_ec_der(&pkcs8)));
            }
            directory.offer_signing_key(&self.new_signing_key()?).await?;
        }
    }

    pub(super) async fn verifying_key(&self, kid: &str) -> Result<Option<DecodingKey>, Fault> {
        if let Some(key) = self.0.public_keys.find(kid) {
            return Ok(Some(key));
        }
        let keys = self.db().public_keys().await?;
        let key = key_among(&keys, kid);
        self.0.public_keys.fill(keys);
        Ok(key)
    }

    fn new_signing_key(&self) -> Result<SigningKey, Fault> {
        let pair = EcdsaKeyPair::generate(&P256).map_err(Fault::internal)?;
        let pkcs8 = pair.to_pkcs8v1().map_err(Fault::internal)?;
        Ok(SigningKey {
            id: hex::encode(rand::random::<[u8; 8]>()),
            public_key: pair.public_key().as_ref().to_vec(),
            sealed_key: self.secret_key().seal(PURPOSE, pkcs8.as_ref())?,
        })
    }
}
