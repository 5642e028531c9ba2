//! Messages between people and agents, and what a person is told of the time they were away.

mod catching_up;
mod messages;

use testkit::{Answer, Member, Script, World};

const LEDGER: &str = "/p/acme/ledger";

/// A signed-in person. An address that is not `/` or under `/settings` is under `acme/ledger`.
struct Board(Script);

impl Board {
    async fn of(world: &World, member: &Member) -> Self {
        let accounts = world.accounts();
        let login = world.login(member).await;
        let cookie = format!("{}={}", accounts.login_cookie(), login.cookie.expose());
        Self(world.script("").with("cookie", &cookie))
    }

    fn address(path: &str) -> String {
        let is_outside = path == "/" || path.starts_with("/settings");
        if is_outside { path.to_owned() } else { format!("{LEDGER}{path}") }
    }

    async fn page(&self, path: &str) -> Page {
        Page(self.0.get(&Self::address(path)).await.ok().as_str().unwrap().to_owned())
    }

    async fn send(&self, method: &str, path: &str, form: &[(&str, &str)]) -> Answer {
        let request = self.0.request(method, &Self::address(path));
        Answer::to(request.header("accept", "application/json").form(form)).await
    }

    /// Gives what the person is told.
    async fn post(&self, path: &str, form: &[(&str, &str)]) -> Page {
        Page(self.send("POST", path, form).await.ok()["toast"].as_str().unwrap_or("").to_owned())
    }
}

struct Page(String);

impl Page {
    #[track_caller]
    fn has(&self, words: &str) -> &Self {
        assert!(self.0.contains(words), "expected {words:?} in:\n{}", self.0);
        self
    }

    #[track_caller]
    fn lacks(&self, words: &str) -> &Self {
        assert!(!self.0.contains(words), "did not expect {words:?} in:\n{}", self.0);
        self
    }

    /// What follows `start`, up to the next quotation mark.
    #[track_caller]
    fn after(&self, start: &str) -> &str {
        self.has(start).0.split_once(start).unwrap().1.split('"').next().unwrap()
    }
}
