//! Clocks, and what Linux knows of a process.

use std::{fs, time::Duration};

use futures::{StreamExt, stream::FuturesUnordered};
use testkit::{Agent, Process, Reply, Value};
use tokio::time::{Instant, sleep_until};

use crate::site::keyed;

/// A call as real agents make it, with an idempotency key. A refusal ends the run.
pub async fn call(agent: &Agent, tool: &str, arguments: Value) -> Reply {
    keyed(agent).ok(tool, arguments).await
}

/// In milliseconds.
pub async fn timed(work: impl Future) -> f64 {
    let began = Instant::now();
    work.await;
    began.elapsed().as_secs_f64() * 1000.0
}

/// Starts `rate` pieces of work a second for `period`, whether or not the earlier ones are done,
/// so that a stall counts against every piece that it delays.
pub async fn at_rate<T>(rate: u32, period: Duration, work: impl AsyncFn(usize) -> T) -> Vec<T> {
    let (began, gap) = (Instant::now(), Duration::from_secs(1) / rate);
    let start = async |n: u32| {
        sleep_until(began + gap * n).await;
        work(n as usize).await
    };
    let count = (period.as_secs_f64() * f64::from(rate)) as u32;
    (0..count).map(start).collect::<FuturesUnordered<_>>().collect().await
}

pub fn percentile(mut samples: Vec<f64>, percent: usize) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() * percent / 100).min(samples.len() - 1)]
}

pub fn median(samples: Vec<f64>) -> f64 {
    percentile(samples, 50)
}

/// The most memory that the process has had resident, in MB.
pub fn peak_memory(process: &Process) -> f64 {
    peak_memory_of(process.pid())
}

pub fn peak_memory_of(pid: u32) -> f64 {
    memory(pid, "VmHWM:")
}

/// In MB.
pub fn resident_memory(process: &Process) -> f64 {
    memory(process.pid(), "VmRSS:")
}

fn memory(pid: u32, field: &str) -> f64 {
    let status = proc_file(pid, "status");
    let line = status.lines().find_map(|line| line.strip_prefix(field));
    let kib = line.and_then(|line| line.split_whitespace().next()?.parse::<f64>().ok());
    kib.expect("a process's memory") * 1024.0 / 1e6
}

/// Sockets included.
pub fn open_files(process: &Process) -> usize {
    fs::read_dir(format!("/proc/{}/fd", process.pid())).expect("Linux's /proc").count()
}

/// The CPU time that the process has used, in its own code and the kernel's.
pub fn cpu_time(process: &Process) -> Duration {
    const TICK: Duration = Duration::from_millis(10);
    let stat = proc_file(process.pid(), "stat");
    let (_, fields) = stat.rsplit_once(") ").expect("a process's name");
    let ticks =
        fields.split(' ').skip(11).take(2).map(|ticks| ticks.parse::<u32>().expect("ticks"));
    TICK * ticks.sum()
}

fn proc_file(pid: u32, name: &str) -> String {
    fs::read_to_string(format!("/proc/{pid}/{name}")).expect("Linux's /proc")
}

pub fn thousands(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", thousands(count / 1000), count % 1000),
    }
}
