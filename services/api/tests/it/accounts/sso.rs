use accounts::{Caller, NewInvitation, OrgRole, manage::Keep};
use reqwest::{Method, Response};
use sign_in::sso;
use testkit::{Installation, Mailbox, SECRET_KEY, World, json, soon};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::TcpListener,
};

use super::{PASSWORD, caller, code_in, provider::Provider, refusal, signed_in};

fn cookie(response: &Response, name: &str) -> Option<String> {
    let set = response.headers().get_all("set-cookie").iter().map(|value| value.to_str().unwrap());
    set.filter_map(|value| value.split(';').next()?.strip_prefix(name)?.strip_prefix('='))
        .map(str::to_owned)
        .next()
}

fn location(response: &Response) -> &str {
    response.headers()["location"].to_str().unwrap()
}

/// Goes to the provider, and gives the callback's address and the flow's cookie.
async fn set_out(world: &World, method: Method, path: &str, login: &str) -> (String, String) {
    let start =
        world.http.request(method, world.url(path)).header("cookie", format!("crewlist={login}"));
    let start = start.send().await.unwrap();
    let at_provider = world.http.get(location(&start)).send().await.unwrap();
    (location(&at_provider).to_owned(), cookie(&start, "crewlist-trip").unwrap())
}

async fn come_back(world: &World, callback: &str, flow: &str, login: &str) -> Response {
    let last_node = callback.replace(&world.url(""), &world.nodes[world.nodes.len() - 1].url());
    let cookies = format!("crewlist={login}; crewlist-trip={flow}");
    world.http.get(last_node).header("cookie", cookies).send().await.unwrap()
}

/// Whom the whole flow signs in, or the status that it ends with.
async fn sign_in(world: &World, path: &str) -> Result<Caller, u16> {
    let (callback, flow) = set_out(world, Method::GET, path, "").await;
    let arrived = come_back(world, &callback, &flow, "").await;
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

    let github = world.sign_in().provider("github").unwrap();
    assert!(world.sign_in().unlink_provider(&ines, github).await.is_err());
    assert_eq!(world.http.get(world.url("/login/google")).send().await.unwrap().status(), 404);
}

#[tokio::test]
async fn an_identity_joins_an_account_only_if_both_sides_have_verified_the_address() {
    let (provider, mut mailbox) = (Provider::start().await, Mailbox::start().await);
    let world = World::with().flags(provider.flags()).flags(mailbox.flags()).start().await;
    let sam = signed_in(&world, &world.cast.sam).await;
    provider.says(json!({ "email": sam.email, "email_verified": true }));
    assert_eq!(sign_in(&world, "/login/oidc").await.unwrap_err(), 403);

    world.sign_in().request_verification(&sam).await.unwrap();
    world.sign_in().verify_email(&sam, code_in(mailbox.letter().await.link())).await.unwrap();
    provider.says(json!({ "email": sam.email }));
    assert_eq!(sign_in(&world, "/login/oidc").await.unwrap_err(), 403);
    provider.says(json!({ "email": sam.email, "email_verified": "true" }));
    assert_eq!(sign_in(&world, "/login/oidc").await.unwrap().person, sam.person);
}

#[tokio::test]
async fn a_sign_in_is_as_fresh_as_the_one_at_the_provider() {
    let provider = Provider::start().await;
    let world = World::with().flags(provider.flags()).flags(["--signup=open"]).start().await;
    // Its clock is two hours behind.
    let now = jsonwebtoken::get_current_timestamp() - 7200;
    for (at, is_fresh) in [(now - 660, false), (now - 60, true), (0, false), (now + 5, true)] {
        provider.says(
            json!({ "email": "ines@new.test", "email_verified": true, "iat": now, "auth_time": at }),
        );
        let ines = sign_in(&world, "/login/oidc").await.unwrap();
        assert_eq!(ines.require_fresh().is_ok(), is_fresh, "{at} at {now}");
    }
}

#[tokio::test]
async fn a_signed_in_person_adds_and_removes_any_identity() {
    let provider = Provider::start().await;
    let world = World::with().flags(provider.flags()).start().await;
    let mut logins = Vec::new();
    for member in [&world.cast.sam, &world.cast.kim] {
        let login = world.login(member).await;
        logins.push(login.cookie.expose().to_owned());
    }
    let (sams, kims) = (&logins[0], &logins[1]);
    provider.says(json!({ "email": "private@new.test" }));
    let (callback, flow) = set_out(&world, Method::POST, "/login/oidc", sams).await;
    assert_eq!(come_back(&world, &callback, &flow, kims).await.status(), 422);
    assert_eq!(location(&come_back(&world, &callback, &flow, sams).await), "/settings");
    assert_eq!(sign_in(&world, "/login/oidc").await.unwrap().person.name, "Sam");

    let (callback, flow) = set_out(&world, Method::POST, "/login/oidc", kims).await;
    assert_eq!(come_back(&world, &callback, &flow, kims).await.status(), 422);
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
        ("azp", json!("other")),
    ] {
        let mut claims = good.clone();
        claims[claim] = value;
        provider.says(claims);
        assert_eq!(sign_in(&world, "/login/oidc").await.unwrap_err(), 422, "{claim}");
    }
    provider.says(good);
    let (_, other_flow) = set_out(&world, Method::GET, "/login/oidc", "").await;
    let (callback, flow) =
        set_out(&world, Method::GET, "/login/oidc?next=//other.example", "").await;
    for wrong in ["", &other_flow, &flow[1..]] {
        assert_eq!(come_back(&world, &callback, wrong, "").await.status(), 422);
    }
    assert_eq!(
        come_back(&world, &callback.replace("oidc", "github"), &flow, "").await.status(),
        422
    );
    assert_eq!(location(&come_back(&world, &callback, &flow, "").await), "/");
}

