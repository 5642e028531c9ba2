//! Resetting a password. Someone else may have had the account, so what it made goes too.

use std::net::IpAddr;

use serde_json::json;
use store::{
    Directory,
    directory::{Account, Author, Purpose},
    manage::Maker,
};

use crate::{
    Answer, Login, SignIn,
    factors::doubt,
    links,
    logins::{self, Method},
};
use accounts::{
    Error, Fault, Reach, Refusal, Secret, known_account,
    manage::{
        Keep, Made,
        made::{self, Closing},
    },
};
use mail::Mail;

/// What a reset link would do.
#[derive(Debug)]
pub struct Reset {
    pub email: String,
    /// What stops working, unless it is kept.
    pub made: Vec<Made>,
    /// The account's maker never proved its address, and this link does. Nothing can be kept then,
    /// since all of it may be a stranger's.
    pub evicts: bool,
    /// Nothing is reset without it.
    pub has_second_factor: bool,
}

impl SignIn {
    /// Mails a reset link if the address has an account, and answers the same if it has none.
    pub async fn request_reset(&self, email: &str, from: Option<IpAddr>) -> Result<(), Error> {
        let to = self.check_mail_request(email, from).await?;
        let mut directory = self.db.directory(None).await?;
        let Some(account) = directory.account_by_email(&to).await? else { return Ok(()) };
        let link = self.make_link(&mut directory, links::mailed(Purpose::Reset, &account)).await?;
        let body = format!(
            "Open this link within two hours to choose a new Crewlist password:\n\n{}\n\n\
             If you didn't ask for it, ignore this message. Your password stays as it is.\n",
            link.expose()
        );
        let mail = Mail { to, subject: "Reset your Crewlist password".into(), body };
        self.accounts.mailer().queue(&mut directory, mail).await?;
        Ok(self.db.commit(directory).await?)
    }

    /// A reset link for the operator to pass on.
    pub async fn reset_link(&self, email: &str) -> Result<Secret, Error> {
        let mut directory = self.db.directory(None).await?;
        let account = known_account(&mut directory, email).await?;
        let link = self.make_link(&mut directory, links::copied(Purpose::Reset, &account)).await?;
        let entry = Author::operator().did("password.reset_link", account.email);
        directory.audit_person(account.id, &Reach::All, &entry).await?;
        self.db.commit(directory).await?;
        Ok(link)
    }

    /// Spends nothing.
    pub async fn read_reset(&self, code: &str) -> Result<Reset, Error> {
        let mut directory = self.db.directory(None).await?;
        let (account, mailed) = links::read_for(&mut directory, Purpose::Reset, code).await?;
        Ok(self.plan_reset(&mut directory, &account, mailed).await?)
    }

