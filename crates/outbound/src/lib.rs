//! The guard on every request to a URL that a user gave: public addresses only, checked when the
//! connection is made, no redirects, and limits on time and size.

mod signed;

use std::{
    error::Error as _,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::{Arc, LazyLock, OnceLock},
    time::Duration,
};

use ipnet::IpNet;
use reqwest::{
    Client,
    dns::{Addrs, Name, Resolve, Resolving},
    redirect::Policy,
};
pub use reqwest::{Method, StatusCode, header::HeaderMap};
pub use signed::Signed;
use url::{Host, Url};

const TIME_LIMIT: Duration = Duration::from_secs(10);
const LARGEST_BODY: usize = 64 * 1024;
const LONGEST_URL: usize = 2000;
pub const USER_AGENT: &str = concat!("Crewlist/", env!("CARGO_PKG_VERSION"));

/// Why a request was not made, or got no answer. The text can be shown to whoever gave the URL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("The URL must start with https:// or http://, and hold no user name or password.")]
    BadUrl,
    #[error(
        "The URL leads to a private address. Use a public one, or ask the server's operator to set \
         CREWLIST_ALLOW_PRIVATE_URLS."
    )]
    Private,
    #[error("No answer came within {} seconds.", TIME_LIMIT.as_secs())]
    TimedOut,
    #[error("The connection failed: {0}.")]
    Unreachable(String),
}

#[derive(Debug)]
pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// At most the first 64 KiB, or what [`Outbound::reading_up_to`] allows.
    pub body: Vec<u8>,
    pub is_cut: bool,
}

#[derive(Clone)]
pub struct Outbound {
    allow_private: bool,
    largest_body: usize,
    /// Built on first use: loading the trusted roots would slow every start.
    client: Arc<OnceLock<Result<Client, Failure>>>,
}

impl Outbound {
    pub fn new(allow_private: bool) -> Self {
        Self { allow_private, largest_body: LARGEST_BODY, client: Arc::default() }
    }

    pub fn reading_up_to(self, bytes: usize) -> Self {
        Self { largest_body: bytes, ..self }
    }

    pub fn allows_private(&self) -> bool {
        self.allow_private
    }

    /// Judges what the URL alone shows. A host name is judged by its addresses, at each connection.
    pub fn check(&self, url: &str) -> Result<Url, Failure> {
        let url = Url::parse(url.trim()).map_err(|_| Failure::BadUrl)?;
        let has_login = !url.username().is_empty() || url.password().is_some();
        if !matches!(url.scheme(), "http" | "https")
            || has_login
            || url.as_str().len() > LONGEST_URL
        {
            return Err(Failure::BadUrl);
        }
        let is_public = match url.host().ok_or(Failure::BadUrl)? {
            Host::Ipv4(address) => is_public(address.into()),
            Host::Ipv6(address) => is_public(address.into()),
            Host::Domain(name) => {
                name.trim_end_matches('.').rsplit('.').next() != Some("localhost")
            }
        };
        if is_public || self.allow_private { Ok(url) } else { Err(Failure::Private) }
    }

    pub async fn get(&self, url: &str, headers: &[(&str, &str)]) -> Result<Reply, Failure> {
        self.send(Method::GET, url, headers, Vec::new()).await
    }

    pub async fn post(
        &self,
        url: &str,
        headers: &[(&str, &str)],
        body: Vec<u8>,
    ) -> Result<Reply, Failure> {
        self.send(Method::POST, url, headers, body).await
    }

    pub async fn send(
        &self,
        method: Method,
        url: &str,
        headers: &[(&str, &str)],
        body: Vec<u8>,
    ) -> Result<Reply, Failure> {
        let url = self.check(url)?;
        let mut request = self.client()?.request(method, url).body(body);
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        let mut response = request.send().await?;
        let mut body = Vec::new();
        while body.len() <= self.largest_body
            && let Some(chunk) = response.chunk().await?
        {
            body.extend_from_slice(&chunk);
        }
        let is_cut = body.len() > self.largest_body;
        body.truncate(self.largest_body);
        Ok(Reply { status: response.status(), headers: response.headers().clone(), body, is_cut })
    }

