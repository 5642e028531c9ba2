//! Who gets which notice, and when. `tests/waking` has a real browser and a real ntfy.

mod buttons;
mod failures;
mod kinds;
mod timing;

use std::time::Duration;

use testkit::{Agent, Member, PushService, Value, World, eventually, json};

use crate::handover::Board;

/// A person with notices turned on in their browser.
struct Phone {
    board: Board,
    push: PushService,
}

impl Phone {
    async fn of(world: &World, member: &Member) -> Self {
        let (board, push) = (Board::as_member(world, member).await, PushService::start().await);
        board.tell("PUT", "/settings/notices/push", &push.subscription()).await.ok();
        Self { board, push }
    }

    /// The next push's title and body, or that it withdraws.
    async fn next(&mut self) -> String {
        match self.push.next().await {
            post if post["count"] == 0 => "withdrawn".into(),
            post => format!("{}: {}", text(&post["title"]), text(&post["body"])),
        }
    }

    async fn settings(&self) -> String {
        text(&self.board.tell("GET", "/settings/notices", &()).await.ok()).to_owned()
    }

    /// The id of the person's first channel.
    async fn channel(&self) -> String {
        let page = self.settings().await;
        page.split("id=\"channel-").nth(1).unwrap().split('"').next().unwrap().to_owned()
    }

    async fn set(&self, what: &str, form: &[(&str, &str)]) {
        self.board.tell("POST", &format!("/settings/notices/{what}"), &form).await.ok();
    }

    async fn answer(&self, key: &str) {
        self.board.post(&format!("/items/{key}/answer"), &[("answer", "Left")]).await;
    }

    async fn gets_nothing(&self, world: &World) {
        settled(world).await;
        assert!(self.push.is_empty());
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

async fn world() -> World {
    World::with().flags(["--allow-private-urls"]).start().await
}

async fn ask(agent: &Agent, title: &str) -> String {
    let question =
        json!({ "kind": "question", "title": title, "options": ["Left: shorter", "Right"] });
    agent.ok("add", question).await.key()
}

async fn pass(world: &World, seconds: u64) {
    world.advance(Duration::from_secs(seconds)).await;
}

/// Waits until the log has been read, and every job that is due has run.
pub async fn settled(world: &World) {
    let sql = "SELECT NOT EXISTS (SELECT FROM jobs WHERE run_at <= clock() OR attempts > 0) AND NOT EXISTS (
        SELECT FROM heads h, unnest('{notices,wakes}'::text[]) r (name) WHERE last_event > coalesce((
            SELECT seq FROM log_cursors c WHERE c.project_id = h.project_id AND reader = name), 0))";
    let mut postgres = world.database.connect().await;
    eventually("the jobs", async || {
        sqlx::query_scalar(sql).fetch_one(&mut postgres).await.unwrap()
    })
    .await;
}
