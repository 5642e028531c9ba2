//! A TCP proxy in front of Postgres that a test can break.

use std::{net::SocketAddr, path::PathBuf};

use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream, UnixStream},
    sync::watch,
    task::JoinSet,
};
use tokio_util::task::AbortOnDropHandle;

#[derive(Clone, Copy, PartialEq)]
enum Link {
    Whole,
    Cut,
    Frozen,
}

pub struct Proxy {
    address: SocketAddr,
    link: watch::Sender<Link>,
    _task: AbortOnDropHandle<()>,
}

impl Proxy {
    pub(crate) async fn start(socket: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let address = listener.local_addr().expect("the proxy's address");
        let (link, state) = watch::channel(Link::Whole);
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                connections.spawn(carry(client, socket.clone(), state.clone()));
            }
        });
        Self { address, link, _task: AbortOnDropHandle::new(task) }
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.address
    }

    /// Closes every connection, and each new one at once: Postgres has crashed.
    pub fn cut(&self) {
        self.link.send_replace(Link::Cut);
    }

    /// Keeps connections open and carries nothing: the network has gone silent.
    pub fn freeze(&self) {
        self.link.send_replace(Link::Frozen);
    }

    /// Carries new connections again. Frozen ones are closed.
    pub fn mend(&self) {
        self.link.send_replace(Link::Whole);
    }
}

async fn carry(mut client: TcpStream, socket: PathBuf, mut link: watch::Receiver<Link>) {
    let Ok(mut server) = UnixStream::connect(socket).await else { return };
    let _ = client.set_nodelay(true);
    tokio::select! {
        biased;
        _ = link.wait_for(|link| *link != Link::Whole) => {}
        _ = copy_bidirectional(&mut client, &mut server) => return,
    }
    let _ = link.wait_for(|link| *link != Link::Frozen).await;
}
