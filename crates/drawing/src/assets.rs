//! The icons, and the styles that are not about any one page.

use std::sync::LazyLock;

pub const ICONS: &str = include_str!("../assets/icons.svg");

/// It is in the icons' address, so browsers may keep them for good.
pub static ICONS_VERSION: LazyLock<String> =
    LazyLock::new(|| format!("{:08x}", crc32fast::hash(ICONS.as_bytes())));

pub const BASE_STYLES: &str = concat!(
    include_str!("../assets/styles/tokens.css"),
    include_str!("../assets/styles/base.css"),
    include_str!("../assets/styles/controls.css"),
);

pub const ITEM_STYLES: &str = concat!(
    include_str!("../assets/styles/cards.css"),
    include_str!("../assets/styles/evidence.css"),
    include_str!("../assets/styles/rows.css"),
);

/// For a document that loads nothing, and has [`ICONS`] in itself. No text can pass for such an
/// address, since its quotes are escaped.
pub fn with_own_icons(html: &str) -> String {
    html.replace(&format!("href=\"/assets/{}/icons.svg#", *ICONS_VERSION), "href=\"#")
}
