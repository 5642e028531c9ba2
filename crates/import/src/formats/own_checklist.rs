//! Our own Markdown export: a project, its lists and their sections as headings, and under each box
//! its key and details. Boxes may have been ticked or added since.

use lists::{ExportedAnswer, Key};

use crate::Unreadable;
use crate::export::{DECLINED, FACT_GAP, unescaped};
use crate::markdown::outline::{Block, Bullet};
use crate::row::{Comment, Link, Own, Row, Rows, filled};
use crate::state::State;

/// Whether boxes have their key under them: any in one of our own lists, or else most.
pub(crate) fn is_one(blocks: &[Block]) -> bool {
    let key_under = |pair: &[Block]| match pair {
        [first, Block::Bullet(facts)] if first.is_box() => key_in(facts),
        _ => None,
    };
    let keys: Vec<Key> = blocks.windows(2).filter_map(key_under).collect();
    let mut lists = blocks.iter().filter_map(|block| match block {
        Block::Heading { level: 2, text, .. } => Some(text),
        _ => None,
    });
    let has_lists = lists.clone().next().is_some();
    let has_our_list = lists.any(|name| ["backlog", "requests", "questions"].contains(&&**name));
    // Another tracker's "T-1234" has the form of a key too.
    let has_our_key = keys.iter().any(|key| key.to_string().contains(char::is_lowercase));
    let are_most = keys.len() * 2 >= blocks.iter().filter(|block| block.is_box()).count();
    (has_our_list && !keys.is_empty()) || (has_lists && has_our_key && are_most)
}

fn key_in(facts: &Bullet) -> Option<Key> {
    let typed = facts.text.split(FACT_GAP).next().filter(|_| facts.ticked.is_none())?;
    typed.parse().ok().filter(|key: &Key| key.to_string() == typed)
}

pub(crate) fn read(blocks: &[Block]) -> Result<Rows, Unreadable> {
    let is_project = |block: &&Block| matches!(block, Block::Heading { level: 1, .. });
    let has_several = blocks.iter().filter(is_project).nth(1).is_some();
    let mut rows = Rows::default();
    let (mut project, mut list) = (None, None);
    // The level and name of each heading below the list's. An export has one at most.
    let mut section: Vec<(usize, String)> = Vec::new();
    // The depth and row of each box that the next bullet may lie under.
    let mut above: Vec<(usize, usize)> = Vec::new();
    for block in blocks {
        match block {
            Block::Heading { level, text, .. } => {
                let name = filled(unescaped(text));
                section.retain(|(above, _)| above < level);
                match level {
                    1 => (project, list) = (name.filter(|_| has_several), None),
                    2 => list = name,
                    _ => section.extend(name.map(|name| (*level, name))),
                }
                above.clear();
            }
            Block::Bullet(bullet) => {
                while above.pop_if(|(depth, _)| *depth >= bullet.depth).is_some() {}
                let owner = above.last().map(|&(_, row)| row);
                if let Some(ticked) = bullet.ticked {
                    let own =
                        Own { project: project.clone(), list: list.clone(), ..Own::default() };
                    let mut row = Row::titled(unescaped(&bullet.text));
                    row.status(&bullet.sign, Some(State::done_if(ticked)));
                    row.describe(&bullet.body);
                    let path: Vec<&str> = section.iter().map(|(_, name)| name.as_str()).collect();
                    (row.section, row.parent) = (filled(path.join(" / ")), owner.map(Link::Row));
                    row.own = Some(Box::new(own));
                    above.push((bullet.depth, rows.push(row)?));
                } else if let Some(owner) = owner {
                    detail(&mut rows.rows[owner], bullet);
                } else {
                    continue;
                }
                bullet.span.keep();
            }
            Block::Table(_) | Block::Text(..) | Block::Code(..) => {}
        }
    }
    Ok(rows)
}

fn detail(row: &mut Row, bullet: &Bullet) {
    row.describe(&bullet.body);
    let key = key_in(bullet).filter(|_| row.id.is_none());
    let Some(own) = &mut row.own else { return };
    if key.is_some() {
        own.exported.key = key;
        row.id = key.map(|key| key.to_string());
        let facts = bullet.text.split(FACT_GAP).skip(1);
        own.exported.is_declined = facts.clone().any(|it| it == DECLINED);
        return facts.filter(|&it| it != DECLINED).for_each(|it| fact(row, &unescaped(it)));
    }
    let line = unescaped(&bullet.text);
    let answer = |text: &str, is_assumed| Some(ExportedAnswer { text: text.into(), is_assumed });
    let note = |text: &str| Comment {
        text: text.into(),
        summary: Some(text.into()),
        ..Comment::default()
    };
    match line.split_once(": ") {
        Some(("Option", text)) => own.options.push(text.to_owned()),
        Some(("Recommended", text)) => own.recommended = Some(text.to_owned()),
        Some(("Answer", text)) => own.exported.answer = answer(text, false),
        Some(("Assumed", text)) => own.exported.answer = answer(text, true),
        Some(("Note", text)) => row.comments.push(note(text)),
        _ => row.describe(&format!("- {}", bullet.text)),
    }
}

fn fact(row: &mut Row, fact: &str) {
    let need = fact.strip_prefix("needs ").filter(|key| key.parse::<Key>().is_ok());
    match (need, fact.split_once(": ").filter(|(name, _)| !name.contains(' '))) {
        (Some(key), _) => row.needs.push(Link::Name(key.to_owned())),
        (None, Some((name, value))) => row.field(name, value),
        (None, None) => row.describe(fact),
    }
}
