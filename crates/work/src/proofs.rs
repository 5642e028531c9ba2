//! All that stands beside ticks: the program's evidence, the forge's, and the criteria held against both.

use lists::{Item, Proof, Round, criteria, rules::Head};
use store::ProjectTx;

use crate::Fault;

/// In the order of `items`. Without the project's `head`, no criteria are judged.
pub(crate) async fn load(
    tx: &mut ProjectTx,
    head: Option<&Head>,
    items: &[Item],
) -> Result<Vec<Proof>, Fault> {
    let those =
        |are: fn(&Item) -> bool| Vec::from_iter(items.iter().filter(|it| are(it)).map(|it| it.id));
    let mut ticks = tx.ticks(&those(|_| true)).await?;
    let mut links = tx.links(&those(|it| it.had_pulls)).await?;
    let (mut notes, mut instructions) = (Vec::new(), None);
    if let Some(head) = head {
        notes = tx.notes_with_criteria(&those(|it| it.had_criteria && is_judged(it))).await?;
        instructions = if head.has_instructions { tx.instructions().await? } else { None };
    }
    let instructions = instructions.as_ref().map_or("", |it| &it.text);
    let proof = |item: &Item| {
        let mut proof = Proof {
            by_forge: item.done.as_ref().and_then(|done| done.by_forge()),
            pulls: links.remove(&item.id).unwrap_or_default(),
            ..Proof::default()
        };
        if let Some(tick) = ticks.iter_mut().find(|tick| tick.item == item.id) {
            (proof.evidence, proof.redone) = (tick.evidence.take(), tick.redone.take());
            proof.diff = tick.followed.take().and_then(|followed| followed.diff);
        }
        if is_judged(item) {
            let own = notes.iter().filter(|(id, _)| *id == item.id).map(|(_, note)| note);
            let (asked, pulls) = (
                criteria::of_task(item, own, instructions),
                Round::of(item, &proof.pulls).counted(),
            );
            proof.criteria = criteria::judge(&asked, proof.evidence.as_ref(), &pulls);
        }
        proof
    };
    Ok(items.iter().map(proof).collect())
}

/// An agent ticked it, or a merge did.
fn is_judged(item: &Item) -> bool {
    item.review.is_some()
        || item.done.as_ref().is_some_and(|it| matches!(it.by, lists::Actor::Forge { .. }))
}
