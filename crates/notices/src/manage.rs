//! What a person sets about their notices, and what an org does.

use std::time::Duration;

use accounts::{
    Access, Caller, CredentialKind, Error, OrgRole, Reach, Refusal, Scope, Secret,
    manage::OrgAccess,
};
use chrono::NaiveTime;
use lists::{CredentialId, Time};
use serde::Serialize;
use serde_json::{Value, json};
use store::{
    Directory, Fault,
    directory::{Channel, Expiry, NewChannel, NewCredential, NoticeKind, NoticeSettings},
};

use crate::{
    Notices, NtfyTopic, PushSubscription, SlackUser,
    content::Content,
    media::{Delivery, Undelivered, mail, ntfy, push, slack},
};

const SEALED_AS: &str = "channel address";
const MOST_CHANNELS: usize = 20;
const CODE_LIFE: Duration = Duration::from_secs(600);

/// A channel, as its person sees it.
pub struct ChannelInfo {
    pub id: i64,
    /// `push`, `ntfy`, `slack` or `mail`.
    pub medium: String,
    /// What tells it from their others.
    pub label: String,
    pub kinds: Vec<NoticeKind>,
    /// Why it delivers nothing at present.
    pub trouble: Option<String>,
    pub is_of_this_login: bool,
    pub added_at: Time,
}

impl Notices {
    pub async fn channels(&self, caller: &Caller) -> Result<Vec<ChannelInfo>, Fault> {
        let mut channels = self.db.directory(None).await?.channels(caller.person.id).await?;
        channels.retain(|channel| require_use_of(caller, channel).is_ok());
        let info = |channel: Channel| {
            let (address, medium) = (self.address_of(&channel)?, self.media.named(&channel.medium));
            let stopped = match medium {
                None => Some("This server is no longer set up for it."),
                Some(_)
                    if channel.is_live
                        && channel.reach().1.iter().any(|&org| caller.touches(org)) =>
                {
                    Some(
                        "It gets nothing of an organisation that kept your sign-in out when you added it. Add it again.",
                    )
                }
                Some(_) if channel.is_live => None,
                Some(_) if channel.medium == push::NAME => {
                    Some("That browser is signed out. It resumes when you sign in there.")
                }
                Some(_) => Some("A reset of your password stopped it. Add it again."),
            };
            Ok(ChannelInfo {
                id: channel.id,
                label: medium.map(|medium| medium.label(&address)).unwrap_or_default(),
                is_of_this_login: channel.credential == caller.credential,
                trouble: stopped.map(str::to_owned).or(channel.failure),
                medium: channel.medium,
                kinds: channel.kinds,
                added_at: channel.created_at,
            })
        };
        channels.into_iter().map(info).collect()
    }

    /// The public key that a browser subscribes with.
    pub async fn push_key(&self) -> Result<&str, Fault> {
        self.media.push.public_key().await
    }

    /// For the caller's browser, for as long as it is signed in.
    pub async fn add_push(&self, caller: &Caller, browser: PushSubscription) -> Result<(), Error> {
        self.media.push.check(&browser)?;
        let key = secrets::digest(&browser.endpoint);
        self.add(caller, push::NAME, &key, Some(&browser)).await
    }

    /// Moves a browser's channel to its new login. False if the person has none there.
    pub async fn resume_push(
        &self,
        caller: &Caller,
        browser: PushSubscription,
    ) -> Result<bool, Error> {
        let key = secrets::digest(&browser.endpoint);
        let channels = self.db.directory(None).await?.channels(caller.person.id).await?;
        let Some(own) = channels.iter().find(|it| it.medium == push::NAME && it.key == key) else {
            return Ok(false);
        };
        if own.credential != caller.credential {
            self.add_push(caller, browser).await?;
        }
        Ok(true)
    }

    pub async fn add_ntfy(&self, caller: &Caller, topic: NtfyTopic) -> Result<(), Error> {
        let topic = self.media.ntfy.complete(topic)?;
        self.add(caller, ntfy::NAME, &secrets::digest(&topic.url()), Some(&topic)).await
    }

    pub async fn add_mail(&self, caller: &Caller) -> Result<(), Error> {
        if !(self.accounts().mailer().is_on() && caller.email_verified) {
            let text = "That takes a server that sends mail, and a verified address. See Account.";
            return Err(Refusal::invalid(text).into());
        }
        self.add(caller, mail::NAME, &[], None::<&()>).await
    }

