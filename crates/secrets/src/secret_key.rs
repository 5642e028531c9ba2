//! The server's secret key, which protects what must be stored and read back.

use std::{fmt, str::FromStr};

use aws_lc_rs::{
    aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey},
    hmac,
};

use store::Fault;

#[derive(Clone)]
pub struct SecretKey([u8; 32]);

impl SecretKey {
    pub fn generate() -> Self {
        Self(rand::random())
    }

    /// The 64 hex digits that [`FromStr`] reads.
    pub fn to_hex(&self) -> String {
        hex::encode(self.0)
    }

    /// A value that only holders of the key can compute. No two purposes share one.
    pub fn derive(&self, purpose: &str, input: &[u8]) -> [u8; 32] {
        let key = hmac::Key::new(hmac::HMAC_SHA256, &self.0);
        let tag = hmac::sign(&key, &[purpose.as_bytes(), b"\0", input].concat());
        std::array::from_fn(|index| tag.as_ref()[index])
    }

    fn cipher(&self, purpose: &str) -> Result<LessSafeKey, Fault> {
        let key = UnboundKey::new(&AES_256_GCM, &self.derive("cipher", purpose.as_bytes()));
        key.map(LessSafeKey::new).map_err(Fault::internal)
    }

    /// Encrypts `plain`, so that it opens only for the same `purpose`.
    pub fn seal(&self, purpose: &str, plain: &[u8]) -> Result<Vec<u8>, Fault> {
        let nonce: [u8; NONCE_LEN] = rand::random();
        let mut sealed = plain.to_vec();
        self.cipher(purpose)?
            .seal_in_place_append_tag(
                Nonce::assume_unique_for_key(nonce),
                Aad::empty(),
                &mut sealed,
            )
            .map_err(Fault::internal)?;
        Ok([nonce.as_slice(), &sealed].concat())
    }

    pub fn open(&self, purpose: &str, sealed: &[u8]) -> Result<Vec<u8>, Fault> {
        let unreadable = || Fault::corrupt(format!("the secret key does not open this {purpose}"));
        let (nonce, sealed) = sealed.split_first_chunk::<NONCE_LEN>().ok_or_else(unreadable)?;
        let mut buffer = sealed.to_vec();
        let nonce = Nonce::assume_unique_for_key(*nonce);
        let plain = self.cipher(purpose)?.open_in_place(nonce, Aad::empty(), &mut buffer);
        plain.map(|plain| plain.to_vec()).map_err(|_| unreadable())
    }
}

impl FromStr for SecretKey {
    type Err = &'static str;

    fn from_str(digits: &str) -> Result<Self, Self::Err> {
        let mut key = [0; 32];
        hex::decode_to_slice(digits.trim(), &mut key)
            .map_err(|_| "it must be 64 hex digits; make one with `openssl rand -hex 32`")?;
        Ok(Self(key))
    }
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SecretKey(…)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opens_only_with_the_same_key_purpose_and_bytes() {
        let key = SecretKey::generate();
        let mut sealed = key.seal("mail", b"hello").unwrap();
        let same: SecretKey = key.to_hex().parse().unwrap();
        assert_eq!(same.open("mail", &sealed).unwrap(), b"hello");
        assert!(key.open("signing key", &sealed).is_err());
        assert!(SecretKey::generate().open("mail", &sealed).is_err());
        assert!(key.open("mail", &sealed[..5]).is_err());
        sealed[NONCE_LEN] ^= 1;
        assert!(key.open("mail", &sealed).is_err());
    }
}
