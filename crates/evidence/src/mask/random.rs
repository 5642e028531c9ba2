//! Tells a generated key from a name, by how many of its pairs of letters are rare in words.

/// For `a` to `z`, the letters that often follow it in English and in code.
#[rustfmt::skip]
const FOLLOWERS: [&str; 26] = [
    "bcdgiklmnprstuvy", "aeilorsu", "acehiklortu", "adeiorsu", "abcdefgilmnopqrstvwxy", "aefiloru",
    "aehinorsu", "aeiort", "abcdefglmnoprstvxz", "", "eis", "adeilostuy", "abeimopsu",
    "acdefgiklmnoprstuv", "abcdfgiklmnoprstuvw", "aehiloprstu", "u", "acdegiklmnorstuvy",
    "acehiklopstuy", "acehilorstuy", "abcdefgilmnprst", "aeio", "aehinors", "pt", "ps", "e",
];

/// A shorter text has too few pairs to judge by.
pub(super) const SHORTEST: usize = 12;

/// `token` is a run of the characters that keys are written in, which paths are too.
pub(super) fn looks_random(token: &str) -> bool {
    let (rare, pairs) = rare_pairs(token);
    (has_both_cases(token) && pairs >= 9 && rare * 2 >= pairs)
        || token.split(|c: char| !c.is_ascii_alphanumeric()).any(is_no_name)
}

fn is_no_name(part: &str) -> bool {
    let (rare, pairs) = rare_pairs(part);
    let unspeakable = match has_both_cases(part) {
        // Each hump of a name in camel case is a rare pair.
        true => rare * 2 >= pairs,
        false => rare * 5 >= pairs * 2 || part.len() >= 24,
    };
    let digits = part.bytes().filter(u8::is_ascii_digit).count();
    (part.len() >= SHORTEST && unspeakable) || (part.len() >= 16 && digits >= 5)
}

fn has_both_cases(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_uppercase())
        && text.contains(|c: char| c.is_ascii_lowercase())
}

/// How many neighbouring letters and digits are a rare pair, and out of how many.
fn rare_pairs(text: &str) -> (usize, usize) {
    let pairs = text.bytes().zip(text.bytes().skip(1)).filter(|(a, b)| {
        let number = a.is_ascii_digit() && b.is_ascii_digit();
        a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric() && !number
    });
    let is_common = |a: u8, b: u8| {
        a.is_ascii_alphabetic()
            && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
            && FOLLOWERS[usize::from(a.to_ascii_lowercase() - b'a')]
                .contains(char::from(b.to_ascii_lowercase()))
    };
    pairs.fold((0, 0), |(rare, all), (a, b)| (rare + usize::from(!is_common(a, b)), all + 1))
}
