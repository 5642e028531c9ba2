//! What the operator decides: environment variables, each also a flag.

mod slack;
mod ways_in;

use std::{net::SocketAddr, path::PathBuf, time::Duration};

use accounts::Secret;
use anyhow::{Context, anyhow, bail};
use clap::{Args, Command, FromArgMatches, builder::BoolishValueParser, value_parser};
use nix::unistd::Uid;
use secrets::SecretKey;
use sign_in::Signup;
use url::Url;

use self::ways_in::SignInSettings;
use crate::http::Limits;

#[derive(Args, Clone, Debug)]
pub struct Settings {
    /// Postgres, as postgres://user:password@host/database [default: a private one]
    #[arg(long, env = "DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<Secret>,

    /// Redis, which carries wake-ups between nodes [default: none, for one node]
    #[arg(long, env = "REDIS_URL", value_name = "URL", hide_env_values = true)]
    redis_url: Option<Secret>,

    /// The address to listen on
    #[arg(long, env = "CREWLIST_LISTEN", value_name = "IP:PORT", default_value = "127.0.0.1:8080")]
    pub(crate) listen: SocketAddr,

    /// The address that people and agents use [default: from the one listened on]
    #[arg(long, env = "CREWLIST_PUBLIC_URL", value_name = "URL", value_parser = origin)]
    pub(crate) public_url: Option<String>,

    /// Proxies whose X-Forwarded-For is believed: addresses or ranges, with commas between
    #[arg(long, env = "CREWLIST_TRUSTED_PROXIES", value_name = "RANGES")]
    #[arg(value_parser = crate::http::ranges)]
    pub(crate) trusted_proxies: Option<crate::http::Ranges>,

    /// Where the private Postgres and its secret key are kept [default: the platform's]
    #[arg(long, env = "CREWLIST_DATA_DIR", value_name = "FOLDER")]
    data_dir: Option<PathBuf>,

    /// 64 hex digits that encrypt stored secrets. Required with a database URL
    #[arg(long, env = "CREWLIST_SECRET_KEY", value_name = "HEX", hide_env_values = true)]
    secret_key: Option<Secret>,

    /// How long a session may be quiet before its claims are let go
    #[arg(long, env = "CREWLIST_CLAIM_LEASE", value_name = "SECONDS", default_value = "1800")]
    #[arg(value_parser = seconds)]
    pub(crate) claim_lease: Duration,

    /// Calls a minute for each credential; 0 for no limit
    #[arg(long, env = "CREWLIST_RATE_LIMIT", value_name = "CALLS", default_value_t = 1200)]
    pub(crate) rate_limit: u32,

    /// Who may make an account: invite or open
    #[arg(long, env = "CREWLIST_SIGNUP", value_name = "WHO", default_value = "invite")]
    pub(crate) signup: Signup,

    #[command(flatten)]
    pub(crate) sign_in: SignInSettings,

    #[command(flatten)]
    pub(crate) slack: slack::SlackSettings,

    /// Let webhooks and other outbound requests reach private and loopback addresses
    #[arg(long, env = "CREWLIST_ALLOW_PRIVATE_URLS", value_parser = BoolishValueParser::new())]
    pub(crate) allow_private_urls: bool,

    /// Keep Claude Code to the MCP revisions in which its windows can be told apart
    #[arg(long, env = "CREWLIST_STEER_CLAUDE_CODE", value_name = "on|off", default_value = "on")]
    #[arg(action = clap::ArgAction::Set, value_parser = BoolishValueParser::new())]
    steer_claude_code: bool,

    /// The most connections to Postgres that this node holds
    #[arg(long, env = "CREWLIST_POOL_SIZE", value_name = "COUNT", default_value_t = 16)]
    #[arg(value_parser = value_parser!(u32).range(2..=1000))]
    pub(crate) pool_size: u32,

    /// How much the node may remember of projects and callers, to spare Postgres; 0 for nothing
    #[arg(long, env = "CREWLIST_CACHE_SIZE", value_name = "MB", default_value_t = 128)]
    cache_size: u16,

    /// How often the node looks for lapsed claims, and for news that Redis did not bring
    #[arg(long, env = "CREWLIST_POLL", value_name = "SECONDS", default_value = "2")]
    #[arg(value_parser = seconds)]
    pub(crate) poll: Duration,

    /// The most connections from callers that this node holds, waits and open boards included
    #[arg(long, env = "CREWLIST_MAX_CONNECTIONS", value_name = "COUNT", default_value_t = 20_000)]
    #[arg(value_parser = value_parser!(u32).range(1..=10_000_000))]
    max_connections: u32,

