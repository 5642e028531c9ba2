//! Telling people what waits for them, when they are not at the board.
//!
//! `reader` keeps each person's notices in step with the log (`kinds`). For each of their channels,
//! `sender` then brings what it shows in step with the notices: `outbox` decides what to do next,
//! `content` words it, and one of the `media` delivers it. A button comes back as a `tap`.

mod content;
mod feed;
mod kinds;
mod manage;
mod media;
mod outbox;
mod reader;
mod sender;
mod tap;

use std::sync::Arc;

use accounts::{Accounts, DirectoryDb};
use jobs::Worker;
use outbound::Outbound;
use work::Work;

pub use manage::ChannelInfo;
pub use media::{
    ntfy::NtfyTopic,
    push::PushSubscription,
    slack::{Slack, SlackUser},
};
pub use store::directory::{NoticeKind, NoticeSettings};
pub use tap::{Tapped, Tapper};

#[derive(Clone)]
pub struct Notices {
    db: DirectoryDb,
    work: Work,
    media: Arc<media::Media>,
}

impl Notices {
    pub fn new(db: DirectoryDb, work: Work, outbound: Outbound, slack: Option<Slack>) -> Self {
        let media = Arc::new(media::Media::new(&db, work.accounts(), outbound, slack));
        Self { db, work, media }
    }

    pub fn schedule(&self, worker: &mut Worker) {
        worker.read_log(reader::NoticeReader);
        worker.handle(self.clone());
    }

    /// The Slack app, if the operator has set one up.
    pub fn slack(&self) -> Option<&Slack> {
        self.media.slack.as_ref()
    }

    fn accounts(&self) -> &Accounts {
        self.work.accounts()
    }
}
