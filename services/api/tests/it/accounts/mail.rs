use std::time::Duration;

use testkit::{Mailbox, World, eventually};

async fn mail_jobs(world: &World) -> i64 {
    let count = sqlx::query_scalar("SELECT count(*) FROM jobs WHERE kind = 'mail'");
    count.fetch_one(&mut world.database.connect().await).await.unwrap()
}

#[tokio::test]
async fn mail_greets_with_the_servers_domain_and_takes_tls_when_it_is_offered() {
    let mut mailbox = Mailbox::with_start_tls().await;
    let setup = World::with().flags(mailbox.flags()).flags(["--public-url=https://crew.example"]);
    let world = setup.start().await;
    world.sign_in().request_reset(world.cast.sam.email, None).await.unwrap();
    let letter = mailbox.letter().await;
    assert_eq!((letter.hello.as_str(), letter.was_encrypted), ("crew.example", true));
}

#[tokio::test]
async fn only_a_refusal_of_the_address_itself_drops_a_message() {
    let mut mailbox = Mailbox::start().await;
    let world = World::with().flags(mailbox.flags()).start().await;
    let sam = world.cast.sam.email;
    for about_the_account in [
        "550 5.4.5 Daily user sending limit exceeded.",
        "554 Message rejected: Email address is not verified.",
        "553 5.1.8 Sender address rejected",
        "550 5.7.1 Relaying denied",
    ] {
        mailbox.refuse_once(about_the_account);
        world.sign_in().request_reset(sam, None).await.unwrap();
        eventually("another try", async || {
            if mailbox.has_refused() {
                world.advance(Duration::from_secs(1)).await;
            }
            !mailbox.is_empty()
        })
        .await;
        assert_eq!(mailbox.letter().await.hello, "example.test");
        eventually("the job's end", async || mail_jobs(&world).await == 0).await;
    }

    mailbox.refuse_once("550 5.1.1 No such user");
    world.sign_in().request_reset(sam, None).await.unwrap();
    eventually("the job's end", async || mail_jobs(&world).await == 0).await;
    assert!(mailbox.has_refused() && mailbox.is_empty());
}
