//! Authenticator apps, recovery codes, fresh sign-ins, logins and addresses.

use testkit::{Mailbox, World};

use super::{Browser, DAY, MINUTE};
use crate::admin_api::mutate;

fn path_of(link: &str) -> (&str, &str) {
    (&link[link.rfind('/').unwrap()..], link.split_once("code=").unwrap().1)
}

#[tokio::test]
async fn a_password_alone_opens_nothing_and_each_code_works_once() {
    let world = World::new().await;
    let (sam, earlier) = (&world.cast.sam, Browser::of(&world, &world.cast.sam).await);
    let own = Browser::of(&world, sam).await;
    let (app, recovery) = own.add_app().await;
    assert_eq!(
        (recovery.len(), own.is_signed_in().await, earlier.is_signed_in().await),
        (10, true, false)
    );

    let code = app.next_code(&world).await;
    let spaced = format!("{} {}", &code[..3], &code[3..]);
    for (code, again) in [(spaced, code), (recovery[0].to_uppercase(), recovery[0].clone())] {
        let browsers = [Browser::new(&world), Browser::new(&world)];
        for browser in &browsers {
            browser.sign_in(sam).await.leads_to("/login/second-step");
            assert!(!browser.is_signed_in().await);
        }
        let (one, other) =
            tokio::join!(browsers[0].second_step(&code), browsers[1].second_step(&again));
        let mut pages = [one, other];
        pages.sort_by_key(|page| page.status);
        assert_eq!(pages[0].status, 303);
        pages[1].says(422, "has been used");
        assert_ne!(browsers[0].is_signed_in().await, browsers[1].is_signed_in().await);
    }
    own.get("/settings/security").await.says(200, "9 codes");

    let (link, late) =
        (world.sign_in().sign_in_link(sam.email).await.unwrap(), Browser::new(&world));
    late.submit("/welcome", &[("code", path_of(link.expose()).1)])
        .await
        .leads_to("/login/second-step");
    world.advance(11 * MINUTE).await;
    late.second_step(&recovery[1]).await.says(410, "took too long");
}

#[tokio::test]
async fn guessing_locks_the_app_out_but_not_the_recovery_codes() {
    let world = World::new().await;
    let (app, recovery) = Browser::of(&world, &world.cast.sam).await.add_app().await;
    let browser = Browser::new(&world);
    browser.sign_in(&world.cast.sam).await;
    for _ in 0..5 {
        browser.second_step("12345").await.says(422, "That code is wrong");
    }
    browser.second_step(&app.next_code(&world).await).await.says(429, "Too many attempts");
    assert_eq!(browser.second_step(&recovery[0]).await.status, 303);
}

#[tokio::test]
async fn a_reset_by_mail_changes_nothing_without_the_factor() {
    let mut mailbox = Mailbox::start().await;
    let world = World::with().flags(mailbox.flags()).start().await;
    let (sam, thief) = (&world.cast.sam, Browser::new(&world));
    let own = Browser::of(&world, sam).await;
    let (app, _) = own.add_app().await;
    mailbox.letter().await;
    thief.submit("/forgot", &[("email", sam.email)]).await;
    let letter = mailbox.letter().await;
    let reset = async |factor: &str| {
        let form = [
            ("code", path_of(letter.link()).1),
            ("password", "a brand new password"),
            ("factor", factor),
        ];
        thief.submit("/reset", &form).await
    };
    let refused = reset("").await;
    refused.says(422, "has a second factor");
    assert!(!refused.text.contains("Keep: "), "it lists what the account has: {refused:?}");
    reset("0000-0000-0000-0000-0000").await.says(422, "recovery code is wrong");
    assert!(own.is_signed_in().await && !thief.is_signed_in().await);
    assert_eq!(world.script(&sam.token).get("/api/v1/me").await.status, 200);

    assert_eq!(reset(&app.next_code(&world).await).await.status, 303);
    assert!(thief.is_signed_in().await && !own.is_signed_in().await);
}

#[tokio::test]
async fn the_operator_can_remove_factors_that_are_lost() {
    let world = World::new().await;
    let sam = &world.cast.sam;
    Browser::of(&world, sam).await.add_app().await;
    world.sign_in().remove_factors(sam.email).await.unwrap();
    assert!(Browser::of(&world, sam).await.is_signed_in().await);
    Browser::of(&world, &world.cast.dana)
        .await
        .get("/o/acme/audit?what=factor")
        .await
        .says(200, "removed every second factor");
}

