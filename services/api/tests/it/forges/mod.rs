//! Proof that does not rest on the agent's word: the forge, and "done when".

mod criteria;
mod gitea;
mod github;
mod guards;
mod issues;
mod merges;
mod reconciling;
mod shuffled;

use testkit::{Agent, Delivery, GitHub, Hub, Script, Value, World, eventually, json};

use crate::handover::{Board, item};

/// A world whose `acme/ledger` has a repository.
pub struct Connected {
    pub world: World,
    pub admin: Script,
    pub forge: String,
}

impl Connected {
    async fn begin() -> Self {
        let world = World::with().flags(["--allow-private-urls", "--rate-limit=0"]).start().await;
        Self { admin: world.script(&world.cast.dana.admin_token), world, forge: String::new() }
    }

    /// Up to the page on which the App is made, whose address it gives.
    async fn begin_github(may_write: bool) -> (Self, GitHub, String) {
        let (mut this, github) = (Self::begin().await, GitHub::start().await);
        let connect = format!(
            r#"connectGitHub(org: "acme", url: "{}", mayWrite: {may_write}) {{ id setupUrl }}"#,
            github.url
        );
        let forge = this.mutate(&connect).await;
        this.forge = text(&forge["id"]);
        (this, github, text(&forge["setupUrl"]))
    }

    async fn to_github(may_write: bool) -> (Self, GitHub) {
        let (this, github, setup) = Self::begin_github(may_write).await;
        github.connect(&setup, &this.cookie().await).await;
        this.map("Codertocat/Hello-World").await;
        (this, github)
    }

    async fn cookie(&self) -> String {
        let dana = &self.world.cast.dana;
        let login = self.world.login(dana).await;
        format!("crewlist={}", login.cookie.expose())
    }

    async fn mutate(&self, field: &str) -> Value {
        self.admin.data(&format!("mutation {{ it: {field} }}")).await["it"].take()
    }

    fn mapping(&self, name: &str) -> String {
        format!(
            r#"mapRepository(org: "acme", forge: "{}", name: "{name}", project: "ledger", issueLabel: "crew") {{ id }}"#,
            self.forge
        )
    }

    async fn map(&self, name: &str) {
        self.mutate(&self.mapping(name)).await;
        self.settled().await;
    }

    async fn refusal(&self, field: &str) -> String {
        text(
            &self.admin.graphql(&format!("mutation {{ {field} }}")).await.body["errors"][0]["message"],
        )
    }

    async fn repository(&self) -> Value {
        let query = r#"{ organization(slug: "acme") { repositories { nodes { id name caughtUp failure } } } }"#;
        self.admin.data(query).await["organization"]["repositories"]["nodes"][0].take()
    }

    /// Until all that was delivered or ticked has been acted on.
    async fn settled(&self) {
        let unread = "SELECT (SELECT count(*) FROM refreshes) + (SELECT count(*) FROM repositories r JOIN heads h USING (project_id)
            WHERE job IS NOT NULL OR reconcile_at <= clock() OR EXISTS (
                SELECT FROM events WHERE project_id = h.project_id AND verb = 'ticked'
                  AND seq > (SELECT seq FROM log_cursors WHERE subscriber = r.id)))";
        let mut postgres = self.world.database.connect().await;
        eventually("the forge to be read", async || {
            sqlx::query_scalar::<_, i64>(unread).fetch_one(&mut postgres).await.unwrap() == 0
        })
        .await;
    }

    async fn check_now(&self) {
        self.mutate(&format!(r#"reconcileForge(org: "acme", id: "{}") {{ id }}"#, self.forge))
            .await;
    }

    async fn reconcile(&self) {
        self.check_now().await;
        self.settled().await;
    }

    async fn hear(&self, github: &GitHub, change: impl FnOnce(&mut Hub) -> Delivery) {
        let delivery = change(&mut github.hub());
        assert_eq!(github.deliver(&delivery).await, 202);
        self.settled().await;
    }

    async fn open_pull(&self, github: &GitHub, user: &str, branch: &str, body: &str) -> u64 {
        let (number, opened) = github.hub().open_pull(user, branch, body);
        self.hear(github, |_| opened).await;
        number
    }

    async fn item(&self, key: &str) -> Value {
        item(&self.world, key).await
    }

    async fn board(&self) -> Board {
        Board::of(&self.world).await
    }

    /// Waits until the value at `pointer` in the item is this.
    async fn sees(&self, key: &str, pointer: &str, expected: impl Into<Value>) {
        let expected = expected.into();
        let is_so = async || self.item(key).await.pointer(pointer) == Some(&expected);
        eventually(&format!("{pointer} to be {expected}"), is_so).await;
    }

    /// The open or done item with this title.
    async fn titled(&self, title: &str) -> Option<Value> {
        let mut all = self.admin.get("items?status=all&limit=1000").await.ok();
        all["items"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .find(|it| it["title"] == title)
            .map(Value::take)
    }

    async fn log_length(&self) -> i64 {
        let length = sqlx::query_scalar("SELECT sum(last_event)::bigint FROM heads");
        length.fetch_one(&mut self.world.database.connect().await).await.unwrap()
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text")).to_owned()
}

/// Adds a task and claims it. Gives its key, and the branch that the claim suggests.
async fn take_on(agent: &Agent, title: &str) -> (String, String) {
    let key = agent.add(title).await;
    let reply = agent.ok("claim", json!({ "key": key })).await.text;
    let branch = reply.split("Call your branch ").nth(1).unwrap().split(',').next().unwrap();
    (key, branch.to_owned())
}
