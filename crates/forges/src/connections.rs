//! Connecting to a forge, and changing or ending a connection.

use accounts::{Error, OrgRole, Refusal, Secret, manage::OrgAccess};
use outbound::Method;
use serde_json::json;
use store::{Directory, manage::MadeRow};

use crate::{
    Forge, ForgeKind, Forges,
    api::{Failure, shapes},
    keys::{Keys, Login},
};

const MOST_FORGES: usize = 20;

impl Forges {
    /// Oldest first.
    pub async fn all(&self, access: &OrgAccess) -> Result<Vec<Forge>, Error> {
        Ok(self.db.view(access, OrgRole::Admin).await?.forges().await?)
    }

    pub async fn one(&self, access: &OrgAccess, id: i64) -> Result<Forge, Error> {
        known_forge(&mut self.db.view(access, OrgRole::Admin).await?, id).await
    }

    /// Where the forge is to post its deliveries.
    pub fn delivery_url(&self, access: &OrgAccess, forge: &Forge) -> String {
        self.accounts().url_of(&addresses::forge_deliveries(access.org().id, forge.id))
    }

    /// Also gives the secret for its webhooks, which is shown this once.
    pub async fn connect_gitea(
        &self,
        access: &OrgAccess,
        url: &str,
        token: &str,
        may_write: bool,
    ) -> Result<(Forge, Secret), Error> {
        access.require(OrgRole::Admin)?;
        let url = self.address(url)?;
        let account = self.user_of(&url, token.trim()).await?;
        let secret = hex::encode(rand::random::<[u8; 32]>());
        let keys =
            Keys { webhook_secret: secret.clone(), login: Login::Token(token.trim().into()) };
        let sealed_keys = Some(self.seal(&keys)?);
        let fill = |forge| Forge { account, sealed_keys, may_write, ..forge };
        Ok((self.add(access, ForgeKind::Gitea, &url, fill).await?, secret.into()))
    }

    /// Changes what is given, and switches the connection on. Only Gitea's takes a token.
    pub async fn update(
        &self,
        access: &OrgAccess,
        id: i64,
        token: Option<&str>,
        may_write: Option<bool>,
    ) -> Result<Forge, Error> {
        let (known, mut login) = (self.one(access, id).await?, None);
        if let Some(token) = token.map(str::trim) {
            let keys = self.keys(&known)?.filter(|_| known.kind == ForgeKind::Gitea);
            let keys =
                keys.ok_or_else(|| Refusal::invalid("A GitHub App has no token. Leave that out."))?;
            let sealed = self.seal(&Keys { login: Login::Token(token.into()), ..keys })?;
            login = Some((self.user_of(&known.url, token).await?, Some(sealed)));
        }
        self.change(access, id, "forge.update", |forge| {
            if let Some(login) = login {
                (forge.account, forge.sealed_keys) = login;
            }
            (forge.may_write, forge.disabled_reason) = (may_write.unwrap_or(forge.may_write), None);
        })
        .await
    }

    /// Looks now for what was missed, and tries again what has failed.
    pub async fn reconcile(&self, access: &OrgAccess, id: i64) -> Result<Forge, Error> {
        let (mut directory, _) = self.db.alter(access, OrgRole::Admin).await?;
        let forge = known_forge(&mut directory, id).await?;
        directory.reconcile_now(id).await?;
        self.db.commit(directory).await?;
        Ok(forge)
    }

    /// Tasks keep what it has told.
    pub async fn disconnect(&self, access: &OrgAccess, id: i64) -> Result<(), Error> {
        let (mut directory, access) = self.db.alter(access, OrgRole::Admin).await?;
        let forge = known_forge(&mut directory, id).await?;
        for repository in directory.repositories().await?.iter().filter(|it| it.forge == id) {
            directory.delete_repository(repository).await?;
        }
        directory.delete_forge(id).await?;
        self.commit_forge(directory, &access, "forge.disconnect", &forge).await
    }

