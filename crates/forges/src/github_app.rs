//! The way to an org's own GitHub App: a manifest makes it, an admin installs it, and GitHub confirms that
//! the installation is theirs.

use accounts::{Error, Refusal, manage::OrgAccess};
use outbound::Method;
use secrets::digest;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use crate::{
    Forge, ForgeKind, Forges,
    api::{Failure, read, shapes},
    keys::{App, Keys, Login},
    mapping::is_name,
};

/// GitHub's limit.
const LONGEST_NAME: usize = 34;

/// A form that makes the App: its one field, `manifest`, and where it is posted.
pub struct Manifest {
    pub action: String,
    pub json: String,
}

#[derive(Deserialize)]
struct Conversion {
    #[serde(flatten)]
    app: App,
    webhook_secret: String,
}

#[derive(Deserialize)]
struct UserToken {
    /// A bad code gets 200, and an `error` in its place.
    access_token: Option<String>,
}

#[derive(Deserialize)]
struct Installations {
    installations: Vec<shapes::Installation>,
}

impl Forges {
    /// `organisation` is the one on GitHub that is to own the App. Without one, the person does.
    pub async fn begin_github(
        &self,
        access: &OrgAccess,
        url: Option<&str>,
        organisation: Option<&str>,
        may_write: bool,
    ) -> Result<Forge, Error> {
        access.require(accounts::OrgRole::Admin)?;
        let (url, account) = (
            self.address(url.unwrap_or("https://github.com"))?,
            organisation.unwrap_or_default().trim(),
        );
        if Url::parse(&url).is_ok_and(|url| url.path() != "/") {
            return Err(Refusal::invalid(
                "Give GitHub's address alone, such as https://github.com.",
            )
            .into());
        }
        if !(account.is_empty() || is_name(account)) {
            return Err(Refusal::invalid(
                "Give the organisation as GitHub's addresses have it, such as acme.",
            )
            .into());
        }
        self.add(access, ForgeKind::GitHub, &url, |forge| Forge {
            account: account.into(),
            may_write,
            ..forge
        })
        .await
    }

    /// None once the App is made.
    pub fn manifest(&self, access: &OrgAccess, forge: &Forge) -> Option<Manifest> {
        let (slug, accounts) = (&access.org().slug, self.accounts());
        let page = |rest| accounts.url_of(&addresses::forge_page(slug, forge.id, rest));
        let name = format!("Crewlist {slug:.20} {:04x}", forge.id & 0xffff);
        debug_assert!(name.len() <= LONGEST_NAME);
        let json = json!({
            "name": name,
            "url": accounts.public_url(),
            "public": false,
            "hook_attributes": { "url": self.delivery_url(access, forge) },
            "redirect_url": page("/made"),
            "callback_urls": [page("/installed")],
            "request_oauth_on_install": true,
            "default_permissions": {
                "metadata": "read", "pull_requests": "read", "checks": "read", "statuses": "read",
                "issues": if forge.may_write { "write" } else { "read" },
            },
            "default_events": ["pull_request", "pull_request_review", "check_run", "status", "issues", "repository"],
        });
        let owner = if forge.account.is_empty() {
            String::new()
        } else {
            format!("/organizations/{}", forge.account)
        };
        let action =
            format!("{}{owner}/settings/apps/new?state={}", forge.url, self.state(access, forge));
        forge.sealed_keys.is_none().then(|| Manifest { action, json: json.to_string() })
    }

    /// Where the App is installed, and where one that is installed already is confirmed.
    pub fn install_urls(&self, access: &OrgAccess, forge: &Forge) -> Result<[String; 2], Error> {
        let (app, state) = (self.app(forge)?, self.state(access, forge));
        let query = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs([("client_id", &app.client_id), ("state", &state)])
            .finish();
        Ok([
            format!("{}/installations/new?state={state}", app.html_url),
            format!("{}/login/oauth/authorize?{query}", forge.url),
        ])
    }

