//! Mail, sent by SMTP through the job queue.

mod smtp;

use base64::{Engine, engine::general_purpose::STANDARD};
use jobs::{Attempt, Handler, Job, Outcome};
use lettre::{
    AsyncTransport, Message,
    message::{Mailbox, header::ContentType},
};
use secrets::SecretKey;
use serde::{Deserialize, Serialize};
use store::{Directory, Fault};

pub use smtp::Smtp;
use smtp::is_hopeless;

/// A plain-text message.
#[derive(Serialize, Deserialize)]
pub struct Mail {
    pub to: String,
    pub subject: String,
    pub body: String,
}

/// A message is queued sealed, since most hold a link that would let a reader in.
#[derive(Serialize, Deserialize)]
pub struct SealedMail(String);

impl Job for SealedMail {
    const KIND: &'static str = "mail";
}

#[derive(Clone, Debug)]
pub struct Mailer {
    /// Without it no mail is sent, and links are passed on by hand.
    pub smtp: Option<Smtp>,
    pub secret_key: SecretKey,
    pub public_url: String,
}

impl Mailer {
    pub fn is_on(&self) -> bool {
        self.smtp.is_some()
    }

    /// The message goes once the transaction commits. A server without SMTP settings drops it.
    pub async fn queue(&self, directory: &mut Directory, mail: Mail) -> Result<(), Fault> {
        if !self.is_on() {
            return Ok(());
        }
        let plain = serde_json::to_vec(&mail).map_err(Fault::internal)?;
        let sealed = self.secret_key.seal(SealedMail::KIND, &plain)?;
        jobs::enqueue(directory, &SealedMail(STANDARD.encode(sealed))).await
    }

    /// Hands the message over now. False if the SMTP server refused it for good.
    pub async fn send(&self, mail: Mail, id: i64) -> Result<bool, Fault> {
        let smtp = self.smtp.as_ref().ok_or_else(|| Fault::internal("no SMTP server is set"))?;
        // The same id on every attempt lets a mailbox drop a repeat.
        let message = Message::builder()
            .message_id(Some(format!("<{}@{}>", id, smtp.from.email.domain())))
            .from(smtp.from.clone())
            .to(Mailbox::new(None, mail.to.parse().map_err(Fault::corrupt)?))
            .subject(lists::text::one_line(&mail.subject))
            .header(ContentType::TEXT_PLAIN)
            .body(mail.body)
            .map_err(Fault::internal)?;
        let transport = smtp.transport(&self.public_url).map_err(Fault::internal)?;
        match transport.send(message).await {
            Ok(_) => Ok(true),
            Err(error) if is_hopeless(&error) => {
                tracing::warn!(%error, "the SMTP server refused a message for good");
                Ok(false)
            }
            Err(error) => Err(Fault::internal(format!("the SMTP server took no mail: {error}"))),
        }
    }
}

impl Handler for Mailer {
    type Job = SealedMail;

    async fn run(&self, job: SealedMail, attempt: Attempt) -> Result<Outcome, Fault> {
        let sealed = STANDARD.decode(job.0).map_err(Fault::corrupt)?;
        let plain = self.secret_key.open(SealedMail::KIND, &sealed)?;
        let mail: Mail = serde_json::from_slice(&plain).map_err(Fault::corrupt)?;

        self.send(mail, attempt.job_id).await.map(|_| Outcome::Done)
    }
}
