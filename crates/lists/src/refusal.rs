//! Why a command was not done. A refusal changes nothing, and holds what the next step needs.

use crate::{Choice, Claim, HeldNeed, Key, Kind, Mention, Note, limits::Limit};

#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    /// Input that can't be used. The text is whole sentences: the cause, then the next step.
    /// The board shows it as it is, so what a person can meet and that names a tool or an argument
    /// is a [`Self::BadInput`].
    Invalid(String),
    BadInput(crate::BadInput),
    TooLarge(Limit),
    UnknownKey {
        key: Key,
        /// The caller's other project that has this key, as `org/project`. The door fills it in.
        found_in: Option<String>,
    },
    /// Text that was sent for a key, and is none. `reason` is as in [`Self::Invalid`].
    NotAKey {
        sent: String,
        reason: String,
    },
    /// An id from another tracker was sent for a key. These items came in under it.
    ImportedId {
        id: String,
        items: Vec<Mention>,
    },
    UnknownList {
        asked: String,
        lists: Vec<String>,
    },
    /// `sections` has the first few of the list's.
    /// It is parked, or its start has not come.
    Deferred {
        item: Mention,
        starts: crate::Start,
        instead: Option<Mention>,
    },
    Moved {
        item: Mention,
        to: Box<crate::Forwarding>,
    },
    UnknownSection {
        asked: String,
        sections: Vec<String>,
    },
    UnknownView {
        asked: String,
        views: Vec<String>,
    },
    UnknownOption {
        asked: String,
        options: Vec<String>,
    },
    /// Someone else made a later version than the one given. `item` has the current one.
    Stale {
        item: Mention,
    },
    /// Another session holds the item, or a subtask that the change would take with it.
    Held {
        item: Mention,
        claim: Box<Claim>,
        instead: Option<Mention>,
    },
    /// Claiming a request, or what is for someone else. `who` is `you` for the agent's own person.
    NotYours {
        item: Mention,
        kind: Kind,
        who: String,
        instead: Option<Mention>,
    },
    Waits {
        item: Mention,
        on: Vec<Mention>,
        /// Why those of them that are done still hold it back.
        held: Box<[HeldNeed]>,
        instead: Option<Mention>,
    },
    /// Ticking before hearing what people wrote. Each note comes with the item that it is on: this
    /// one, an ancestor, or a subtask that the tick would take along.
    UnheardNotes {
        item: Mention,
        notes: Vec<(Mention, Note)>,
    },
    /// Claiming or ticking a question.
    IsQuestion {
        item: Mention,
    },
    NotAQuestion {
        item: Mention,
        kind: Kind,
    },
    /// Assuming over an answer, or relaying over one that was given on the board.
    Answered {
        item: Mention,
        choice: Box<Choice>,
    },
    /// An agent tried to get round a person's No.
    Declined {
        item: Mention,
        reason: Option<String>,
    },
    /// A person's change would do more than it says, and they have yet to confirm that.
    Unconfirmed(crate::SideEffects),
    /// An agent tried to move a request or question to another list.
    StaysWithPerson {
        item: Mention,
        kind: Kind,
    },
    OpenSubtasks {
        item: Mention,
        open: Vec<Mention>,
    },
    /// Claiming what is done.
    IsDone {
        item: Mention,
    },
    /// Its work was deleted unmerged, or reverted.
    IsLost {
        item: Mention,
        branch: Box<crate::Branch>,
    },
    IsDeleted {
        item: Mention,
    },
    /// Each item waits on the next, as a need, a subtask or through its parent; the last is the first.
    Loop {
        path: Vec<Mention>,
    },
    BuiltInList {
        name: String,
    },
    ListNotEmpty {
        name: String,
        open: i32,
    },
    /// Renaming a list, section or view to a name in use.
    NameTaken {
        name: String,
    },
    /// A message to an item that no other session holds.
    NobodyOn {
        item: Mention,
    },
    /// A message that nobody would get. `live` has the other sessions at work here.
    NobodyToHear {
        to: String,
        live: Vec<crate::Agent>,
    },
    /// An `Idempotency-Key` that was used with other arguments.
    KeyReused,
    ReadOnly(ReadOnly),
}

/// Why a caller may only read a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadOnly {
    Viewer,
    Credential,
    Archived,
    /// The right to change it was taken away while the call was under way.
    Withdrawn,
}

impl Refusal {
    pub fn invalid(text: impl Into<String>) -> Self {
        Self::Invalid(text.into())
    }

    /// A stable word for programs.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Invalid(_) | Self::BadInput(_) | Self::NotAKey { .. } => "invalid",
            Self::TooLarge(_) => "too_large",
            Self::UnknownKey { .. } | Self::ImportedId { .. } => "unknown_key",
            Self::UnknownList { .. } => "unknown_list",
            Self::Deferred { .. } => "deferred",
            Self::Moved { .. } => "moved",
            Self::UnknownSection { .. } => "unknown_section",
            Self::UnknownView { .. } => "unknown_view",
            Self::UnknownOption { .. } => "unknown_option",
            Self::Stale { .. } => "stale_version",
            Self::Held { .. } => "held",
            Self::NotYours { .. } => "not_yours",
            Self::Waits { .. } => "waits",
            Self::UnheardNotes { .. } => "unheard_notes",
            Self::IsQuestion { .. } => "is_question",
            Self::NotAQuestion { .. } => "not_a_question",
            Self::Answered { .. } => "answered",
            Self::Declined { .. } => "declined",
            Self::Unconfirmed { .. } => "unconfirmed",
            Self::StaysWithPerson { .. } => "stays_with_person",
            Self::OpenSubtasks { .. } => "open_subtasks",
            Self::IsDone { .. } => "is_done",
            Self::IsLost { .. } => "is_lost",
            Self::IsDeleted { .. } => "is_deleted",
            Self::Loop { .. } => "loop",
            Self::BuiltInList { .. } => "built_in_list",
            Self::ListNotEmpty { .. } => "list_not_empty",
            Self::NameTaken { .. } => "name_taken",
            Self::NobodyOn { .. } => "nobody_on_item",
            Self::NobodyToHear { .. } => "nobody_to_hear",
            Self::KeyReused => "idempotency_key_reused",
            Self::ReadOnly(_) => "read_only",
        }
    }
}
