//! When a notice is sent, and when several are one.

use chrono::{TimeDelta, Utc};
use testkit::json;

use super::{Phone, ask, pass, settled, world};

#[tokio::test]
async fn a_burst_rings_once_and_shrinks_as_it_is_answered() {
    let world = world().await;
    let (mut dana, claude) = (Phone::of(&world, &world.cast.dana).await, world.agent("claude"));
    let mut keys = vec![ask(&claude, "First?").await];
    let first = dana.push.next().await;
    assert_eq!(first["isUpdate"], false);
    for n in 0..100 {
        keys.push(ask(&claude, &format!("{} {n}?", "語".repeat(280))).await);
    }
    let shows = async |dana: &mut Phone, count: usize| loop {
        let post = dana.push.next().await;
        assert_eq!((&post["tag"], &post["isUpdate"]), (&first["tag"], &json!(true)));
        assert!(post.to_string().len() <= 3_993);
        if post["count"] == count {
            return post;
        }
    };
    assert_eq!(shows(&mut dana, 101).await["title"], "101 things wait for you in Ledger");
    for key in &keys[1..] {
        claude.ok("edit", json!({ "key": key, "delete": true })).await;
    }
    assert_eq!(shows(&mut dana, 1).await["buttons"][1]["label"], "Right");

    pass(&world, 31).await;
    ask(&claude, "Later?").await;
    let later = dana.push.next().await;
    assert!(later["tag"] != first["tag"] && later["isUpdate"] == false, "{later}");
}

#[tokio::test]
async fn a_touch_holds_a_notice_back_a_little_and_an_open_tab_does_not() {
    let world = world().await;
    let (mut dana, claude) = (Phone::of(&world, &world.cast.dana).await, world.agent("claude"));
    let present = [("through", "0"), ("present", "yes")];
    dana.board.tell("PUT", "/p/acme/ledger/visit", &present).await.ok();
    let first = ask(&claude, "At once?").await;
    settled(&world).await;
    assert!(!dana.push.is_empty());
    dana.answer(&first).await;
    assert_eq!(
        [dana.next().await, dana.next().await],
        ["Question in Ledger: At once?", "withdrawn"]
    );

    dana.board.tell("PUT", "/settings/notices/touch", &()).await.ok();
    let seen = ask(&claude, "Seen on the board?").await;
    ask(&claude, "Overlooked?").await;
    dana.gets_nothing(&world).await;
    dana.answer(&seen).await;
    pass(&world, 31).await;
    assert_eq!(dana.next().await, "Question in Ledger: Overlooked?");
}

#[tokio::test]
async fn quiet_hours_are_in_the_persons_zone_and_end_in_one_notice() {
    let world = world().await;
    let (mut dana, claude) = (Phone::of(&world, &world.cast.dana).await, world.agent("claude"));
    dana.board.tell("POST", "/settings/time-zone", &[("zone", "Asia/Tokyo")]).await.ok();
    let [from, until] =
        [8, 10].map(|hours| (Utc::now() + TimeDelta::hours(hours)).format("%H:%M").to_string());
    dana.set("quiet", &[("from", &from), ("until", &until)]).await;
    ask(&claude, "One?").await;
    pass(&world, 600).await;
    ask(&claude, "Two?").await;
    dana.gets_nothing(&world).await;
    pass(&world, 3_001).await;
    assert_eq!(
        dana.next().await,
        "2 things wait for you in Ledger: Question: One?\nQuestion: Two?"
    );
}
