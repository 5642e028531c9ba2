//! One installation with its own database, and the tenants in it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use accounts::{Accounts, DirectoryDb, NewUser, Options, OrgRole, Project, Scope};
use bus::Bus;
use reqwest::Client;
use sign_in::SignIn;
use store::Db;
use testkit::{Agent, Installation, SECRET_KEY, http};

use crate::rig::{Rig, execute};

pub(crate) struct Site {
    pub database_url: String,
    pub installation: Installation,
    accounts: Accounts,
    sign_in: SignIn,
    http: Client,
}

/// A project, and a token for it.
pub(crate) struct Team {
    pub project: Project,
    pub token: String,
}

impl Site {
    /// Takes the place of the rig's previous site.
    pub async fn new(rig: &Rig) -> Self {
        let database_url = rig.database("site").await;
        let db = Db::connect(&database_url, 2).await.expect("a database");
        db.migrate().await.expect("the schema");
        let unlimited = "ALTER TABLE orgs ALTER calls_per_minute SET DEFAULT 100000000";
        execute(&database_url, unlimited).await;
        let options = Options::new("http://127.0.0.1", SECRET_KEY.parse().expect("a key"));
        let db = DirectoryDb::new(db, Bus::in_process());
        let accounts = Accounts::new(db.clone(), options);
        Self {
            installation: rig.installation(&database_url),
            sign_in: SignIn::new(db, accounts.clone(), Default::default()),
            accounts,
            http: http(),
            database_url,
        }
    }

    /// New projects, `per_org` to an organisation. Call it once.
    pub async fn teams(&self, count: usize, per_org: usize) -> Vec<Team> {
        let mut teams = Vec::new();
        for n in 0..count {
            let org = format!("org{}", n / per_org);
            if n % per_org == 0 {
                let email = owner_of(&org);
                let role = OrgRole::Owner;
                let owner =
                    NewUser { email: &email, name: &org, org: &org, role, password_hash: None };
                self.accounts.add_user(owner).await.expect("an owner");
            }
            let project = self.accounts.add_project(&org, &format!("project{n}")).await;
            teams.push(self.team_of(project.expect("a project")).await);
        }
        teams
    }

    /// The project with a new token.
    pub async fn team_of(&self, project: Project) -> Team {
        let token = self.accounts.add_token(&owner_of(&project.org_slug), Scope::Write, None).await;
        Team { token: token.expect("a token").expose().to_owned(), project }
    }

    pub async fn admin_token(&self, team: &Team) -> String {
        let token =
            self.accounts.add_token(&owner_of(&team.project.org_slug), Scope::Admin, None).await;
        token.expect("a token").expose().to_owned()
    }

    /// The `Cookie` header of a browser in which the team's owner is signed in.
    pub async fn login_cookie(&self, team: &Team) -> String {
        let link =
            self.sign_in.sign_in_link(&owner_of(&team.project.org_slug)).await.expect("a link");
        let (_, code) = link.expose().split_once("code=").expect("a code");
        let login = self.sign_in.sign_in_by_link(code, None).await.expect("a login");
        format!("crewlist={}", login.login().expect("no second factor").cookie.expose())
    }

    /// A new session on a node.
    pub fn agent(&self, node: &str, team: &Team, name: &str) -> Agent {
        Agent::new(&self.http, &format!("{node}/p/{}/mcp", team.project.path()), &team.token, name)
    }

    /// Brings Postgres to the state that autovacuum and the checkpointer would reach in time.
    pub async fn settle(&self) {
        execute(&self.database_url, "VACUUM ANALYZE").await;
        execute(&self.database_url, "CHECKPOINT").await;
    }
}

fn owner_of(org: &str) -> String {
    format!("owner@{org}.test")
}

/// The agent with a new idempotency key, for one call and its repeats.
pub(crate) fn keyed(agent: &Agent) -> Agent {
    static KEYS: AtomicU64 = AtomicU64::new(0);
    agent.with_header("idempotency-key", &KEYS.fetch_add(1, Relaxed).to_string())
}
