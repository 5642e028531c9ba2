//! An org that requires a second factor gains nothing from one that a thief of the first could add.
//! Such a member is in doubt there until its provider or an admin confirms them.

use accounts::{Caller, Fault, Rule};
use lists::PersonId;
use store::{Directory, directory::Author};

/// For a reset that no factor guarded. The operator's link shows who they are, and a mailed one does not.
pub(crate) async fn after_reset(
    directory: &mut Directory,
    person: PersonId,
    mailed: bool,
    by: &Author,
) -> Result<(), Fault> {
    directory.identify(person).await?;
    for (org, _) in directory.own_orgs(None).await? {
        if org.rules.requires_second_factor {
            directory.enter(org.id).await?;
            if directory.set_in_doubt(person, mailed).await? && mailed {
                directory.audit(org.id, &by.clone().did("member.doubt", "a reset by mail")).await?;
            }
        }
    }
    Ok(())
}

/// Someone who has met the rule through the provider was never asked for a factor, so their
/// password alone must not now make one. For someone in doubt, it is one more thing to confirm.
pub(super) async fn after_first_factor(
    directory: &mut Directory,
    caller: &Caller,
) -> Result<(), Fault> {
    for hold in caller.holds.iter().filter(|hold| matches!(hold.rule, Rule::Provider | Rule::Doubt))
    {
        if hold.rule == Rule::Provider {
            directory
                .audit(hold.org, &caller.author().did("member.doubt", "a password alone"))
                .await?;
        }
        directory.enter(hold.org).await?;
        directory.set_in_doubt(caller.person.id, true).await?;
    }
    Ok(())
}