    fn client(&self) -> Result<&Client, Failure> {
        let build = || {
            // A proxy would resolve the name itself, out of the guard's sight.
            let builder = Client::builder()
                .no_proxy()
                .redirect(Policy::none())
                .timeout(TIME_LIMIT)
                .user_agent(USER_AGENT);
            let builder =
                if self.allow_private { builder } else { builder.dns_resolver(PublicOnly) };
            Ok(builder.build()?)
        };
        self.client.get_or_init(build).as_ref().map_err(Failure::clone)
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let root = std::iter::successors(error.source(), |&cause| cause.source()).last();
        match root.and_then(|root| root.downcast_ref::<Self>()) {
            Some(ours) => ours.clone(),
            None if error.is_timeout() => Self::TimedOut,
            None => Self::Unreachable(root.map_or("no answer".into(), ToString::to_string)),
        }
    }
}

struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            Ok(Box::new(public_among(found)?.into_iter()) as Addrs)
        })
    }
}

fn public_among(found: impl Iterator<Item = SocketAddr>) -> Result<Vec<SocketAddr>, Failure> {
    let public: Vec<_> = found.filter(|address| is_public(address.ip())).collect();
    if public.is_empty() { Err(Failure::Private) } else { Ok(public) }
}

/// Whether the URL is sure to lead to the computer that follows it.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Ranges set aside for private, local, shared or special use. Of IPv6, only 2000::/3 is public.
static RESERVED: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
     192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24
     224.0.0.0/3 ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20"
        .split_whitespace()
        .map(|range| range.parse().expect("a valid range"))
        .collect()
});

fn is_public(address: IpAddr) -> bool {
    let address = match address.to_canonical() {
        // NAT64 carries an IPv4 address, which decides.
        IpAddr::V6(v6) if v6.segments()[..6] == [0x64, 0xff9b, 0, 0, 0, 0] => {
            Ipv4Addr::from_bits(v6.to_bits() as u32).into()
        }
        address => address,
    };
    !RESERVED.iter().any(|range| range.contains(&address))
}

/// Addresses are judged as values here. Nothing is resolved, and nothing is connected to.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_addresses_pass() {
        let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.31.255.255 192.168.1.1
            198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1
            2002:a00:1:: 2001::1 fc00::1 fe80::1 ff02::1";
        for address in private.split_whitespace() {
            assert!(!is_public(address.parse().unwrap()), "{address}");
        }
        for address in ["11.0.0.1", "172.32.0.1", "::ffff:11.0.0.1", "64:ff9b::b00:1", "2a00::1"] {
            assert!(is_public(address.parse().unwrap()), "{address}");
        }
    }

    #[test]
    fn a_private_address_is_seen_through_every_spelling() {
        let (guard, lenient) = (Outbound::new(false), Outbound::new(true));
        for host in
            ["127.1", "2130706433", "0x7f.0.0.1", "[::ffff:7f00:1]", "LOCALHOST.", "a.localhost"]
        {
            let url = format!("http://{host}/hook");
            assert_eq!(guard.check(&url), Err(Failure::Private), "{host}");
            assert!(lenient.check(&url).is_ok());
        }
        for url in ["file:///notes", "ftp://example.com", "https://a:b@example.com", "example.com"]
        {
            assert_eq!(lenient.check(url), Err(Failure::BadUrl), "{url}");
        }
        assert!(guard.check("https://example.com/hook").is_ok());
    }

    #[test]
    fn a_name_keeps_only_its_public_addresses() {
        let [private, public]: [SocketAddr; 2] =
            ["10.0.0.1:0", "11.0.0.1:0"].map(|a| a.parse().unwrap());
        assert_eq!(public_among([private, public].into_iter()), Ok(vec![public]));
        assert_eq!(public_among([private].into_iter()), Err(Failure::Private));
    }
}
