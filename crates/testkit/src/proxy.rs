//! A TCP proxy in front of Postgres that a test can break.

use std::{net::SocketAddr, path::PathBuf, time::Duration};

use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream, UnixStream},
    sync::watch,
    task::JoinSet,
    time::sleep,
};
use tokio_util::task::AbortOnDropHandle;

#[derive(Clone)]
struct Route {
    socket: PathBuf,
    link: Link,
    /// Connections that were made before the last change of this carry nothing more.
    era: u32,
    /// What each message to Postgres waits.
    delay: Duration,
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
        let (route, state) =
            watch::channel(Route { socket, link: Link::Whole, era: 0, delay: Duration::ZERO });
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

    /// Makes each round trip so much longer.
    pub fn slow_down(&self, delay: Duration) {
        self.route.send_modify(|route| route.delay = delay);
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
    let pace = route.clone();
    tokio::select! {
        biased;
        _ = route.wait_for(|route| route.link != Link::Whole || route.era != era) => {}
        _ = relay(&mut client, &mut server, &pace) => return,
    }
    drop(server);
    let _ = route.wait_for(|route| route.link != Link::Frozen && route.era == era).await;
}

async fn relay(
    client: &mut TcpStream,
    server: &mut UnixStream,
    route: &watch::Receiver<Route>,
) -> io::Result<()> {
    let ((mut asked, mut back), (mut answered, mut forth)) = (client.split(), server.split());
    let ask = async {
        let mut message = Vec::with_capacity(1 << 16);
        while asked.read_buf(&mut message).await? > 0 {
            let delay = route.borrow().delay;
            if !delay.is_zero() {
                sleep(delay).await;
            }
            forth.write_all(&message).await?;
            message.clear();
        }
        forth.shutdown().await
    };
    let answer = async {
        io::copy(&mut answered, &mut back).await?;
        back.shutdown().await
    };
    tokio::try_join!(ask, answer).map(drop)
}
