//! Order. An item's place is one byte string, so that one index gives a list as it is read:
//! section by section, each task followed by its subtasks.

/// A position among siblings. A new one fits between any two, so a move renumbers nothing.
///
/// It is a fraction in base 255, written with the bytes 1 to 255. The first `WHOLE` digits count
/// up for appends, so a rank grows only when something is put between two neighbours.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Rank(pub Vec<u8>);

const WHOLE: u32 = 4;
const BASE: u64 = 255;

impl Rank {
    /// A rank after `low` and before `high`; a missing neighbour is that end of the list.
    pub fn between(low: Option<&Self>, high: Option<&Self>) -> Self {
        let (first, end) = (0, BASE.pow(WHOLE));
        let (below, above) = (low.map_or(first, Self::whole), high.map_or(end, Self::whole));
        match (low, high) {
            (Some(_), None) => Self::from_whole(below + 1),
            (None, Some(_)) => Self::from_whole(above - 1),
            (Some(low), Some(high)) if above - below < 2 => low.halfway_to(high),
            _ => Self::from_whole(below.midpoint(above)),
        }
    }

    fn whole(&self) -> u64 {
        self.0.iter().take(WHOLE as usize).fold(0, |sum, &digit| sum * BASE + u64::from(digit) - 1)
    }

    fn from_whole(whole: u64) -> Self {
        Self((0..WHOLE).rev().map(|power| (whole / BASE.pow(power) % BASE + 1) as u8).collect())
    }

    /// Never ends in the lowest digit, which would leave no room just before the result.
    fn halfway_to(&self, high: &Self) -> Self {
        let mut digits = self.0[..WHOLE as usize].to_vec();
        let mut bounded = self.whole() == high.whole();
        loop {
            let low = self.0.get(digits.len()).map_or(1, |&digit| u16::from(digit));
            let high = high.0.get(digits.len()).filter(|_| bounded).map_or(256, |&d| u16::from(d));
            if high > low + 1 {
                digits.push(low.midpoint(high) as u8);
                return Self(digits);
            }
            digits.push(low as u8);
            bounded = high == low;
        }
    }
}

/// The ranks of an item's section, its ancestors and itself, each ended by a zero byte.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(pub Vec<u8>);

impl Place {
    /// What the places in a section start with. Items without a section come first.
    pub fn of_section(rank: Option<&Rank>) -> Self {
        Self::default().child(rank.unwrap_or(&Rank(Vec::new())))
    }

    pub fn child(&self, rank: &Rank) -> Self {
        Self([&self.0[..], &rank.0, &[0]].concat())
    }

    /// The place of the parent, or of the section for a top-level item.
    pub fn container(&self) -> Self {
        let own = self.0.len().saturating_sub(1);
        let end = self.0[..own].iter().rposition(|&byte| byte == 0).map_or(0, |zero| zero + 1);
        Self(self.0[..end].to_vec())
    }

    /// The lowest place after this one and all that it contains.
    pub fn end(&self) -> Self {
        match self.0.split_last() {
            Some((_, ranks)) => Self([ranks, &[1]].concat()),
            None => Self(vec![u8::MAX; WHOLE as usize + 1]),
        }
    }

    pub fn contains(&self, other: &Self) -> bool {
        other.0.len() > self.0.len() && other.0.starts_with(&self.0)
    }

    /// The rank of the child of this place that `inner` is, or lies in.
    pub fn rank_of(&self, inner: &Self) -> Option<Rank> {
        let rest = inner.0.strip_prefix(&self.0[..]).filter(|rest| !rest.is_empty())?;
        Some(Rank(rest.iter().copied().take_while(|&byte| byte != 0).collect()))
    }

    /// Where this place ends up when `from`, which contains it, moves to `to`.
    pub fn carried(&self, from: &Self, to: &Self) -> Self {
        Self([&to.0[..], &self.0[from.0.len()..]].concat())
    }

    /// How many ancestors the item has.
    pub fn depth(&self) -> usize {
        self.0.iter().filter(|&&byte| byte == 0).count().saturating_sub(2)
    }
}
