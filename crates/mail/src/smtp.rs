//! The operator's SMTP server: how it is reached, and what its refusals mean.

use std::{error::Error as _, fmt, net::IpAddr, time::Duration};

use lettre::{
    AsyncSmtpTransport, Tokio1Executor,
    message::Mailbox,
    transport::smtp::{
        Error,
        client::{Tls, TlsParameters},
        extension::ClientId,
    },
};
use url::Url;

const TIMEOUT: Duration = Duration::from_secs(20);

/// The enhanced status codes (RFC 3463) that blame the recipient's address or the message itself.
const HOPELESS: [&str; 8] =
    ["5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10", "5.2.3", "5.3.4", "5.6.7"];

type Transport = AsyncSmtpTransport<Tokio1Executor>;

/// Where mail is handed over, and whom it comes from.
#[derive(Clone)]
pub struct Smtp {
    url: Url,
    pub(crate) from: Mailbox,
}

#[derive(Debug, PartialEq, Eq)]
enum StartTls {
    Required,
    /// With any certificate: whoever could forge one could as well hide the offer.
    IfOffered,
}

impl Smtp {
    /// The error names the setting that is wrong.
    pub fn new(url: &str, from: &str) -> Result<Self, String> {
        let url = Url::parse(url).ok().filter(|url| Transport::from_url(url.as_str()).is_ok());
        let url = url.ok_or(
            "CREWLIST_SMTP_URL must look like smtps://user:password@host or \
             smtp://user:password@host:587",
        )?;
        let from = from
            .parse()
            .map_err(|_| "CREWLIST_MAIL_FROM must look like Crewlist <crewlist@example.com>")?;
        Ok(Self { url, from })
    }

    pub(crate) fn transport(&self, public_url: &str) -> Result<Transport, Error> {
        let mut transport = Transport::from_url(self.url.as_str())?;
        let tls = TlsParameters::builder(self.host().to_owned());
        transport = match self.start_tls() {
            Some(StartTls::Required) => transport.tls(Tls::Required(tls.build()?)),
            Some(StartTls::IfOffered) => {
                let tls = tls
                    .dangerous_accept_invalid_certs(true)
                    .dangerous_accept_invalid_hostnames(true);
                transport.tls(Tls::Opportunistic(tls.build()?))
            }
            None => transport,
        };
        let name = ClientId::Domain(self.hello_name(public_url));
        Ok(transport.hello_name(name).timeout(Some(TIMEOUT)).build())
    }

    /// None if what the URL asks for stands.
    fn start_tls(&self) -> Option<StartTls> {
        let host = self.host();
        let is_loopback = host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
        if self.url.scheme() == "smtps" {
            None
        } else if self.url.password().is_some() && !is_loopback {
            Some(StartTls::Required)
        } else {
            self.url.query_pairs().all(|(name, _)| name != "tls").then_some(StartTls::IfOffered)
        }
    }

    fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default().trim_matches(['[', ']'])
    }

    /// Relays turn away a client that greets with an address, or a name that is not a full domain.
    fn hello_name(&self, public_url: &str) -> String {
        let public_url = Url::parse(public_url).ok();
        let given = Some(self.url.path().trim_matches('/')).filter(|name| !name.is_empty());
        let public = public_url.as_ref().and_then(Url::domain).filter(|name| name.contains('.'));
        given.or(public).unwrap_or(self.from.email.domain()).to_owned()
    }
}

impl fmt::Debug for Smtp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Smtp").field("from", &self.from).finish_non_exhaustive()
    }
}

/// Whether the message can never be sent. A 5xx alone does not say so: servers also give it for a
/// spent quota, an unverified sender or a wrong password, which pass or can be mended.
pub(crate) fn is_hopeless(error: &Error) -> bool {
    let text = error.source().map(ToString::to_string).unwrap_or_default();
    let status = text.split_whitespace().next().unwrap_or_default();
    error.is_permanent() && HOPELESS.contains(&status)
}

/// URLs are judged as values here. Nothing is connected to.
#[cfg(test)]
mod tests {
    use super::*;

    fn smtp(url: &str) -> Smtp {
        Smtp::new(url, "crewlist@sender.example").unwrap()
    }

    #[test]
    fn a_password_leaves_the_machine_only_under_tls() {
        for (url, expected) in [
            ("smtp://a:b@mail.example", Some(StartTls::Required)),
            ("smtp://a:b@10.0.0.5:587?tls=opportunistic", Some(StartTls::Required)),
            ("smtp://a:b@localhost.example", Some(StartTls::Required)),
            ("smtp://a:b@localhost", Some(StartTls::IfOffered)),
            ("smtp://a:b@127.0.0.1:2525", Some(StartTls::IfOffered)),
            ("smtp://a:b@[::1]", Some(StartTls::IfOffered)),
            ("smtp://mail.example", Some(StartTls::IfOffered)),
            ("smtp://mail.example?tls=required", None),
            ("smtps://a:b@mail.example", None),
        ] {
            assert_eq!(smtp(url).start_tls(), expected, "{url}");
        }
    }

    #[test]
    fn the_greeting_is_a_full_domain() {
        let plain = smtp("smtp://mail.example");
        assert_eq!(plain.hello_name("https://crew.example:8443"), "crew.example");
        for public_url in ["http://localhost:7700", "http://10.0.0.5", "http://[::1]"] {
            assert_eq!(plain.hello_name(public_url), "sender.example");
        }
        let named = smtp("smtp://mail.example/out.example");
        assert_eq!(named.hello_name("https://crew.example"), "out.example");
    }
}
