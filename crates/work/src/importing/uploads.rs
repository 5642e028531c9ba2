//! Taking in the files of an import. They stay in memory, but for a large export, which goes to a
//! file that has no name and so ends with the request.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, Read, Seek},
    pin::pin,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use accounts::Refusal;
use bytes::Bytes;
use futures::{Stream, StreamExt};
use import::limits::{MAX_BYTES, MAX_EXPORT_BYTES, MAX_STREAMED_BYTES, is_streamable, most_bytes};
use lists::OrgId;
use sha2::{Digest, Sha256};
use tokio::io::{AsyncWriteExt, BufWriter};

use crate::{Fault, Work};

const ORGS_AT_ONCE: usize = 4;

/// Rides in a request's extensions, and tells the server's guards what is no sign of trouble.
#[derive(Clone, Default)]
pub struct LargeUpload(Arc<[AtomicBool; 2]>);

impl LargeUpload {
    /// What is read of the body now takes no memory.
    pub fn goes_to_disk(&self) -> bool {
        self.0[0].load(Relaxed)
    }

    /// The request may take far longer than any other.
    pub fn is_long(&self) -> bool {
        self.0[1].load(Relaxed)
    }

    fn send_to_disk(&self, goes: bool) {
        self.0[0].store(goes, Relaxed);
        self.take_long();
    }

    pub(super) fn take_long(&self) {
        self.0[1].store(true, Relaxed);
    }
}

/// The orgs that have an export on this node's disk. Each has one at a time.
#[derive(Default)]
pub(crate) struct Disk(Mutex<HashSet<OrgId>>);

pub(super) struct Place(Arc<Disk>, OrgId);

impl Drop for Place {
    fn drop(&mut self) {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.1);
    }
}

/// An export that is read as a stream.
pub(super) enum Source {
    Memory(Vec<u8>),
    Disk { file: File, _place: Place },
}

impl Source {
    /// From its start. A file's readers share one position, so they must take turns.
    pub fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::Memory(bytes) => Box::new(&bytes[..]),
            Self::Disk { file, .. } => {
                let mut file = file;
                file.rewind()?;
                Box::new(file)
            }
        })
    }
}

#[derive(Debug)]
pub enum Unreceived<E> {
    /// The body's own error.
    Broken(E),
    TooLarge,
    Busy,
    Fault(Fault),
}

impl<E> Unreceived<E> {
    pub const TOO_LARGE: &str = "An import can have at most 20 MB. Split it. A Crewlist export can have 4 GB \
        as the JSON that we wrote, which starts with \"crewlist\", and 256 MB in our other formats.";
    pub const BUSY: &str = "Another large import is under way. Try again when it has ended.";
}

impl<E> From<io::Error> for Unreceived<E> {
    fn from(error: io::Error) -> Self {
        Self::Fault(Fault::internal(error))
    }
}

/// The files of one request.
pub struct Uploads {
    /// Each with its path, which has its folders if the sender gave them.
    pub(super) files: Vec<(String, Vec<u8>)>,
    pub(super) large: Option<Source>,
    pub(super) signal: LargeUpload,
    disk: Arc<Disk>,
    org: OrgId,
    in_memory: usize,
    digest: Sha256,
}

impl Work {
    pub fn uploads(&self, org: OrgId, signal: Option<&LargeUpload>) -> Uploads {
        let (signal, disk) = (signal.cloned().unwrap_or_default(), self.disk.clone());
        Uploads {
            files: Vec::new(),
            large: None,
            signal,
            disk,
            org,
            in_memory: 0,
            digest: Sha256::new(),
        }
    }
}

impl Uploads {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.large.is_none()
    }

    /// The one file that was sent.
    pub(super) fn into_export(mut self) -> Result<Arc<Source>, Refusal> {
        let source = self.large.or_else(|| Some(Source::Memory(self.files.pop()?.1)));
        let alone = source.filter(|_| self.files.is_empty()).map(Arc::new);
        alone.ok_or_else(|| {
            Refusal::invalid("This import takes one file. Send the JSON export alone.")
        })
    }

    /// Of all their paths and bytes.
    pub fn digest(&self) -> [u8; 32] {
        self.digest.clone().finalize().into()
    }

    /// Takes in one file. A body that is the file itself has an empty `path`.
    pub async fn receive<E>(
        &mut self,
        path: String,
        body: impl Stream<Item = Result<Bytes, E>>,
    ) -> Result<(), Unreceived<E>> {
        let (mut body, mut bytes) = (pin!(body), Vec::new());
        self.digest.update(format!("\0{path}\0"));
        while let Some(piece) = body.next().await.transpose().map_err(Unreceived::Broken)? {
            self.digest.update(&piece);
            bytes.extend_from_slice(&piece);
            if bytes.len() <= MAX_BYTES {
                continue;
            }
            if self.large.is_none() && is_streamable(&bytes) {
                self.signal.send_to_disk(true);
                let written = self.write_out(bytes, body).await;
                self.signal.send_to_disk(false);
                return written;
            } else if bytes.len() > most_bytes(&bytes) {
                return Err(Unreceived::TooLarge);
            }
        }
        self.in_memory += bytes.len();
        self.files.push((path, bytes));
        if self.in_memory > MAX_EXPORT_BYTES { Err(Unreceived::TooLarge) } else { Ok(()) }
    }

    async fn write_out<E>(
        &mut self,
        start: Vec<u8>,
        mut rest: impl Stream<Item = Result<Bytes, E>> + Unpin,
    ) -> Result<(), Unreceived<E>> {
        let place = self.take_place().ok_or(Unreceived::Busy)?;
        let mut file =
            BufWriter::with_capacity(1 << 20, tokio::fs::File::from_std(tempfile::tempfile()?));
        let mut size = start.len();
        file.write_all(&start).await?;
        drop(start);
        while let Some(piece) = rest.next().await.transpose().map_err(Unreceived::Broken)? {
            size += piece.len();
            if size > MAX_STREAMED_BYTES {
                return Err(Unreceived::TooLarge);
            }
            self.digest.update(&piece);
            file.write_all(&piece).await?;
        }
        file.flush().await?;
        self.large = Some(Source::Disk { file: file.into_inner().into_std().await, _place: place });
        Ok(())
    }

    fn take_place(&self) -> Option<Place> {
        let mut orgs = self.disk.0.lock().unwrap_or_else(PoisonError::into_inner);
        (orgs.len() < ORGS_AT_ONCE && orgs.insert(self.org))
            .then(|| Place(self.disk.clone(), self.org))
    }
}
