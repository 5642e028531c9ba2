//! What a member or a token has made, and would be closed with it.

use accounts::manage;
use async_graphql::{Enum, ID, SimpleObject};
use lists::Time;

use crate::paging::{CountedPage, Paging, by_age};

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum MadeKind {
    Token,
    Webhook,
    Invitation,
    Forge,
}

/// Something that lets someone in or events out.
#[derive(SimpleObject)]
pub(crate) struct Made {
    kind: MadeKind,
    /// The token's, webhook's, invitation's or forge's.
    id: ID,
    description: String,
    created_at: Time,
}

impl Made {
    pub fn page(paging: &Paging, made: &[manage::Made]) -> CountedPage<Self> {
        let all = made.iter().filter_map(Self::new).collect();
        let key = |made: &Self| by_age(made.created_at, made.id.parse().unwrap_or_default());
        paging.cut(all, key).into_page(|made| made)
    }

    /// None for what only a password's reset closes.
    fn new(made: &manage::Made) -> Option<Self> {
        let kind = match made {
            manage::Made::Token(_) => MadeKind::Token,
            manage::Made::Webhook { .. } => MadeKind::Webhook,
            manage::Made::Forge { .. } => MadeKind::Forge,
            manage::Made::Invitation { .. } => MadeKind::Invitation,
            manage::Made::App(_) | manage::Made::SignIn { .. } | manage::Made::OrgSignIn { .. } => {
                return None;
            }
        };
        let (id, description) = (made.id().into(), made.to_string());
        Some(Self { kind, id, description, created_at: made.created_at()? })
    }
}
