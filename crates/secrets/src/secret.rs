//! Random secrets that are shown once, and of which only a digest is stored.

use std::fmt;

use sha2::{Digest, Sha256};

/// Text that must stay out of logs: a token, a code, or a link that holds one.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }

    pub fn digest(&self) -> [u8; 32] {
        digest(&self.0)
    }
}

impl From<String> for Secret {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(…)")
    }
}

pub fn digest(text: &str) -> [u8; 32] {
    Sha256::digest(text).into()
}

/// The prefix of one kind of secret. It is followed by 256 bits and a CRC-32, in hex, so that one
/// kind never passes for another, and a mistyped secret is turned away without a query.
#[derive(Clone, Copy)]
pub struct Prefix(&'static str);

impl Prefix {
    pub const TOKEN: Self = Self("crw_");
    pub const LOGIN: Self = Self("crwl_");
    pub const LINK: Self = Self("crwk_");
    pub const INVITATION: Self = Self("crwi_");
    pub const CLIENT_SECRET: Self = Self("crws_");
    pub const CODE: Self = Self("crwc_");
    pub const DEVICE_CODE: Self = Self("crwd_");
    pub const REFRESH_TOKEN: Self = Self("crwr_");

    pub fn generate(self) -> Secret {
        self.secret_of(rand::random())
    }

    pub fn secret_of(self, bits: [u8; 32]) -> Secret {
        let body = format!("{}{}", self.0, hex::encode(bits));
        Secret(format!("{body}{:08x}", crc32fast::hash(body.as_bytes())))
    }

    /// The digest of `text`, if it is a well-formed secret of this kind.
    pub fn digest_of(self, text: &str) -> Option<[u8; 32]> {
        let mut bits = [0; 32];
        hex::decode_to_slice(text.strip_prefix(self.0)?.get(..64)?, &mut bits).ok()?;
        (self.secret_of(bits).0 == text).then(|| digest(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_secret_of_the_right_kind_is_read() {
        let token = Prefix::TOKEN.secret_of([7; 32]);
        let text = token.expose();
        assert_eq!(Prefix::TOKEN.digest_of(text), Some(token.digest()));
        assert_eq!(Prefix::LOGIN.digest_of(text), None);
        for wrong in [&text[..70], &text.replacen('7', "8", 1), &format!("{text}0"), "crw_é", ""] {
            assert_eq!(Prefix::TOKEN.digest_of(wrong), None);
        }
        assert!(!format!("{token:?}").contains("crw_"));
    }
}
