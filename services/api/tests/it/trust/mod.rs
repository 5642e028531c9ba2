//! What an organisation relies on: how people get in, what reaches a project, and its records.
//! Passkeys and real providers are in `tests/board`, since they take a browser.

mod factors;
mod figures;
mod integrations;
mod leaving;
mod offboarding;
mod reach;
mod rules;
mod sso;

use std::{collections::BTreeMap, sync::Mutex, time::Duration};

use reqwest::RequestBuilder;
use testkit::{Mailbox, Member, Value, World};

const MINUTE: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(24 * 3600);

/// Keeps cookies, and follows no redirect by itself.
struct Browser<'w> {
    world: &'w World,
    cookies: Mutex<BTreeMap<String, String>>,
}

#[derive(Debug)]
struct Page {
    status: u16,
    location: String,
    text: String,
}

impl Page {
    #[track_caller]
    fn says(&self, status: u16, words: &str) {
        assert!(
            self.status == status && self.text.contains(words),
            "expected {status} with {words:?}: {self:?}"
        );
    }

    #[track_caller]
    fn leads_to(&self, start: &str) {
        assert!(self.location.starts_with(start), "expected to go to {start}: {self:?}");
    }

    /// The first snippet to copy.
    #[track_caller]
    fn snippet(&self) -> String {
        let reply = serde_json::from_str::<Value>(&self.text).unwrap_or_default();
        let html = reply["reveal"].as_str().unwrap_or(&self.text);
        let (_, rest) =
            html.split_once("<pre><code>").unwrap_or_else(|| panic!("no snippet: {self:?}"));
        rest.split_once('<').unwrap().0.to_owned()
    }
}

impl<'w> Browser<'w> {
    fn new(world: &'w World) -> Self {
        Self { world, cookies: Mutex::default() }
    }

    async fn of(world: &'w World, member: &Member) -> Self {
        let browser = Self::new(world);
        assert_eq!(browser.sign_in(member).await.status, 303);
        browser
    }

    async fn sign_in(&self, member: &Member) -> Page {
        self.submit("/login", &[("email", member.email), ("password", member.password)]).await
    }

    async fn get(&self, address: &str) -> Page {
        let url =
            if address.starts_with('/') { self.world.url(address) } else { address.to_owned() };
        self.send(self.world.http.get(url)).await
    }

    /// As a plain form does.
    async fn submit(&self, path: &str, form: &[(&str, &str)]) -> Page {
        self.send(self.world.http.post(self.world.url(path)).form(form)).await
    }

    /// As the board's script does.
    async fn post(&self, path: &str, form: &[(&str, &str)]) -> Page {
        self.send(
            self.world
                .http
                .post(self.world.url(path))
                .header("accept", "application/json")
                .form(form),
        )
        .await
    }

    async fn graphql(&self, query: &str) -> Value {
        let request = self
            .world
            .http
            .post(self.world.url("/graphql"))
            .json(&testkit::json!({ "query": query }));
        serde_json::from_str(&self.send(request).await.text).unwrap()
    }

    async fn is_signed_in(&self) -> bool {
        self.get("/settings").await.status == 200
    }

    async fn send(&self, request: RequestBuilder) -> Page {
        let cookies = Vec::from_iter(
            self.cookies.lock().unwrap().iter().map(|(name, value)| format!("{name}={value}")),
        );
        let response = request.header("cookie", cookies.join("; ")).send().await.unwrap();
        for set in response.headers().get_all("set-cookie") {
            let (name, value) =
                set.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.lock().unwrap().insert(name.to_owned(), value.to_owned());
        }
        let location = response.headers().get("location").map(|to| to.to_str().unwrap().to_owned());
        Page {
            status: response.status().as_u16(),
            location: location.unwrap_or_default(),
            text: response.text().await.unwrap(),
        }
    }

    /// Sets up an authenticator app, and gives it with the recovery codes.
    async fn add_app(&self) -> (App, Vec<String>) {
        self.post("/settings/security/app", &[]).await.says(200, "");
        let key = self.get("/settings/security").await.snippet();
        let secret = totp_rs::Secret::try_from_base32(key).unwrap();
        let app = App(totp_rs::Builder::new().with_secret(secret).build().unwrap());
        let added = self
            .post("/settings/security/app/confirm", &[("factor", &app.next_code(self.world).await)])
            .await;
        (app, added.snippet().lines().map(str::to_owned).collect())
    }

    /// By the link that comes in the next mail about a reset.
    async fn reset(&self, mailbox: &mut Mailbox, member: &Member) -> Page {
        self.submit("/forgot", &[("email", member.email)]).await;
        let code = loop {
            if let Some((_, rest)) = mailbox.letter().await.text.split_once("/reset?code=") {
                break rest.split_whitespace().next().unwrap().to_owned();
            }
        };
        self.submit("/reset", &[("code", &code), ("password", member.password)]).await
    }

    async fn second_step(&self, code: &str) -> Page {
        self.submit("/login/second-step", &[("factor", code)]).await
    }
}

struct App(totp_rs::Totp);

impl App {
    /// Waits for a code that has not been shown before.
    async fn next_code(&self, world: &World) -> String {
        world.advance(MINUTE / 2).await;
        self.0.generate(world.db().now().await.unwrap().timestamp().cast_unsigned()).to_string()
    }
}
