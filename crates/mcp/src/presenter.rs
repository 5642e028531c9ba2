//! Lets `work` have a reply worded by `tools`, inside the call's transaction.

use lists::{Cursor, Key, Refusal};
use serde::{Deserialize, Serialize};
use tools::{Address, Elsewhere, Reader, Reply};
use work::{Presenter, ReplyContext, Worded};

pub struct ToolPresenter<'a> {
    pub address: Address,
    pub public_url: &'a str,
    pub from: Option<Cursor>,
    pub elsewhere: Vec<Elsewhere>,
    pub more: Vec<String>,
}

/// What is stored for a retry.
#[derive(Serialize, Deserialize)]
pub struct Said {
    pub reply: Reply,
    /// A key to look for in the caller's other projects, which this transaction can't see.
    pub unknown_key: Option<Key>,
}

impl Presenter for ToolPresenter<'_> {
    type Reply = Said;

    fn hears(&self) -> bool {
        true
    }

    fn word(&self, context: ReplyContext<'_>) -> Worded<Said> {
        let reader = Reader {
            agent: context.me,
            project: &context.project.path(),
            address: self.address,
            now: context.now,
            public_url: self.public_url,
        };
        let (reply, told) = reader.reply(&tools::Scene {
            result: context.result.as_ref(),
            from: self.from.as_ref(),
            rules_due: context.rules_due,
            instructions: context.instructions,
            handed_out: context.handed,
            unheard: context.news,
            elsewhere: &self.elsewhere,
            more: &self.more,
        });
        let unknown_key = match context.result {
            Err(Refusal::UnknownKey { key, .. }) => Some(*key),
            _ => None,
        };
        Worded { reply: Said { reply, unknown_key }, told }
    }
}
