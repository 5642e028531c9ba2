//! How a door words a reply, inside the call's transaction.

use accounts::Project;
use lists::{
    Agent, Instructions, List, Outcome, Refusal, SessionId,
    news::{Told, Unheard},
};
use serde::{Serialize, de::DeserializeOwned};

/// Words a call's result. The reply is stored with the call's changes, for a retry to get again.
pub trait Presenter: Sync {
    type Reply: Serialize + DeserializeOwned + Send;

    /// Whether the reply can carry the rules and the news. If not, both are left for one that can.
    fn hears(&self) -> bool;

    /// Whether a version that the caller gives holds in spite of their session's own later changes.
    fn forgives_own_versions(&self) -> bool {
        true
    }

    /// Whether a reply that carries the news can carry the rules too.
    fn tells_rules(&self) -> bool {
        true
    }

    /// Whether the reply may lie in the program's inbox until the session's next tool reply.
    fn is_deferred(&self) -> bool {
        false
    }

    fn word(&self, context: ReplyContext<'_>) -> Worded<Self::Reply>;
}

/// All that a reply can tell.
#[derive(Clone, Copy)]
pub struct ReplyContext<'a> {
    pub project: &'a Project,
    /// The project's lists as they were before the call.
    pub lists: &'a [List],
    /// The session that the call acted as.
    pub me: &'a Agent,
    pub result: &'a Result<Outcome, Refusal>,
    pub rules_due: bool,
    /// The project's standing instructions, when they are due.
    pub instructions: Option<&'a Instructions>,
    /// The id that a caller without a session of its own is to pass as `session` from now on.
    pub handed: Option<SessionId>,
    pub news: &'a Unheard,
}

pub struct Worded<R> {
    pub reply: R,
    pub told: Told,
}
