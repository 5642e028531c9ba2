//! An org's own provider, where that says whatever a test tells it to.

use testkit::{Dns, Mailbox, Member, Script, Value, World, json};

use super::{Browser, DAY, MINUTE, Page};
use crate::{
    accounts::provider::Provider,
    admin_api::{acme, id_of, mutate, refusal, text},
};

struct Site {
    world: World,
    dns: Dns,
    provider: Provider,
}

impl Site {
    /// `acme` has proved acme.test, and has the provider.
    async fn start() -> Self {
        Self::with(&[]).await
    }

    async fn with(flags: &[String]) -> Self {
        let (dns, provider) = (Dns::reserve(), Provider::start().await);
        let flags = [flags, &["--allow-private-urls".into(), dns.flag()]].concat();
        let mut site = Self { world: World::with().flags(flags).start().await, dns, provider };
        let record = add_domain(&site.dana(), "acme").await;
        site.dns.serve(&[record]).await;
        mutate(&site.dana(), &prove("acme")).await;
        mutate(&site.dana(), &set_provider(&site.provider.url, true)).await;
        site
    }

    fn dana(&self) -> Script {
        self.world.script(&self.world.cast.dana.admin_token)
    }

    async fn come_back(&self, browser: &Browser<'_>, set_out: Page, claims: Value) -> Page {
        self.provider.says(claims);
        browser.get(&browser.get(&set_out.location).await.location).await
    }

    async fn sign_in(&self, subject: &str, email: &str) -> (Browser<'_>, Page) {
        let browser = Browser::new(&self.world);
        let page =
            self.come_back(&browser, browser.get("/sso/acme").await, claims(subject, email)).await;
        (browser, page)
    }

    /// Signs in by password, and goes through the provider.
    async fn link(&self, member: &Member) -> Browser<'_> {
        let browser = Browser::of(&self.world, member).await;
        let set_out = browser.submit("/sso/acme", &[]).await;
        self.come_back(&browser, set_out, claims(member.name, member.email)).await.leads_to("/");
        browser
    }
}

fn claims(subject: &str, email: &str) -> Value {
    json!({ "sub": subject, "email": email, "email_verified": true })
}

