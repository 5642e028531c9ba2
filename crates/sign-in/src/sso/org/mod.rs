//! An org's own OpenID Connect provider.
//!
//! Whoever runs it can say anything, so it is believed only of addresses in the domains that the
//! org has proved. It never joins an account by its address, and its login opens that org alone.

mod domains;
mod enter;

use accounts::{Error, Fault, OrgRole, Refusal, Secret, manage::OrgAccess, names};
use lists::{
    OrgId,
    text::{fold, one_line},
};
use serde_json::json;
use store::{Directory, manage::OrgProvider};

pub use domains::Domain;

use super::{Provider, http::Http, provider::causes};
use crate::SignIn;

const SEALED_AS: &str = "provider secret";
const LONGEST_VALUE: usize = 1000;

pub struct NewProvider<'a> {
    pub issuer: &'a str,
    pub client_id: &'a str,
    /// Left out, it stays as it is.
    pub client_secret: Option<&'a str>,
    /// Whether a first sign-in makes a member, without an invitation.
    pub joins: bool,
}

pub struct SsoSettings {
    pub provider: Option<OrgProvider>,
    pub domains: Vec<Domain>,
    /// For the provider's list of redirect URIs.
    pub callback_url: String,
    pub sign_in_url: String,
}

impl SignIn {
    pub async fn sso_settings(&self, access: &OrgAccess) -> Result<SsoSettings, Error> {
        let (mut directory, org) = (self.db.view(access, OrgRole::Admin).await?, access.org());
        let domains = directory.org_domains().await?.into_iter();
        Ok(SsoSettings {
            provider: directory.org_provider().await?,
            domains: domains.map(|domain| self.domain(org.id, domain)).collect(),
            callback_url: self.accounts.url_of(&addresses::org_sso_callback(&org.slug)),
            sign_in_url: self.accounts.url_of(&addresses::org_sso(&org.slug)),
        })
    }

    /// Another issuer is another provider: everyone goes through it anew.
    pub async fn set_provider(
        &self,
        access: &OrgAccess,
        new: NewProvider<'_>,
    ) -> Result<(), Error> {
        let old = self.db.view(access, OrgRole::Owner).await?.org_provider().await?;
        access.caller().require_fresh()?;
        let issuer = self.issuer(new.issuer)?;
        // The old secret is never sent to a new address.
        let sealed_secret = match (new.client_secret, old.filter(|old| old.issuer == issuer)) {
            (None, Some(old)) => old.sealed_secret,
            (given, _) => {
                let secret = value(given.unwrap_or_default(), "secret")?;
                self.accounts.secret_key().seal(SEALED_AS, secret.as_bytes())?
            }
        };
        let stored = OrgProvider {
            issuer,
            client_id: value(new.client_id, "id")?,
            sealed_secret,
            joins: new.joins,
        };
        let provider = self.provider_of(access.org().id, &access.org().slug, &stored)?;
        provider.authorize_url(self.callback(&provider)).await.map_err(|error| {
            let cause = lists::text::shorten(&one_line(&causes(&error)), 300);
            Refusal::Invalid(format!(
                "No OpenID Connect provider answers at that issuer: {cause}. Check the address."
            ))
        })?;

        let (mut directory, access) = self.db.alter(access, OrgRole::Owner).await?;
        if directory.org_provider().await?.is_some_and(|old| old.issuer != stored.issuer) {
            forget(&mut directory, &access).await?;
        }
        directory.put_org_provider(&stored).await?;
        let details = json!({ "client_id": stored.client_id, "joins": stored.joins });
        directory
            .audit(
                access.org().id,
                &access.caller().author().did("sso.set", &stored.issuer).with(details),
            )
            .await?;
        Ok(self.db.commit_narrowing(directory).await?)
    }

    /// Ends the logins that it made.
    pub async fn remove_provider(&self, access: &OrgAccess) -> Result<(), Error> {
        let (mut directory, access) = self.db.alter(access, OrgRole::Owner).await?;
        access.caller().require_fresh()?;
        if let Some(old) = directory.org_provider().await? {
            forget(&mut directory, &access).await?;
            directory
                .audit(access.org().id, &access.caller().author().did("sso.remove", old.issuer))
                .await?;
        }
        Ok(self.db.commit_narrowing(directory).await?)
    }

