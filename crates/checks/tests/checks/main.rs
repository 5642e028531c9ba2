mod commands;
mod counting;
mod covering;
mod folding;
mod fuzz;
mod masking;
mod outcomes;
mod project;

use crewlist_checks::Ending;
use evidence::Run;

fn runs(line: &str, ending: Ending, output: &str) -> Vec<Run> {
    project::Project::default().runs(line, ending, output)
}
