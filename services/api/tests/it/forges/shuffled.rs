//! However a history's deliveries come, the tasks end the same. `SEEDS=100` plays more histories.

use rand::{
    Rng, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};
use testkit::{Delivery, Hub, Value, json};

use super::{Connected, take_on};

const TASKS: usize = 4;
const STEPS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    InOrder,
    Dropped,
    Doubled,
    /// Each comes at once, late, twice or never.
    Shuffled,
}

/// One random thing that a person or CI does, to a pull request or an issue among `numbers`.
fn step(
    hub: &mut Hub,
    random: &mut StdRng,
    tasks: &[(String, String)],
    numbers: &mut Vec<u64>,
) -> Delivery {
    let (key, branch) = tasks.choose(random).unwrap();
    let (user, dice) = (
        *[Hub::WRITER, Hub::WRITER, "mallory"].choose(random).unwrap(),
        random.random_range(0..12),
    );
    let body = [String::new(), format!("See {key}"), format!("Closes {key}")]
        .choose(random)
        .unwrap()
        .clone();
    let number = numbers.choose(random).copied().filter(|_| dice > 1);
    let Some(number) = number else {
        let (number, opened) = match random.random_range(0..4) {
            0 => hub.open_issue(user, "An issue", "crew"),
            1 => hub.open_pull(user, "other", &body),
            _ => hub.open_pull(user, branch, &body),
        };
        numbers.push(number);
        return opened;
    };
    let Some(pull) = hub.pulls.get(&number) else {
        let changes = [
            json!({ "state": "closed" }),
            json!({ "state": "open" }),
            json!({ "body": dice.to_string() }),
        ];
        return hub.change_issue(number, "edited", changes.choose(random).unwrap().clone());
    };
    let (is_open, is_merged, head) =
        (pull["state"] == "open", pull["merged"] == true, hub.head(number));
    match dice {
        2 if is_open => hub.push(number),
        3 if is_open => hub.change_pull(number, "edited", json!({ "body": body })),
        4..=6 if is_open => hub.close_pull(number, dice > 4),
        2..=6 if !is_merged => {
            hub.change_pull(number, "reopened", json!({ "state": "open", "closed_at": null }))
        }
        7 if is_open => {
            hub.review(number, user, ["APPROVED", "CHANGES_REQUESTED"].choose(random).unwrap())
        }
        // A merged one whose checks have all passed is not looked at again unless the forge says so.
        _ if is_merged => hub.change_pull(number, "labeled", json!({})),
        8 | 9 => {
            hub.set_status(&head, "test", ["success", "failure", "pending"].choose(random).unwrap())
        }
        _ => hub.run_check(
            &head,
            "lint",
            *[Some("success"), Some("failure"), None].choose(random).unwrap(),
        ),
    }
}

/// All that a person sees of an item, without what differs between two tellings by their nature.
fn seen(task: &Value) -> Value {
    let pull = |it: &Value| json!([it["state"], it["tie"], it["review"], it["checks"]]);
    let pulls = Vec::from_iter(task["pull_requests"].as_array().into_iter().flatten().map(pull));
    let (verdict, issue) = (&task["verdict"], &task["issue"]["awaits_acceptance"]);
    json!([
        task["done"],
        task["ready"],
        verdict,
        task["git"]["state"],
        issue,
        task["notes"][0]["body"],
        pulls
    ])
}

#[tokio::test]
async fn dropped_doubled_or_shuffled_deliveries_end_in_the_same_state() {
    let seeds = std::env::var("SEEDS").map_or(4, |count| count.parse().unwrap());
    let mut all = String::new();
    for seed in 0..seeds {
        let play = async |fate| {
            let (site, github) = Connected::to_github(false).await;
            let (claude, mut random, mut chance) = (
                site.world.agent("claude"),
                StdRng::seed_from_u64(seed),
                StdRng::seed_from_u64(!seed),
            );
            let (mut tasks, mut numbers, mut late) = (Vec::new(), Vec::new(), Vec::new());
            for n in 0..TASKS {
                tasks.push(take_on(&claude, "Work").await);
                if n % 2 == 0 {
                    claude.ok("tick", json!({ "key": tasks[n].0 })).await;
                }
            }
            for _ in 0..STEPS {
                let delivery = step(&mut github.hub(), &mut random, &tasks, &mut numbers);
                let (now, later) = match fate {
                    Fate::InOrder => (1, 0),
                    Fate::Dropped => (0, 0),
                    Fate::Doubled => (2, 1),
                    Fate::Shuffled => (chance.random_range(0..2), chance.random_range(0..3)),
                };
                for _ in 0..now {
                    assert_eq!(github.deliver(&delivery).await, 202);
                }
                if fate == Fate::InOrder {
                    site.settled().await;
                }
                late.extend(std::iter::repeat_n(delivery, later));
            }
            late.shuffle(&mut chance);
            futures::future::join_all(late.iter().map(|delivery| github.deliver(delivery))).await;
            match fate {
                Fate::InOrder | Fate::Doubled => site.settled().await,
                Fate::Dropped | Fate::Shuffled => site.reconcile().await,
            }
            let (mut state, items) = (Vec::new(), site.admin.get("items?status=all").await.ok());
            for item in items["items"].as_array().unwrap() {
                let number = item["issue"]["url"].as_str().and_then(|url| url.rsplit('/').next());
                state.push((
                    number.map(str::to_owned),
                    seen(&site.item(item["key"].as_str().unwrap()).await),
                ));
            }
            state.sort_by(|a, b| a.0.cmp(&b.0));
            state
        };
        let (expected, dropped, doubled, shuffled) = tokio::join!(
            play(Fate::InOrder),
            play(Fate::Dropped),
            play(Fate::Doubled),
            play(Fate::Shuffled)
        );
        for (fate, state) in [("dropped", dropped), ("doubled", doubled), ("shuffled", shuffled)] {
            assert_eq!(state, expected, "seed {seed}, {fate}");
        }
        all += &json!(expected).to_string();
    }
    for word in ["check_failed", "merged", "pushed", "mention", "closes"] {
        assert!(all.contains(word), "no history came to {word}");
    }
}
