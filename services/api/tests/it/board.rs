//! The board over plain HTTP: signing in, what guards it, and notices by mail. What a person does on it
//! is tested in a browser, under `tests/board`.

use std::time::Duration;

use ::board::routes;
use reqwest::{Response, StatusCode};
use testkit::{Mailbox, Member, World, json};

const LEDGER: &str = "/p/acme/ledger";

/// A browser without a script: a cookie, and forms.
struct Browser<'a> {
    world: &'a World,
    cookie: String,
}

impl<'a> Browser<'a> {
    fn new(world: &'a World) -> Self {
        Self { world, cookie: String::new() }
    }

    async fn of(world: &'a World, member: &Member) -> Self {
        let mut browser = Self::new(world);
        browser.post("/login", &[("email", member.email), ("password", member.password)]).await;
        browser
    }

    async fn get(&self, path: &str) -> Response {
        self.world
            .http
            .get(self.world.url(path))
            .header("cookie", &self.cookie)
            .send()
            .await
            .unwrap()
    }

    async fn text(&self, path: &str) -> String {
        self.get(path).await.text().await.unwrap()
    }

    async fn post(&mut self, path: &str, form: &[(&str, &str)]) -> Response {
        let request = self.world.http.post(self.world.url(path)).header("cookie", &self.cookie);
        let response = request.form(form).send().await.unwrap();
        if let Some(cookie) = response.headers().get("set-cookie") {
            self.cookie = cookie.to_str().unwrap().split(';').next().unwrap().to_owned();
        }
        response
    }
}

fn header<'a>(response: &'a Response, name: &str) -> &'a str {
    response.headers().get(name).map_or("", |value| value.to_str().unwrap())
}

fn code(link: &str) -> String {
    link.split_once("code=").unwrap().1.to_owned()
}

