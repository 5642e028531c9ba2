//! Items stay in the order that they were put in, however often they move.

use crewlist_lists::*;
use proptest::prelude::*;

use crate::{project::Project, seeded};

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn moves_give_the_order_of_a_plain_list(moves in prop::collection::vec((0_usize..6, 0_usize..6, any::<bool>()), 1..60)) {
        let mut project = Project::new();
        let mut expected: Vec<_> = (0..6).map(|n| project.add(&format!("Task {n}"))).collect();
        for (from, to, after) in moves.into_iter().filter(|(from, to, _)| from != to) {
            let anchor = expected[to];
            let key = expected.remove(from);
            let at = expected.iter().position(|&key| key == anchor).unwrap();
            expected.insert(at + usize::from(after), key);
            let side = if after { Side::After } else { Side::Before };
            project.change(1, Change::Edit(Edit { beside: Some((side, anchor)), ..Edit::of(key.into()) }));
            prop_assert_eq!(&Vec::from_iter(project.in_order().into_iter().map(Item::key)), &expected);
        }
    }

    #[test]
    fn a_rank_fits_between_any_two(turns in prop::collection::vec(any::<bool>(), 300), bias in 0..3) {
        let mut low = Rank::between(None, None);
        let mut high = Rank::between(Some(&low), None);
        for turn in turns {
            let middle = Rank::between(Some(&low), Some(&high));
            prop_assert!(low < middle && middle < high && !middle.0.contains(&0));
            *(if [turn, true, false][bias as usize] { &mut low } else { &mut high }) = middle;
        }
        prop_assert!(low.0.len().max(high.0.len()) < 50);
    }
}

#[test]
fn appending_never_lengthens_a_rank() {
    let first = Rank::between(None, None);
    let last = (0..100_000).fold(first.clone(), |rank, _| Rank::between(Some(&rank), None));
    assert!(first < last && first.0.len() == last.0.len());
}