    /// Sets the password, ends the account's logins and whatever it made that is not kept, and
    /// makes a new login. An account with a second factor needs that as `answer`.
    pub async fn reset_password(
        &self,
        code: &str,
        password: &str,
        keep: Keep,
        answer: Option<Answer<'_>>,
        from: Option<IpAddr>,
    ) -> Result<Login, Error> {
        // Only the holder of a link gets to make the server hash.
        let (account, _) =
            links::read_for(&mut self.db.directory(None).await?, Purpose::Reset, code).await?;
        let hash = self.passwords.hash(password).await?;
        let method = match answer {
            Some(answer) => {
                self.check_factor(&account, answer).await.map(|_| Method::TwoFactors("reset"))?
            }
            None => Method::OneFactor("reset"),
        };
        let mut directory = self.db.directory(None).await?;
        let (account, mailed) = links::spend_for(&mut directory, Purpose::Reset, code).await?;
        directory.lock_account(account.id).await?;
        let Reset { made, evicts, has_second_factor, .. } =
            self.plan_reset(&mut directory, &account, mailed).await?;
        if has_second_factor && answer.is_none() {
            return Err(Refusal::WrongFactor(
                "This account has a second factor. Give a code, or use a passkey.",
            )
            .into());
        }
        let (kept, closed): (Vec<_>, _) =
            made.into_iter().partition(|made| !evicts && keep.keeps(made));

        if mailed {
            directory.mark_email_verified(account.id).await?;
        }
        directory.set_password_hash(account.id, &hash).await?;
        directory.delete_entry_links(account.id).await?;
        let by = Author::visitor(&account.person(), from);
        if !(mailed && has_second_factor) {
            doubt::after_reset(&mut directory, account.id, mailed, &by).await?;
        }
        let details = json!({ "closed": closed.len(), "kept": kept.len() });
        let entry = by.clone().did("password.reset", &account.email).with(details);
        directory.audit_person(account.id, &Reach::All, &entry).await?;
        let reason = format!("{}, who made it, had their password reset.", account.name);
        let closing = Closing { by, maker: Maker::Person(account.id), reason, within: None };
        closing.close(&mut directory, &closed).await?;
        // Logins, and apps that were approved and have yet to fetch their tokens.
        let spared = kept.iter().filter_map(|made| match made {
            Made::Token(token) => Some(token.id),
            Made::App(app) => Some(app.id),
            _ => None,
        });
        directory.revoke_credentials(account.id, &spared.collect::<Vec<_>>()).await?;

        let login = logins::open(&mut directory, account.person(), method, from).await?;
        self.accounts
            .mailer()
            .queue(&mut directory, self.reset_notice(account.email, &closed, &kept))
            .await?;
        self.db.commit_narrowing(directory).await?;
        Ok(login)
    }

    async fn plan_reset(
        &self,
        directory: &mut Directory,
        account: &Account,
        mailed: bool,
    ) -> Result<Reset, Fault> {
        let evicts = mailed && directory.is_only_claimed(account.id).await?;
        let made = self.made_by_account(directory, account).await?;
        let has_second_factor = directory.has_second_factor(account.id).await?;
        Ok(Reset { email: account.email.clone(), made, evicts, has_second_factor })
    }

    async fn made_by_account(
        &self,
        directory: &mut Directory,
        account: &Account,
    ) -> Result<Vec<Made>, Fault> {
        let person = account.id;
        directory.identify(person).await?;
        let (now, mut tokens) = (directory.now().await?, directory.tokens_of(person).await?);
        tokens.retain(|token| !token.has_expired(now));
        let mut made: Vec<_> = tokens.into_iter().map(Made::Token).collect();
        made.extend(directory.own_connections().await?.into_iter().map(Made::App));
        for key in directory.identity_providers(person).await? {
            let provider = self.options.providers.iter().find(|provider| provider.key() == key);
            let label = provider.map_or("a former provider", |provider| &provider.label);
            made.push(Made::SignIn { person, key, label: label.to_owned() });
        }
        for accounts::Membership { org, slug, .. } in directory.memberships().await? {
            directory.enter(org).await?;
            let known_as = directory.org_identity_of(person).await?;
            if let Some(email) =
                known_as.filter(|email| !email.eq_ignore_ascii_case(&account.email))
            {
                made.push(Made::OrgSignIn { person, org, slug, email });
            }
        }
        made.extend(made::in_orgs_of(directory, person, Maker::Person(person), |_| true).await?);
        Ok(made)
    }

    fn reset_notice(&self, to: String, closed: &[Made], kept: &[Made]) -> Mail {
        let list = |heading: &str, all: &[Made]| {
            let lines: Vec<_> = all.iter().map(|made| format!("- {made}")).collect();
            if all.is_empty() {
                String::new()
            } else {
                format!("{heading}\n{}\n\n", lines.join("\n"))
            }
        };
        let body = format!(
            "Your Crewlist password was reset, and every browser was signed out.\n\n{}{}\
             A reset removes no passkey or other second factor. Look yours over at {}\n\n\
             If this was not you, reset it again at {}/forgot\n",
            list("These no longer work:", closed),
            list("These were kept:", kept),
            self.accounts.url_of(addresses::SECURITY),
            self.accounts.public_url()
        );
        Mail { to, subject: "Your Crewlist password was reset".into(), body }
    }
}
