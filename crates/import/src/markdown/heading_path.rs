//! Where in a document a block lies.

use super::marks;
use super::outline::{Block, SUMMARY};
use crate::state::{Skip, State};
use crate::words::{self, squeezed};
use lists::text::shorten;

/// Headings over what only explains the file.
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "tableofcontents", "contents", "toc", "legend", "emojikey", "prioritylegend",
];
/// Headings over what is most likely not work. Their bullets are counted as skipped.
#[rustfmt::skip]
const NOT_WORK: &[&str] = &[
    "indicator", "indicators", "symbols", "license", "contributing", "howtocontribute",
    "references", "seealso", "nongoals", "outofscope", "techstack",
];
/// How headings start that tell how to keep the list.
const HELP: &[&str] =
    &["how to use", "how this", "how we use", "about this", "using this", "conventions"];
pub(super) const NOT_A_TASK: State = State::Skipped(Skip::NotATask);

struct Heading {
    level: usize,
    name: String,
    state: Option<State>,
    is_aside: bool,
}

/// The headings above a block, kept up to date by [`HeadingPath::pass`].
pub(crate) struct HeadingPath {
    above: Vec<Heading>,
    /// Whether a lone top heading is the document's title, which sections need not repeat.
    titled: bool,
}

impl HeadingPath {
    pub fn at_top(blocks: &[Block]) -> Self {
        let is_top = |block: &&Block| matches!(block, Block::Heading { level: 1, text, .. } if !text.is_empty());
        let titles = blocks.iter().filter(is_top).count();
        Self { above: Vec::new(), titled: titles == 1 }
    }

    pub fn pass(&mut self, block: &Block) {
        let Block::Heading { level, text, .. } = block else { return };
        self.above.retain(|heading| heading.level < *level);
        // Without its marks, so that a heading keeps its name when it is marked done.
        let marked = marks::read(text);
        let name = shorten(marked.title.text.trim_end_matches(':'), 120);
        if !name.is_empty() {
            // The tick in "# ✅ Tasks" or "## ✅ To do" is an ornament.
            let is_ornament = self.is_title(*level) || words::status(&name) == Some(State::Open);
            let state = words::state_of_place(&name).or(marked.state.filter(|_| !is_ornament));
            let bare = squeezed(&name);
            let is_legend =
                bare.starts_with("status") && (bare.ends_with("key") || bare.ends_with("legend"));
            let is_help = HELP.iter().any(|start| words::words(&name).join(" ").starts_with(start));
            let is_not_work =
                (is_help && !self.is_title(*level)) || NOT_WORK.contains(&bare.as_str());
            let is_aside = is_legend || is_not_work || KEYS.contains(&bare.as_str());
            let state = if is_not_work { Some(NOT_A_TASK) } else { state };
            self.above.push(Heading { level: *level, name, state, is_aside });
        }
    }

    /// The names of the headings, outermost first.
    pub fn path(&self) -> Vec<&str> {
        let under_title = self.titled && self.above.len() > 1 && self.above[0].level == 1;
        self.above
            .iter()
            .skip(usize::from(under_title))
            .map(|heading| heading.name.as_str())
            .collect()
    }

    pub fn section(&self) -> Option<String> {
        section(&self.path())
    }

    /// What the nearest heading with a state says, as "Done" or "Phase 1 ✅" do.
    pub fn state(&self) -> Option<State> {
        self.above.iter().rev().find_map(|heading| heading.state)
    }

    /// Whether this is a table of contents, a legend or the like.
    pub fn is_aside(&self) -> bool {
        self.above.iter().any(|heading| heading.is_aside)
    }

    pub fn is_not_work(&self) -> bool {
        self.above.iter().any(|heading| heading.state == Some(NOT_A_TASK))
    }

    /// Whether the nearest heading says that what is under it is work, as "Ideas" and "Done" do.
    pub fn names_work(&self) -> bool {
        #[rustfmt::skip]
        const NAMES: [&str; 12] = [
            "backlog", "todo", "ideas", "later", "next", "now", "someday", "planned", "inprogress",
            "blocked", "bugs", "tasks",
        ];
        self.above.last().is_some_and(|heading| {
            !self.is_title(heading.level)
                && (NAMES.contains(&squeezed(&heading.name).as_str())
                    || heading.state == Some(State::Done))
        })
    }

    pub fn is_title(&self, level: usize) -> bool {
        self.titled && level == 1
    }

    pub fn is_in_title_only(&self) -> bool {
        self.titled
            && self.above.iter().all(|heading| heading.level == 1 || heading.level == SUMMARY)
    }
}

pub(super) fn section(path: &[&str]) -> Option<String> {
    (!path.is_empty()).then(|| shorten(&path.join(" / "), lists::limits::SECTION_NAME.most))
}
