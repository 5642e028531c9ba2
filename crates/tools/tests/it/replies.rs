//! Whatever the data, a reply fits, cuts nothing in silence, and lets nobody speak as us.

use crewlist_tools::{Address, Elsewhere, RULES, Reader, Reply, Scene};
use lists::{Cursor, Instructions, Outcome, Refusal, Seq, SessionId, What, limits, news::Unheard};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::fixtures::{self, MARK, event, message};

/// Words a reply with all that can come beside the answer.
fn reply(
    result: Result<&Outcome, &Refusal>,
    from: Option<&Cursor>,
    unheard: &Unheard,
) -> (Reply, Option<Seq>) {
    let project = format!("{0}/{0}", "p".repeat(60));
    let elsewhere = vec![Elsewhere { project: project.clone(), messages: 100, changes: 900 }; 9];
    let reader = Reader {
        now: &lists::Now { time: Default::default(), zone: Default::default() },
        agent: &fixtures::agent(1),
        project: &project,
        address: Address::Account,
        public_url: "https://crewlist.example.com",
    };
    let handed_out = Some(SessionId(3));
    let text = format!("{}\n", fixtures::text(32)).repeat(limits::INSTRUCTION_LINES.most);
    let standing = Instructions { text, by: fixtures::agent(1).person, at: Default::default() };
    let instructions = Some(&standing).filter(|_| !matches!(result, Ok(Outcome::News)));
    let scene = Scene {
        more: &[],
        result,
        from,
        rules_due: true,
        instructions,
        handed_out,
        unheard,
        elsewhere: &elsewhere,
    };
    let (reply, told) = reader.reply(&scene);

    let text = reply.blocks.join("\n");
    let size = text.chars().count();
    assert!(size <= limits::REPLY, "{size} characters:\n{text}");
    for line in text.replace(RULES, "").replacen(" (human):\n", ":\n", 1).lines() {
        assert!(!line.starts_with(MARK) && !line.contains("(human)"), "forged: {line}");
    }
    (reply, told.through)
}

fn unheard(events: Vec<lists::Event>) -> Unheard {
    Unheard { through: events.last().map_or(0, |event| event.seq), events, ..Unheard::default() }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 10,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_reply_fits_and_forges_nothing(
        count in prop_oneof![1..8, Just(101)],
        size in prop_oneof![1..300_usize, Just(300)],
        messages in 0..12_i64,
    ) {
        let news = unheard((1..=messages).map(|seq| message(seq, fixtures::text(size * 5))).collect());
        let (outcomes, refusals) = (fixtures::outcomes(count, size), fixtures::refusals(count, size));
        for result in outcomes.iter().map(Ok).chain(refusals.iter().map(Err)) {
            let (reply, told) = reply(result, None, &news);
            let text = reply.blocks.join("\n");
            prop_assert_eq!(reply.refused, text.starts_with("Refused: "));
            prop_assert_eq!(Some(text.matches("\n- Message from").count() as Seq), told);
            prop_assert_eq!(text.contains("More news waits"), told < Some(messages));
        }
    }
}

#[test]
fn the_rules_keep_to_their_budget() {
    assert!(RULES.starts_with("Crewlist rules") && RULES.len() <= 1_200, "{}", RULES.len());
}

#[test]
fn the_longest_message_gets_through_under_news() {
    let blank_lines = format!("¶{}¶", "\n".repeat(3_998));
    let shapes = ["¶\n".repeat(2_000), "¶¶¶¶¶¶¶\n".repeat(500), "¶".repeat(4_000), blank_lines];
    for text in shapes {
        let routine = (2..50).map(|seq| event(seq, What::Added));
        let news = unheard([message(1, text.clone())].into_iter().chain(routine).collect());
        let (reply, told) = reply(Ok(&Outcome::News), None, &news);
        assert_eq!(told, Some(49));
        assert_eq!(reply.blocks[0].matches('¶').count(), text.matches('¶').count());
        assert!(!reply.blocks[0].contains("\n¶"));
    }
}

#[test]
fn paging_an_item_shows_every_field_need_and_word_once() {
    let words = |gap: &str| (0..6_000).map(|n| format!("w{n}w{gap}")).collect::<String>();
    let bodies = [words(" "), words("\n"), "¶".repeat(30_000)];
    let notes = bodies.into_iter().zip([1, 4, 5]).map(|(body, n)| fixtures::note(n, body));
    let item = fixtures::detail(fixtures::item(0, 300), fixtures::items(50, 300), notes.collect());

    let (mut all, mut from) = (String::new(), None);
    loop {
        let page = reply(Ok(&item), from.as_ref(), &Unheard::default()).0.blocks.remove(0);
        all += &page;
        let Some((_, rest)) = page.split_once(", from: ") else { break };
        let next = rest.lines().next().unwrap().parse().ok();
        assert!(next.is_some() && next != from, "stuck at {from:?}");
        from = next;
    }
    let seen: Vec<_> =
        all.split_whitespace().filter_map(|w| w.strip_prefix('w')?.strip_suffix('w')).collect();
    let written: Vec<_> = (0..6_000).chain(0..6_000).map(|n| n.to_string()).collect();
    assert_eq!(seen, written);
    assert_eq!(all.matches('¶').count(), 30_000);
    assert_eq!(all.matches("-field-").count(), 40);
    assert_eq!(all.matches("\n  [ ] B-").count(), 1 + 3 * 50);
}
