//! Measuring text, and fitting it into the room that a reply has.

/// What a line costs, with the line break after it.
pub fn size(line: &str) -> usize {
    line.chars().count() + 1
}

pub fn total(lines: &[String]) -> usize {
    lines.iter().map(|line| size(line)).sum()
}

/// How many of the first lines fit.
pub fn fitting<'a>(lines: impl IntoIterator<Item = &'a String>, room: usize) -> usize {
    let mut used = 0;
    let fits = |line: &&String| {
        used += size(line);
        used <= room
    };
    lines.into_iter().take_while(fits).count()
}

/// The lines that fit, then what `rest` says of how many did not.
pub fn fit(mut lines: Vec<String>, room: usize, rest: impl Fn(usize) -> String) -> Vec<String> {
    if total(&lines) > room {
        let kept = fitting(&lines, room.saturating_sub(size(&rest(lines.len()))));
        let left = lines.len() - kept;
        lines.truncate(kept);
        lines.push(rest(left));
    }
    lines
}

/// Splits `room` among `wishes`: small ones are met whole, and large ones share the rest equally.
pub fn share(mut room: usize, wishes: &[usize]) -> Vec<usize> {
    let mut order: Vec<_> = (0..wishes.len()).collect();
    order.sort_by_key(|&at| wishes[at]);
    let mut shares = vec![0; wishes.len()];
    for (served, at) in order.into_iter().enumerate() {
        shares[at] = wishes[at].min(room / (wishes.len() - served));
        room -= shares[at];
    }
    shares
}
