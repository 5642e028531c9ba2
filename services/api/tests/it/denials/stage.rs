//! The callers, and something of every kind in `acme` for them to aim at.

use std::cell::RefCell;

use accounts::{NewUser, OrgRole, Scope};
use testkit::{Dns, GitHub, Gitea, Value, World, json};

pub const CALLERS: [&str; 11] = [
    "a stranger",
    "the owner of another org",
    "a member who is not on the project",
    "a viewer",
    "an admin's read-only token",
    "an admin's write token",
    "an editor",
    "an admin",
    "an owner",
    "the operator, also an owner",
    "the operator's one-project token",
];

/// In the names of things in `acme`, and in no request.
pub const SECRET: &str = "Quokka";

pub struct Stage {
    pub world: World,
    /// One for each of the [`CALLERS`], with the admin scope unless it says otherwise.
    pub tokens: Vec<String>,
    /// A login for each caller that is a person.
    pub cookies: Vec<Option<String>>,
    pub wrong: RefCell<Vec<String>>,
    /// What each `$NAME` in a request stands for.
    names: Vec<(&'static str, String)>,
    _outside: (GitHub, Gitea, Dns),
}

impl Stage {
    pub async fn set() -> Self {
        let mut dns = Dns::reserve();
        let world = World::with()
            .flags(["--allow-private-urls", "--rate-limit=0", &dns.flag()])
            .start()
            .await;
        let (cast, dana) = (&world.cast, world.script(&world.cast.dana.admin_token));
        let mutate = async |field: String| {
            dana.data(&format!("mutation {{ it: {field} }}")).await["it"].take()
        };
        let id = |value: &Value| value.as_str().unwrap().to_owned();
        let join = async |name: &str, role, on_ledger: Option<&str>| {
            let email = &format!("{name}@acme.test");
            let new = NewUser { email, name, org: "acme", role, password_hash: None };
            let person = world.accounts().add_user(new).await.unwrap().id;
            if let Some(role) = on_ledger {
                let arguments =
                    format!(r#"org: "acme", project: "ledger", member: "{person}", role: {role}"#);
                mutate(format!("setProjectMember({arguments}) {{ id }}")).await;
            }
            world.accounts().add_token(email, Scope::Admin, None).await.unwrap().expose().to_owned()
        };
        let for_web = world.accounts().add_token(cast.dana.email, Scope::Admin, Some("acme/web"));
        let tokens = vec![
            String::new(),
            cast.noor.admin_token.clone(),
            cast.kim.admin_token.clone(),
            join("viewer", OrgRole::Member, Some("VIEWER")).await,
            cast.sam.read_token.clone(),
            cast.sam.token.clone(),
            join("editor", OrgRole::Member, Some("EDITOR")).await,
            cast.sam.admin_token.clone(),
            join("owner", OrgRole::Owner, None).await,
            cast.dana.admin_token.clone(),
            for_web.await.unwrap().expose().to_owned(),
        ];

        let mut cookies = Vec::new();
        for (caller, token) in CALLERS.iter().zip(&tokens) {
            let is_person = !token.is_empty() && !caller.ends_with("token");
            cookies.push(if is_person { Some(sign_in(&world, token).await) } else { None });
        }

        let hook = format!(r#"org: "acme", url: "{}""#, world.url(&format!("/{SECRET}")));
        let webhook = mutate(format!("createWebhook({hook}) {{ webhook {{ id }} }}")).await;
        let task = dana.add(SECRET).await;
        let held =
            dana.post(&format!("items/{}/claim", dana.add(SECRET).await), Value::Null).await.ok();
        let (profile, release) = (
            json!({ "agent": "claude", "computer": SECRET }),
            json!({ "keys": [dana.add(SECRET).await] }),
        );
        dana.post(
            "runner",
            json!({ "key": "k".repeat(24), "profile": profile, "release": release }),
        )
        .await
        .ok();
        let question =
            json!({ "title": SECRET, "kind": "question", "options": ["A", "B"], "recommended": 1 });
        let ask = async || id(&dana.post("items", question.clone()).await.ok()["key"]);
        let service =
            mutate(format!(r#"addServiceAccount(org: "acme", name: "{SECRET}") {{ id }}"#)).await;
        let invitation =
            mutate(r#"inviteMember(org: "acme", email: "lee@acme.test") { id }"#.into()).await;
        let deliveries = r#"{ organization(slug: "acme") { webhooks { nodes { deliveries { nodes { id } } } } } }"#;
        let webhooks = dana.data(deliveries).await["organization"]["webhooks"].take();
        let sams_token = async || {
            let create =
                format!(r#"mutation {{ createToken(name: "{SECRET}") {{ token {{ id }} }} }}"#);
            id(
                &world.script(&cast.sam.admin_token).data(&create).await["createToken"]["token"]["id"],
            )
        };
        let (github, gitea) = tokio::join!(GitHub::start(), Gitea::start());
        let forge = mutate(format!(
            r#"connectGitHub(org: "acme", url: "{}") {{ id setupUrl }}"#,
            github.url
        ))
        .await;
        let sam =
            cookies[CALLERS.iter().position(|it| *it == "an admin").unwrap()].as_ref().unwrap();
        let installed = github.install(&id(&forge["setupUrl"]), sam).await;
        world.http.get(&installed).header("cookie", sam).send().await.unwrap();
        let mapping = format!(
            r#"org: "acme", project: "ledger", forge: {}, name: "Codertocat/Hello-World""#,
            forge["id"]
        );
        let repository = mutate(format!("mapRepository({mapping}) {{ id }}")).await;
        let domain = mutate(
            r#"addDomain(org: "acme", name: "acme.test") { recordName recordValue }"#.into(),
        )
        .await;
        dns.serve(&[(id(&domain["recordName"]), id(&domain["recordValue"]))]).await;
        let logins = world
            .script(&cast.sam.admin_token)
            .data("{ viewer { logins { nodes { id } } } }")
            .await;
        let names = vec![
            ("$OWN_LOGIN", id(&logins["viewer"]["logins"]["nodes"][0]["id"])),
            ("$FORGE", id(&forge["id"])),
            ("$REPOSITORY", id(&repository["id"])),
            ("$STATE", installed.rsplit('&').next().unwrap().to_owned()),
            ("$URL_OF_GITHUB", github.url.clone()),
            ("$URL_OF_GITEA", gitea.url.clone()),
            ("$GITEA_TOKEN", gitea.token("dana", "crewlist", &["read:user"]).await),
            ("$TASK", task),
            ("$HELD", id(&held["key"])),
            ("$QUESTION", ask().await),
            ("$OTHER_QUESTION", ask().await),
            ("$SESSION", id(&held["claim"]["session"])),
            ("$MEMBER", id(&service["id"])),
            ("$INVITATION", id(&invitation["id"])),
            ("$WEBHOOK", id(&webhook["webhook"]["id"])),
            ("$DELIVERY", id(&webhooks["nodes"][0]["deliveries"]["nodes"][0]["id"])),
            ("$TOKEN", sams_token().await),
            ("$CONNECTION", connect_app(&world, cast.sam.email).await),
            ("$OWN_TOKEN", sams_token().await),
            ("$OWN_CONNECTION", connect_app(&world, cast.sam.email).await),
            ("$URL", world.url("/nowhere")),
        ];
        Self {
            world,
            tokens,
            cookies,
            wrong: RefCell::default(),
            names,
            _outside: (github, gitea, dns),
        }
    }

    pub fn fill(&self, request: &str) -> String {
        self.names.iter().fold(request.to_owned(), |text, (name, value)| text.replace(name, value))
    }

    /// Every change lengthens a project's log or an org's.
    pub async fn changes(&self) -> i64 {
        let logs = "SELECT ((SELECT sum(audit_seq) FROM orgs) + (SELECT sum(last_event) FROM heads))::bigint";
        sqlx::query_scalar(logs).fetch_one(&mut self.world.database.connect().await).await.unwrap()
    }
}

async fn sign_in(world: &World, token: &str) -> String {
    let (accounts, me) = (world.accounts(), world.script(token).get("/api/v1/me").await.ok());
    let link = world.sign_in().sign_in_link(me["email"].as_str().unwrap()).await.unwrap();
    let login =
        world.sign_in().sign_in_by_link(link.expose().split_once("code=").unwrap().1, None).await;
    format!("{}={}", accounts.login_cookie(), login.unwrap().login().unwrap().cookie.expose())
}

/// The rows that consent leaves. The flow itself has its own tests.
async fn connect_app(world: &World, email: &str) -> String {
    let connect = sqlx::query_scalar(
        "WITH client AS (
             INSERT INTO oauth_clients (id, name, redirect_uris) VALUES (new_id(), $2, '{}') RETURNING id),
         credential AS (
             INSERT INTO credentials (person_id, kind, name, scope, expires_at)
             SELECT id, 'grant', $2, 'write', clock() + interval '1 day' FROM people
             WHERE email = $1 RETURNING id)
         INSERT INTO grants (credential_id, client_id, resource, started_at)
         SELECT credential.id, client.id, '/mcp', clock() FROM credential, client
         RETURNING credential_id::text",
    );
    connect.bind(email).bind(SECRET).fetch_one(&mut world.database.connect().await).await.unwrap()
}
