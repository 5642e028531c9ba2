use std::sync::{Arc, Mutex, OnceLock};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

#[derive(Clone, Copy, PartialEq)]
pub enum Line {
    Whole,
    /// Connections close at once.
    Cut,
    /// Connections stay open, and nothing arrives.
    Frozen,
    /// Requests arrive, and their answers are lost.
    OneWay,
}

/// The network between the program and the server. It records all that the program sends.
#[derive(Clone)]
pub struct Wire {
    pub url: String,
    server: Arc<OnceLock<String>>,
    line: watch::Sender<Line>,
    sent: Arc<Mutex<Vec<u8>>>,
}

impl Wire {
    pub async fn open() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let wire = Self {
            url,
            server: Arc::default(),
            line: watch::Sender::new(Line::Whole),
            sent: Arc::default(),
        };
        let own = wire.clone();
        tokio::spawn(async move {
            while let Ok((program, _)) = listener.accept().await {
                tokio::spawn(own.clone().carry(program));
            }
        });
        wire
    }

    pub fn lead_to(&self, server: String) {
        self.server.set(server).unwrap();
    }

    /// Also closes every open connection.
    pub fn set(&self, line: Line) {
        self.line.send_replace(line);
    }

    pub fn sent(&self) -> String {
        String::from_utf8_lossy(&self.sent.lock().unwrap()).into_owned()
    }

    async fn carry(self, mut program: TcpStream) -> std::io::Result<()> {
        let mut watcher = self.line.subscribe();
        let line = *watcher.borrow_and_update();
        let mut server = TcpStream::connect(self.server.get().unwrap()).await?;
        let (mut up, mut down) = (vec![0; 65536], vec![0; 65536]);
        if line == Line::Cut {
            return Ok(());
        }
        loop {
            tokio::select! {
                biased;
                _ = watcher.changed() => break,
                count = program.read(&mut up), if line != Line::Frozen => {
                    let count @ 1.. = count? else { break };
                    self.sent.lock().unwrap().extend(&up[..count]);
                    server.write_all(&up[..count]).await?;
                }
                count = server.read(&mut down) => {
                    let (count @ 1.., Line::Whole) = (count?, line) else { break };
                    program.write_all(&down[..count]).await?;
                }
            }
        }
        Ok(())
    }
}
