//! Hangs up on a peer that dawdles over a request's head, or stops reading its response.
//!
//! hyper's own head timeout also counts the idle time before a request, so it cannot be short.

use std::{
    io::{self, IoSlice},
    mem,
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    task::{Context, Poll},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
    sync::OwnedSemaphorePermit,
    time::{Sleep, sleep},
};

/// Counts the beginnings and ends of a connection's requests: odd while one is being served.
#[derive(Clone, Default)]
pub(super) struct Turns(Arc<AtomicU64>);

/// One request, from its complete head to the end of its response.
pub(super) struct Turn(Turns);

impl Turns {
    pub(super) fn begin(&self) -> Turn {
        self.0.fetch_add(1, Relaxed);
        Turn(self.clone())
    }
}

impl Turn {
    /// For a connection that becomes a WebSocket, and carries no more heads.
    pub(super) fn never_end(mut self) {
        drop(mem::take(&mut self.0));
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.0.fetch_add(1, Relaxed);
    }
}

type Deadline = Pin<Box<Sleep>>;

pub(super) struct Paced {
    stream: TcpStream,
    patience: Duration,
    turns: Turns,
    /// The deadline of a head that has begun, and the count of turns at that moment.
    head: Option<(u64, Deadline)>,
    stalled_write: Option<Deadline>,
    /// Kept with the socket, so that a WebSocket still counts as a connection.
    _place: OwnedSemaphorePermit,
}

impl Paced {
    pub(super) fn new(stream: TcpStream, patience: Duration, place: OwnedSemaphorePermit) -> Self {
        // Fails only if the peer has gone already, which the first read will tell.
        let _ = stream.set_nodelay(true);
        let head = Some((0, Box::pin(sleep(patience))));
        Self { stream, patience, turns: Turns::default(), head, stalled_write: None, _place: place }
    }

    pub(super) fn turns(&self) -> Turns {
        self.turns.clone()
    }

    fn pace_write(
        &mut self,
        cx: &mut Context<'_>,
        written: Poll<io::Result<usize>>,
    ) -> Poll<io::Result<usize>> {
        if written.is_ready() {
            self.stalled_write = None;
            return written;
        }
        let deadline = self.stalled_write.get_or_insert_with(|| Box::pin(sleep(self.patience)));
        deadline.as_mut().poll(cx).map(|()| Err(io::ErrorKind::TimedOut.into()))
    }
}

impl AsyncRead for Paced {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let turns = self.turns.0.load(Relaxed);
        self.head.take_if(|(begun_at, _)| *begun_at != turns);
        let read = Pin::new(&mut self.stream).poll_read(cx, buffer);
        match &mut self.head {
            Some((_, deadline)) if read.is_pending() => {
                deadline.as_mut().poll(cx).map(|()| Err(io::ErrorKind::TimedOut.into()))
            }
            None if read.is_ready() && turns.is_multiple_of(2) => {
                self.head = Some((turns, Box::pin(sleep(self.patience))));
                read
            }
            _ => read,
        }
    }
}

impl AsyncWrite for Paced {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write(cx, bytes);
        self.pace_write(cx, written)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(cx, slices);
        self.pace_write(cx, written)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
