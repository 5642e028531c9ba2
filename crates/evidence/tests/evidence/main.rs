mod commands;
mod counting;
mod folding;
mod fuzz;
mod masking;
mod outcomes;

use crewlist_evidence::{Ending, Plan, Run, Table};

fn runs(line: &str, ending: Ending, output: &str) -> Vec<Run> {
    Plan::of(&Table::default(), line).map_or_else(Vec::new, |plan| plan.judge(ending, output).runs)
}
