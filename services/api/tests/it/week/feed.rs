//! The private calendar feed.

use testkit::{World, json};

use super::{add, be_at};
use crate::handover::{Board, has, lacks};

#[tokio::test]
async fn a_feed_has_its_persons_dates_and_ends_with_a_new_address() {
    let world = World::new().await;
    be_at(&world, "2060-03-26T12:00:00Z").await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    add(&claude, "Tax; fees, too", json!({ "due": "2060-03-31", "start": "monday" })).await;
    add(&claude, "Sams", json!({ "due": "friday", "for": "Sam" })).await;
    add(&world.outsider("claude"), "Theirs", json!({ "due": "friday" })).await;
    let make = async || {
        let shown = dana.tell("POST", "/settings/calendar", &[("off", "")]).await.ok().to_string();
        shown[shown.find("?code=").unwrap() + 6..][..64].to_owned()
    };
    let fetch = async |code: &str| {
        world.http.get(world.url(&format!("/calendar.ics?code={code}"))).send().await.unwrap()
    };

    let first = make().await;
    let feed = fetch(&first).await.text().await.unwrap();
    for line in [
        "SUMMARY:Due: Tax\\; fees\\, too (Ledger)\r\n",
        "DTSTART;VALUE=DATE:20600331",
        "DTSTART;VALUE=DATE:20600329",
    ] {
        has(&feed, line);
    }
    ["Sams", "Theirs"].iter().for_each(|title| lacks(&feed, title));
    assert_eq!(world.script(&first).get("items").await.status, 401);

    dana.tell("POST", "/o/acme/notices", &[("titles", "")]).await.ok();
    let second = make().await;
    lacks(&fetch(&second).await.text().await.unwrap(), "Tax");
    dana.tell("POST", "/settings/calendar", &[("off", "yes")]).await.ok();
    for code in [&*first, &second, "", "guess"] {
        assert_eq!(fetch(code).await.status(), 404);
    }
}
