//! Which redirect URIs an app may register, and when one that it asks for matches.

use url::Url;

use outbound::is_loopback;

const LONGEST: usize = 1000;

/// Schemes that a browser acts on itself, where a native app's own would be handed to the app.
const BROWSER_SCHEMES: &str =
    "about blob data file filesystem ftp intent javascript vbscript view-source ws wss";

/// Where the answer to a request goes, as the consent page tells it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    Site(String),
    /// A program that listens on the person's own computer, at this host and port.
    Loopback(String),
    /// Whichever app on the person's computer opens this scheme.
    App(String),
}

impl Destination {
    /// None for a URI that no app may use.
    pub(crate) fn of(uri: &str) -> Option<Self> {
        let is_plain = uri.len() <= LONGEST && uri.bytes().all(|byte| byte.is_ascii_graphic());
        let url = Url::parse(uri).ok().filter(|_| is_plain)?;
        if url.fragment().is_some() || !url.username().is_empty() || url.password().is_some() {
            return None;
        }
        // A browser reads `https:path` as a path on our own host.
        if url.is_special() && !uri[url.scheme().len()..].starts_with("://") {
            return None;
        }
        match url.scheme() {
            "http" | "https" if is_loopback(&url) => {
                Some(Self::Loopback(url.authority().to_owned()))
            }
            "https" => Some(Self::Site(url.authority().to_owned())),
            "http" => None,
            scheme if BROWSER_SCHEMES.split(' ').any(|known| known == scheme) => None,
            scheme => Some(Self::App(scheme.to_owned())),
        }
    }
}

/// Exact, but for a loopback port, which a native app only learns when it starts to listen.
pub(crate) fn matches(registered: &str, asked: &str) -> bool {
    registered == asked
        || around_port(registered).is_some_and(|parts| Some(parts) == around_port(asked))
}

/// What a loopback URI has before and after its port, as written. No path is the path `/`.
fn around_port(uri: &str) -> Option<(&str, &str)> {
    Url::parse(uri).ok().filter(is_loopback)?;
    let rest = uri.strip_prefix("http://")?;
    let (authority, after) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let split = authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    Some((split.map_or(authority, |(host, _)| host), after.strip_prefix('/').unwrap_or(after)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_loopback_port_may_differ() {
        assert!(matches("http://localhost/callback", "http://localhost:5123/callback"));
        assert!(matches("http://[::1]:1/callback", "http://[::1]:2/callback"));
        assert!(matches("http://[::1]", "http://[::1]:2/"));
        for (registered, asked) in [
            ("http://localhost/callback", "http://localhost:5123/other/../callback"),
            ("http://127.0.0.1/callback", "http://127.1:5123/callback"),
            ("http://localhost/callback", "http://localhost:5123/other"),
            ("http://localhost/callback", "http://localhost:5123/callback?a=b"),
            ("http://localhost/callback", "http://localhost.example/callback"),
            ("http://localhost/callback", "http://localhost:1@app.example/callback"),
            ("http://localhost/callback", "http://127.0.0.1/callback"),
            ("https://app.example/callback", "https://app.example:8443/callback"),
            ("https://app.example/callback", "https://app.example/callback/"),
        ] {
            assert!(!matches(registered, asked), "{asked}");
        }
    }

    #[test]
    fn a_destination_is_safe_to_send_a_code_to() {
        let of = Destination::of;
        assert_eq!(of("https://app.example/cb"), Some(Destination::Site("app.example".into())));
        assert_eq!(of("com.example.app:/cb"), Some(Destination::App("com.example.app".into())));
        for uri in [
            "JavaScript:1",
            "http://app.example/cb",
            "https://a.example/#b",
            "https:cb",
            "/cb",
            "a:b c",
        ] {
            assert_eq!(of(uri), None, "{uri}");
        }
    }
}