    /// What the person is to type in Slack, for [`Self::link_slack`].
    pub async fn slack_code(&self, caller: &Caller) -> Result<Secret, Error> {
        caller.require_login()?;
        self.slack()
            .ok_or_else(|| Refusal::invalid("This server has no Slack app. Ask its operator."))?;
        let code = Secret::from(hex::encode(rand::random::<[u8; 10]>()));
        let mut directory = self.db.directory(None).await?;
        directory.put_slack_code(caller.credential, &code.digest(), CODE_LIFE).await?;
        directory.commit().await?;
        Ok(code)
    }

    /// Gives the name of the account that the user is now linked to.
    pub async fn link_slack(&self, user: &SlackUser, code: &str) -> Result<String, Error> {
        let mut directory = self.db.directory(None).await?;
        let login = directory.spend_slack_code(&secrets::digest(code.trim())).await?;
        directory.commit().await?;
        let caller = match login {
            Some(login) => self.db.behind(login, None).await?,
            None => None,
        };
        let (caller, _) = caller.ok_or_else(|| {
            let settings = self.accounts().url_of(addresses::NOTICE_SETTINGS);
            Refusal::Invalid(format!(
                "That code is unknown, used or too old. Get one at {settings}"
            ))
        })?;
        self.add(&caller, slack::NAME, &user.key(), Some(user)).await?;
        Ok(caller.person.name)
    }

    async fn add(
        &self,
        caller: &Caller,
        medium: &'static str,
        key: &[u8],
        address: Option<&(impl Serialize + Sync)>,
    ) -> Result<(), Error> {
        caller.require_login()?;
        let (person, mut directory) = (caller.person.id, self.db.lock_account(caller).await?);
        let channels = directory.channels(person).await?;
        let old = channels.iter().find(|it| it.medium == medium && it.key == key);
        if old.is_none() && channels.len() >= MOST_CHANNELS {
            let text = format!("You can have {MOST_CHANNELS} channels. Remove one first.");
            return Err(Refusal::LimitReached(text).into());
        }
        let credential = match medium {
            push::NAME => caller.credential,
            _ => own_credential(&mut directory, caller, medium, old).await?,
        };
        let seal =
            |it| self.accounts().secret_key().seal(SEALED_AS, json!(it).to_string().as_bytes());
        let sealed = address.map(seal).transpose()?;
        let sealed_address = sealed.as_deref();
        directory
            .put_channel(NewChannel { person, credential, medium, key, sealed_address })
            .await?;
        if old.is_none() {
            directory
                .audit_person(person, &caller.reach, &caller.author().did("channel.add", medium))
                .await?;
        }
        Ok(self.db.commit(directory).await?)
    }

    pub async fn remove_channel(&self, caller: &Caller, id: i64) -> Result<(), Error> {
        let mut directory = self.db.lock_account(caller).await?;
        let channel = own_channel(&mut directory, caller, id).await?;
        directory.delete_channel(id).await?;
        let entry = caller.author().did("channel.remove", channel.medium);
        directory.audit_person(caller.person.id, &caller.reach, &entry).await?;
        Ok(self.db.commit(directory).await?)
    }

    pub async fn set_kinds(
        &self,
        caller: &Caller,
        id: i64,
        kinds: &[NoticeKind],
    ) -> Result<(), Error> {
        let mut directory = self.db.directory(None).await?;
        own_channel(&mut directory, caller, id).await?;
        directory.set_channel_kinds(id, kinds).await?;
        Ok(directory.commit().await?)
    }

    /// Sends a test now, and says why if its service did not take it.
    pub async fn try_channel(&self, caller: &Caller, id: i64) -> Result<(), Error> {
        let channel = own_channel(&mut self.db.directory(None).await?, caller, id).await?;
        let medium = self.media.named(&channel.medium).filter(|_| channel.is_live);
        let medium =
            medium.ok_or_else(|| Refusal::invalid("This channel has stopped. Add it again."))?;
        let delivery = Delivery {
            address: self.address_of(&channel)?,
            email: caller.email.as_deref().filter(|_| caller.email_verified),
            id: rand::random_range(1..i64::MAX),
            reference: None,
            is_update: false,
            content: &Content::trial(self.accounts().public_url()),
            buttons: Vec::new(),
        };
        let failure = medium.post(&delivery).await.err();
        self.note_delivery(&channel, failure.as_ref()).await?;
        failure
            .map_or(Ok(()), |why| Err(Refusal::Invalid(format!("It was not sent. {why}")).into()))
    }

