//! How a pull request and a task name each other.

use crewlist_lists::{Tie, linked_numbers, named_in};

#[test]
fn a_key_is_work_in_a_branch_or_title_and_a_mention_in_a_body() {
    use Tie::{Closes, Mention, Work};
    for (branch, title, body, tie) in [
        ("claude/b-7m2d-export", "", "", Some(Work)),
        ("fix-b-7m2d", "", "", Some(Work)),
        ("", "[B-7m2d] Export", "", Some(Work)),
        ("", "Fixes B-7m2d", "", Some(Closes)),
        ("", "", "Follows B-7m2d@2.", Some(Mention)),
        ("", "", "é **closes:** `b-7M2D`", Some(Closes)),
        ("", "", "Resolves B-aaaa@2, B-bbbb and B-7m2d", Some(Closes)),
        ("", "", "Closes B-aaaa. B-7m2d is next", Some(Mention)),
        ("", "", "Closes B-aaaa\nB-7m2d is next", Some(Mention)),
        ("", "", "Fixes the crash of B-7m2d", Some(Mention)),
        ("", "", "Doesn't close B-7m2d, partially fixes B-7m2d", Some(Mention)),
        ("ab-7m2d", "B-7m2d0", "B 7m2d", None),
    ] {
        assert_eq!(
            named_in(branch, title, body).get(&"B-7m2d".parse().unwrap()).copied(),
            tie,
            "{branch}{title}{body}"
        );
    }
}

#[test]
fn a_note_links_only_this_repositorys_pull_requests() {
    let note = "See https://github.com/Acme/Ledger/pull/7/files, (github.com/acme/ledger/pulls/8). PR #9, #10, \
        https://github.com/acme/ledger2/pull/11 https://notgithub.com/acme/ledger/pull/12";
    assert_eq!(linked_numbers(note, "https://github.com/acme/ledger", true), [7, 8, 9]);
    assert_eq!(linked_numbers(note, "https://github.com/acme/ledger", false), [7, 8]);
}
