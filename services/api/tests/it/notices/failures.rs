//! Channels that hang, fail or push back, and what an earlier release left queued.

use sqlx::AssertSqlSafe;
use testkit::{Mailbox, World};

use super::{Phone, ask, pass, settled, world};

#[tokio::test]
async fn a_channel_that_hangs_or_pushes_back_delays_no_other_and_loses_nothing() {
    let world = world().await;
    let mut phones = Vec::new();
    for status in [Some(429), Some(403), None, Some(201)] {
        let phone = Phone::of(&world, &world.cast.dana).await;
        phone.push.answer_with(status);
        phones.push(phone);
    }
    let claude = world.agent("claude");
    let first = ask(&claude, "One?").await;
    for phone in &mut phones {
        assert_eq!(phone.next().await, "Question in Ledger: One?");
    }
    // The third has still not answered.
    phones[3].answer(&first).await;
    ask(&claude, "Two?").await;
    while phones[3].next().await != "Question in Ledger: Two?" {}
    phones[2].push.answer_with(Some(503));
    settled(&world).await;
    assert!(phones[0].settings().await.contains("answered 429 Too Many Requests"));

    phones.iter().for_each(|phone| phone.push.answer_with(Some(201)));
    pass(&world, 60).await;
    phones[0].gets_nothing(&world).await;
    pass(&world, 31).await;
    for phone in &mut phones[..3] {
        assert_eq!(phone.next().await, "Question in Ledger: Two?");
    }
    settled(&world).await;
    assert!(!phones[0].settings().await.contains("Its service answered"));
}

#[tokio::test]
async fn a_subscription_that_has_ended_is_removed() {
    let world = world().await;
    let dana = Phone::of(&world, &world.cast.dana).await;
    assert!(dana.settings().await.contains("Your channels"));
    dana.push.answer_with(Some(410));
    ask(&world.agent("claude"), "Which way?").await;
    settled(&world).await;
    assert!(!dana.settings().await.contains("Your channels"));
}

#[tokio::test]
async fn a_reminder_that_the_first_release_queued_is_still_mailed() {
    const MIGRATION: &str = include_str!("../../../../../migrations/0022_notices.sql");
    let mut mailbox = Mailbox::start().await;
    let world = World::with().flags(mailbox.flags()).start().await;
    let claude = world.agent("claude");
    ask(&claude, "In an earlier mail?").await;
    ask(&claude, "Which way?").await;
    settled(&world).await;

    // The migration's last statements, on rows as they were, and under row-level security.
    let (channels, jobs) =
        MIGRATION[MIGRATION.find("INSERT INTO channels").unwrap()..].split_once("DO $$").unwrap();
    let later = include_str!("../../../../../migrations/0026_trust.sql");
    let credentials = &later[later.find("WITH mailed").unwrap()..];
    let sql = format!(
        "ALTER TABLE people ADD wants_reminders boolean;
         ALTER TABLE channels ALTER credential_id DROP NOT NULL;
         UPDATE people SET wants_reminders = name = 'Dana', email_verified_at = now();
         INSERT INTO jobs (org_id, kind, run_at, payload)
         SELECT org_id, 'reminder', changed_at + '5 minutes',
                jsonb_build_object('project', project_id, 'person', added_by, 'since', changed_at)
         FROM items WHERE title = 'Which way?';
         {channels} {credentials} SET ROLE crewlist_confined; DO $${jobs}"
    );
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut world.database.connect().await).await.unwrap();
    settled(&world).await;
    assert!(mailbox.is_empty());
    pass(&world, 301).await;
    let letter = mailbox.letter().await;
    assert!(
        letter.text.contains("Question: Which way?") && !letter.text.contains("earlier"),
        "{}",
        letter.text
    );
}
