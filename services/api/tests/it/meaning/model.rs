//! Random calls, against a model that works out parents, readiness and priority from scratch.

use rand::{Rng, SeedableRng, rngs::StdRng};
use testkit::{Agent, Script, Value, World, json};

const PRIOS: [&str; 4] = ["urgent", "high", "", "low"];
const NORMAL: usize = 2;
const LOW: usize = 3;

#[derive(Clone, Default)]
struct Task {
    key: String,
    parent: Option<usize>,
    needs: Vec<usize>,
    /// An index into [`PRIOS`].
    prio: usize,
    done: bool,
    deleted_with: Option<usize>,
}

#[derive(Clone, Default)]
struct Model(Vec<Task>);

impl Model {
    fn all(&self) -> std::ops::Range<usize> {
        0..self.0.len()
    }

    fn is_open(&self, task: usize) -> bool {
        !self.0[task].done && self.0[task].deleted_with.is_none()
    }

    /// The task and its ancestors.
    fn line(&self, task: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(task), |&task| self.0[task].parent)
    }

    /// The task and its descendants.
    fn family(&self, task: usize) -> Vec<usize> {
        self.all().filter(|&other| self.line(other).any(|above| above == task)).collect()
    }

    fn waits_on(&self, task: usize) -> impl Iterator<Item = usize> {
        let needs = self.line(task).flat_map(|above| self.0[above].needs.iter().copied());
        needs.filter(|&need| self.is_open(need))
    }

    fn is_ready(&self, task: usize) -> bool {
        let open = self.family(task).into_iter().filter(|&member| self.is_open(member));
        open.eq([task]) && self.waits_on(task).next().is_none()
    }

    /// Every open task that this one can't end without, itself included.
    fn reach(&self, task: usize) -> Vec<usize> {
        let (mut reached, mut next) = (vec![task], 0);
        while let Some(&from) = reached.get(next) {
            let subtasks = self.all().filter(|&it| self.0[it].parent == Some(from));
            for it in subtasks.chain(self.waits_on(from)) {
                if self.is_open(it) && !reached.contains(&it) {
                    reached.push(it);
                }
            }
            next += 1;
        }
        reached
    }

    fn urgency(&self, task: usize) -> usize {
        let pressing = self.all().filter(|&it| self.is_open(it) && self.0[it].prio < NORMAL);
        let lent = pressing.filter(|&it| self.reach(it).contains(&task)).map(|it| self.0[it].prio);
        let is_low = self.line(task).any(|above| self.0[above].prio == LOW);
        lent.min().unwrap_or(if is_low { LOW } else { NORMAL })
    }

    fn reopen_parents(&mut self) {
        for task in self.all().filter(|&task| self.is_open(task)).collect::<Vec<_>>() {
            for above in self.line(task).collect::<Vec<_>>() {
                self.0[above].done = false;
            }
        }
    }

    /// Makes a random change, and gives the call that asks for it.
    fn change(&mut self, rng: &mut StdRng) -> (&'static str, Value) {
        let [a, b] = [(); 2].map(|()| rng.random_range(0..self.0.len().max(1)));
        let (prio, flag) = (rng.random_range(0..PRIOS.len()), rng.random_bool(0.7));
        // A deleted task takes no change but to be brought back.
        let hidden_by = self.0.get(a).and_then(|task| task.deleted_with);
        let (a, what) = match hidden_by {
            _ if self.0.len() < 4 => (a, 0),
            Some(deleted) => (deleted, 10),
            None => (a, rng.random_range(0..=10)),
        };
        let key_of = |task: Option<usize>| task.map_or(String::new(), |it| self.0[it].key.clone());
        let other = Some(b).filter(|_| flag && !self.0.is_empty());
        let (key, other_key) = (key_of(Some(a).filter(|_| what > 1)), key_of(other));
        let fields = json!({ "prio": PRIOS[prio] });
        match what {
            0 | 1 => {
                self.0.push(Task { parent: other, prio, ..Task::default() });
                ("add", json!({ "title": "Task", "parent": other_key, "fields": fields }))
            }
            2 => {
                self.0[a].prio = prio;
                ("edit", json!({ "key": key, "fields": fields }))
            }
            3..=5 => {
                self.0[a].needs = Vec::from_iter(other);
                ("edit", json!({ "key": key, "needs": other_key }))
            }
            6 => {
                self.0[a].parent = other;
                ("edit", json!({ "key": key, "parent": other_key }))
            }
            7 | 8 => {
                for member in self.family(a) {
                    self.0[member].done |= self.is_open(member);
                }
                ("tick", json!({ "key": key, "force": true }))
            }
            9 => {
                self.0[a].done = false;
                ("tick", json!({ "key": key, "done": false }))
            }
            _ => {
                let delete = self.0[a].deleted_with.is_none();
                let (from, to) = if delete { (None, Some(a)) } else { (Some(a), None) };
                for member in self.family(a) {
                    if self.0[member].deleted_with == from {
                        self.0[member].deleted_with = to;
                    }
                }
                ("edit", json!({ "key": key, "delete": delete }))
            }
        }
    }

    async fn compare(&self, script: &Script, agent: &Agent, step: &str) {
        let listed = script.get("items?status=all").await.ok();
        let mut in_order = Vec::new();
        for item in listed["items"].as_array().unwrap() {
            let task = self.all().find(|&task| item["key"] == self.0[task].key).unwrap();
            let expected = [self.0[task].done, self.is_ready(task)];
            assert_eq!([&item["done"], &item["ready"]], expected, "{step}: {item}");
            in_order.push(task);
        }
        assert_eq!(in_order.len(), self.0.iter().filter(|it| it.deleted_with.is_none()).count());

        let ready = in_order.into_iter().filter(|&task| self.is_ready(task));
        let next_up =
            ready.min_by_key(|&task| self.urgency(task)).map(|task| &self.0[task].key[..]);
        let picture = agent.ok("list", json!({ "limit": 1 })).await;
        let offered = picture.answer().split_once("Next up: ").map(|(_, rest)| &rest[..6]);
        assert_eq!(offered, next_up, "{step}");
    }
}

#[tokio::test]
async fn parents_readiness_and_next_up_follow_the_model() {
    for seed in 0..3 {
        let world = World::new().await;
        let (claude, script) = (world.agent("claude"), world.script(&world.cast.dana.read_token));
        let (mut model, mut rng, mut made) = (Model::default(), StdRng::seed_from_u64(seed), 0);
        for step in 0..100 {
            let mut changed = model.clone();
            let (tool, arguments) = changed.change(&mut rng);
            let step = format!("seed {seed}, step {step}, {tool} {arguments}");
            let reply = claude.call(tool, arguments).await;
            if reply.is_error {
                let reasons = ["would make a loop", "is deleted", "levels of subtasks"];
                assert!(reasons.iter().any(|it| reply.text.contains(it)), "{step}: {reply}");
            } else {
                if let Some(added) = changed.0.last_mut().filter(|_| tool == "add") {
                    added.key = reply.key();
                }
                changed.reopen_parents();
                (model, made) = (changed, made + 1);
            }
            model.compare(&script, &claude, &step).await;
        }
        assert!(made > 50, "only {made} calls went through");
    }
}
