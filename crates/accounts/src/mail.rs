//! Mail, sent by SMTP through the job queue.

use base64::{Engine, engine::general_purpose::STANDARD};
use lettre::{
    AsyncTransport, Message,
    message::{Mailbox, header::ContentType},
};
use serde::{Deserialize, Serialize};
use store::Directory;

use crate::{
    Accounts, Fault,
    jobs::{Job, Verdict},
    smtp::is_hopeless,
};

pub(crate) const JOB: &str = "mail";

/// A plain-text message.
#[derive(Serialize, Deserialize)]
pub struct Mail {
    pub to: String,
    pub subject: String,
    pub body: String,
}

impl Accounts {
    pub fn sends_mail(&self) -> bool {
        self.options().smtp.is_some()
    }

    /// Queues a message. A server without SMTP settings drops it.
    pub async fn send_mail(&self, mail: Mail) -> Result<(), Fault> {
        self.commit_with_mail(self.db().directory(None).await?, mail).await
    }

    pub(crate) async fn commit_with_mail(
        &self,
        mut directory: Directory,
        mail: Mail,
    ) -> Result<(), Fault> {
        self.queue_mail(&mut directory, mail).await?;
        self.commit(directory).await?;
        self.0.job_queued.notify_one();
        Ok(())
    }

    /// The message is queued sealed, since most hold a link that would let a reader in.
    pub(crate) async fn queue_mail(
        &self,
        directory: &mut Directory,
        mail: Mail,
    ) -> Result<(), Fault> {
        if self.sends_mail() {
            let plain = serde_json::to_vec(&mail).map_err(Fault::internal)?;
            let sealed = self.options().secret_key.seal(JOB, &plain)?;
            directory.enqueue(JOB, &STANDARD.encode(sealed)).await?;
        }
        Ok(())
    }
}

pub(crate) async fn deliver(accounts: Accounts, job: Job) -> Result<Verdict, Fault> {
    let options = accounts.options();
    let smtp = options.smtp.as_ref().ok_or_else(|| Fault::internal("no SMTP server is set"))?;
    let sealed = STANDARD.decode(job.payload::<String>()?).map_err(Fault::corrupt)?;
    let plain = options.secret_key.open(JOB, &sealed)?;
    let mail: Mail = serde_json::from_slice(&plain).map_err(Fault::corrupt)?;

    // The same id on every attempt lets a mailbox drop a repeat.
    let message = Message::builder()
        .message_id(Some(format!("<{}@{}>", job.id, smtp.from.email.domain())))
        .from(smtp.from.clone())
        .to(Mailbox::new(None, mail.to.parse().map_err(Fault::corrupt)?))
        .subject(lists::text::one_line(&mail.subject))
        .header(ContentType::TEXT_PLAIN)
        .body(mail.body)
        .map_err(Fault::internal)?;
    let transport = smtp.transport(accounts.public_url()).map_err(Fault::internal)?;
    match transport.send(message).await {
        Ok(_) => Ok(Verdict::Done),
        Err(error) if is_hopeless(&error) => {
            tracing::warn!(%error, "the SMTP server refused a message for good");
            Ok(Verdict::Done)
        }
        Err(error) => Err(Fault::internal(format!("the SMTP server took no mail: {error}"))),
    }
}
