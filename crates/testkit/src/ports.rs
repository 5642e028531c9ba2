//! Ports for servers that a test stops and starts again.

use std::{
    io, process,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use tokio::net::TcpSocket;

const FIRST: u32 = 12_000;
const COUNT: u32 = 20_000;

/// A free port on loopback that is handed out once, and lies below those that the kernel picks
/// from, so that nothing else takes it while its server is down.
pub fn free_port() -> u16 {
    static TRIED: AtomicU32 = AtomicU32::new(0);
    // Test runs side by side start far apart.
    let start = process::id().wrapping_mul(7919) % COUNT;
    let ports = (0..COUNT).map(|_| (FIRST + (start + TRIED.fetch_add(1, Relaxed)) % COUNT) as u16);
    { ports }.find(|&port| try_bind(port).is_ok()).expect("a free port")
}

/// It does not listen: a child that another test is just starting would keep the port taken.
fn try_bind(port: u16) -> io::Result<()> {
    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket.bind(([127, 0, 0, 1], port).into())
}
