//! Runs a rule, loading the facts that it asks for until it has enough.

use lists::{
    Change, Outcome, Refusal,
    rules::{self, Changes, Facts, Halt, Head, Turn},
};
use store::ProjectTx;
use tokio::runtime::{Handle, RuntimeFlavor};

use crate::Fault;

/// Runs `rule` on more and more facts. Each round loads all that the last one missed.
pub(crate) async fn decide<T>(
    tx: &mut ProjectTx,
    head: &Head,
    turn: &Turn,
    rule: impl Fn(&Facts) -> Result<T, Halt>,
) -> Result<Result<T, Refusal>, Fault> {
    let mut facts = Facts::new(head.clone());
    loop {
        match rule(&facts) {
            Ok(decided) => return Ok(Ok(decided)),
            Err(Halt::Refused(refusal)) => return Ok(Err(refusal)),
            Err(Halt::Missing(wants)) => {
                crate::program::gather_wanted(tx, turn, &wants, &mut facts).await?;
                tx.load(wants, &mut facts).await?;
            }
        }
    }
}

pub(crate) async fn change(
    tx: &mut ProjectTx,
    head: &Head,
    turn: &Turn,
    change: &Change,
) -> Result<(Result<Outcome, Refusal>, Changes), Fault> {
    // An import can compute for seconds, and other calls are not to queue behind it.
    let is_long = matches!(change, Change::Import(_))
        && Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread;
    let rule = |facts: &Facts| {
        let run = || rules::decide(facts, turn, change);
        if is_long { tokio::task::block_in_place(run) } else { run() }
    };
    Ok(match decide(tx, head, turn, rule).await? {
        Ok((outcome, changes)) => (Ok(outcome), changes),
        Err(refusal) => (Err(refusal), Changes::default()),
    })
}
