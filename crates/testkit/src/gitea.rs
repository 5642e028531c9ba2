//! A real Gitea, with the private repository `dana/ledger`.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::process::{Child, Command};

use crate::{Answer, eventually, free_port, http, scratch_folder};

const PASSWORD: &str = "a long test password";
const REPOSITORY: &str = "/repos/dana/ledger";

pub struct Gitea {
    pub url: String,
    _process: Child,
}

impl Gitea {
    pub async fn start() -> Self {
        let port = free_port();
        let mut command =
            Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/rig/gitea"));
        command.arg(scratch_folder()).arg(port.to_string()).stdout(Stdio::null());
        let gitea = Self {
            url: format!("http://127.0.0.1:{port}"),
            _process: command.kill_on_drop(true).spawn().expect("a shell"),
        };
        eventually("Gitea, which scripts/test installs", async || {
            http().get(&gitea.url).send().await.is_ok()
        })
        .await;
        let repository = json!({ "name": "ledger", "private": true, "auto_init": true, "default_branch": "main" });
        gitea.ask("dana", "POST", "/user/repos", repository).await.ok();
        gitea
    }

    /// A path without a leading slash is under the repository's.
    pub async fn ask(&self, user: &str, method: &str, path: &str, body: Value) -> Answer {
        let under = if path.starts_with('/') { String::new() } else { format!("{REPOSITORY}/") };
        let request = http().request(
            method.parse().expect("a method"),
            format!("{}/api/v1{under}{path}", self.url),
        );
        Answer::to(request.basic_auth(user, Some(PASSWORD)).json(&body)).await
    }

    /// Dana's call, which must succeed.
    pub async fn ok(&self, method: &str, path: &str, body: Value) -> Value {
        self.ask("dana", method, path, body).await.ok()
    }

    /// `permission` is `read` or `write`.
    pub async fn add_user(&self, name: &str, permission: &str) {
        let email = format!("{name}@example.test");
        let user = json!({ "username": name, "email": email, "password": PASSWORD, "must_change_password": false });
        self.ok("POST", "/admin/users", user).await;
        self.ok("PUT", &format!("collaborators/{name}"), json!({ "permission": permission })).await;
    }

    pub async fn token(&self, user: &str, name: &str, scopes: &[&str]) -> String {
        let (path, asked) =
            (format!("/users/{user}/tokens"), json!({ "name": name, "scopes": scopes }));
        self.ask(user, "POST", &path, asked).await.ok()["sha1"]
            .as_str()
            .expect("a token")
            .to_owned()
    }

    /// Pushes one more commit to the branch of the user's `ledger`, with git, and gives its id.
    pub async fn push(&self, user: &str, branch: &str) -> String {
        const PUSH: &str = "git clone -q \"$1\" . && { git checkout -q \"$2\" || git checkout -qb \"$2\"; }
            echo more >>\"$2.txt\" && git add . && git -c user.name=Agent -c user.email=a@example.test commit -qm Work
            git push -q origin HEAD && git rev-parse HEAD";
        let login = format!("://{user}:{}@", PASSWORD.replace(' ', "%20"));
        let remote = format!("{}/{user}/ledger.git", self.url.replace("://", &login));
        let mut command = Command::new("sh");
        command.args(["-ec", PUSH, "push", &remote, branch]).current_dir(scratch_folder());
        let pushed = command
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("no_proxy", "*")
            .output()
            .await
            .expect("a shell");
        assert!(pushed.status.success(), "{}", String::from_utf8_lossy(&pushed.stderr));
        String::from_utf8_lossy(&pushed.stdout).trim().to_owned()
    }

    /// Gitea refuses until it has worked out that there is no conflict.
    pub async fn squash(&self, number: &Value) {
        let how = json!({ "Do": "squash", "delete_branch_after_merge": true });
        let merge = async || {
            self.ask("dana", "POST", &format!("pulls/{number}/merge"), how.clone()).await.status
                == 200
        };
        eventually("a merge", merge).await;
    }
}
