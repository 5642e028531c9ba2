use std::{future::pending, time::Duration};

use accounts::jobs::{Job, Runner, Verdict};
use lists::OrgId;
use testkit::{World, soon};
use tokio::{
    sync::mpsc::{UnboundedSender, unbounded_channel},
    task::JoinHandle,
};

async fn enqueue(world: &World, org: OrgId, count: usize) {
    let mut tenant = world.accounts().db().tenant(org, None).await.unwrap();
    for number in 0..count {
        tenant.enqueue("trial", &number, Duration::ZERO).await.unwrap();
    }
    tenant.commit().await.unwrap();
}

/// A runner that reports each job that it starts, and never finishes those of `stuck`.
fn runner(world: &World, started: UnboundedSender<Job>, stuck: Option<OrgId>) -> JoinHandle<()> {
    let runner = Runner::new(world.accounts().clone()).on("trial", move |job| {
        let is_stuck = job.org() == stuck;
        started.send(job).unwrap();
        async move { if is_stuck { pending().await } else { Ok(Verdict::Done) } }
    });
    tokio::spawn(runner.run(pending()))
}

#[tokio::test]
async fn two_runners_do_each_job_once() {
    let world = World::new().await;
    enqueue(&world, world.cast.ledger.org, 50).await;
    let (sender, mut started) = unbounded_channel();
    let _runners = [runner(&world, sender.clone(), None), runner(&world, sender, None)];
    let mut numbers = Vec::new();
    for _ in 0..50 {
        numbers.push(soon("a job", started.recv()).await.unwrap().payload::<usize>().unwrap());
    }
    numbers.sort();
    assert_eq!(numbers, Vec::from_iter(0..50));
}

#[tokio::test]
async fn one_orgs_stuck_backlog_holds_up_no_other_and_outlives_its_node() {
    let world = World::new().await;
    let (acme, globex) = (world.cast.ledger.org, world.cast.vault.org);
    enqueue(&world, acme, 100).await;
    enqueue(&world, globex, 1).await;
    let (sender, mut started) = unbounded_channel();
    let first = runner(&world, sender.clone(), Some(acme));
    let mut orgs = Vec::new();
    for _ in 0..5 {
        orgs.extend(soon("a job", started.recv()).await.unwrap().org());
    }
    assert_eq!(orgs, [acme, acme, acme, acme, globex]);

    first.abort();
    world.advance(Duration::from_secs(61)).await;
    let _second = runner(&world, sender, None);
    let mut attempts = Vec::new();
    while attempts.len() < 100 {
        let job = soon("a job", started.recv()).await.unwrap();
        attempts.extend((job.org() == Some(acme)).then_some(job.attempts));
    }
    assert_eq!(attempts.iter().filter(|&&attempts| attempts == 2).count(), 4);
}
