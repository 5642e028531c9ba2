//! The program's benchmark still runs. Its figures mean nothing in a debug build.
#![cfg(target_os = "linux")]

use std::process::Command;

#[test]
fn the_programs_benchmark_fills_its_rows() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crewlist-load-tests"));
    let output = command.args(["bench", "program", "--tiny", "--rounds=1"]).output().unwrap();
    let table = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{table}{}", String::from_utf8_lossy(&output.stderr));
    for row in ["nothing to report", "peak memory", "frozen"] {
        assert!(table.contains(row), "{table}");
    }
}
