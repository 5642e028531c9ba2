//! Feeds the readers damaged samples: `cargo run --example fuzz -- SECONDS [SEED [FILE…]]`.
//!
//! A panic, or an input that takes more than ten seconds, ends the run and is saved as
//! `fuzz-failure.bin`.

#[path = "../tests/read/damage.rs"]
mod damage;

use std::error::Error;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use proptest::test_runner::{RngAlgorithm, TestRng};

const PATIENCE: Duration = Duration::from_secs(10);

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let length = Duration::from_secs(arguments.next().map_or(Ok(60), |seconds| seconds.parse())?);
    let seed: u8 = arguments.next().map_or(Ok(0), |seed| seed.parse())?;
    let own = damage::SAMPLES.map(|sample| Ok(sample.into()));
    let workbook = Ok(include_bytes!("../tests/samples/workbook.xlsx").into());
    let samples: Vec<Vec<u8>> =
        arguments.map(fs::read).chain(own).chain([workbook]).collect::<Result<_, _>>()?;
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);

    let (inputs, inbox) = mpsc::channel::<Vec<u8>>();
    let (outbox, results) = mpsc::channel();
    let mut formats = rng.clone();
    thread::spawn(move || {
        inbox.iter().try_for_each(|bytes| outbox.send(damage::check(&bytes, &mut formats)))
    });

    let (started, mut runs, mut plans) = (Instant::now(), 0, 0);
    while started.elapsed() < length {
        let bytes = damage::damaged(&samples, &mut rng);
        inputs.send(bytes.clone())?;
        let Ok(read) = results.recv_timeout(PATIENCE) else {
            fs::write("fuzz-failure.bin", bytes)?;
            return Err(format!("input {runs} of seed {seed} panicked or hung").into());
        };
        (runs, plans) = (runs + 1, plans + read);
    }
    println!("{runs} inputs, each read twice, gave {plans} plans and no panic or hang");
    Ok(())
}
