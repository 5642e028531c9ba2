//! A way to Postgres on which each round trip takes longer, as to a managed database.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    os::unix::net::UnixStream,
    path::PathBuf,
    thread,
    time::Duration,
};

/// Lasts as long as the process. It has threads of its own, since Tokio's timers count whole
/// milliseconds.
pub fn start(socket: PathBuf, delay: Duration) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
    let address = listener.local_addr().expect("its address");
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let socket = socket.clone();
            thread::spawn(move || carry(client, UnixStream::connect(socket)?, delay));
        }
    });
    address
}

fn carry(mut client: TcpStream, mut server: UnixStream, delay: Duration) -> io::Result<()> {
    client.set_nodelay(true)?;
    let (mut answers, mut back) = (server.try_clone()?, client.try_clone()?);
    thread::spawn(move || pass_on(&mut answers, &mut back, Duration::ZERO));
    pass_on(&mut client, &mut server, delay)?;
    server.shutdown(Shutdown::Both)
}

fn pass_on(from: &mut impl Read, to: &mut impl Write, delay: Duration) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 20];
    while let count @ 1.. = from.read(&mut buffer)? {
        thread::sleep(delay);
        to.write_all(&buffer[..count])?;
    }
    Ok(())
}
