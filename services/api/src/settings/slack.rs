//! The settings for notices in Slack.

use accounts::Secret;
use anyhow::bail;
use clap::Args;
use notices::Slack;

use super::{given, ways_in::web_address};

#[derive(Args, Clone, Debug)]
pub(crate) struct SlackSettings {
    /// Offer notices in Slack, as the app with this bot token
    #[arg(long, env = "CREWLIST_SLACK_BOT_TOKEN", value_name = "TOKEN", hide_env_values = true)]
    slack_bot_token: Option<Secret>,

    /// The Slack app's signing secret
    #[arg(
        long,
        env = "CREWLIST_SLACK_SIGNING_SECRET",
        value_name = "SECRET",
        hide_env_values = true
    )]
    slack_signing_secret: Option<Secret>,

    /// The address of another Slack, such as GovSlack [default: slack.com]
    #[arg(long, env = "CREWLIST_SLACK_URL", value_name = "URL")]
    slack_url: Option<String>,
}

impl SlackSettings {
    pub(crate) fn app(&self) -> anyhow::Result<Option<Slack>> {
        let secret = |it: &Option<Secret>| {
            given(it.as_ref().map(Secret::expose)).map(|it| it.to_owned().into())
        };
        match (secret(&self.slack_bot_token), secret(&self.slack_signing_secret)) {
            (Some(token), Some(secret)) => {
                let url = given(self.slack_url.as_deref()).unwrap_or("https://slack.com");
                Ok(Some(Slack::new(web_address("CREWLIST_SLACK_URL", url)?, token, secret)))
            }
            (None, None) => Ok(None),
            _ => bail!("set both CREWLIST_SLACK_BOT_TOKEN and CREWLIST_SLACK_SIGNING_SECRET"),
        }
    }
}
