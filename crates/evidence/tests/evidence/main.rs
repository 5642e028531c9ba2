mod commands;
mod counting;
mod folding;
mod fuzz;
mod masking;
mod outcomes;

use crewlist_evidence::{Ending, Run, Table, observe};

fn runs(line: &str, ending: Ending, output: &str) -> Vec<Run> {
    observe(&Table::default(), line, ending, output).runs
}
