//! An SMTP server on loopback that keeps what it is sent.

use std::{
    process::Command,
    sync::{Arc, Mutex, MutexGuard},
};

use tokio::{
    io::{self, AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    task::JoinHandle,
};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::aws_lc_rs::default_provider,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};

use crate::soon;

pub struct Mailbox {
    port: u16,
    letters: UnboundedReceiver<Letter>,
    server: Arc<Server>,
    task: JoinHandle<()>,
}

#[derive(Debug)]
pub struct Letter {
    pub to: String,
    /// The headers and the body, with the wrapping of long lines undone.
    pub text: String,
    /// The name that its sender greeted with.
    pub hello: String,
    pub was_encrypted: bool,
}

impl Letter {
    pub fn link(&self) -> &str {
        let link = self.text.split_whitespace().find(|word| word.starts_with("http"));
        link.unwrap_or_else(|| panic!("no link in {}", self.text))
    }
}

impl Mailbox {
    pub async fn start() -> Self {
        Self::listen(None).await
    }

    /// One that offers STARTTLS, with a certificate of its own making.
    pub async fn with_start_tls() -> Self {
        Self::listen(Some(self_signed())).await
    }

    async fn listen(tls: Option<TlsAcceptor>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a port");
        let port = listener.local_addr().expect("an address").port();
        let (sender, letters) = unbounded_channel();
        let server = Arc::new(Server { letters: sender, tls, refusal: Mutex::default() });
        let serving = server.clone();
        let task = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(serving.clone().serve(stream));
            }
        });
        Self { port, letters, server, task }
    }

    pub fn url(&self) -> String {
        format!("smtp://127.0.0.1:{}", self.port)
    }

    /// The settings that send a node's mail here.
    pub fn flags(&self) -> [String; 2] {
        let url = format!("--smtp-url={}", self.url());
        [url, "--mail-from=Crewlist <crewlist@example.test>".to_owned()]
    }

    pub async fn letter(&mut self) -> Letter {
        soon("a letter", self.letters.recv()).await.expect("a running mailbox")
    }

    pub fn is_empty(&self) -> bool {
        self.letters.is_empty()
    }

    /// Gives the next recipient this reply, such as `451 busy`.
    pub fn refuse_once(&self, reply: &str) {
        *self.server.refusal() = Some(reply.to_owned());
    }

    pub fn has_refused(&self) -> bool {
        self.server.refusal().is_none()
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        self.task.abort();
    }
}

struct Server {
    letters: UnboundedSender<Letter>,
    tls: Option<TlsAcceptor>,
    refusal: Mutex<Option<String>>,
}

impl Server {
    fn refusal(&self) -> MutexGuard<'_, Option<String>> {
        self.refusal.lock().expect("no panic under the lock")
    }

    async fn serve(self: Arc<Self>, mut stream: TcpStream) -> io::Result<()> {
        stream.write_all(b"220 mailbox\r\n").await?;
        self.converse(&mut stream, false).await?;
        if let Some(tls) = &self.tls {
            self.converse(tls.accept(stream).await?, true).await?;
        }
        Ok(())
    }

    /// Ends with the connection, or at STARTTLS.
    async fn converse(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin,
        was_encrypted: bool,
    ) -> io::Result<()> {
        let mut lines = BufReader::new(stream).lines();
        let (mut hello, mut to) = (String::new(), String::new());
        while let Some(command) = lines.next_line().await? {
            let mut reply = "250 ok".to_owned();
            if let Some(name) = command.strip_prefix("EHLO ") {
                hello = name.to_owned();
                if self.tls.is_some() && !was_encrypted {
                    reply = "250-mailbox\r\n250 STARTTLS".to_owned();
                }
            } else if command == "STARTTLS" {
                return lines.get_mut().write_all(b"220 go on\r\n").await;
            } else if let Some(address) = command.strip_prefix("RCPT TO:") {
                to = address.trim_matches(['<', '>']).to_owned();
                reply = self.refusal().take().unwrap_or(reply);
            } else if command == "DATA" {
                lines.get_mut().write_all(b"354 go on\r\n").await?;
                let mut text = String::new();
                while let Some(line) = lines.next_line().await?.filter(|line| line != ".") {
                    text.extend([line.as_str(), "\n"]);
                }
                let text = text.replace("=\n", "").replace("=3D", "=");
                let (to, hello) = (to.clone(), hello.clone());
                let _ = self.letters.send(Letter { to, text, hello, was_encrypted });
            }
            lines.get_mut().write_all(format!("{reply}\r\n").as_bytes()).await?;
        }
        Ok(())
    }
}

fn self_signed() -> TlsAcceptor {
    let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mailbox \
                     -keyout -";
    let pem = Command::new("openssl").args(arguments.split(' ')).output().expect("openssl").stdout;
    let certificate = CertificateDer::from_pem_slice(&pem).expect("a certificate");
    let key = PrivateKeyDer::from_pem_slice(&pem).expect("a key");
    let config = ServerConfig::builder_with_provider(default_provider().into())
        .with_safe_default_protocol_versions()
        .and_then(|config| config.with_no_client_auth().with_single_cert(vec![certificate], key));
    Arc::new(config.expect("a key that fits")).into()
}