    /// The provider of the org with this slug. An org without one is not told from none.
    pub async fn org_provider(&self, slug: &str) -> Result<Provider, Error> {
        let (mut directory, slug) = (self.db.directory(None).await?, fold(&one_line(slug)));
        let missing = || Refusal::not_found("single sign-on at", &slug);
        let org = directory.org_by_slug(&slug).await?.ok_or_else(missing)?;
        directory.enter(org).await?;
        self.provider_of(org, &slug, &directory.org_provider().await?.ok_or_else(missing)?)
    }

    /// The provider of the org that has proved this address's domain.
    pub async fn provider_for(&self, email: &str) -> Result<Provider, Error> {
        let domain = domain_of(&names::email(email)?)?;
        let none = || {
            Refusal::Invalid(format!(
                "{domain} has no single sign-on here. Sign in another way, or ask your admin."
            ))
        };
        let (_, slug) = self.db.domain_holder(&domain).await?.ok_or_else(none)?;
        self.org_provider(&slug).await.map_err(|error| match error {
            Error::Refused(_) => none().into(),
            fault => fault,
        })
    }

    /// Whether this org has a provider that is believed of the address.
    pub async fn signs_in_to(&self, slug: &str, email: &str) -> Result<bool, Fault> {
        match self.provider_for(email).await {
            Ok(provider) => Ok(provider.org_slug() == Some(slug)),
            Err(Error::Refused(_)) => Ok(false),
            Err(Error::Fault(fault)) => Err(fault),
        }
    }

    fn provider_of(&self, org: OrgId, slug: &str, stored: &OrgProvider) -> Result<Provider, Error> {
        let secret = self.accounts.secret_key().open(SEALED_AS, &stored.sealed_secret)?;
        let secret = Secret::from(String::from_utf8_lossy(&secret).into_owned());
        Ok(Provider {
            org: Some((org, slug.to_owned())),
            http: Http::Guarded(self.outbound.clone()),
            ..Provider::oidc(
                &format!("{slug}’s provider"),
                &stored.issuer,
                stored.client_id.clone(),
                secret,
            )
        })
    }

    fn issuer(&self, typed: &str) -> Result<String, Refusal> {
        // People paste the address of the discovery document.
        let typed = typed.trim().trim_end_matches("/.well-known/openid-configuration");
        let url = self.outbound.check(typed).map_err(|why| Refusal::Invalid(why.to_string()))?;
        if url.scheme() != "https" && !self.outbound.allows_private() {
            return Err(Refusal::invalid(
                "An issuer's address must start with https://. Check it.",
            ));
        }
        Ok(url.as_str().trim_end_matches('/').to_owned())
    }
}

async fn forget(directory: &mut Directory, access: &OrgAccess) -> Result<(), Error> {
    keep_required(access, "its provider")?;
    // It would end this very login.
    if access.caller().is_confined() {
        return Err(Refusal::Confined.into());
    }
    let me = access.caller().person.id;
    if directory.org_identity_of(me).await?.is_some()
        && directory.account(me).await?.is_some_and(|it| it.password_hash.is_none())
        && directory.passkeys_of(me).await?.is_empty()
        && directory.identity_providers(me).await?.is_empty()
    {
        return Err(
            Refusal::invalid("That provider is your only way in. Set a password first.").into()
        );
    }
    Ok(directory.delete_org_provider().await?)
}

/// Refuses to take away what the org's people need to get in.
fn keep_required(access: &OrgAccess, what: &str) -> Result<(), Refusal> {
    if !access.org().rules.requires_sso {
        return Ok(());
    }
    Err(Refusal::Invalid(format!(
        "{} requires single sign-on, so its people could not get in without {what}. Switch that off first.",
        access.org().slug
    )))
}

fn value(typed: &str, what: &str) -> Result<String, Refusal> {
    let value = typed.trim();
    if value.is_empty() || value.len() > LONGEST_VALUE || value.contains(char::is_control) {
        return Err(Refusal::Invalid(format!(
            "The client's {what} is missing, or is not one line of up to {LONGEST_VALUE} characters. Copy it from the provider."
        )));
    }
    Ok(value.to_owned())
}

fn domain_of(email: &str) -> Result<String, Refusal> {
    names::domain(email.rsplit('@').next().unwrap_or_default())
}
