use sign_in::{Link, NewAccount};
use testkit::{Database, Mailbox, World};

use super::{caller, code_in, newcomer, refusal};

#[tokio::test]
async fn the_first_account_needs_the_printed_link_and_becomes_the_operator() {
    let world =
        World::with().database(Database::blank().await).flags(["--signup=open"]).start().await;
    let accounts = world.accounts();
    assert_eq!(
        refusal(world.sign_in().sign_up(newcomer("ines@new.test"), None, None).await),
        "forbidden"
    );

    // Each node that starts prints a link of its own.
    let links =
        [world.sign_in().first_account_link().await, world.sign_in().first_account_link().await];
    let [one, other] = links.map(|link| link.unwrap().unwrap());
    let (one, other) = tokio::join!(
        world.sign_in().sign_up(newcomer("ines@new.test"), Some(code_in(one.expose())), None),
        world.sign_in().sign_up(newcomer("omar@new.test"), Some(code_in(other.expose())), None),
    );
    assert_ne!(one.is_ok(), other.is_ok());
    assert!(caller(&world, &one.or(other).unwrap()).await.unwrap().is_operator);
    assert!(world.sign_in().first_account_link().await.unwrap().is_none());

    let later = world.sign_in().sign_up(newcomer("lee@new.test"), None, None).await.unwrap();
    let later = caller(&world, &later).await.unwrap();
    assert!(!later.is_operator && !later.email_verified);
    let [own] = &accounts.memberships(&later).await.unwrap()[..] else { panic!("not one org") };
    assert!(own.slug.starts_with("ines-"), "{own:?}");
}

#[tokio::test]
async fn sign_up_is_by_invitation_unless_it_is_opened() {
    let mailbox = Mailbox::start().await;
    let world = World::with().flags(mailbox.flags()).start().await;
    assert_eq!(
        refusal(world.sign_in().sign_up(newcomer("ines@new.test"), None, None).await),
        "forbidden"
    );
    assert_eq!(refusal(world.sign_in().request_sign_up("ines@new.test", None).await), "forbidden");
}

#[tokio::test]
async fn with_mail_an_account_is_made_behind_its_link_and_only_the_mail_tells_of_one() {
    let mut mailbox = Mailbox::start().await;
    let world = World::with().flags(mailbox.flags()).flags(["--signup=open"]).start().await;
    assert_eq!(
        refusal(world.sign_in().sign_up(newcomer("ines@new.test"), None, None).await),
        "forbidden"
    );
    world.sign_in().request_sign_up(world.cast.dana.email, None).await.unwrap();
    assert_eq!(mailbox.letter().await.link(), world.url("/login"));

    world.sign_in().request_sign_up("Ines@New.test", None).await.unwrap();
    let letter = mailbox.letter().await;
    let code = code_in(letter.link());
    assert_eq!(
        world.sign_in().read_link(code).await.unwrap(),
        Some(Link::SignUp { email: letter.to.clone() })
    );
    let weak = NewAccount { password: "short", ..newcomer("") };
    assert_eq!(refusal(world.sign_in().sign_up(weak, Some(code), None).await), "invalid");
    let login =
        world.sign_in().sign_up(newcomer("other@new.test"), Some(code), None).await.unwrap();
    let ines = caller(&world, &login).await.unwrap();
    assert_eq!((ines.email.as_deref(), ines.email_verified), (Some("ines@new.test"), true));
    assert_eq!(refusal(world.sign_in().sign_up(newcomer(""), Some(code), None).await), "dead_link");
}
