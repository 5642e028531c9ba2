use accounts::{Caller, NewInvitation, OrgRole};
use reqwest::{Method, Response};
use testkit::{Mailbox, World, json};

use super::{code_in, provider::Provider, signed_in};

fn cookie(response: &Response, name: &str) -> Option<String> {
    let set = response.headers().get_all("set-cookie").iter().map(|value| value.to_str().unwrap());
    set.filter_map(|value| value.split(';').next()?.strip_prefix(name)?.strip_prefix('='))
        .map(str::to_owned)
        .next()
}

fn location(response: &Response) -> &str {
    response.headers()["location"].to_str().unwrap()
}

/// Goes to the provider, and gives the callback's address and the trip's cookie.
async fn set_out(world: &World, method: Method, path: &str, login: &str) -> (String, String) {
    let start =
        world.http.request(method, world.url(path)).header("cookie", format!("crewlist={login}"));
    let start = start.send().await.unwrap();
    let at_provider = world.http.get(location(&start)).send().await.unwrap();
    (location(&at_provider).to_owned(), cookie(&start, "crewlist-trip").unwrap())
}

async fn come_back(world: &World, callback: &str, trip: &str, login: &str) -> Response {
    let last_node = callback.replace(&world.url(""), &world.nodes[world.nodes.len() - 1].url());
    let cookies = format!("crewlist={login}; crewlist-trip={trip}");
    world.http.get(last_node).header("cookie", cookies).send().await.unwrap()
}

/// Whom the whole trip signs in, or the status that it ends with.
async fn sign_in(world: &World, path: &str) -> Result<Caller, u16> {
    let (callback, trip) = set_out(world, Method::GET, path, "").await;
    let arrived = come_back(world, &callback, &trip, "").await;
    let login = cookie(&arrived, "crewlist").ok_or(arrived.status().as_u16())?;
    Ok(world.accounts().authenticate_login(&login, None, None).await.unwrap().unwrap().0)
}

#[tokio::test]
async fn an_identity_makes_an_account_and_keeps_it_when_its_address_changes() {
    let provider = Provider::start().await;
    let world =
        World::with().nodes(2).flags(provider.flags()).flags(["--signup=open"]).start().await;
    let page = world.http.get(world.url("/login")).send().await.unwrap().text().await.unwrap();
    assert!(page.contains("Continue with GitHub") && page.contains("/login/oidc?next="));

    provider.says(json!({ "email": "Ines@new.test", "email_verified": false }));
    assert_eq!(sign_in(&world, "/login/github").await.unwrap_err(), 403);
    provider.says(json!({ "email": "Ines@new.test", "email_verified": true }));
    let ines = sign_in(&world, "/login/github").await.unwrap();
    assert_eq!((ines.person.name.as_str(), ines.email.as_deref()), ("ines", Some("ines@new.test")));
    assert!(ines.is_human() && ines.email_verified);
    provider.says(json!({ "email": "moved@new.test", "email_verified": true }));
    assert_eq!(sign_in(&world, "/login/github").await.unwrap().person, ines.person);

    let github = world.accounts().provider("github").unwrap();
    assert!(world.accounts().unlink_provider(&ines, github).await.is_err());
    assert_eq!(world.http.get(world.url("/login/google")).send().await.unwrap().status(), 404);
}

#[tokio::test]
async fn an_identity_joins_an_account_only_if_both_sides_have_verified_the_address() {
    let (provider, mut mailbox) = (Provider::start().await, Mailbox::start().await);
    let world = World::with().flags(provider.flags()).flags(mailbox.flags()).start().await;
    let (accounts, sam) = (world.accounts(), signed_in(&world, &world.cast.sam).await);
    provider.says(json!({ "email": sam.email, "email_verified": true }));
    assert_eq!(sign_in(&world, "/login/oidc").await.unwrap_err(), 403);

    accounts.request_verification(&sam).await.unwrap();
    accounts.verify_email(&sam, code_in(mailbox.letter().await.link())).await.unwrap();
    provider.says(json!({ "email": sam.email }));
    assert_eq!(sign_in(&world, "/login/oidc").await.unwrap_err(), 403);
    provider.says(json!({ "email": sam.email, "email_verified": "true" }));
    assert_eq!(sign_in(&world, "/login/oidc").await.unwrap().person, sam.person);
}

