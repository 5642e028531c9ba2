//! The styles, scripts, pictures and font, which are part of the binary.

use std::sync::LazyLock;

use axum::{
    extract::Path,
    http::header::{CACHE_CONTROL, CONTENT_TYPE},
    response::{IntoResponse, Response},
};

use drawing::assets::{BASE_STYLES, ICONS, ICONS_VERSION, ITEM_STYLES};

use crate::web::PageError;

#[derive(Clone, Copy)]
struct Asset {
    name: &'static str,
    media_type: &'static str,
    bytes: &'static [u8],
}

macro_rules! asset {
    ($folder:literal, $name:literal, $media_type:expr) => {
        Asset {
            name: $name,
            media_type: $media_type,
            bytes: include_bytes!(concat!("../assets/", $folder, $name)),
        }
    };
}

macro_rules! styles {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!("../assets/styles/", $name, ".css"))),+)
    };
}

/// Later sheets win over earlier ones.
static STYLES: LazyLock<String> = LazyLock::new(|| {
    let rest = styles!(
        "finding",
        "panel",
        "prose",
        "conversation",
        "diagrams",
        "figures",
        "selection",
        "entry",
        "touch"
    );
    [styles!("font"), BASE_STYLES, styles!("shell", "overlays"), ITEM_STYLES, rest].concat()
});
const SCRIPT: &str = "text/javascript; charset=utf-8";

const ASSETS: &[Asset] = &[
    asset!("scripts/", "adding.js", SCRIPT),
    asset!("scripts/", "arrivals.js", SCRIPT),
    asset!("scripts/", "board.js", SCRIPT),
    asset!("scripts/", "choosing.js", SCRIPT),
    asset!("scripts/", "confirm.js", SCRIPT),
    asset!("scripts/", "copy.js", SCRIPT),
    asset!("scripts/", "dom.js", SCRIPT),
    asset!("scripts/", "drag.js", SCRIPT),
    asset!("scripts/", "forms.js", SCRIPT),
    asset!("scripts/", "imports.js", SCRIPT),
    asset!("scripts/", "keys.js", SCRIPT),
    asset!("scripts/", "live.js", SCRIPT),
    asset!("scripts/", "morph.js", SCRIPT),
    asset!("scripts/", "outbox.js", SCRIPT),
    asset!("scripts/", "overlays.js", SCRIPT),
    asset!("scripts/", "palette.js", SCRIPT),
    asset!("scripts/", "passkeys.js", SCRIPT),
    asset!("scripts/", "paste.js", SCRIPT),
    asset!("scripts/", "picker.js", SCRIPT),
    asset!("scripts/", "presence.js", SCRIPT),
    asset!("scripts/", "push.js", SCRIPT),
    asset!("scripts/", "rows.js", SCRIPT),
    asset!("scripts/", "selection.js", SCRIPT),
    asset!("scripts/", "steady.js", SCRIPT),
    asset!("scripts/", "toasts.js", SCRIPT),
    asset!("scripts/", "untick.js", SCRIPT),
    asset!("scripts/", "visits.js", SCRIPT),
    asset!("fonts/", "inter.woff2", "font/woff2"),
    Asset { name: "icons.svg", media_type: "image/svg+xml", bytes: ICONS.as_bytes() },
    asset!("", "mark.svg", "image/svg+xml"),
    asset!("", "app-icon.png", "image/png"),
    asset!("", "manifest.json", "application/manifest+json"),
];

fn all() -> impl Iterator<Item = Asset> {
    let styles = Asset {
        name: "board.css",
        media_type: "text/css; charset=utf-8",
        bytes: STYLES.as_bytes(),
    };
    ASSETS.iter().copied().chain([styles])
}

/// Changes with any asset. It is in every asset's address, so browsers may keep them for good.
pub static VERSION: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = crc32fast::Hasher::new();
    all().for_each(|asset| hasher.update(asset.bytes));
    format!("{:08x}", hasher.finalize())
});

pub fn url(name: &str) -> String {
    format!("/assets/{}/{name}", *VERSION)
}

pub fn scripts() -> impl Iterator<Item = String> {
    ASSETS.iter().filter(|asset| asset.media_type == SCRIPT).map(|asset| url(asset.name))
}

pub async fn serve(Path((version, name)): Path<(String, String)>) -> Result<Response, PageError> {
    let asset = all().find(|asset| asset.name == name).ok_or_else(PageError::not_found)?;
    // During an upgrade, a page from one node may ask another for its assets.
    let is_current = version == *VERSION || (name == "icons.svg" && version == *ICONS_VERSION);
    let keep = if is_current { "public, max-age=31536000, immutable" } else { "no-store" };
    Ok(([(CONTENT_TYPE, asset.media_type), (CACHE_CONTROL, keep)], asset.bytes).into_response())
}

/// It has an address of its own, which is both its scope and what browsers know it by.
pub async fn service_worker() -> impl IntoResponse {
    (
        [(CONTENT_TYPE, SCRIPT), (CACHE_CONTROL, "no-cache")],
        include_str!("../assets/service-worker.js"),
    )
}
