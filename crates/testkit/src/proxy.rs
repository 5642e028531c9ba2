//! A TCP proxy in front of Postgres that a test can break.

use std::{net::SocketAddr, path::PathBuf};

use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream, UnixStream},
    sync::watch,
    task::JoinSet,
};
use tokio_util::task::AbortOnDropHandle;

#[derive(Clone)]
struct Route {
    socket: PathBuf,
    link: Link,
    /// Connections that were made before the last change of this carry nothing more.
    era: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Link {
    Whole,
    Cut,
    Frozen,
}

pub struct Proxy {
    address: SocketAddr,
    route: watch::Sender<Route>,
    _task: AbortOnDropHandle<()>,
}

impl Proxy {
    pub async fn start(socket: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let address = listener.local_addr().expect("the proxy's address");
        let (route, state) = watch::channel(Route { socket, link: Link::Whole, era: 0 });
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                connections.spawn(carry(client, state.clone()));
            }
        });
        Self { address, route, _task: AbortOnDropHandle::new(task) }
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Closes every connection, and each new one at once: Postgres has crashed.
    pub fn cut(&self) {
        self.route.send_modify(|route| route.link = Link::Cut);
    }

    /// Keeps connections open and carries nothing: the network has gone silent.
    pub fn freeze(&self) {
        self.route.send_modify(|route| route.link = Link::Frozen);
    }

    /// Carries new connections again. Frozen ones are closed.
    pub fn mend(&self) {
        self.route.send_modify(|route| route.link = Link::Whole);
    }

    /// Today's connections stay open and silent for ever, and new ones work: the server's machine
    /// is gone, and another has its address.
    pub fn strand(&self) {
        self.route.send_modify(|route| route.era += 1);
    }

    /// Leads new connections elsewhere and leaves the old ones be, as a change in DNS does.
    pub fn lead_to(&self, socket: PathBuf) {
        self.route.send_modify(|route| route.socket = socket);
    }
}

async fn carry(mut client: TcpStream, mut route: watch::Receiver<Route>) {
    let Route { socket, era, .. } = route.borrow().clone();
    let Ok(mut server) = UnixStream::connect(socket).await else { return };
    let _ = client.set_nodelay(true);
    tokio::select! {
        biased;
        _ = route.wait_for(|route| route.link != Link::Whole || route.era != era) => {}
        _ = copy_bidirectional(&mut client, &mut server) => return,
    }
    drop(server);
    let _ = route.wait_for(|route| route.link != Link::Frozen && route.era == era).await;
}
