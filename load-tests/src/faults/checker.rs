//! Reads a history, and reports each broken promise. No I/O.

use std::{collections::HashSet, fmt};

use itertools::Itertools;

use super::{
    CONTESTED_TASKS,
    history::{History, Kind, Mark, Moment, Stored, Witness},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Broken {
    WriteLost,
    WriteDoubled,
    GapInLog,
    TwoHolders,
    ClaimLost,
    NewsMissed,
    NewsRepeated,
    NewsOutOfOrder,
    /// An agent heard its own message, or one that the log does not hold.
    NewsUnfounded,
    OtherProjectSeen,
    /// The restored log is not a beginning of the real one, or its items do not match it.
    BackupTorn,
    /// A list lacked a task whose adding had been acknowledged before it was asked for.
    StaleRead,
    RevokedTokenServed,
    /// A node showed the database that a restore had replaced.
    StaleAfterRestore,
    /// Two processes had one task at once, or one round was given out twice.
    RunDoubled,
    /// A run that was said to be done is not, or one is at work with no runner left.
    RunMisstated,
}

pub struct Violation {
    pub broken: Broken,
    detail: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.broken, self.detail)
    }
}

#[derive(Default)]
struct Findings(Vec<Violation>);

pub fn check(history: &History) -> Vec<Violation> {
    let mut findings = Findings::default();
    let (backup_began, restored) = &history.backup;
    for (project, (stored, restored)) in history.stored.iter().zip(restored).enumerate() {
        let crew = history.agents.iter().filter(|agent| agent.project == project).collect_vec();
        findings.writes("the database", stored, &crew, Moment::MAX);
        findings.writes("the backup", restored, &crew, *backup_began);
        findings.backup(project, stored, restored);
        findings.claims(&crew);
        findings.lists(&crew);
        for shown in
            history.shown_after_restore[project].iter().filter(|&&n| n != restored.item_count)
        {
            findings.add(Broken::StaleAfterRestore, format!("{shown} tasks in project {project}"));
        }
        for agent in crew {
            findings.news(stored, agent);
            for other in agent.projects_seen.iter().filter(|&&seen| seen != project) {
                findings
                    .add(Broken::OtherProjectSeen, format!("agent {} saw {other}", agent.agent));
            }
        }
    }
    findings.runs(&history.runs);
    if history.served_after_revoking > 0 {
        findings
            .add(Broken::RevokedTokenServed, format!("{} calls", history.served_after_revoking));
    }
    findings.0
}

impl Findings {
    fn add(&mut self, broken: Broken, detail: String) {
        self.0.push(Violation { broken, detail });
    }

    /// Every write acknowledged before `until` is there, and no write is there twice.
    fn writes(&mut self, place: &str, stored: &Stored, crew: &[&Witness], until: Moment) {
        let (logged, items) = (stored.logged().counts(), stored.items.iter().copied().counts());
        for (mark, _) in logged.iter().chain(&items).filter(|(_, count)| **count > 1) {
            self.add(Broken::WriteDoubled, format!("{mark} in {place}"));
        }
        let is_there = |mark: &Mark| {
            logged.contains_key(mark) && (mark.kind != Kind::Task || items.contains_key(mark))
        };
        for (mark, at) in crew.iter().flat_map(|agent| &agent.acknowledged) {
            if *at < until && !is_there(mark) {
                self.add(Broken::WriteLost, format!("{mark}, done at {at:?}, is not in {place}"));
            }
        }
        if let Some((due, _)) = (1..).zip(&stored.log).find(|(due, (seq, _))| due != seq) {
            self.add(Broken::GapInLog, format!("event {due} is not in {place}"));
        }
    }

    fn backup(&mut self, project: usize, stored: &Stored, restored: &Stored) {
        let added = restored.logged().filter(|mark| mark.kind == Kind::Task).sorted();
        if !stored.log.starts_with(&restored.log)
            || !added.eq(restored.items.iter().copied().sorted())
        {
            self.add(Broken::BackupTorn, format!("project {project}"));
        }
    }

    /// No task is ever ticked, so all that were added are open.
    fn lists(&mut self, crew: &[&Witness]) {
        let writes = crew.iter().flat_map(|agent| &agent.acknowledged);
        let added = writes.filter(|(mark, _)| mark.kind == Kind::Task).map(|(_, at)| *at);
        let added = added.sorted().collect_vec();
        for (sent, shown) in crew.iter().flat_map(|agent| &agent.lists) {
            let due = CONTESTED_TASKS + added.partition_point(|at| at < sent);
            if *shown < due {
                self.add(Broken::StaleRead, format!("{shown} tasks of {due} at {sent:?}"));
            }
        }
    }

    fn claims(&mut self, crew: &[&Witness]) {
        let holds =
            crew.iter().flat_map(|agent| agent.holds.iter().map(|hold| (agent.agent, hold)));
        let holds = holds.sorted_by_key(|(_, hold)| (&hold.key, hold.from)).collect_vec();
        for (agent, hold) in holds.iter().filter(|(_, hold)| !hold.kept) {
            self.add(
                Broken::ClaimLost,
                format!("agent {agent} on {} at {:?}", hold.key, hold.until),
            );
        }
        for ((first, earlier), (second, later)) in holds.iter().tuple_windows() {
            if earlier.key == later.key && later.from < earlier.until {
                let detail =
                    format!("agents {first} and {second} on {} at {:?}", later.key, later.from);
                self.add(Broken::TwoHolders, detail);
            }
        }
    }

    fn runs(&mut self, runs: &super::runners::Runs) {
        let stints = runs.stints.iter().sorted_by_key(|stint| (&stint.task, stint.from));
        for (earlier, later) in stints.tuple_windows().filter(|(one, next)| one.task == next.task) {
            if later.from < earlier.until
                || (later.run, later.round) <= (earlier.run, earlier.round)
            {
                self.add(Broken::RunDoubled, format!("{} at {:?}", later.task, later.from));
            }
        }
        for stint in runs.stints.iter().filter(|stint| stint.is_done) {
            if !runs.stored.contains(&(stint.run, "done".into())) {
                self.add(Broken::RunMisstated, format!("run {} was done", stint.run));
            }
        }
        for (run, _) in runs.stored.iter().filter(|(_, state)| state == "working") {
            self.add(Broken::RunMisstated, format!("run {run} has no runner"));
        }
    }

    /// An agent hears exactly the others' messages, in the log's order. Other news may be folded
    /// into counts, so only messages can be followed one by one.
    fn news(&mut self, stored: &Stored, agent: &Witness) {
        let is_due = |mark: &Mark| mark.kind == Kind::Message && mark.agent != agent.agent;
        let due = stored.logged().filter(is_due).collect_vec();
        let (is_due, is_heard): (HashSet<_>, HashSet<_>) =
            (due.iter().collect(), agent.heard.iter().collect());
        let mut report =
            |broken, mark: &Mark| self.add(broken, format!("{mark}, agent {}", agent.agent));

        is_due.difference(&is_heard).for_each(|mark| report(Broken::NewsMissed, mark));
        is_heard.difference(&is_due).for_each(|mark| report(Broken::NewsUnfounded, mark));
        agent.heard.iter().duplicates().for_each(|mark| report(Broken::NewsRepeated, mark));
        let heard = agent.heard.iter().unique().filter(|mark| is_due.contains(mark));
        let expected = due.iter().unique().filter(|mark| is_heard.contains(mark));
        if let Some((mark, _)) = heard.zip(expected).find(|(heard, expected)| heard != expected) {
            report(Broken::NewsOutOfOrder, mark);
        }
    }
}
