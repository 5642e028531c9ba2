//! Mail, sent by SMTP through the job queue.

use std::{fmt, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use lettre::{
    AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    message::{Mailbox, header::ContentType},
};
use serde::{Deserialize, Serialize};
use store::Directory;

use crate::{
    Accounts, Fault,
    jobs::{Job, Verdict},
};

pub(crate) const JOB: &str = "mail";
const TIMEOUT: Duration = Duration::from_secs(20);

type Transport = AsyncSmtpTransport<Tokio1Executor>;

/// Where mail is handed over, and whom it comes from.
#[derive(Clone)]
pub struct Smtp {
    url: String,
    from: Mailbox,
}

impl Smtp {
    /// The error names the setting that is wrong.
    pub fn new(url: &str, from: &str) -> Result<Self, String> {
        Transport::from_url(url).map_err(|_| {
            "CREWLIST_SMTP_URL must look like smtps://user:password@host or \
             smtp://user:password@host:587?tls=required"
        })?;
        let from = from
            .parse()
            .map_err(|_| "CREWLIST_MAIL_FROM must look like Crewlist <crewlist@example.com>")?;
        Ok(Self { url: url.to_owned(), from })
    }
}

impl fmt::Debug for Smtp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Smtp").field("from", &self.from).finish_non_exhaustive()
    }
}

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

    /// The message is queued sealed, since most hold a link that would let a reader in.
    pub(crate) async fn commit_with_mail(
        &self,
        mut directory: Directory,
        mail: Mail,
    ) -> Result<(), Fault> {
        if self.sends_mail() {
            let plain = serde_json::to_vec(&mail).map_err(Fault::internal)?;
            let sealed = self.options().secret_key.seal(JOB, &plain)?;
            directory.enqueue(JOB, &STANDARD.encode(sealed)).await?;
        }
        self.commit(directory).await?;
        self.0.job_queued.notify_one();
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
    let transport = Transport::from_url(&smtp.url).map_err(Fault::internal)?;
    let transport: Transport = transport.timeout(Some(TIMEOUT)).build();
    match transport.send(message).await {
        Ok(_) => Ok(Verdict::Done),
        // 55x is about this message. Other failures, a wrong password among them, can be mended.
        Err(error) if error.status().is_some_and(|code| code.to_string().starts_with("55")) => {
            tracing::warn!(%error, "the SMTP server refused a message for good");
            Ok(Verdict::Done)
        }
        Err(error) => Err(Fault::internal(format!("the SMTP server took no mail: {error}"))),
    }
}
