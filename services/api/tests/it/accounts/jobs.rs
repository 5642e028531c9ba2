use std::{future::pending, time::Duration};

use accounts::Project;
use bus::Bus;
use jobs::{Attempt, Handler, Job, Outcome, Worker};
use lists::OrgId;
use serde::{Deserialize, Serialize};
use store::Fault;
use testkit::{World, soon};
use tokio::{
    sync::mpsc::{UnboundedSender, unbounded_channel},
    task::JoinHandle,
};

async fn enqueue(world: &World, project: &Project, count: usize) {
    let mut tx = world.db().tenant(project.org, None).await.unwrap().project(project.id);
    jobs::enqueue_all(&mut tx, &Vec::from_iter((0..count).map(Trial)), None, None).await.unwrap();
    tx.commit().await.unwrap();
}

#[derive(Serialize, Deserialize)]
struct Trial(usize);

impl Job for Trial {
    const KIND: &'static str = "trial";
}

/// Reports each job that it starts, and never finishes those of `stuck`.
struct Reporter {
    started: UnboundedSender<(Trial, Attempt)>,
    stuck: Option<OrgId>,
}

impl Handler for Reporter {
    type Job = Trial;

    async fn run(&self, job: Trial, attempt: Attempt) -> Result<Outcome, Fault> {
        self.started.send((job, attempt)).unwrap();
        if Some(attempt.org()?) == self.stuck { pending().await } else { Ok(Outcome::Done) }
    }
}

fn worker(
    world: &World,
    started: UnboundedSender<(Trial, Attempt)>,
    stuck: Option<OrgId>,
) -> JoinHandle<()> {
    let mut worker = Worker::new(world.db().clone(), Bus::in_process());
    worker.handle(Reporter { started, stuck });
    tokio::spawn(worker.run(pending()))
}

#[tokio::test]
async fn two_workers_do_each_job_once() {
    let world = World::new().await;
    enqueue(&world, &world.cast.ledger, 50).await;
    let (sender, mut started) = unbounded_channel();
    let _workers = [worker(&world, sender.clone(), None), worker(&world, sender, None)];
    let mut numbers = Vec::new();
    for _ in 0..50 {
        numbers.push(soon("a job", started.recv()).await.unwrap().0.0);
    }
    numbers.sort();
    assert_eq!(numbers, Vec::from_iter(0..50));
}

#[tokio::test]
async fn one_orgs_stuck_backlog_holds_up_no_other_and_outlives_its_node() {
    let world = World::new().await;
    let (acme, globex) = (world.cast.ledger.org, world.cast.vault.org);
    enqueue(&world, &world.cast.ledger, 100).await;
    enqueue(&world, &world.cast.vault, 1).await;
    let (sender, mut started) = unbounded_channel();
    let first = worker(&world, sender.clone(), Some(acme));
    let mut orgs = Vec::new();
    for _ in 0..5 {
        orgs.push(soon("a job", started.recv()).await.unwrap().1.org().unwrap());
    }
    assert_eq!(orgs, [acme, acme, acme, acme, globex]);

    first.abort();
    world.advance(Duration::from_secs(61)).await;
    let _second = worker(&world, sender, None);
    let mut attempts = Vec::new();
    while attempts.len() < 100 {
        let (_, attempt) = soon("a job", started.recv()).await.unwrap();
        attempts.extend((attempt.org().unwrap() == acme).then_some(attempt.number));
    }
    assert_eq!(attempts.iter().filter(|&&attempts| attempts == 2).count(), 4);
}
