//! Every route, tool and GraphQL field, tried by every kind of caller.
//!
//! Each door lists what it serves, and its walk fails when something has no row here. A row has
//! one letter for each of [`CALLERS`]: `.` allowed, `U` unauthenticated, `H` hidden (answered as
//! if it did not exist), `F` forbidden.

mod graphql;
mod pages;
mod rest_routes;
mod stage;
mod tool_calls;

use std::collections::BTreeSet;

use stage::{CALLERS, SECRET, Stage};

/// Denials come first and must change nothing. Then the allowed callers show that the request
/// itself is a good one.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Denied,
    Allowed,
}

#[tokio::test]
async fn every_door_admits_only_those_whom_it_should() {
    let stage = Stage::set().await;
    check_no_route_is_left_out(&stage);
    let before = stage.changes().await;
    for pass in [Pass::Denied, Pass::Allowed] {
        tool_calls::walk(&stage, pass).await;
        rest_routes::walk(&stage, pass).await;
        pages::walk(&stage, pass).await;
        graphql::walk(&stage, pass).await;
        assert!(stage.wrong.borrow().is_empty(), "{}", stage.wrong.borrow().join("\n"));
        assert!(
            pass == Pass::Allowed || stage.changes().await == before,
            "a denial changed something"
        );
    }
}

/// Routes that are the same for everyone, or take no credential of the kinds tried here.
const OPEN: &[&str] = &[
    "/healthz",
    "/readyz",
    "/api",
    "/api/{*unknown}",
    "/openapi.json",
    "/graphql/explorer.css",
    "/graphql/explorer.js",
    "/.well-known/{*document}",
    "/oauth/jwks",
    "/oauth/register",
    "/oauth/token",
    "/oauth/revoke",
    "/oauth/device",
    "/ntfy/tap",
    "/slack",
    // Its denials are in `forges::guards`.
    "/forges/{org}/{forge}",
];

/// The addresses of the tools and of the GraphQL fields.
const DOORS: &[&str] =
    &["/mcp", "/mcp/", "/p/{org}/{project}/mcp", "/p/{org}/{project}/mcp/", "/graphql"];

fn check_no_route_is_left_out(stage: &Stage) {
    // A router lists its paths only in its debug form, where they are the only quoted text.
    let router = format!("{:?}", stage.world.nodes[0].router());
    let served =
        router.split("fallback_router").next().unwrap().split('"').filter(|it| it.starts_with('/'));

    let mut walked: BTreeSet<_> = OPEN.iter().chain(DOORS).map(|&path| path.to_owned()).collect();
    walked.extend(board::routes().iter().map(|route| route.path.to_owned()));
    walked.extend(rest::openapi()["paths"].as_object().unwrap().keys().cloned());
    check_complete(served.map(str::to_owned).collect(), walked);
}

fn letter_of(status: u16) -> char {
    match status {
        200..=399 => '.',
        401 => 'U',
        403 => 'F',
        404 => 'H',
        _ => '?',
    }
}

impl Pass {
    /// The callers to try in this pass, each with their letter. A write is made only by the first
    /// who may, since it often can't be made twice.
    fn callers(self, row: &str, writes: bool) -> Vec<(usize, char)> {
        let letters: Vec<_> = row.chars().filter(|letter| *letter != ' ').enumerate().collect();
        assert_eq!(letters.len(), CALLERS.len(), "{row}");
        let wanted =
            letters.into_iter().filter(|(_, letter)| (*letter == '.') == (self == Self::Allowed));
        wanted.take(if self == Self::Allowed && writes { 1 } else { CALLERS.len() }).collect()
    }
}

impl Stage {
    /// Notes a wrong answer and lets the walk go on, so that one run shows them all.
    fn check(&self, what: &str, caller: usize, expected: char, got: char, answer: &str) {
        if got != expected || (expected != '.' && answer.contains(SECRET)) {
            let by = CALLERS[caller];
            self.wrong
                .borrow_mut()
                .push(format!("{what}, by {by}: {got} for {expected}: {answer}"));
        }
    }
}

#[track_caller]
fn check_complete(served: BTreeSet<String>, rows: BTreeSet<String>) {
    let missing: Vec<_> = served.difference(&rows).collect();
    assert!(missing.is_empty(), "give these a row in the grid of denials: {missing:?}");
    let gone: Vec<_> = rows.difference(&served).collect();
    assert!(gone.is_empty(), "these rows name nothing that is served: {gone:?}");
}