    /// GitHub has sent the person back with a `code` for the new App's keys.
    pub async fn take_app(
        &self,
        access: &OrgAccess,
        id: i64,
        state: &str,
        code: &str,
    ) -> Result<Forge, Error> {
        let forge = self.on_the_way(access, id, state).await?;
        if forge.sealed_keys.is_some() {
            return Ok(forge);
        }
        let expired = || {
            Refusal::invalid(
                "GitHub does not know that code. It lasts an hour: make the App again.",
            )
        };
        let path = format!(
            "app-manifests/{}/conversions",
            Some(code).filter(|it| is_name(it)).ok_or_else(expired)?
        );
        let made = self.server(forge.kind, &forge.url)?.ask(Method::POST, &path, "").await;
        let Conversion { mut app, webhook_secret } =
            Failure::unless_gone(made)?.ok_or_else(expired)?;
        app.html_url = shapes::link(&app.html_url, &forge.url).ok_or(Failure::Unreadable)?;
        let sealed = self.seal(&Keys { webhook_secret, login: Login::App(app) })?;
        self.change(access, id, "forge.update", |forge| _ = forge.sealed_keys.get_or_insert(sealed))
            .await
    }

    /// Anyone can put an `installation` in the address, so it counts only if GitHub lists it for the person
    /// whose `code` this is.
    pub async fn take_installation(
        &self,
        access: &OrgAccess,
        id: i64,
        state: &str,
        code: &str,
        installation: Option<i64>,
    ) -> Result<(), Error> {
        let forge = self.on_the_way(access, id, state).await?;
        if forge.is_set_up() {
            return Ok(());
        }
        let (app, server) = (self.app(&forge)?, self.server(forge.kind, &forge.url)?);
        let exchange = self
            .outbound
            .check(&format!("{}/login/oauth/access_token", forge.url))
            .map_err(Failure::from)?;
        let body =
            json!({ "client_id": app.client_id, "client_secret": app.client_secret, "code": code });
        let UserToken { access_token } =
            read(&server.send(Method::POST, &exchange, "", Some(&body)).await?)?;
        let token = access_token.ok_or_else(|| {
            Refusal::invalid("GitHub did not confirm who you are. Install the App again.")
        })?;
        // The App is private, so it has one at most.
        let Installations { installations } =
            server.ask(Method::GET, "user/installations", &token).await?;
        let is_it = |it: &shapes::Installation| {
            it.app_id == app.id && installation.is_none_or(|id| id == it.id)
        };
        let found = installations.into_iter().find(is_it).ok_or_else(|| {
            Refusal::forbidden("GitHub lists no such installation of yours. Install the App, or have an owner approve it.")
        })?;
        let bind = |forge: &mut Forge| {
            forge.installation.get_or_insert(found.id);
            forge.account = found.account.map(|user| shapes::name(&user.login)).unwrap_or_default();
        };
        self.change(access, id, "forge.install", bind).await.map(drop)
    }

    fn app(&self, forge: &Forge) -> Result<App, Error> {
        match self.keys(forge)?.map(|keys| keys.login) {
            Some(Login::App(app)) => Ok(app),
            _ => {
                Err(Refusal::invalid("This connection has no GitHub App yet. Make that first.")
                    .into())
            }
        }
    }

    /// Ties GitHub's answer to the person who set out, so that no link of another's ends in this org.
    fn state(&self, access: &OrgAccess, forge: &Forge) -> String {
        let whose = format!("{} {}", forge.id, access.caller().person.id);
        hex::encode(self.accounts().secret_key().derive("forge set-up", whose.as_bytes()))
    }

    async fn on_the_way(&self, access: &OrgAccess, id: i64, state: &str) -> Result<Forge, Error> {
        let forge = self.one(access, id).await?;
        if digest(state) != digest(&self.state(access, &forge)) {
            return Err(Refusal::forbidden(
                "This did not start here. Open Forges, and finish the set-up from there.",
            )
            .into());
        }
        Ok(forge)
    }
}
