//! Keys such as `B-7m2d`: a list's letter and the item's id.

use std::{fmt, str::FromStr};

use crate::{Letter, Malformed, Version, ids::serde_as_text};

/// The four base-36 characters of a key, as a number. It never changes and is never reused.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct ItemId(pub i32);

const HALF: u64 = 36 * 36;

impl ItemId {
    /// How many ids a project has to give.
    pub const COUNT: i32 = (HALF * HALF) as i32;

    /// The id of a project's `serial`th item.
    ///
    /// A Feistel network permutes the ids under the project's seed, so they look random yet never
    /// collide, and making one needs no look-up. Stored projects depend on this exact function.
    pub fn nth(seed: i64, serial: i32) -> Self {
        let serial = u64::from(serial.unsigned_abs());
        let (mut left, mut right) = (serial / HALF % HALF, serial % HALF);
        for round in 0..4 {
            (left, right) = (right, (left + scramble(seed, round, right)) % HALF);
        }
        Self((left * HALF + right) as i32)
    }
}

fn scramble(seed: i64, round: u64, half: u64) -> u64 {
    let mut bits = seed.cast_unsigned().wrapping_add((round << 32) | half);
    for multiplier in [0xbf58_476d_1ce4_e5b9_u64, 0x94d0_49bb_1331_11eb] {
        bits = (bits ^ (bits >> 29)).wrapping_mul(multiplier);
    }
    (bits >> 32) % HALF
}

pub(crate) fn base36(mut number: u32, width: usize) -> String {
    let mut digits = Vec::new();
    while number > 0 || digits.len() < width {
        digits.extend(char::from_digit(number % 36, 36));
        number /= 36;
    }
    digits.into_iter().rev().collect()
}

pub(crate) fn from_base36(text: &str) -> Result<i32, Malformed> {
    if !text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Err(Malformed);
    }
    i32::from_str_radix(text, 36).map_err(|_| Malformed)
}

/// An item's key. Only the id finds the item, so a key outlives a move to another list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub list: Letter,
    pub id: ItemId,
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.list, base36(self.id.0.unsigned_abs(), 4))
    }
}

impl FromStr for Key {
    type Err = Malformed;

    /// Reads a key in any letter case, and drops a version after it.
    fn from_str(text: &str) -> Result<Self, Malformed> {
        text.parse::<KeyAt>().map(|at| at.key)
    }
}

serde_as_text!(Key, "a key");

/// A key as a caller sends it back: `B-7m2d@1a`, or bare for a change that is not to be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyAt {
    pub key: Key,
    pub version: Option<Version>,
}

impl From<Key> for KeyAt {
    fn from(key: Key) -> Self {
        Self { key, version: None }
    }
}

impl fmt::Display for KeyAt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.key.fmt(f)?;
        self.version.map_or(Ok(()), |version| write!(f, "@{version}"))
    }
}

impl FromStr for KeyAt {
    type Err = Malformed;

    fn from_str(text: &str) -> Result<Self, Malformed> {
        let (key, version) = match text.trim().split_once('@') {
            Some((key, version)) => (key, Some(version.parse()?)),
            None => (text.trim(), None),
        };
        let (letter, id) = key.split_once('-').filter(|(_, id)| id.len() == 4).ok_or(Malformed)?;
        Ok(Self { key: Key { list: letter.parse()?, id: ItemId(from_base36(id)?) }, version })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_never_repeats_an_id() {
        let mut seen = vec![false; ItemId::COUNT as usize];
        for serial in 0..ItemId::COUNT {
            let id = ItemId::nth(7, serial).0 as usize;
            assert!(!std::mem::replace(&mut seen[id], true), "serial {serial} repeats an id");
        }
    }

    #[test]
    fn keys_read_in_any_case() {
        assert_eq!(" b-7M2D@1A ".parse::<KeyAt>().unwrap().to_string(), "B-7m2d@1a");
        assert_eq!("Q-000z@3".parse::<Key>().unwrap().to_string(), "Q-000z");
        for text in ["", "B-7m2", "BB-7m2d", "B-+m2d", "B-7m2d@", "B-7m2d@-1", "B-é2d", "7m2d"] {
            assert_eq!(text.parse::<KeyAt>(), Err(Malformed), "{text}");
        }
    }
}
