//! A short, seeded run of what the `fuzz` example does for minutes.

use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::damage::{SAMPLES, check, damaged};

#[test]
fn damaged_files_are_read_or_refused_without_a_panic() {
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let plans: usize = (0..1_500).map(|_| check(&damaged(&SAMPLES, &mut rng), &mut rng)).sum();
    assert!((500..2_500).contains(&plans), "the damage should leave some files readable: {plans}");
}
