//! A short fault run. `load-tests/run faults` makes the long ones, behind nginx.

use std::path::Path;

use load_tests::faults::{Options, run};

#[tokio::test]
async fn every_promise_holds_while_things_break() {
    let options = Options { first_seed: 1, seeds: 1, calls: 600, direct: true, untimed: true };
    assert!(run(Path::new(env!("CARGO_BIN_EXE_crewlist-server")), options).await);
}
