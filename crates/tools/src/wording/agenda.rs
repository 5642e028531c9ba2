//! Answers over several projects: today, a span of time, and a listing. Each fits a chat's glance.

use std::collections::HashMap;

use itertools::Itertools;
use lists::{Concern, Filter, Grouped, Item, Kind, Listing, Now, Prio, ProjectId, Time, Upshot};

use super::{
    dates, line, names,
    room::{fitting, share, size, total},
};
use crate::quote::inline;

/// How many items of a group, or of a project, are worth loading.
pub const NAMED: usize = 30;
/// For a glance at all projects, and for a look at one.
const BRIEF: usize = 1_700;
const FULL: usize = 5_000;
const TITLE: usize = 70;

/// The caller's projects, each as `org/project`.
pub type Paths = HashMap<ProjectId, String>;

/// A heading over lines, of which there may be more than were loaded.
struct Block {
    heading: String,
    lines: Vec<String>,
    total: usize,
}

/// `messages` has the projects in which the person has unread ones, and how many.
pub fn today(
    groups: &[Grouped<Concern>],
    messages: &[(ProjectId, usize)],
    paths: &Paths,
    now: &Now,
    room: usize,
) -> Vec<String> {
    let block = |group: &Grouped<Concern>| {
        let heading = match group.kind {
            Concern::Waiting => "Waiting for the human",
            other => other.heading(),
        };
        grouped(heading, group, Some(paths), now)
    };
    let mut lines =
        vec![format!("Today, {} ({}):", lists::day_in_words(now.today()), now.zone.name())];
    lines.extend(fitted(groups.iter().map(block).collect(), room));
    if leaves_out(groups, &lines[1..]) {
        lines.push("For the rest, list with project, or with status: review.".into());
    }
    if !messages.is_empty() {
        let each = messages.iter().map(|(project, count)| format!("{count} in {}", paths[project]));
        lines.push(format!(
            "Agents' messages wait for the human on the board: {}.",
            names::some(each, 4)
        ));
    }
    if lines.len() == 1 {
        lines.push("Nothing waits for the human, nothing is due, and nobody is at work.".into());
    }
    lines
}

/// Without `paths`, it is of one project.
pub fn digest(
    groups: &[Grouped<Upshot>],
    since: Time,
    paths: Option<&Paths>,
    now: &Now,
) -> Vec<String> {
    let since = dates::moment(since, now);
    let place = paths
        .map(|all| format!(", in your {}", names::counted(all.len(), "project")))
        .unwrap_or_default();
    if groups.is_empty() {
        return vec![format!("Nothing has happened to any item since {since}{place}.")];
    }
    let blocks = groups.iter().map(|group| grouped(group.kind.heading(), group, paths, now));
    let mut lines = vec![format!("Since {since}{place}, by item:")];
    lines.extend(fitted(blocks.collect(), if paths.is_some() { BRIEF } else { FULL }));
    if leaves_out(groups, &lines[1..]) {
        let project = if paths.is_some() { "project, " } else { "" };
        lines.push(format!("For all of them, list with {project}since, and status: done or all."));
    }
    lines
}

/// What a filter finds in several projects, each given by its path.
pub struct Matches<'a> {
    pub filter: &'a Filter,
    pub found: Vec<(String, &'a Listing)>,
    pub unsearched: Vec<String>,
    /// They follow the listing of the session's own project.
    pub are_others: bool,
    /// The most items to show, of all projects together.
    pub limit: usize,
}

