//! How a door words a reply, inside the call's transaction.

use std::any::Any;

use accounts::Project;
use lists::{
    Agent, Instructions, List, Outcome, Refusal, SessionId,
    news::{Told, Unheard},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::Fault;

/// Words a call's result. The reply is stored with the call's changes, for a retry to get again.
pub trait Presenter: Sync {
    type Reply: Serialize + DeserializeOwned + Send + 'static;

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
    pub now: &'a lists::Now,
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

/// A [`Presenter`] without its reply's type, so that the call is compiled once for all doors.
pub(crate) trait AnyPresenter: Sync {
    fn hears(&self) -> bool;
    fn forgives_own_versions(&self) -> bool;
    fn tells_rules(&self) -> bool;
    fn is_deferred(&self) -> bool;
    fn word(&self, context: ReplyContext<'_>) -> Worded<AnyReply>;
    fn read_stored(&self, json: &str) -> Option<AnyReply>;
}

pub(crate) struct AnyReply {
    reply: Box<dyn Any + Send>,
    to_json: fn(&dyn Any) -> serde_json::Result<String>,
}

impl AnyReply {
    fn new<R: Serialize + Send + 'static>(reply: R) -> Self {
        Self {
            reply: Box::new(reply),
            to_json: |it| serde_json::to_string(&it.downcast_ref::<R>()),
        }
    }

    pub fn to_json(&self) -> Result<String, Fault> {
        (self.to_json)(&*self.reply).map_err(Fault::internal)
    }

    pub fn downcast<R: 'static>(self) -> Result<R, Fault> {
        self.reply.downcast().map(|it| *it).map_err(|_| Fault::internal("another door's reply"))
    }
}

impl<V: Presenter> AnyPresenter for V {
    fn hears(&self) -> bool {
        Presenter::hears(self)
    }

    fn forgives_own_versions(&self) -> bool {
        Presenter::forgives_own_versions(self)
    }

    fn tells_rules(&self) -> bool {
        Presenter::tells_rules(self)
    }

    fn is_deferred(&self) -> bool {
        Presenter::is_deferred(self)
    }

    fn word(&self, context: ReplyContext<'_>) -> Worded<AnyReply> {
        let Worded { reply, told } = Presenter::word(self, context);
        Worded { reply: AnyReply::new(reply), told }
    }

    fn read_stored(&self, json: &str) -> Option<AnyReply> {
        serde_json::from_str::<V::Reply>(json).ok().map(AnyReply::new)
    }
}