    pub async fn settings(&self, caller: &Caller) -> Result<NoticeSettings, Fault> {
        self.db.directory(None).await?.notice_settings(caller.person.id).await
    }

    pub async fn mute(&self, access: &Access, is_muted: bool) -> Result<(), Error> {
        access.caller().require_login()?;
        let mut directory = self.db.directory(None).await?;
        directory.set_muted(access.caller().person.id, access.project().id, is_muted).await?;
        directory.commit().await?;
        Ok(self.refresh(access).await?)
    }

    pub async fn set_quiet_hours(
        &self,
        caller: &Caller,
        hours: Option<(NaiveTime, NaiveTime)>,
    ) -> Result<(), Error> {
        caller.require_login_to_all()?;
        let mut directory = self.db.directory(None).await?;
        directory.set_quiet_hours(caller.person.id, hours).await?;
        Ok(directory.commit().await?)
    }

    /// The person has just tapped, typed or scrolled on the board.
    pub async fn note_touch(&self, caller: &Caller) -> Result<(), Fault> {
        let mut directory = self.db.directory(None).await?;
        directory.note_touch(caller.person.id).await?;
        directory.commit().await
    }

    pub async fn allows_titles(&self, access: &OrgAccess) -> Result<bool, Error> {
        Ok(self.db.view(access, OrgRole::Member).await?.titles_in_notices(access.org().id).await?)
    }

    pub async fn allow_titles(&self, access: &OrgAccess, allowed: bool) -> Result<(), Error> {
        let (mut directory, access) = self.db.alter(access, OrgRole::Admin).await?;
        let org = access.org();
        directory.set_titles_in_notices(org.id, allowed).await?;
        let entry = access.caller().author().did("org.notice_titles", &org.slug);
        directory.audit(org.id, &entry.and("allowed", allowed)).await?;
        Ok(self.db.commit(directory).await?)
    }

    pub(crate) fn address_of(&self, channel: &Channel) -> Result<Value, Fault> {
        let Some(sealed) = &channel.sealed_address else { return Ok(Value::Null) };
        serde_json::from_slice(&self.accounts().secret_key().open(SEALED_AS, sealed)?)
            .map_err(Fault::corrupt)
    }

    pub(crate) async fn note_delivery(
        &self,
        channel: &Channel,
        failure: Option<&Undelivered>,
    ) -> Result<(), Fault> {
        let words = failure.map(ToString::to_string);
        if words == channel.failure {
            return Ok(());
        }
        let mut directory = self.db.directory(None).await?;
        match failure {
            Some(Undelivered::Gone) => directory.delete_channel(channel.id).await?,
            _ => directory.set_channel_failure(channel.id, words.as_deref()).await?,
        }
        directory.commit().await
    }
}

/// An ntfy topic is a secret, whose notices and buttons reach all that its channel does.
fn require_use_of(caller: &Caller, channel: &Channel) -> Result<(), Refusal> {
    let (reach, barred) = channel.reach();
    if channel.credential == caller.credential {
        Ok(())
    } else {
        caller.require_as_wide(&reach, &barred)
    }
}

/// A channel that is added again keeps its credential, and so its buttons, unless the caller's
/// reaches further.
async fn own_credential(
    directory: &mut Directory,
    caller: &Caller,
    medium: &'static str,
    old: Option<&Channel>,
) -> Result<CredentialId, Error> {
    if let Some(old) = old.filter(|old| old.is_live) {
        require_use_of(caller, old)?;
        let (reach, barred) = old.reach();
        if reach == caller.reach && !barred.iter().any(|&org| caller.touches(org)) {
            return Ok(old.credential);
        }
        directory.revoke_credential(old.credential).await?;
    }
    let new = NewCredential {
        person: caller.person.id,
        kind: CredentialKind::Channel,
        name: medium,
        digest: None,
        // Mail has no buttons.
        scope: if medium == mail::NAME { Scope::Read } else { Scope::Write },
        reach: &Reach::All,
        expiry: Expiry::Never,
    };
    caller.make_credential(directory, new).await
}

async fn own_channel(
    directory: &mut Directory,
    caller: &Caller,
    id: i64,
) -> Result<Channel, Error> {
    caller.require_login()?;
    let channel = directory.channel(id).await?.filter(|it| it.person == caller.person.id);
    let channel = channel.ok_or_else(|| Refusal::not_found("channel", &id.to_string()))?;
    require_use_of(caller, &channel)?;
    Ok(channel)
}