#[tokio::test]
async fn grave_acts_take_a_fresh_sign_in_of_a_browser_and_not_of_a_token() {
    let world = World::new().await;
    let noor = &world.cast.noor;
    let browser = Browser::of(&world, noor).await;
    world.advance(11 * MINUTE).await;
    let own_id = crate::admin_api::id_of(&world, &noor.admin_token).await;
    let grave: [(&str, &[(&str, &str)]); 8] = [
        ("/settings/tokens", &[("name", "Root"), ("scope", "admin")]),
        ("/settings/security/app", &[]),
        ("/o/globex/rules", &[("days", "30")]),
        ("/o/globex/invitations", &[("email", "heir@globex.test"), ("role", "owner")]),
        ("/o/globex/members/confirm", &[("id", &own_id)]),
        ("/settings/address", &[("email", "new@globex.test")]),
        ("/o/globex/delete", &[("confirm", "globex")]),
        ("/settings/delete", &[("confirm", noor.email)]),
    ];
    for (path, form) in grave {
        browser.post(path, form).await.says(403, r#""isStale":true"#);
    }
    let by_login = browser.graphql(r#"mutation { deleteOrganization(org: "globex") }"#).await;
    assert_eq!(by_login["errors"][0]["extensions"]["code"], "SIGN_IN_AGAIN");
    browser
        .post("/settings/tokens", &[("name", "Plain"), ("scope", "write")])
        .await
        .says(200, "crw_");
    let script = world.script(&noor.admin_token);
    mutate(&script, r#"createToken(name: "Root", scope: ADMIN) { secret }"#).await;

    browser.get("/login?again=yes").await.says(200, "Confirm that it is you");
    browser.sign_in(noor).await;
    assert_eq!(
        script.data("{ viewer { logins { totalCount } } }").await["viewer"]["logins"]["totalCount"],
        1
    );
    browser.post(grave[0].0, grave[0].1).await.says(200, "crw_");
    world.advance(DAY).await;
    assert_eq!(mutate(&script, r#"deleteOrganization(org: "globex")"#).await, true);
}

#[tokio::test]
async fn a_person_sees_and_ends_their_logins_and_nobody_elses() {
    let world = World::new().await;
    let sam = &world.cast.sam;
    let (own, lost, third) = (
        Browser::of(&world, sam).await,
        Browser::of(&world, sam).await,
        Browser::of(&world, sam).await,
    );
    let logins = own.graphql("{ viewer { logins { nodes { id } } } }").await["data"]["viewer"]["logins"]["nodes"].take();
    let id = [("id", logins[1]["id"].as_str().unwrap())];
    Browser::of(&world, &world.cast.dana)
        .await
        .post("/settings/security/logins/end", &id)
        .await
        .says(404, "");
    own.post("/settings/security/logins/end", &id).await.says(200, "1 browser");
    assert!(!lost.is_signed_in().await && third.is_signed_in().await);
    own.post("/settings/security/logins/end", &[]).await.says(200, "1 browser");
    assert!(own.is_signed_in().await && !third.is_signed_in().await);
}

#[tokio::test]
async fn an_address_changes_behind_a_link_to_the_new_one() {
    let mut mailbox = Mailbox::start().await;
    let world = World::with().flags(mailbox.flags()).start().await;
    let (sam, browser) = (&world.cast.sam, Browser::of(&world, &world.cast.sam).await);
    let taken = browser.post("/settings/address", &[("email", world.cast.kim.email)]).await;
    assert!(!mailbox.letter().await.text.contains("code="));
    let free = browser.post("/settings/address", &[("email", "Sam@New.test")]).await;
    assert_eq!(
        (taken.status, taken.text.replace(world.cast.kim.email, "Sam@New.test")),
        (free.status, free.text)
    );
    let letter = mailbox.letter().await;
    let old_reset = world.sign_in().reset_link(sam.email).await.unwrap();

    let form = [("code", path_of(letter.link()).1)];
    Browser::of(&world, &world.cast.kim)
        .await
        .submit("/new-address", &form)
        .await
        .says(403, "another account");
    browser.submit("/new-address", &form).await.leads_to("/settings");
    assert!(mailbox.letter().await.text.contains("now has the address sam@new.test"));
    assert_eq!(world.script(&sam.token).get("/api/v1/me").await.ok()["email"], "sam@new.test");
    assert_eq!(Browser::new(&world).sign_in(sam).await.status, 401);
    assert_eq!(browser.get(path_of(old_reset.expose()).0).await.status, 410);
}

#[tokio::test]
async fn a_set_up_that_was_left_open_ends() {
    let world = World::new().await;
    let sam = Browser::of(&world, &world.cast.sam).await;
    sam.post("/settings/security/app", &[]).await.says(200, "");
    world.advance(61 * MINUTE).await;
    sam.get("/settings/security").await.says(200, "Set one up");
    sam.post("/settings/security/app/confirm", &[("factor", "123456")])
        .await
        .says(422, "has ended");
}
