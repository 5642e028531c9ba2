//! What one session learned, or a person said, reaches the next.

mod decisions;
mod findings;
mod gate;
mod instructions;
mod news;
mod notes;
mod reopening;
mod taking_over;
mod upgrade;

use testkit::{Agent, Answer, Member, Script, Value, World, json};

/// Dana on the board of `acme/ledger`.
pub struct Board(Script);

impl Board {
    pub async fn of(world: &World) -> Self {
        Self::as_member(world, &world.cast.dana).await
    }

    pub async fn as_member(world: &World, member: &Member) -> Self {
        let accounts = world.accounts();
        let login = world.login(member).await;
        let cookie = format!("{}={}", accounts.login_cookie(), login.cookie.expose());
        Self(world.script("").with("cookie", &cookie))
    }

    pub async fn page(&self, path: &str) -> String {
        self.0.get(&format!("/p/acme/ledger{path}")).await.ok().as_str().unwrap().to_owned()
    }

    /// Also if it is JSON.
    pub async fn page_text(&self, path: &str) -> String {
        self.0
            .request("GET", &format!("/p/acme/ledger{path}"))
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap()
    }

    pub async fn send(&self, path: &str, form: &[(&str, &str)]) -> Answer {
        let request = self.0.request("POST", &format!("/p/acme/ledger{path}"));
        Answer::to(request.header("accept", "application/json").form(form)).await
    }

    /// As the board's script does, at an address outside the project.
    pub async fn tell(&self, method: &str, path: &str, form: &impl serde::Serialize) -> Answer {
        Answer::to(self.0.request(method, path).header("accept", "application/json").form(form))
            .await
    }

    pub async fn post(&self, path: &str, form: &[(&str, &str)]) {
        self.send(path, form).await.ok();
    }

    /// Posts a form that has to ask first. Gives the question, and the token that agrees to it.
    pub async fn asked(&self, path: &str, form: &[(&str, &str)]) -> (String, String) {
        let problem = self.send(path, form).await.body["problem"].take();
        let last = problem["choices"].as_array().expect("a question").last().unwrap();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        (text(&problem["message"]), text(&last["values"][0][1]))
    }

    /// Gives the question that was agreed to.
    pub async fn confirm(&self, path: &str, form: &[(&str, &str)]) -> String {
        let (question, token) = self.asked(path, form).await;
        self.post(path, &[form, &[("sure", &token)]].concat()).await;
        question
    }

    pub async fn import(&self, project: &str, export: impl ToString) {
        let part = |name, value: &str| {
            format!("--cut\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n")
        };
        let body = part("text", &export.to_string()) + &part("confirm", "1") + "--cut--\r\n";
        let request = self.0.request("POST", &format!("/p/{project}/import")).body(body);
        let request = request.header("content-type", "multipart/form-data; boundary=cut");
        Answer::to(request.header("accept", "application/json")).await.ok();
    }

    pub async fn note(&self, key: &str, body: &str) {
        self.post(&format!("/items/{key}/notes"), &[("body", body)]).await;
    }
}

/// An agent, and the program that reports for the same session.
pub struct Watched {
    pub agent: Agent,
    program: Script,
}

impl Watched {
    pub fn new(world: &World, name: &str) -> Self {
        let program = world.script(&world.cast.dana.token);
        Self {
            agent: world.agent(name).with_header("crewlist-session", name),
            program: program.with("crewlist-session", name).with("crewlist-agent", name),
        }
    }

    /// Gives the text for the agent, if there is any.
    pub async fn report(&self, batch: Value) -> String {
        let receipt = self.program.post("reports", batch).await.ok();
        receipt["text"].as_str().unwrap_or_default().to_owned()
    }

    pub async fn is_on(&self, branch: &str) {
        let place =
            json!({ "checkout": "ledger", "checkout_id": "a", "clone_id": "a", "branch": branch });
        self.report(json!({ "place": place })).await;
    }

    /// Reports a run of the tests, which has `passed` or `failed`.
    pub async fn tests(&self, world: &World, outcome: &str) {
        let (at, checks) = (
            world.db().now().await.unwrap(),
            json!([{ "command": "cargo test", "kind": "test", "outcome": outcome }]),
        );
        let run = json!({ "id": at, "at": at, "seen": { "type": "run", "checks": checks } });
        self.report(json!({ "watching": true, "reports": [run] })).await;
    }

    pub async fn end(&self) {
        self.report(json!({ "ended": true })).await;
    }
}

pub async fn item(world: &World, key: &str) -> Value {
    world.script(&world.cast.dana.read_token).get(&format!("items/{key}")).await.ok()
}

#[track_caller]
pub fn has(text: &str, words: &str) {
    assert!(text.contains(words), "expected {words:?} in:\n{text}");
}

#[track_caller]
pub fn lacks(text: &str, words: &str) {
    assert!(!text.contains(words), "did not expect {words:?} in:\n{text}");
}