    /// How long a caller may stall while it sends a request or reads the response
    #[arg(long, env = "CREWLIST_STALL_TIMEOUT", value_name = "SECONDS", default_value = "10")]
    #[arg(value_parser = seconds)]
    stall_timeout: Duration,

    /// Turn new requests away while the wait for a connection to Postgres is longer than this
    #[arg(long, env = "CREWLIST_SHED_AFTER", value_name = "SECONDS", default_value = "0.5")]
    #[arg(value_parser = seconds)]
    shed_after: Duration,

    /// The address that serves /metrics to Prometheus, without sign-in [default: none]
    #[arg(long, env = "CREWLIST_METRICS_LISTEN", value_name = "IP:PORT")]
    pub(crate) metrics_listen: Option<SocketAddr>,

    /// What is logged: a level, or a filter such as info,server=debug
    #[arg(long, env = "CREWLIST_LOG", value_name = "FILTER", default_value = "info")]
    pub(crate) log: String,
}

impl Settings {
    /// Reads flags alone, and nothing from the environment. A later flag overrides an earlier.
    pub fn from_flags(flags: impl IntoIterator<Item = String>) -> Result<Self, clap::Error> {
        let command = Command::new("settings").no_binary_name(true).args_override_self(true);
        let command = Self::augment_args(command).mut_args(|arg| arg.env(None));
        Self::from_arg_matches(&command.try_get_matches_from(flags)?)
    }

    /// Checks the secret settings, which clap would repeat in its errors.
    pub(crate) fn check(&self) -> anyhow::Result<()> {
        let is_postgres =
            |url: &str| url.starts_with("postgres://") || url.starts_with("postgresql://");
        if self.database_url().is_some_and(|url| !is_postgres(url)) {
            bail!("DATABASE_URL must look like postgres://user:password@host:5432/database");
        }
        self.sign_in.check()?;
        self.slack.app()?;
        self.secret_key().map(drop)
    }

    pub(crate) fn database_url(&self) -> Option<&str> {
        given(self.database_url.as_ref().map(Secret::expose))
    }

    pub(crate) fn redis_url(&self) -> Option<&str> {
        given(self.redis_url.as_ref().map(Secret::expose))
    }

    pub(crate) fn secret_key(&self) -> anyhow::Result<Option<SecretKey>> {
        let key = given(self.secret_key.as_ref().map(Secret::expose)).map(str::parse).transpose();
        key.map_err(|why| anyhow!("CREWLIST_SECRET_KEY is not a key: {why}"))
    }

    pub(crate) fn data_dir(&self) -> anyhow::Result<PathBuf> {
        match &self.data_dir {
            Some(folder) => Ok(folder.clone()),
            // Postgres runs as another user then, who cannot enter root's home.
            None if Uid::effective().is_root() => Ok("/var/lib/crewlist".into()),
            None => dirs::data_dir()
                .map(|folder| folder.join("crewlist"))
                .context("this user has no home folder. Set CREWLIST_DATA_DIR"),
        }
    }

    fn cache_for_callers(&self) -> usize {
        usize::from(self.cache_size) * 1_000_000 / 4
    }

    pub(crate) fn cache_for_projects(&self) -> usize {
        self.cache_for_callers() * 3
    }

    pub(crate) fn mcp(&self) -> mcp::Options {
        mcp::Options {
            steer_claude_code: self.steer_claude_code,
            cache_bytes: self.cache_for_callers(),
        }
    }

    pub(crate) fn limits(&self) -> Limits {
        Limits {
            connections: self.max_connections as usize,
            patience: self.stall_timeout,
            shed_after: self.shed_after,
        }
    }
}

/// How this machine reaches an address that it listens on.
pub(crate) fn url_of(bound: SocketAddr) -> String {
    let url = if bound.ip().is_unspecified() {
        format!("http://localhost:{}", bound.port())
    } else {
        format!("http://{bound}")
    };
    url.strip_suffix(":80").unwrap_or(&url).to_owned()
}

/// A blank value counts as none.
pub(crate) fn given(setting: Option<&str>) -> Option<&str> {
    setting.map(str::trim).filter(|text| !text.is_empty())
}

fn origin(text: &str) -> Result<String, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("it must look like https://crewlist.example.com")?;
    let origin = url.origin().ascii_serialization();
    if url.as_str().trim_end_matches('/') != origin {
        return Err(
            "it must have no path, query or user, since Crewlist is served at a host's root",
        );
    }
    Ok(origin)
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds =
        text.trim().parse().ok().filter(|seconds| (0.01..=31_536_000.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("it must be a number of seconds, from 0.01 to a year")
}