#[tokio::test]
async fn a_signed_in_person_adds_and_removes_any_identity() {
    let provider = Provider::start().await;
    let world = World::with().flags(provider.flags()).start().await;
    let mut logins = Vec::new();
    for member in [&world.cast.sam, &world.cast.kim] {
        let login = world.accounts().sign_in(member.email, member.password, None).await.unwrap();
        logins.push(login.cookie.expose().to_owned());
    }
    let (sams, kims) = (&logins[0], &logins[1]);
    provider.says(json!({ "email": "private@new.test" }));
    let (callback, trip) = set_out(&world, Method::POST, "/login/oidc", sams).await;
    assert_eq!(come_back(&world, &callback, &trip, kims).await.status(), 422);
    assert_eq!(location(&come_back(&world, &callback, &trip, sams).await), "/settings");
    assert_eq!(sign_in(&world, "/login/oidc").await.unwrap().person.name, "Sam");

    let (callback, trip) = set_out(&world, Method::POST, "/login/oidc", kims).await;
    assert_eq!(come_back(&world, &callback, &trip, kims).await.status(), 422);
    let remove = world.http.post(world.url("/login/oidc/remove"));
    remove.header("cookie", format!("crewlist={sams}")).send().await.unwrap();
    assert_eq!(sign_in(&world, "/login/oidc").await.unwrap_err(), 403);
}

#[tokio::test]
async fn a_closed_server_takes_a_new_identity_only_with_its_invitation() {
    let provider = Provider::start().await;
    let world = World::with().flags(provider.flags()).start().await;
    let invitation =
        NewInvitation { org: "acme", email: "ines@new.test", role: OrgRole::Member, projects: &[] };
    let invited = world
        .accounts()
        .invite(&signed_in(&world, &world.cast.dana).await, invitation)
        .await
        .unwrap();
    let path = format!("/login/oidc?next=%2Finvite%3Fcode%3D{}", code_in(invited.link.expose()));

    provider.says(json!({ "email": "omar@new.test", "email_verified": true }));
    assert_eq!(sign_in(&world, &path).await.unwrap_err(), 403);
    provider.says(json!({ "email": "ines@new.test", "email_verified": true, "name": "Ines" }));
    assert_eq!(sign_in(&world, "/login/oidc").await.unwrap_err(), 403);
    assert_eq!(sign_in(&world, &path).await.unwrap().person.name, "Ines");
}

#[tokio::test]
async fn an_answer_for_another_browser_client_issuer_or_time_is_refused() {
    let provider = Provider::start().await;
    let world = World::with().flags(provider.flags()).flags(["--signup=open"]).start().await;
    let good = json!({ "email": "ines@new.test", "email_verified": true });
    for (claim, value) in [
        ("nonce", json!("other")),
        ("aud", json!("other")),
        ("iss", json!("https://other.example")),
        ("exp", json!(1)),
    ] {
        let mut claims = good.clone();
        claims[claim] = value;
        provider.says(claims);
        assert_eq!(sign_in(&world, "/login/oidc").await.unwrap_err(), 422, "{claim}");
    }
    provider.says(good);
    let (_, other_trip) = set_out(&world, Method::GET, "/login/oidc", "").await;
    let (callback, trip) =
        set_out(&world, Method::GET, "/login/oidc?next=//other.example", "").await;
    for wrong in ["", &other_trip, &trip[1..]] {
        assert_eq!(come_back(&world, &callback, wrong, "").await.status(), 422);
    }
    assert_eq!(
        come_back(&world, &callback.replace("oidc", "github"), &trip, "").await.status(),
        422
    );
    assert_eq!(location(&come_back(&world, &callback, &trip, "").await), "/");
}