#[tokio::test]
async fn signing_in_leads_back_to_the_page_and_never_to_another_site() {
    let world = World::new().await;
    let (mut browser, dana) = (Browser::new(&world), &world.cast.dana);
    let asked = browser.get("/p/acme/ledger/review?whose=everyone").await;
    assert_eq!(
        header(&asked, "location"),
        "/login?next=%2Fp%2Facme%2Fledger%2Freview%3Fwhose%3Deveryone"
    );

    let refused = browser.post("/login", &[("email", dana.email), ("password", "guess")]).await;
    assert_eq!(refused.status(), StatusCode::UNAUTHORIZED);
    let page = refused.text().await.unwrap();
    assert!(page.contains(r#"value="dana@acme.test""#) && !page.contains("guess"), "{page}");

    let form = [("email", "DANA@acme.test"), ("password", dana.password), ("next", LEDGER)];
    assert_eq!(header(&browser.post("/login", &form).await, "location"), LEDGER);
    for next in ["//example.com", "/%5Cexample.com", "https://example.com", "/%09/example.com"] {
        assert_eq!(header(&browser.get(&format!("/login?next={next}")).await, "location"), "/");
    }

    let stolen = Browser { world: &world, cookie: browser.cookie.clone() };
    assert_eq!(stolen.get(LEDGER).await.status(), StatusCode::OK);
    browser.post("/logout", &[]).await;
    assert_eq!(stolen.get(LEDGER).await.status(), StatusCode::SEE_OTHER);
}

#[tokio::test]
async fn making_an_account_on_the_way_to_a_page_leads_on_to_it() {
    let world = World::with().flags(["--signup=open"]).start().await;
    let mut browser = Browser::new(&world);
    let sign_up = "/sign-up?next=%2Fdevice";
    assert!(browser.text("/login?next=/device").await.contains(sign_up));
    let page = browser.text(sign_up).await;
    assert!(page.contains(r#"name="next" value="/device""#), "{page}");
    assert!(page.contains("/login?next=%2Fdevice"), "{page}");

    let (email, password) = (("email", "ada@example.com"), ("password", "a first password"));
    let made =
        browser.post("/sign-up", &[("name", "Ada"), email, password, ("next", "/device")]).await;
    assert_eq!(header(&made, "location"), "/device");
}

#[tokio::test]
async fn on_https_the_cookie_is_bound_to_the_host() {
    let world = World::with().flags(["--public-url=https://crew.example"]).start().await;
    let dana = &world.cast.dana;
    let form = [("email", dana.email), ("password", dana.password)];
    let response = Browser::new(&world).post("/login", &form).await;
    let cookie = header(&response, "set-cookie");
    assert!(cookie.starts_with("__Host-crewlist="), "{cookie}");
    assert!(
        cookie.ends_with("; HttpOnly; SameSite=Lax; Secure; Path=/; Max-Age=2592000"),
        "{cookie}"
    );
}

#[tokio::test]
async fn no_post_is_taken_from_another_origin() {
    let world = World::new().await;
    let dana = Browser::of(&world, &world.cast.dana).await;
    let send = async |method, path: &str, (name, value): (&str, &str)| {
        let request = world.http.request(method, world.url(path)).header("cookie", &dana.cookie);
        request.header(name, value).form(&[("title", "Forged")]).send().await.unwrap()
    };
    let foreign =
        [("origin", "https://example.com"), ("origin", "null"), ("sec-fetch-site", "same-site")];
    for route in routes().iter().filter(|route| route.method != "GET") {
        let path = route.path.replace("{org}", "acme").replace("{project}", "ledger");
        for origin in foreign {
            let page = send(route.method.clone(), &path, origin).await.text().await.unwrap();
            assert!(page.contains("came from another site"), "{path}: {page}");
        }
    }
    let claude = world.agent("claude");
    claude.ok("list", json!({})).await.omits("Forged");
    send(reqwest::Method::POST, "/p/acme/ledger/items", ("origin", &world.url(""))).await;
    claude.ok("list", json!({})).await.says("Forged");
}

#[tokio::test]
async fn bad_input_is_refused_and_is_never_a_fault() {
    let world = World::new().await;
    let key = world.agent("claude").add("Dark theme").await;
    let mut dana = Browser::of(&world, &world.cast.dana).await;
    let names = "title body list section parent name value need remove before after status to text \
                 answer reason accepted id role email org url code from show find who what notes history";
    for value in ["", "\0", "-9223372036854775808", "99999999999999999999", "é:\"%"] {
        let form: Vec<_> = names.split_whitespace().map(|name| (name, value)).collect();
        for route in routes() {
            let path = route.path.replace("{org}", "acme").replace("{project}", "ledger");
            let path = path.replace("{key}", &key).replace("{list}", "backlog");
            if ["/live", "/logout", "/leave", "/delete"].iter().any(|end| path.ends_with(end)) {
                continue;
            }
            let response = match route.method.as_str() {
                "POST" => dana.post(&path, &form).await,
                _ => {
                    let request = world.http.get(world.url(&path)).header("cookie", &dana.cookie);
                    request.query(&form).send().await.unwrap()
                }
            };
            assert!(!response.status().is_server_error(), "{} {path} with {value:?}", route.method);
        }
    }
    let huge = "x".repeat(1 << 20);
    let refused = dana.post("/p/acme/ledger/items", &[("title", &huge)]).await;
    assert_eq!(refused.status(), StatusCode::PAYLOAD_TOO_LARGE);
}

#[tokio::test]
async fn a_fault_is_told_by_an_id_alone() {
    let world = World::new().await;
    let mut dana = Browser::of(&world, &world.cast.dana).await;
    let sabotage = "ALTER TABLE notes ADD CONSTRAINT out_of_order CHECK (false)";
    sqlx::query(sabotage).execute(&mut world.database.connect().await).await.unwrap();

    let failed = dana.post("/p/acme/ledger/items", &[("title", "Dark"), ("body", "A note")]).await;
    assert_eq!(failed.status(), StatusCode::INTERNAL_SERVER_ERROR);
    let page = failed.text().await.unwrap();
    assert!(page.contains("this id: ") && !page.contains("out_of_order"), "{page}");
}

#[tokio::test]
async fn a_long_project_is_shown_in_part_and_says_so() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let task = |n: usize| {
        let needs: Vec<_> = (n % 2 == 1).then(|| format!("t{}", n - 1)).into_iter().collect();
        json!({ "ref": format!("t{n}"), "title": format!("Task {n}"), "needs": needs })
    };
    claude.ok("import", json!({ "items": (0..60).map(task).collect::<Vec<_>>() })).await;
    claude.ok("claim", json!({ "key": claude.add("Last in the list").await })).await;
    claude.ok("view", json!({ "name": "Lanes", "layout": "board" })).await;
    let dana = Browser::of(&world, &world.cast.dana).await;

    let lanes = dana.text("/p/acme/ledger/views/Lanes").await;
    for words in ["Last in the list", ">30</span></h2>", ">1</span></h2>", ">5 more<"] {
        assert!(lanes.contains(words), "{words}: {lanes}");
    }
    let plan = dana.text("/p/acme/ledger/plan").await;
    assert!(plan.contains("/plan?show=72") && !plan.contains("Task 59"), "{plan}");
    let plan = dana.text("/p/acme/ledger/plan?show=72").await;
    assert!(plan.contains("Task 59") && !plan.contains("Show more"), "{plan}");
}

#[tokio::test]
async fn a_list_stays_for_as_long_as_a_view_shows_it() {
    let world = World::new().await;
    let claude = world.agent("claude");
    claude.ok("lists", json!({ "name": "ideas" })).await;
    claude.ok("view", json!({ "name": "Someday", "kind": "ideas" })).await;
    let mut dana = Browser::of(&world, &world.cast.dana).await;

    let remove = [("name", "ideas"), ("remove", "yes")];
    let refused = dana.post("/p/acme/ledger/lists", &remove).await;
    assert_eq!(refused.status(), StatusCode::UNPROCESSABLE_ENTITY);
    assert!(refused.text().await.unwrap().contains("Someday"));
    claude.refused("lists", json!({ "name": "ideas", "remove": true })).await.says("Someday");

    claude.ok("view", json!({ "name": "Someday", "kind": "backlog" })).await;
    let removed = dana.post("/p/acme/ledger/lists", &remove).await;
    assert_eq!(header(&removed, "location"), "/p/acme/ledger/lists/backlog");
}

#[tokio::test]
async fn a_ticked_task_is_followed_when_it_is_moved_and_deleted() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let key = claude.add("Dark theme").await;
    claude.ok("tick", json!({ "key": key })).await;
    claude.ok("lists", json!({ "name": "ideas" })).await;
    let mut dana = Browser::of(&world, &world.cast.dana).await;

    let item = format!("{LEDGER}/items/{key}");
    dana.post(&format!("{item}/move"), &[("list", "I")]).await;
    assert!(dana.text(&item).await.contains("<title>Ideas · "));
    dana.post(&format!("{item}/delete"), &[]).await;
    let review = dana.text("/p/acme/ledger/review").await;
    assert!(review.contains("Dark theme") && review.contains("Deleted since"), "{review}");
}

#[tokio::test]
async fn a_priority_that_is_spelled_out_as_normal_gets_no_column_of_its_own() {
    let world = World::new().await;
    let claude = world.agent("claude");
    claude.ok("add", json!({ "title": "Dark theme", "fields": { "prio": "Normal" } })).await;
    claude.ok("view", json!({ "name": "Lanes", "layout": "board", "group_by": "prio" })).await;
    let dana = Browser::of(&world, &world.cast.dana).await;
    let lanes = dana.text("/p/acme/ledger/views/Lanes").await;
    assert_eq!(lanes.matches(r#"id="lane-Normal""#).count(), 1, "{lanes}");
}

#[tokio::test]
async fn a_stream_ends_when_its_person_is_removed() {
    let world = World::new().await;
    let mut stream = Browser::of(&world, &world.cast.sam).await.get("/p/acme/ledger/live").await;
    assert_eq!(stream.chunk().await.unwrap().unwrap(), "data: 0\n\n");
    world.agent("claude").add("Dark theme").await;
    assert_eq!(stream.chunk().await.unwrap().unwrap(), "data: 1\n\n");

    let mut dana = Browser::of(&world, &world.cast.dana).await;
    let members = dana.text("/o/acme/members").await;
    let id = members.split("id=\"member-").nth(2).unwrap().split('"').next().unwrap();
    dana.post("/o/acme/members/remove", &[("id", id)]).await;
    assert_eq!(testkit::soon("the stream's end", stream.chunk()).await.unwrap(), None);
}

#[tokio::test]
async fn sign_up_and_reset_go_by_mail() {
    let mut mailbox = Mailbox::start().await;
    let world = World::with().flags(mailbox.flags()).flags(["--signup=open"]).start().await;
    let mut browser = Browser::new(&world);
    let email = ("email", "ada@example.com");
    browser.post("/sign-up", &[email]).await;
    let link = code(mailbox.letter().await.link());
    assert!(browser.text(&format!("/sign-up?code={link}")).await.contains(email.1));
    let account = [("code", &*link), email, ("name", "Ada"), ("password", "a first password")];
    browser.post("/sign-up", &account).await;
    assert!(browser.text("/").await.contains("Start your first project"));

    let mut other = Browser::new(&world);
    other.post("/forgot", &[email]).await;
    let link = code(mailbox.letter().await.link());
    let short = other.post("/reset", &[("code", &link), ("password", "short")]).await;
    assert!(short.text().await.unwrap().contains("A password needs"));
    other.post("/reset", &[("code", &link), ("password", "a second password")]).await;
    assert_eq!(other.get("/").await.status(), StatusCode::OK);
    assert_eq!(browser.get("/").await.status(), StatusCode::SEE_OTHER);
    assert_eq!(other.get(&format!("/reset?code={link}")).await.status(), StatusCode::GONE);
}

#[tokio::test]
async fn one_mail_tells_of_what_has_waited_five_minutes() {
    let mut mailbox = Mailbox::start().await;
    let mut world = World::with().flags(mailbox.flags()).start().await;
    let mut dana = Browser::of(&world, &world.cast.dana).await;
    dana.post("/settings/verify", &[]).await;
    dana.post("/verify", &[("code", &code(mailbox.letter().await.link()))]).await;
    let claude = world.agent("claude");
    let ask = async |title: &str, kind: &str| {
        claude.ok("add", json!({ "title": title, "kind": kind })).await.key()
    };
    ask("Asked before she wanted mail?", "question").await;
    dana.post("/settings/notices/mail", &[]).await;

    let answered = ask("Answered in time?", "question").await;
    let waits = ask("Which database?", "question").await;
    ask("Buy the domain", "request").await;
    dana.post(&format!("{LEDGER}/items/{answered}/answer"), &[("answer", "Yes")]).await;
    crate::notices::settled(&world).await;
    assert!(mailbox.is_empty());
    world.advance(Duration::from_secs(301)).await;
    let letter = mailbox.letter().await;
    assert_eq!(letter.to, "dana@acme.test");
    for words in
        ["Question: Which database?", "Request: Buy the domain", &format!("/answer/{waits}")]
    {
        assert!(letter.text.contains(words), "{}", letter.text);
    }
    assert!(!letter.text.contains("Answered in time") && !letter.text.contains("Asked before"));

    // This one falls due while the only node has no mail settings, and looks for jobs twice.
    ask("Which font?", "question").await;
    crate::notices::settled(&world).await;
    world.nodes[0].drain().await;
    let mut mute = world.plain_node().await;
    mute.services().db.advance_clock(Duration::from_secs(301)).await.unwrap();
    tokio::time::sleep(Duration::from_millis(2_500)).await;
    mute.drain().await;
    world.replace(0).await;
    world.advance(Duration::from_secs(60)).await;
    let letter = mailbox.letter().await;
    assert!(letter.text.contains("Which font?") && !letter.text.contains("Which database?"));
}

#[tokio::test]
async fn many_agents_come_a_page_at_a_time_and_each_can_be_found() {
    let world = World::new().await;
    for number in 0..32 {
        world.agent(&format!("worker{number:02}")).ok("news", json!({})).await;
    }
    let busy = world.agent("worker99");
    for number in 0..11 {
        busy.ok("claim", json!({ "key": busy.add(&format!("Task {number}")).await })).await;
    }
    let dana = Browser::of(&world, &world.cast.dana).await;
    for (query, cards, claims, words) in [
        ("", 30, 10, "All 11 that it holds"),
        ("?from=30", 3, 0, "31 to 33 of 33"),
        ("?from=3000", 3, 0, "worker31"),
        ("?find=WORKER99", 1, 11, "worker99"),
        ("?find=task+7", 1, 11, "worker99"),
        ("?find=%3Cb%3E", 0, 0, "value=\"&lt;b&gt;\""),
    ] {
        let page = dana.text(&format!("{LEDGER}/agents{query}")).await;
        let shown = (page.matches("<article").count(), page.matches("Free claim").count());
        assert!(shown == (cards, claims) && page.contains(words), "{query}: {shown:?}\n{page}");
    }
    world.agent("newest").ok("news", json!({})).await;
    let home = dana.text("/").await;
    assert!(home.contains("worker99") && !home.contains("newest"), "{home}");
    assert!(home.contains("33 idle agents"), "{home}");
}