pub fn matches(
    Matches { filter, found, unsearched, are_others, limit }: Matches,
    now: &Now,
) -> Vec<String> {
    let since = found.first().and_then(|(_, listing)| listing.since);
    let since =
        since.map(|since| format!(", since {}", dates::moment(since, now))).unwrap_or_default();
    let heading = match (found.len(), are_others) {
        (0, true) => return vec!["Your other projects have no match.".into()],
        (0, false) if filter.status_meant() == lists::Status::Open => {
            return vec![
                "No open item of any project matches. Try fewer words, or status: all.".into(),
            ];
        }
        (0, false) => return vec!["No item of any project matches.".into()],
        (_, true) => "In your other projects:".into(),
        (count, false) => format!("In {}{since}:", names::counted(count, "project")),
    };
    let block = |(path, listing): &(String, &Listing)| {
        let page = listing.page(usize::MAX, |_| 0);
        let lines = Vec::from_iter(
            page.shelves.iter().flat_map(|(_, items)| items).map(|it| entry(it, None, now)),
        );
        let total = lines.len() + page.left.number;
        let plus = if page.left.at_least { "+" } else { "" };
        Block { heading: format!("{path} ({}{plus})", names::number(total)), lines, total }
    };
    let mut blocks = Vec::from_iter(found.iter().map(block));
    let whole: usize = blocks.iter().map(|block| block.total + 1).sum();
    // A project that is shown has room for a line at least. The rest are only named.
    let firsts = Vec::from_iter(blocks.iter().map(|it| format!("{}  {}", it.heading, it.lines[0])));
    let mut left = limit;
    for block in &mut blocks {
        block.lines.truncate(left);
        left -= block.lines.len();
    }
    let with_lines = blocks.iter().filter(|block| !block.lines.is_empty()).count();
    let rest = blocks.split_off(fitting(&firsts, BRIEF - 400).min(with_lines).max(1));
    let others = Vec::from_iter(rest.into_iter().map(|block| block.heading).chain(unsearched));
    let others =
        (!others.is_empty()).then(|| format!("Also in {}.", names::some(others.into_iter(), 12)));

    let mut lines = vec![heading];
    lines.extend(fitted(blocks, BRIEF - others.as_deref().map_or(0, size).min(400)));
    let is_cut = others.is_some() || whole >= lines.len();
    lines.extend(
        others
            .into_iter()
            .chain(is_cut.then(|| "For all of one project's, list again with project.".into())),
    );
    lines
}

/// Whether the lines are fewer than each group's heading and all of its items.
fn leaves_out<Kind>(groups: &[Grouped<Kind>], lines: &[String]) -> bool {
    lines.len() < groups.iter().map(|group| group.total + 1).sum()
}

fn grouped<Kind>(heading: &str, group: &Grouped<Kind>, paths: Option<&Paths>, now: &Now) -> Block {
    let line =
        |(project, item): &(ProjectId, Item)| entry(item, paths.map(|all| &*all[project]), now);
    let heading = format!("{heading} ({})", names::number(group.total));
    Block { heading, lines: group.items.iter().map(line).collect(), total: group.total }
}

/// Every heading, and as many lines under each as its share of the room holds.
fn fitted(blocks: Vec<Block>, room: usize) -> Vec<String> {
    let mut spare = room.saturating_sub(blocks.iter().map(|block| size(&block.heading) + 1).sum());
    let shares = share(spare, &Vec::from_iter(blocks.iter().map(|block| total(&block.lines))));
    let mut shown = Vec::from_iter(
        blocks.iter().zip(shares).map(|(block, share)| fitting(&block.lines, share)),
    );
    spare -= blocks
        .iter()
        .zip(&shown)
        .map(|(block, &shown)| total(&block.lines[..shown]))
        .sum::<usize>();
    // What the shares left over goes to the most pressing.
    for (block, shown) in blocks.iter().zip(&mut shown) {
        let more = fitting(&block.lines[*shown..], spare);
        spare -= total(&block.lines[*shown..][..more]);
        *shown += more;
    }
    let lines = |(block, shown): (Block, usize)| {
        [format!("{}:", block.heading)].into_iter().chain(block.lines.into_iter().take(shown))
    };
    blocks.into_iter().zip(shown).flat_map(lines).collect()
}

fn entry(item: &Item, path: Option<&str>, now: &Now) -> String {
    let name =
        format!("{} {}  {}", line::tick_box(item), item.key_at(), inline(&item.title, TITLE));
    let urgency = match item.derived.urgency {
        Prio::Urgent if item.is_open() => Some("(urgent)".to_owned()),
        Prio::High if item.is_open() => Some("(high)".to_owned()),
        _ => None,
    };
    let options = item.question.iter().filter(|it| it.choice.is_none() && !it.options.is_empty());
    let options = options.map(|it| {
        format!(
            "(options: {})",
            names::some((0..it.options.len()).map(|at| inline(it.name_of(at), 24)), 3)
        )
    });
    let choice = item.question.iter().flat_map(|it| &it.choice).map(|it| {
        let how = if it.source == lists::ChoiceSource::Assumed { "assumed" } else { "answer" };
        format!("({how}: {})", inline(&it.text, 40))
    });
    let holder = item.claim.as_ref().map(|it| {
        format!("({} for {})", names::name(&it.holder.name), names::name(&it.holder.person.name))
    });
    let tick = dates::tick(item, now).filter(|_| item.kind() != Kind::Question);
    let remarks = urgency
        .into_iter()
        .chain(dates::lateness(item, now))
        .chain(dates::put_off(item))
        .chain(options)
        .chain(choice)
        .chain(holder)
        .chain(tick);
    format!("  {}", path.map(str::to_owned).into_iter().chain([name]).chain(remarks).join("  "))
}
