//! An OAuth client, and the browser of the person who approves it.

use std::collections::HashMap;

use reqwest::{Response, StatusCode, Url};
use testkit::{Agent, Member, Value, World, json};

pub const CALLBACK: &str = "https://app.example/callback";

/// The pair from RFC 7636, appendix B.
pub const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

pub type Pairs<'a> = &'a [(&'a str, &'a str)];

pub const ALLOW: Pairs = &[("decision", "allow"), ("reach", "all")];

pub struct Answer {
    pub status: StatusCode,
    pub body: Value,
}

impl Answer {
    pub async fn of(response: Response) -> Self {
        Self { status: response.status(), body: response.json().await.unwrap_or_default() }
    }

    #[track_caller]
    pub fn text(&self, field: &str) -> &str {
        self.body[field].as_str().unwrap_or_else(|| panic!("no {field} in {}", self.body))
    }

    #[track_caller]
    pub fn is_error(&self, status: u16, error: &str) {
        assert_eq!((self.status.as_u16(), self.text("error")), (status, error), "{}", self.body);
    }
}

pub struct Browser<'w> {
    world: &'w World,
    pub cookie: String,
}

impl<'w> Browser<'w> {
    pub fn stranger(world: &'w World) -> Self {
        Self { world, cookie: String::new() }
    }

    pub async fn of(world: &'w World, member: &Member) -> Self {
        let login = world.login(member).await;
        Self { world, cookie: format!("crewlist={}", login.cookie.expose()) }
    }

    pub async fn get(&self, path: &str) -> Response {
        let request = self.world.http.get(self.world.url(path));
        request.header("cookie", &self.cookie).send().await.unwrap()
    }

    pub async fn post(&self, path: &str, form: Pairs<'_>) -> Response {
        let request = self.world.http.post(self.world.url(path)).form(form);
        request.header("cookie", &self.cookie).send().await.unwrap()
    }

    pub async fn page(&self, path: &str) -> String {
        self.get(path).await.text().await.unwrap()
    }
}

#[track_caller]
pub fn location(response: &Response) -> &str {
    assert_eq!(response.status(), StatusCode::SEE_OTHER);
    response.headers()["location"].to_str().unwrap()
}

/// The query of the address that a response redirects to.
#[track_caller]
pub fn sent_back(response: &Response) -> HashMap<String, String> {
    Url::parse(location(response)).unwrap().query_pairs().into_owned().collect()
}

pub async fn register(world: &World, metadata: Value) -> Answer {
    let request = world.http.post(world.url("/oauth/register")).json(&metadata);
    Answer::of(request.send().await.unwrap()).await
}

pub struct App<'w> {
    pub world: &'w World,
    pub id: String,
}

impl<'w> App<'w> {
    pub async fn new(world: &'w World) -> Self {
        Self::with(world, json!({ "client_name": "Planner", "redirect_uris": [CALLBACK] })).await
    }

    pub async fn with(world: &'w World, metadata: Value) -> Self {
        Self { world, id: register(world, metadata).await.text("client_id").to_owned() }
    }

    /// The path of a good authorisation request, but for `changes`.
    pub fn request(&self, changes: Pairs) -> String {
        let mut query = HashMap::from([
            ("response_type", "code"),
            ("client_id", &self.id),
            ("redirect_uri", CALLBACK),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
            ("state", "a b&c"),
        ]);
        query.extend(changes.iter().copied());
        let url = Url::parse_with_params("http://host", query).unwrap();
        format!("/oauth/authorize?{}", url.query().unwrap())
    }

    pub async fn code(&self, browser: &Browser<'_>, changes: Pairs<'_>, form: Pairs<'_>) -> String {
        sent_back(&browser.post(&self.request(changes), form).await)["code"].clone()
    }

    /// Posts a form to an endpoint, with this app's id unless the form has one.
    pub async fn send(&self, node: usize, endpoint: &str, form: Pairs<'_>) -> Answer {
        let mut fields = HashMap::from([("client_id", self.id.as_str())]);
        fields.extend(form.iter().copied());
        let url = format!("{}/oauth/{endpoint}", self.world.nodes[node].url());
        Answer::of(self.world.http.post(url).form(&fields).send().await.unwrap()).await
    }

    pub async fn redeem(&self, node: usize, code: &str, changes: Pairs<'_>) -> Answer {
        let form =
            [("grant_type", "authorization_code"), ("code", code), ("code_verifier", VERIFIER)];
        self.send(node, "token", &[&form, changes].concat()).await
    }

    pub async fn refresh(&self, node: usize, tokens: &Answer) -> Answer {
        let form =
            [("grant_type", "refresh_token"), ("refresh_token", tokens.text("refresh_token"))];
        self.send(node, "token", &form).await
    }

    pub async fn connect(&self, member: &Member, changes: Pairs<'_>, form: Pairs<'_>) -> Answer {
        let browser = Browser::of(self.world, member).await;
        self.redeem(0, &self.code(&browser, changes, form).await, &[]).await
    }
}

/// An agent in `acme/ledger`, on the last node.
pub fn agent(world: &World, tokens: &Answer) -> Agent {
    world.agent_on(world.nodes.len() - 1, "planner").with_token(tokens.text("access_token"))
}

pub async fn works(world: &World, tokens: &Answer) -> bool {
    match agent(world, tokens).at("/mcp").try_call("projects", json!({})).await {
        Ok(reply) => !reply.is_error,
        Err(failure) => {
            assert_eq!(failure.status(), Some(StatusCode::UNAUTHORIZED), "{failure:?}");
            false
        }
    }
}
