//! A tap on a notice's button.
//!
//! A button carries, sealed, all that it may do: one choice, on one item as it was shown, while one
//! notice stands. Who may press it follows from the channel that it was sent to.

use accounts::{Access, Caller};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use lists::{Actor, Change, Item, OrgId, ProjectId, Resting, Shown, text::shorten};
use serde::{Deserialize, Serialize};
use store::{Fault, directory::Channel};

use crate::{
    Notices, SlackUser,
    content::{Action, Button},
    media::{SealedButton, ntfy, push, slack},
    sender,
};

const SEALED_AS: &str = "notice button";

#[derive(Serialize, Deserialize)]
struct Sealed(OrgId, ProjectId, i64, Action);

/// What the door knows of whoever tapped.
#[derive(Clone, Copy)]
pub enum Tapper<'a> {
    Login(&'a Caller),
    /// By Slack's signed word.
    Slack(&'a SlackUser),
    /// Only that they have the button.
    Bearer,
}

/// Each has words for whoever tapped. They hold no title, which an org may since have kept out.
#[derive(Debug, PartialEq, Eq)]
pub enum Tapped {
    Done(String),
    /// It has been dealt with or has changed, and nothing was done.
    Late(String),
    Refused(String),
}

impl Notices {
    pub(crate) fn seal_button(
        &self,
        org: OrgId,
        project: ProjectId,
        channel: &Channel,
        button: &Button,
    ) -> Result<SealedButton, Fault> {
        let plain = Sealed(org, project, channel.id, button.action.clone());
        let plain = serde_json::to_vec(&plain).map_err(Fault::internal)?;
        let secret =
            BASE64_URL_SAFE_NO_PAD.encode(self.accounts().secret_key().seal(SEALED_AS, &plain)?);
        Ok(SealedButton { label: button.label.clone(), secret })
    }

    pub async fn tap(&self, secret: &str, by: Tapper<'_>) -> Result<Tapped, Fault> {
        let Some((access, actor, action)) = self.admit(secret, by).await? else {
            let text =
                "This button is not yours, or no longer works. Nothing was changed; use the board.";
            return Ok(Tapped::Refused(text.into()));
        };
        let (me, key) = (access.caller().person.id, action.key);
        let open = async || {
            Ok::<_, Fault>(self.accounts().begin(&access).await?.project(access.project().id))
        };
        let mut tx = open().await?;
        let mut notice = tx.notices_on(&[key.id]).await?;
        notice.retain(|notice| notice.id == action.notice);
        let item = tx.items(&[key.id]).await?.pop();
        tx.commit().await?;
        let Some(item) = item else { return Ok(Tapped::Late(format!("{key} is gone."))) };
        let shown = action.shown.parse::<Shown>().ok();
        let Some(shown) = shown.filter(|it| !notice.is_empty() && it.difference(&item).is_none())
        else {
            return Ok(late(&item));
        };

        let chosen = action.option.zip(item.question.as_ref());
        let (change, done) = match chosen {
            Some((at, question)) => {
                let answer = question.options[at].clone();
                let change = Change::Answer { key: key.into(), answer, resting: Resting::Reopen };
                (change, format!("Answered: {}", question.name_of(at)))
            }
            None => (
                Change::Tick { key: key.into(), note: None, force: false },
                "Ticked as done".into(),
            ),
        };
        let acted = self.work.act_on_tap(actor, &access, change, (key, shown)).await?;
        let mut tx = open().await?;
        let tapped = match acted {
            Ok(_) => {
                // At once, so that no undo can make the button good again.
                tx.delete_notices(&notice).await?;
                sender::refresh(&mut tx, &[me]).await?;
                Tapped::Done(done)
            }
            Err(lists::Refusal::Stale { .. }) => {
                late(&tx.items(&[key.id]).await?.pop().unwrap_or(item))
            }
            Err(_) => Tapped::Refused(format!(
                "{key} can't be settled from here. Nothing was changed; use the board."
            )),
        };
        tx.commit().await?;
        self.work.bus().announce_job();
        Ok(tapped)
    }

    async fn admit(
        &self,
        secret: &str,
        by: Tapper<'_>,
    ) -> Result<Option<(Access, Actor, Action)>, Fault> {
        let sealed = BASE64_URL_SAFE_NO_PAD.decode(secret.trim()).unwrap_or_default();
        let plain = self.accounts().secret_key().open(SEALED_AS, &sealed).unwrap_or_default();
        let Ok(Sealed(org, project, channel, action)) = serde_json::from_slice(&plain) else {
            return Ok(None);
        };
        let mut directory = self.db.directory(None).await?;
        let channel = directory.channel(channel).await?;
        directory.commit().await?;
        let Some(channel) = channel else { return Ok(None) };
        let (credential, actor): (_, fn(_) -> Actor) = match (by, &*channel.medium) {
            (Tapper::Login(caller), push::NAME)
                if caller.is_human() && caller.person.id == channel.person =>
            {
                (caller.credential, Actor::Person)
            }
            (Tapper::Slack(user), slack::NAME) if user.key() == *channel.key => {
                (channel.credential, Actor::Person)
            }
            (Tapper::Bearer, ntfy::NAME) => (channel.credential, Actor::NtfyButton),
            _ => return Ok(None),
        };
        let access = self.db.behind(credential, Some(project)).await?.and_then(|it| it.1);
        let access = access.filter(|access| access.project().org == org);
        Ok(access.map(|access| (access.clone(), actor(access.caller().person.clone()), action)))
    }
}

fn late(item: &Item) -> Tapped {
    let by = |actor: &Actor| match actor {
        Actor::Person(person) => format!(" by {}", shorten(&person.name, 60)),
        Actor::Agent(agent) => format!(" by {}", agent.name),
        _ => String::new(),
    };
    let happened = match &item.done {
        _ if item.deleted_with.is_some() => "was deleted".into(),
        Some(done) if done.declined => format!("was already declined{}", by(&done.by)),
        Some(done) if item.question.is_some() => format!("was already answered{}", by(&done.by)),
        Some(done) => format!("was already ticked{}", by(&done.by)),
        None => "has changed since this notice".into(),
    };
    Tapped::Late(format!("{} {happened}. This tap changed nothing.", item.key()))
}