async fn add_domain(owner: &Script, org: &str) -> (String, String) {
    let added = mutate(
        owner,
        &format!(r#"addDomain(org: "{org}", name: "ACME.test") {{ recordName recordValue }}"#),
    )
    .await;
    (text(&added["recordName"]), text(&added["recordValue"]))
}

fn prove(org: &str) -> String {
    format!(r#"proveDomain(org: "{org}", name: "acme.test") {{ provedAt }}"#)
}

fn set_provider(issuer: &str, joins: bool) -> String {
    format!(
        r#"setSsoProvider(org: "acme", issuer: "{issuer}", clientId: "crewlist", clientSecret: "hush", joins: {joins}) {{ signInUrl }}"#
    )
}

#[tokio::test]
async fn a_domain_is_one_orgs_until_its_record_is_gone() {
    let mut site = Site::start().await;
    let noor = site.world.script(&site.world.cast.noor.admin_token);
    let (acmes, theirs) =
        (add_domain(&site.dana(), "acme").await, add_domain(&noor, "globex").await);
    assert_eq!(refusal(&noor, &prove("globex")).await, "INVALID");
    site.dns.serve(&[acmes, theirs.clone()]).await;
    assert_eq!(refusal(&noor, &prove("globex")).await, "NAME_TAKEN");
    site.sign_in("1", "ines@acme.test").await.1.leads_to("/");

    site.dns.serve(&[theirs]).await;
    mutate(&noor, &prove("globex")).await;
    assert!(
        acme(&site.dana(), "sso { domains { provedAt } }").await["domains"][0]["provedAt"]
            .is_null()
    );
    site.sign_in("1", "ines@acme.test").await.1.says(403, "has not proved acme.test");
}

#[tokio::test]
async fn a_first_sign_in_joins_once_and_only_with_a_verified_address_of_the_domain() {
    let site = Site::start().await;
    for email in ["ines@other.test", "ines@sub.acme.test", "ines@notacme.test"] {
        site.sign_in("1", email).await.1.says(403, "has not proved");
    }
    let browser = Browser::new(&site.world);
    let set_out = browser.submit("/sso", &[("email", "Ines@Acme.test")]).await;
    let unverified = json!({ "sub": "1", "email": "ines@acme.test", "email_verified": false });
    site.come_back(&browser, set_out, unverified).await.says(403, "is not verified");

    let (ines, _) = site.sign_in("1", "ines@acme.test").await;
    let me =
        ines.graphql("{ viewer { id organizations { nodes { slug viewerRole } } } }").await["data"]
            ["viewer"]
            .take();
    assert_eq!(me["organizations"]["nodes"], json!([{ "slug": "acme", "viewerRole": "MEMBER" }]));
    // Whoever gets her address later is somebody else.
    site.sign_in("2", "ines@acme.test").await.1.says(422, "no provider can claim");

    mutate(&site.dana(), &format!(r#"removeMember(org: "acme", member: {})"#, me["id"])).await;
    assert!(!ines.is_signed_in().await);
    site.sign_in("1", "ines@acme.test").await.1.says(403, "is not a member of acme");
    mutate(&site.dana(), &set_provider(&site.provider.url, false)).await;
    site.sign_in("3", "omar@acme.test").await.1.says(403, "is not a member of acme");
    for (subject, email) in [("1", "ines@acme.test"), ("3", "omar@acme.test")] {
        mutate(&site.dana(), &format!(r#"inviteMember(org: "acme", email: "{email}", projects: [{{ project: "web" }}]) {{ id }}"#)).await;
        site.sign_in(subject, email).await.1.leads_to("/p/acme/web");
    }
}

#[tokio::test]
async fn its_login_opens_its_org_and_nothing_else_of_the_account() {
    let site = Site::start().await;
    let (world, dana) = (&site.world, &site.world.cast.dana);
    let new = accounts::NewUser {
        email: dana.email,
        name: "Dana",
        org: "globex",
        role: accounts::OrgRole::Admin,
        password_hash: None,
    };
    world.accounts().add_user(new).await.unwrap();
    let (stranger, refused) = site.sign_in("Dana", dana.email).await;
    refused.says(422, "no provider can claim");
    stranger.sign_in(dana).await.leads_to("/sso/acme");
    let own = site.link(dana).await;
    assert_eq!(own.get("/p/globex/vault").await.status, 200);

    let (confined, _) = site.sign_in("Dana", dana.email).await;
    assert_eq!(confined.get("/p/acme/ledger").await.status, 200);
    for path in ["/p/globex/vault", "/o/globex/members"] {
        assert_eq!(confined.get(path).await.status, 404);
    }
    for path in ["/", "/settings", "/settings/tokens", "/settings/security", "/settings/notices"] {
        assert!(!confined.get(path).await.text.to_lowercase().contains("globex"), "{path}");
    }
    let forms: [(&str, &[(&str, &str)]); 8] = [
        ("/settings/password", &[("current", dana.password), ("password", "the provider's own")]),
        ("/settings/name", &[("name", "Mallory")]),
        ("/settings/address", &[("email", "m@acme.test")]),
        ("/settings/security/app", &[]),
        ("/settings/calendar", &[]),
        ("/settings/delete", &[("confirm", dana.email)]),
        ("/orgs", &[("name", "More")]),
        ("/sso/acme", &[]),
    ];
    for (path, form) in forms {
        confined.post(path, form).await.says(403, "opens only that organisation");
    }
    assert!(
        confined.graphql("{ organizations { nodes { slug } } }").await["data"]["organizations"]
            .is_null()
    );
    confined.post("/settings/security/logins/end", &[]).await.says(200, "0 browsers");

    let token =
        confined.post("/settings/tokens", &[("name", "All"), ("scope", "admin")]).await.snippet();
    let planner = crate::oauth::app::App::new(world).await;
    let allowed = confined.submit(&planner.request(&[]), crate::oauth::app::ALLOW).await;
    let code = reqwest::Url::parse(&allowed.location)
        .unwrap()
        .query_pairs()
        .find(|(name, _)| name == "code")
        .unwrap()
        .1
        .into_owned();
    for bearer in [token.as_str(), planner.redeem(0, &code, &[]).await.text("access_token")] {
        let reached = [
            world.script(bearer).get("items").await,
            world.script(bearer).get("/api/v1/projects/globex/vault/items").await,
        ];
        assert_eq!(reached.map(|it| it.status.to_string()), ["200", "404"]);
    }

    confined.get("/settings/connections").await.says(200, "Revoke");
    for (browser, topic) in [(&own, "of-all-her-orgs"), (&confined, "of-acme-alone")] {
        browser
            .post(
                "/settings/notices/ntfy",
                &[("server", "https://ntfy.example"), ("topic", topic), ("token", "tk_own")],
            )
            .await
            .says(200, "Added");
    }
    let channels = confined.get("/settings/notices").await.text;
    assert!(channels.contains("of-acme-alone") && !channels.contains("of-all-her-orgs"));

    mutate(&site.dana(), r#"removeSsoProvider(org: "acme")"#).await;
    assert!(!confined.is_signed_in().await && own.is_signed_in().await);
}

#[tokio::test]
async fn when_it_is_required_only_owners_get_in_without() {
    let site = Site::start().await;
    let (world, require) =
        (&site.world, r#"setOrganizationRules(org: "acme", requireSso: true) { requireSso }"#);
    assert_eq!(refusal(&site.dana(), require).await, "INVALID");
    site.link(&world.cast.dana).await;
    let sam = site.link(&world.cast.sam).await;
    assert_eq!(refusal(&world.script(&world.cast.sam.admin_token), require).await, "FORBIDDEN");
    mutate(&site.dana(), require).await;

    assert_eq!(Browser::of(world, &world.cast.dana).await.get("/p/acme/ledger").await.status, 200);
    Browser::of(world, &world.cast.sam)
        .await
        .get("/p/acme/ledger/review")
        .await
        .leads_to("/sso/acme?next=%2Fp%2Facme%2Fledger%2Freview");
    // A fresh sign-in in the same browser keeps the provider's word.
    world.advance(11 * MINUTE).await;
    sam.sign_in(&world.cast.sam).await;
    assert_eq!(sam.get("/p/acme/ledger").await.status, 200);

    let (dana, guest) = (Browser::of(world, &world.cast.dana).await, Browser::new(world));
    dana.post("/o/acme/invitations", &[("email", "lee@other.test"), ("role", "member")])
        .await
        .says(200, "none of your proved domains");
    let link = dana
        .post("/o/acme/invitations", &[("email", "lee@acme.test"), ("role", "member")])
        .await
        .snippet();
    guest.get(&link).await.says(200, "Join with single sign-on");

    let other = Provider::start().await;
    for change in [
        r#"removeSsoProvider(org: "acme")"#,
        r#"removeDomain(org: "acme", name: "acme.test")"#,
        &set_provider(&other.url, true),
    ] {
        assert_eq!(refusal(&site.dana(), change).await, "INVALID", "{change}");
    }
    let kim = Browser::of(world, &world.cast.kim).await;
    let set_out = kim.submit("/sso/acme", &[]).await;
    site.come_back(&kim, set_out, claims("Sam", world.cast.sam.email))
        .await
        .says(422, "another account");
}

#[tokio::test]
async fn a_member_who_was_removed_before_the_provider_knew_them_does_not_join_by_it() {
    let site = Site::start().await;
    let kim = &site.world.cast.kim;
    let id = id_of(&site.world, &kim.admin_token).await;
    mutate(&site.dana(), &format!(r#"removeMember(org: "acme", member: "{id}")"#)).await;
    let browser = Browser::of(&site.world, kim).await;
    for email in [kim.email, "alias@acme.test"] {
        let set_out = browser.submit("/sso/acme", &[]).await;
        site.come_back(&browser, set_out, claims("Kim", email)).await.says(403, "is not a member");
    }
    assert_eq!(browser.post("/settings/delete", &[("confirm", kim.email)]).await.status, 200);
    site.sign_in("Kim", kim.email).await.1.says(403, "is not a member");
}

#[tokio::test]
async fn an_identity_under_another_address_takes_a_fresh_sign_in_and_goes_with_a_reset() {
    let mut mailbox = Mailbox::start().await;
    let site = Site::with(&mailbox.flags()).await;
    let (world, dana) = (&site.world, &site.world.cast.dana);
    let browser = Browser::of(world, dana).await;
    let tie = async || {
        site.come_back(
            &browser,
            browser.submit("/sso/acme", &[]).await,
            claims("M", "mal@acme.test"),
        )
        .await
    };
    world.advance(11 * MINUTE).await;
    tie().await.says(403, "last ten minutes");
    browser.sign_in(dana).await;
    tie().await.leads_to("/");
    assert!(mailbox.letter().await.text.contains("mal@acme.test signs in to acme as you"));
    assert_eq!(site.sign_in("M", "mal@acme.test").await.0.get("/p/acme/ledger").await.status, 200);

    browser.reset(&mut mailbox, dana).await;
    assert_eq!(site.sign_in("M", "mal@acme.test").await.0.get("/p/acme/ledger").await.status, 404);
}

#[tokio::test]
async fn a_password_alone_does_not_make_a_factor_for_someone_who_relies_on_the_provider() {
    let site = Site::start().await;
    let (world, sam) = (&site.world, &site.world.cast.sam);
    site.link(sam).await;
    let dana = site.link(&world.cast.dana).await;
    dana.post("/o/acme/rules", &[("second_factor", "yes")])
        .await
        .says(422, "when the provider is down");
    dana.add_app().await;
    dana.post("/o/acme/rules", &[("second_factor", "yes")]).await.says(200, "Saved");
    let thief = Browser::of(world, sam).await;
    thief.get("/p/acme/ledger").await.leads_to("/sso/acme");
    thief.add_app().await;
    assert_eq!(site.sign_in("Sam", sam.email).await.0.get("/p/acme/ledger").await.status, 200);
    thief.get("/p/acme/ledger").await.leads_to("/settings/security");

    let pass =
        async |claims| site.come_back(&thief, thief.submit("/sso/acme", &[]).await, claims).await;
    pass(claims("M", "mal@acme.test")).await.says(403, "does not show who you are");
    pass(claims("Sam", sam.email)).await.leads_to("/");
    let people = acme(&site.dana(), "signIns { nodes { doubtedAt } }").await;
    assert_eq!(people["nodes"][1], json!({ "doubtedAt": null }));
    assert!(people["nodes"].as_array().unwrap().iter().all(|it| it["doubtedAt"].is_null()));
}

#[tokio::test]
async fn signing_in_again_does_not_make_the_providers_word_last() {
    let site = Site::start().await;
    let sam = site.link(&site.world.cast.sam).await;
    site.world.advance(29 * DAY).await;
    sam.sign_in(&site.world.cast.sam).await;
    site.world.advance(2 * DAY).await;
    assert!(!sam.is_signed_in().await);
}

#[tokio::test]
async fn a_provider_is_asked_only_at_a_public_address() {
    let (world, provider) = (World::new().await, Provider::start().await);
    let answer = world
        .script(&world.cast.dana.admin_token)
        .graphql(&format!("mutation {{ {} }}", set_provider(&provider.url, true)))
        .await;
    assert!(
        answer.body["errors"][0]["message"].as_str().unwrap().contains("private address"),
        "{}",
        answer.body
    );
}
