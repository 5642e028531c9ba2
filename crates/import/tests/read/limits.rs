use crewlist_import::limits::{MAX_BYTES, MAX_EXPORT_BYTES, MAX_ROWS, most_bytes};
use crewlist_import::{Format, read};

#[track_caller]
fn assert_refused(file: impl AsRef<[u8]>, limit: &str) {
    let Err(refusal) = read(file.as_ref(), None) else { panic!("it was not refused") };
    assert!(
        ["past the limit", limit].iter().all(|part| refusal.to_string().contains(part)),
        "{refusal}"
    );
}

#[test]
fn past_a_limit_of_size() {
    assert_refused(vec![b'a'; MAX_BYTES + 1], "20 MB");
    assert_refused("\n".repeat(1_000_001), "1,000,000 lines");
    assert_refused("- [ ] a\n".repeat(MAX_ROWS + 1), "100,000 items");
    assert_refused(format!("Title,Status\n{}", ",".repeat(5_001)), "5,000 columns");
    assert_refused(format!("[{{}}{}]", ",0".repeat(2_000_000)), "2,000,000 JSON values");
}

#[test]
fn past_the_limit_of_nesting() {
    assert_refused("[".repeat(100_000), "64 levels");
    assert_refused(
        (0..70).map(|depth| format!("{}- [ ] a\n", "  ".repeat(depth))).collect::<String>(),
        "(line 65)",
    );
    assert_refused(
        format!("---\nid: a\ntitle: a\nstatus: {}{}\n---\n", "[".repeat(70), "]".repeat(70)),
        "64 levels",
    );
}

#[test]
fn ranges_can_not_multiply_dependencies_without_bound() {
    let file: String = (1_000..2_100).map(|n| format!("- [ ] T{n} after T1000..T2099\n")).collect();
    assert_refused(file, "1,000,000 dependencies");
}

#[test]
fn formats_are_named_kindly() {
    for format in Format::ALL {
        assert_eq!(format.to_string().parse(), Ok(format));
    }
    assert_eq!("Todo.txt".parse(), Ok(Format::TodoTxt));
    assert!("excel".parse::<Format>().unwrap_err().to_string().contains("markdown, spec-kit"));
}

#[test]
fn each_of_our_exports_may_be_larger_than_other_files() {
    for start in [
        "{\"crewlist\":1,",
        "\u{feff}Key,Title,Status,List,Section,Parent,Needs,Priority",
        "# Ledger\n\n## backlog\n\n- [ ] Dig\n  - B-7m2d\n",
    ] {
        assert_eq!(most_bytes(start.as_bytes()), MAX_EXPORT_BYTES, "{start}");
    }
    assert_eq!(most_bytes(b"# Ledger\n\n## Now\n\n- [ ] Dig\n"), MAX_BYTES);
}
