//! A page of a large project should open as fast as one of a small project, and weigh little.

use std::collections::BTreeSet;

use regex::Regex;
use testkit::{Agent, Value, http, json};

use super::{
    Options,
    measure::{at_rate, call, median, thousands, timed},
    table::{Pair, Table, Target},
    tasks,
};
use crate::{rig::Rig, site::Site};

/// Turns a second, each of which loads every page of one project.
const RATE: u32 = 4;
const PAGES: [(&str, &str); 8] = [
    ("Needs you", ""),
    ("the backlog", "/lists/backlog"),
    ("the backlog with an item's panel", "/items/KEY"),
    ("a search for a word in every title", "/lists/backlog?find=edge"),
    ("a view as a board", "/views/Board"),
    ("To review", "/review"),
    ("Activity", "/activity"),
    ("Plan", "/plan"),
];

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let sizes = [50, options.size(5000, 100)];
    let site = Site::new(rig).await;
    let node = site.installation.serve().await;
    let mut sides = Vec::new();
    for (team, open) in site.teams(2, 1).await.iter().zip(sizes) {
        let key = fill(&site.agent(&node.url, team, "claude"), open).await;
        let address = |rest: &str| {
            format!("{}/p/{}{}", node.url, team.project.path(), rest.replace("KEY", &key))
        };
        sides.push((site.login_cookie(team).await, PAGES.map(|(_, rest)| address(rest))));
    }
    site.settle().await;

    let client = http();
    let get = async |address: &str, cookie: &str, encoding: &str| {
        let request =
            client.get(address).header("cookie", cookie).header("accept-encoding", encoding);
        let response = request.send().await.expect("a page");
        assert_eq!(response.status(), 200, "{address}");
        response.bytes().await.expect("a body")
    };
    let mut rounds = PAGES.map(|_| Vec::new());
    for _ in 0..options.rounds {
        let turns = at_rate(RATE, options.period(), async |turn| {
            // The two projects take turns, and so meet the same noise.
            let (cookie, addresses) = &sides[turn % 2];
            let mut times = Vec::new();
            for address in addresses {
                times.push(timed(get(address, cookie, "gzip")).await);
            }
            (turn % 2, times)
        })
        .await;
        for (page, rounds) in rounds.iter_mut().enumerate() {
            let of = |side| {
                turns.iter().filter(|turn| turn.0 == side).map(|turn| turn.1[page]).collect()
            };
            rounds.push(Pair { measured: median(of(1)), beside: median(of(0)) });
        }
    }
    for (at, ((page, _), rounds)) in PAGES.into_iter().zip(rounds).enumerate() {
        let name = match at {
            0 => format!("{page} at {} open items, beside {}", thousands(sizes[1]), sizes[0]),
            _ => format!("… {page}"),
        };
        table.ratio(&name, rounds, "ms", Target::AtMost(2.0));
    }

    let (cookie, addresses) = &sides[1];
    let page = String::from_utf8_lossy(&get(&addresses[2], cookie, "identity").await).into_owned();
    let assets = Regex::new(r"/assets/\w+/[\w.-]+").expect("a pattern");
    let assets: BTreeSet<_> = assets.find_iter(&page).map(|found| found.as_str()).collect();
    let mut bytes = get(&addresses[2], cookie, "gzip").await.len();
    for asset in assets {
        bytes += get(&format!("{}{asset}", node.url), cookie, "gzip").await.len();
    }
    let name = "A first load of the board, with every style, script and icon, compressed";
    table.figure(name, bytes as f64 / 1000.0, "KB", Target::AtMost(150.0));
}

/// So many open tasks, a tenth of them waiting, and the same few things for a person to do.
/// Gives a task's key.
async fn fill(agent: &Agent, open: usize) -> String {
    let task = |n: usize| {
        let needs: Vec<_> = (n % 10 == 9).then(|| format!("t{}", n - 1)).into_iter().collect();
        json!({ "ref": format!("t{n}"), "title": tasks::title(n), "needs": needs })
    };
    call(agent, "import", json!({ "items": (0..open).map(task).collect::<Vec<Value>>() })).await;
    call(agent, "view", json!({ "name": "Board", "layout": "board" })).await;
    for n in 0..3 {
        let question = json!({ "title": format!("Which way {n}?"), "kind": "question", "options": ["Left", "Right"] });
        call(agent, "add", question).await;
        let key = agent.add(&format!("Finished {n}")).await;
        call(agent, "tick", json!({ "key": key, "note": "It works" })).await;
    }
    tasks::ready(agent).await.swap_remove(0)
}
