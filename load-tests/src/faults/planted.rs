//! Shows that the checker can fail: each violation is planted in a copy of a real, clean history.

use super::{
    checker::{Broken, check},
    history::{History, Kind, Mark, Moment, Witness},
};

type Plant = fn(&mut History);

const PLANTS: [(Broken, Plant); 20] = [
    (Broken::RunDoubled, |history| history.runs.stints.extend_from_within(..1)),
    (Broken::RunMisstated, |history| history.runs.stored.retain(|(_, state)| state != "done")),
    (Broken::RunMisstated, |history| history.runs.stored.push((0, "working".into()))),
    (Broken::WriteLost, |history| {
        let task = first_write(history, Kind::Task);
        history.stored[task.project].items.retain(|mark| *mark != task);
    }),
    (Broken::WriteLost, |history| {
        let message = first_write(history, Kind::Message);
        history.stored[message.project].log.retain(|(_, mark)| *mark != Some(message));
    }),
    // A backup that is older than it claims to be.
    (Broken::WriteLost, |history| history.backup.0 = Moment::MAX),
    (Broken::WriteDoubled, |history| {
        let task = first_write(history, Kind::Task);
        history.stored[task.project].items.push(task);
    }),
    (Broken::WriteDoubled, |history| {
        let message = first_write(history, Kind::Message);
        let log = &mut history.stored[message.project].log;
        log.push((log.len() as i64 + 1, Some(message)));
    }),
    (Broken::GapInLog, |history| {
        history.stored[0].log.remove(1);
    }),
    (Broken::TwoHolders, |history| {
        let holder = holder(history).clone();
        let is_mate =
            |mate: &&mut Witness| mate.project == holder.project && mate.agent != holder.agent;
        let mate = history.agents.iter_mut().find(is_mate).expect("a second agent");
        mate.holds.push(holder.holds[0].clone());
    }),
    (Broken::ClaimLost, |history| holder(history).holds[0].kept = false),
    (Broken::NewsMissed, |history| {
        heard(history).remove(0);
    }),
    (Broken::NewsRepeated, |history| heard(history).extend_from_within(..1)),
    (Broken::NewsOutOfOrder, |history| heard(history).swap(0, 1)),
    (Broken::NewsUnfounded, |history| {
        let own = first_write(history, Kind::Message);
        history.agents[own.agent].heard.push(own);
    }),
    (Broken::OtherProjectSeen, |history| {
        history.agents[0].projects_seen.insert(history.stored.len() - 1);
    }),
    (Broken::StaleRead, |history| {
        let task = first_write(history, Kind::Task);
        history.agents[task.agent].lists.push((Moment::MAX, super::CONTESTED_TASKS));
    }),
    (Broken::RevokedTokenServed, |history| history.served_after_revoking = 1),
    (Broken::StaleAfterRestore, |history| history.shown_after_restore[0][0] += 1),
    (Broken::BackupTorn, |history| {
        let task = first_write(history, Kind::Task);
        history.backup.1[task.project].items.push(Mark { number: usize::MAX, ..task });
    }),
];

/// Panics if a violation goes unseen, or if the run did too little to plant one in.
pub fn each_is_caught(clean: &History) {
    for (broken, plant) in PLANTS {
        let mut history = clean.clone();
        plant(&mut history);
        let caught = check(&history).iter().any(|violation| violation.broken == broken);
        assert!(caught, "the checker missed a planted {broken:?}");
    }
}

fn first_write(history: &History, kind: Kind) -> Mark {
    let mut writes = history.agents.iter().flat_map(|agent| &agent.acknowledged);
    writes.find(|(mark, _)| mark.kind == kind).expect("an acknowledged write").0
}

fn holder(history: &mut History) -> &mut Witness {
    history.agents.iter_mut().find(|agent| !agent.holds.is_empty()).expect("a granted claim")
}

fn heard(history: &mut History) -> &mut Vec<Mark> {
    let mut heard = history.agents.iter_mut().map(|agent| &mut agent.heard);
    heard.find(|heard| heard.len() > 1).expect("an agent that heard two messages")
}
