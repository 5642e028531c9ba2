//! An SMTP server on loopback that keeps what it is sent.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use tokio::{
    io::{self, AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    task::JoinHandle,
};

use crate::soon;

pub struct Mailbox {
    port: u16,
    letters: UnboundedReceiver<Letter>,
    busy_for: Arc<AtomicUsize>,
    server: JoinHandle<()>,
}

#[derive(Debug)]
pub struct Letter {
    pub to: String,
    /// The headers and the body, with the wrapping of long lines undone.
    pub text: String,
}

impl Letter {
    pub fn link(&self) -> &str {
        let link = self.text.split_whitespace().find(|word| word.starts_with("http"));
        link.unwrap_or_else(|| panic!("no link in {}", self.text))
    }
}

impl Mailbox {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a port");
        let port = listener.local_addr().expect("an address").port();
        let (sender, letters) = unbounded_channel();
        let busy_for = Arc::new(AtomicUsize::new(0));
        let busy = busy_for.clone();
        let server = tokio::spawn(async move {
            while let Ok((mut stream, _)) = listener.accept().await {
                if busy.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_ok() {
                    let _ = stream.write_all(b"421 busy\r\n").await;
                } else {
                    tokio::spawn(converse(stream, sender.clone()));
                }
            }
        });
        Self { port, letters, busy_for, server }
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

    /// Turns this many connections away.
    pub fn be_busy(&self, connections: usize) {
        self.busy_for.store(connections, SeqCst);
    }

    pub fn is_busy(&self) -> bool {
        self.busy_for.load(SeqCst) > 0
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn converse(stream: TcpStream, letters: UnboundedSender<Letter>) -> io::Result<()> {
    let (reader, mut writer) = stream.into_split();
    let mut lines = BufReader::new(reader).lines();
    let mut to = String::new();
    writer.write_all(b"220 mailbox\r\n").await?;
    while let Some(command) = lines.next_line().await? {
        if let Some(address) = command.strip_prefix("RCPT TO:") {
            to = address.trim_matches(['<', '>']).to_owned();
        } else if command == "DATA" {
            writer.write_all(b"354 go on\r\n").await?;
            let mut text = String::new();
            while let Some(line) = lines.next_line().await?.filter(|line| line != ".") {
                text.extend([line.as_str(), "\n"]);
            }
            let text = text.replace("=\n", "").replace("=3D", "=");
            let _ = letters.send(Letter { to: to.clone(), text });
        }
        writer.write_all(b"250 ok\r\n").await?;
    }
    Ok(())
}
