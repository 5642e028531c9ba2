//! The settings for mail, outside sign-in and connected apps.

use accounts::Secret;
use anyhow::{anyhow, bail, ensure};
use clap::{ArgAction, Args, builder::BoolishValueParser};
use mail::Smtp;
use sign_in::sso::Provider;
use url::Url;

use super::given;

#[derive(Args, Clone, Debug)]
pub(crate) struct SignInSettings {
    /// Where mail is handed over, as smtps://user:password@host [default: no mail]
    #[arg(long, env = "CREWLIST_SMTP_URL", value_name = "URL", hide_env_values = true)]
    smtp_url: Option<Secret>,

    /// Whom mail comes from, as `Crewlist <crewlist@example.com>`. Required with an SMTP URL
    #[arg(long, env = "CREWLIST_MAIL_FROM", value_name = "ADDRESS")]
    mail_from: Option<String>,

    /// Let apps name themselves by a metadata document's URL. Turn it off without internet access
    #[arg(long, env = "CREWLIST_CLIENT_DOCUMENTS", value_name = "on|off", default_value = "on")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    pub(crate) client_documents: bool,

    /// The DNS server to ask when an organisation proves a domain, as 10.0.0.2:53 [default: the system's]
    #[arg(long, env = "CREWLIST_DNS_SERVER", value_name = "ADDRESS")]
    pub(crate) dns_server: Option<std::net::SocketAddr>,

    /// Offer sign-in with GitHub, as this OAuth app
    #[arg(long, env = "CREWLIST_GITHUB_CLIENT_ID", value_name = "ID")]
    github_client_id: Option<String>,

    /// The GitHub app's secret
    #[arg(
        long,
        env = "CREWLIST_GITHUB_CLIENT_SECRET",
        value_name = "SECRET",
        hide_env_values = true
    )]
    github_client_secret: Option<Secret>,

    /// The address of a GitHub Enterprise Server [default: github.com]
    #[arg(long, env = "CREWLIST_GITHUB_URL", value_name = "URL")]
    github_url: Option<String>,

    /// Offer sign-in with Google, as this OAuth client
    #[arg(long, env = "CREWLIST_GOOGLE_CLIENT_ID", value_name = "ID")]
    google_client_id: Option<String>,

    /// The Google client's secret
    #[arg(
        long,
        env = "CREWLIST_GOOGLE_CLIENT_SECRET",
        value_name = "SECRET",
        hide_env_values = true
    )]
    google_client_secret: Option<Secret>,

    /// Offer sign-in with this OpenID Connect provider
    #[arg(long, env = "CREWLIST_OIDC_ISSUER", value_name = "URL")]
    oidc_issuer: Option<String>,

    /// Crewlist's client id at the OpenID Connect provider
    #[arg(long, env = "CREWLIST_OIDC_CLIENT_ID", value_name = "ID")]
    oidc_client_id: Option<String>,

    /// Crewlist's secret at the OpenID Connect provider
    #[arg(
        long,
        env = "CREWLIST_OIDC_CLIENT_SECRET",
        value_name = "SECRET",
        hide_env_values = true
    )]
    oidc_client_secret: Option<Secret>,

    /// What the sign-in page calls the OpenID Connect provider [default: single sign-on]
    #[arg(long, env = "CREWLIST_OIDC_NAME", value_name = "NAME")]
    oidc_name: Option<String>,
}

impl SignInSettings {
    pub(crate) fn check(&self) -> anyhow::Result<()> {
        self.smtp().and(self.providers()).map(drop)
    }

    pub(crate) fn smtp(&self) -> anyhow::Result<Option<Smtp>> {
        let from = given(self.mail_from.as_deref()).unwrap_or_default();
        let url = given(self.smtp_url.as_ref().map(Secret::expose));
        url.map(|url| Smtp::new(url, from).map_err(|why| anyhow!(why))).transpose()
    }

    pub(crate) fn providers(&self) -> anyhow::Result<Vec<Provider>> {
        let mut providers = Vec::new();
        if let Some((id, secret)) =
            client("GITHUB", &self.github_client_id, &self.github_client_secret)?
        {
            let url = given(self.github_url.as_deref()).unwrap_or("https://github.com");
            providers.push(Provider::github(web_address("CREWLIST_GITHUB_URL", url)?, id, secret));
        }
        if let Some((id, secret)) =
            client("GOOGLE", &self.google_client_id, &self.google_client_secret)?
        {
            providers.push(Provider::google(id, secret));
        }
        let issuer = given(self.oidc_issuer.as_deref());
        match client("OIDC", &self.oidc_client_id, &self.oidc_client_secret)? {
            Some((id, secret)) => {
                let issuer = web_address("CREWLIST_OIDC_ISSUER", issuer.unwrap_or_default())?;
                let name = given(self.oidc_name.as_deref()).unwrap_or("single sign-on");
                providers.push(Provider::oidc(name, issuer, id, secret));
            }
            None => ensure!(issuer.is_none(), "CREWLIST_OIDC_ISSUER needs CREWLIST_OIDC_CLIENT_ID"),
        }
        Ok(providers)
    }
}

fn client(
    provider: &str,
    id: &Option<String>,
    secret: &Option<Secret>,
) -> anyhow::Result<Option<(String, Secret)>> {
    match (given(id.as_deref()), given(secret.as_ref().map(Secret::expose))) {
        (Some(id), Some(secret)) => Ok(Some((id.to_owned(), secret.to_owned().into()))),
        (None, None) => Ok(None),
        _ => bail!("set both CREWLIST_{provider}_CLIENT_ID and CREWLIST_{provider}_CLIENT_SECRET"),
    }
}

pub(super) fn web_address<'a>(setting: &str, text: &'a str) -> anyhow::Result<&'a str> {
    let is_web = Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    ensure!(is_web, "{setting} must look like https://id.example.com");
    Ok(text)
}
