//! From bytes to text, in the encoding that `chardetng` or a byte-order mark names.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// What the detector is shown past a file's ASCII start. It takes seconds over megabytes.
const SAMPLE: usize = 64 << 10;

/// The text, its encoding, and whether any bytes were malformed.
pub(crate) fn decode(bytes: &[u8]) -> (Cow<'_, str>, &'static Encoding, bool) {
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Allow).decode(bytes)
}