    pub(crate) async fn add(
        &self,
        access: &OrgAccess,
        kind: ForgeKind,
        url: &str,
        fill: impl FnOnce(Forge) -> Forge,
    ) -> Result<Forge, Error> {
        let (mut directory, access) = self.db.alter(access, OrgRole::Admin).await?;
        if directory.forges().await?.len() >= MOST_FORGES {
            let text = format!(
                "An organisation can have {MOST_FORGES} connections to forges. Remove one first."
            );
            return Err(Refusal::LimitReached(text).into());
        }
        let id = directory.insert_forge(kind, url).await?;
        directory.record_maker(MadeRow::Forge(id), access.caller().credential).await?;
        let forge = fill(known_forge(&mut directory, id).await?);
        let is_twin = |it: &Forge| {
            (it.kind, &it.url, &it.account) == (ForgeKind::Gitea, &forge.url, &forge.account)
        };
        if directory.forges().await?.iter().any(|it| it.id != id && is_twin(it)) {
            let text = format!(
                "{} is connected as {} already. Replace its token there.",
                forge.host(),
                forge.account
            );
            return Err(Refusal::Taken(text).into());
        }
        directory.update_forge(&forge).await?;
        self.commit_forge(directory, &access, "forge.connect", &forge).await.map(|()| forge)
    }

    /// Whoever gives it other keys is among its makers.
    pub(crate) async fn change(
        &self,
        access: &OrgAccess,
        id: i64,
        action: &'static str,
        change: impl FnOnce(&mut Forge),
    ) -> Result<Forge, Error> {
        let (mut directory, access) = self.db.alter(access, OrgRole::Admin).await?;
        let mut forge = known_forge(&mut directory, id).await?;
        let keys = forge.sealed_keys.clone();
        change(&mut forge);
        if forge.sealed_keys != keys {
            directory.record_maker(MadeRow::Forge(id), access.caller().credential).await?;
        }
        directory.update_forge(&forge).await?;
        self.commit_forge(directory, &access, action, &forge).await.map(|()| forge)
    }

    /// Without its trailing slash. A token does not cross the internet in the clear.
    pub(crate) fn address(&self, typed: &str) -> Result<String, Refusal> {
        let typed = typed.trim();
        let whole =
            if typed.contains("://") { typed.to_owned() } else { format!("https://{typed}") };
        let url = self.outbound.check(&whole).map_err(|why| Refusal::Invalid(why.to_string()))?;
        if url.scheme() != "https" && !self.outbound.allows_private() {
            return Err(Refusal::invalid("The forge's address must start with https://."));
        }
        Ok(url[..url::Position::AfterPath].trim_end_matches('/').to_owned())
    }

    async fn user_of(&self, url: &str, token: &str) -> Result<String, Error> {
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Refusal::invalid(
                "That is no token. Paste it again, with nothing around it.",
            )
            .into());
        }
        match self
            .server(ForgeKind::Gitea, url)?
            .ask::<shapes::User>(Method::GET, "user", token)
            .await
        {
            Ok(user) => Ok(shapes::name(&user.login)),
            Err(Failure::Denied(_)) => Err(Refusal::invalid(
                "The forge does not take that token. Make one that may read user, repository and issue.",
            ))?,
            Err(Failure::Gone) => Err(Refusal::invalid(
                "No Gitea or Forgejo answers at that address. Give that of its front page, not of a repository.",
            ))?,
            Err(failure) => Err(failure.into()),
        }
    }

    async fn commit_forge(
        &self,
        mut directory: Directory,
        access: &OrgAccess,
        action: &'static str,
        forge: &Forge,
    ) -> Result<(), Error> {
        let details = json!({ "id": forge.id.to_string(), "account": forge.account, "may_write": forge.may_write });
        directory
            .audit(
                access.org().id,
                &access.caller().author().did(action, forge.host()).with(details),
            )
            .await?;
        Ok(self.db.commit(directory).await?)
    }
}

pub(crate) async fn known_forge(directory: &mut Directory, id: i64) -> Result<Forge, Error> {
    let found = directory.forges().await?.into_iter().find(|forge| forge.id == id);
    Ok(found.ok_or_else(|| Refusal::not_found("forge", &id.to_string()))?)
}