#[tokio::test]
async fn an_address_is_taken_from_user_info_if_that_is_about_the_same_person() {
    let provider = Provider::with_issuer_ending("/").await;
    let world = World::with().flags(provider.flags()).flags(["--signup=open"]).start().await;
    let info = |sub| json!({ "sub": sub, "email": "ines@new.test", "email_verified": true, "name": "Ines" });
    provider.says(json!({ "aud": ["crewlist", "its-project"], "azp": "crewlist" }));
    assert_eq!(sign_in(&world, "/login/oidc").await.unwrap_err(), 403);
    provider.says_at_user_info(info("8"));
    assert_eq!(sign_in(&world, "/login/oidc").await.unwrap_err(), 403);
    provider.says_at_user_info(info("7"));
    let ines = sign_in(&world, "/login/oidc").await.unwrap();
    assert_eq!((ines.person.name.as_str(), ines.email.as_deref()), ("Ines", Some("ines@new.test")));

    // UserInfo vouches for its own address, and not for the token's.
    provider.says(json!({ "sub": "9", "email": "omar@new.test" }));
    provider.says_at_user_info(json!({ "sub": "9", "email_verified": true }));
    assert_eq!(sign_in(&world, "/login/oidc").await.unwrap_err(), 403);
}

#[tokio::test]
async fn entras_own_claim_verifies_an_address_where_the_usual_one_is_absent() {
    let provider = Provider::start().await;
    let world = World::with().flags(provider.flags()).flags(["--signup=open"]).start().await;
    for refused in [
        json!({ "email": "ines@new.test", "xms_edov": false }),
        json!({ "email": "ines@new.test", "xms_edov": true, "email_verified": false }),
    ] {
        provider.says(refused);
        assert_eq!(sign_in(&world, "/login/oidc").await.unwrap_err(), 403);
    }
    for (sub, said) in [("1", json!(true)), ("2", json!("1"))] {
        provider.says(json!({ "sub": sub, "email": "ines@new.test", "xms_edov": said }));
        assert!(sign_in(&world, "/login/oidc").await.unwrap().email_verified);
    }

    let link = world.sign_in().reset_link("ines@new.test").await.unwrap();
    let reset =
        world.sign_in().reset_password(code_in(link.expose()), PASSWORD, Keep::NOTHING, None, None);
    let ines = caller(&world, &reset.await.unwrap()).await.unwrap();
    assert!(world.sign_in().linked_providers(&ines).await.unwrap().is_empty());
}

#[tokio::test]
async fn google_is_believed_only_for_the_addresses_that_it_hosts() {
    let (provider, world) =
        (Provider::start().await, World::with().flags(["--signup=open"]).start().await);
    // No setting moves Google's address, so the node's sign-in gets a twin with it on loopback.
    let mut google =
        sso::Provider::oidc("Google", &provider.url, "crewlist".into(), "hush".to_owned().into());
    google.id = "google";
    let options =
        sign_in::Options { providers: vec![google.clone()], ..world.sign_in().options().clone() };
    let db = accounts::DirectoryDb::new(world.db().clone(), world.bus().clone());
    let twin = sign_in::SignIn::new(db, world.accounts().clone(), options);
    let sign_in = async |sub: &str, email: &str, hd: Option<&str>| {
        provider.says(json!({ "sub": sub, "email": email, "email_verified": true, "hd": hd }));
        let redirect = twin.begin_sso(&google, "/", None).await.unwrap();
        let back = world.http.get(&redirect.url).send().await.unwrap();
        let query = location(&back).split_once('?').unwrap().1;
        let outcome = twin.finish_sso(&google, query, redirect.cookie.expose(), None, None).await?;
        Ok(caller(&world, &outcome.admission.unwrap().login().unwrap()).await.unwrap())
    };

    let ines = sign_in("1", "ines@new.test", Some("new.test")).await.unwrap();
    assert!(ines.email_verified);
    for hd in [None, Some("other.test"), Some("ew.test")] {
        assert_eq!(refusal(sign_in("2", "ines@new.test", hd).await), "forbidden");
    }
    assert_eq!(sign_in("3", "Ines@New.test", Some("new.test")).await.unwrap().person, ines.person);
    assert!(sign_in("4", "omar@gmail.com", None).await.unwrap().email_verified);
    assert!(!sign_in("5", "omar@new.test", None).await.unwrap().email_verified);
}

#[tokio::test]
async fn a_provider_is_reached_through_the_operators_proxy() {
    let (world, proxy) = (World::new().await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let issuer = world.nodes[0].address();
    let installation = Installation::new(env!("CARGO_BIN_EXE_crewlist-server"))
        .with("DATABASE_URL", &world.database.url())
        .with("CREWLIST_SECRET_KEY", SECRET_KEY)
        .with("HTTPS_PROXY", &format!("http://{}", proxy.local_addr().unwrap()))
        .with("CREWLIST_OIDC_ISSUER", &format!("https://{issuer}"))
        .with("CREWLIST_OIDC_CLIENT_ID", "crewlist")
        .with("CREWLIST_OIDC_CLIENT_SECRET", "hush");
    let server = installation.serve().await;
    let first_line = async {
        let (stream, _) = proxy.accept().await.unwrap();
        BufReader::new(stream).lines().next_line().await.unwrap().unwrap()
    };
    let start = world.http.get(format!("{}/login/oidc", server.url)).send();
    let (asked, _) = tokio::join!(soon("the proxy's first request", first_line), start);
    assert_eq!(asked, format!("CONNECT {issuer} HTTP/1.1"));
}
