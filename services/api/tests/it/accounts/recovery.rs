use std::time::Duration;

use accounts::{NewInvitation, OrgRole, Scope, manage::Keep};
use testkit::{Installation, Mailbox, SECRET_KEY, World, eventually};

use super::{PASSWORD, caller, code_in, newcomer, refusal, signed_in};

#[tokio::test]
async fn a_reset_works_once_and_ends_logins_even_if_tokens_are_kept() {
    let mut mailbox = Mailbox::start().await;
    let world = World::with().flags(mailbox.flags()).start().await;
    let (accounts, dana) = (world.accounts(), &world.cast.dana);
    let old = world.login(dana).await;
    world.sign_in().request_reset("nobody@acme.test", None).await.unwrap();
    world.sign_in().request_reset(dana.email, None).await.unwrap();
    world.sign_in().request_reset(dana.email, None).await.unwrap();
    let letters = [mailbox.letter().await, mailbox.letter().await];

    let new = world
        .sign_in()
        .reset_password(code_in(letters[0].link()), PASSWORD, Keep::All, None, None)
        .await
        .unwrap();
    assert!(caller(&world, &new).await.unwrap().email_verified);
    assert!(caller(&world, &old).await.is_none());
    assert!(accounts.authenticate(&dana.token, None, None).await.unwrap().is_some());
    assert_eq!(
        refusal(world.sign_in().sign_in(dana.email, dana.password, None).await),
        "wrong_password"
    );
    world.sign_in().sign_in(dana.email, PASSWORD, None).await.unwrap();
    for letter in letters {
        assert_eq!(letter.to, dana.email);
        assert_eq!(
            refusal(
                world
                    .sign_in()
                    .reset_password(code_in(letter.link()), PASSWORD, Keep::All, None, None)
                    .await
            ),
            "dead_link"
        );
    }
    assert!(mailbox.letter().await.text.contains("Your Crewlist password was reset"));
    assert!(mailbox.is_empty());
}

#[tokio::test]
async fn the_owner_of_an_address_shuts_out_whoever_claimed_it() {
    let mut mailbox = Mailbox::start().await;
    let world = World::with().flags(mailbox.flags()).start().await;
    let (accounts, email) = (world.accounts(), "ines@new.test");
    let invitation = NewInvitation { org: "globex", email, role: OrgRole::Member, projects: &[] };
    let invited =
        accounts.invite(&signed_in(&world, &world.cast.noor).await, invitation).await.unwrap();
    mailbox.letter().await;
    world
        .sign_in()
        .sign_up_invited(newcomer(email), code_in(invited.link.expose()), None)
        .await
        .unwrap();
    let claimants = accounts.add_token(email, Scope::Write, None).await.unwrap();

    world.sign_in().request_reset(email, None).await.unwrap();
    let letter = mailbox.letter().await;
    let page = world.http.get(letter.link()).send().await.unwrap().text().await.unwrap();
    assert!(page.contains("may be a stranger’s") && page.contains("command line"), "{page}");
    let code = code_in(letter.link());
    world.sign_in().reset_password(code, "the owner's own", Keep::All, None, None).await.unwrap();
    assert!(mailbox.letter().await.text.contains("no longer work:\n- Token \"command line\""));
    assert!(accounts.authenticate(claimants.expose(), None, None).await.unwrap().is_none());
}

#[tokio::test]
async fn the_operators_link_verifies_nothing_and_expires() {
    let world = World::new().await;
    let email = world.cast.sam.email;
    assert_eq!(refusal(world.sign_in().request_reset(email, None).await), "forbidden");
    let operator = Installation::new(env!("CARGO_BIN_EXE_crewlist-server"))
        .with("DATABASE_URL", &world.database.url())
        .with("CREWLIST_SECRET_KEY", SECRET_KEY);
    let link = operator.ok(&["admin", "reset-link", "--email", email]).await;
    let login = world
        .sign_in()
        .reset_password(code_in(&link), PASSWORD, Keep::All, None, None)
        .await
        .unwrap();
    assert!(!caller(&world, &login).await.unwrap().email_verified);

    let late = world.sign_in().reset_link(email).await.unwrap();
    world.advance(Duration::from_secs(7201)).await;
    assert_eq!(
        refusal(
            world
                .sign_in()
                .reset_password(code_in(late.expose()), PASSWORD, Keep::All, None, None)
                .await
        ),
        "dead_link"
    );
}

#[tokio::test]
async fn verifying_takes_the_link_and_its_own_login_and_mail_outlasts_a_busy_server() {
    let mut mailbox = Mailbox::start().await;
    let world = World::with().flags(mailbox.flags()).start().await;
    let (accounts, sam) = (world.accounts(), signed_in(&world, &world.cast.sam).await);
    mailbox.refuse_once("451 busy");
    world.sign_in().request_verification(&sam).await.unwrap();
    eventually("a first try", async || mailbox.has_refused()).await;
    world.advance(Duration::from_secs(10)).await;
    let letter = mailbox.letter().await;

    let kim = signed_in(&world, &world.cast.kim).await;
    assert_eq!(
        refusal(world.sign_in().verify_email(&kim, code_in(letter.link())).await),
        "forbidden"
    );
    world.sign_in().verify_email(&sam, code_in(letter.link())).await.unwrap();
    assert!(accounts.reauthenticate(&sam).await.unwrap().unwrap().email_verified);
    for _ in 0..4 {
        world.sign_in().request_verification(&sam).await.unwrap();
    }
    assert_eq!(refusal(world.sign_in().request_verification(&sam).await), "rate_limited");
}

#[tokio::test]
async fn changing_a_password_takes_the_old_one_and_a_login_and_ends_the_others() {
    let world = World::new().await;
    let (accounts, sam) = (world.accounts(), &world.cast.sam);
    let (here, elsewhere) = (signed_in(&world, sam).await, signed_in(&world, sam).await);
    let (script, _) = accounts.authenticate(&sam.admin_token, None, None).await.unwrap().unwrap();
    assert_eq!(
        refusal(world.sign_in().change_password(&script, sam.password, PASSWORD).await),
        "forbidden"
    );
    assert_eq!(
        refusal(world.sign_in().change_password(&here, "wrong", PASSWORD).await),
        "wrong_password"
    );
    world.sign_in().change_password(&here, sam.password, PASSWORD).await.unwrap();
    assert!(accounts.reauthenticate(&here).await.unwrap().is_some());
    assert!(accounts.reauthenticate(&elsewhere).await.unwrap().is_none());
}
