//! Trello's JSON export of a board or of one card.

use std::collections::HashMap;

use serde_json::Value;

use crate::Unreadable;
use crate::json::Record;
use crate::row::{Link, Row, Rows, Skip, State, filled};
use crate::words;

pub(crate) fn is_one(record: &Value) -> bool {
    record.at("cards").is_array() || is_card(record)
}

fn is_card(record: &Value) -> bool {
    ["idList", "idChecklists", "idShort"].iter().any(|name| record.has(name))
}

pub(crate) fn read(records: &[Value]) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    for record in records {
        let mut board = Board::of(record);
        let cards =
            if is_card(record) { std::slice::from_ref(record) } else { record.list("cards") };
        let mut cards: Vec<&Value> = cards.iter().collect();
        cards.sort_by_cached_key(|card| {
            (
                board.lists.get(&card.text("idList")).map_or(i64::MAX, |list| list.position),
                position(card),
            )
        });
        for card in cards {
            board.read(card, &mut rows)?;
        }
    }
    Ok(rows)
}

struct List {
    name: String,
    position: i64,
    state: Option<State>,
}

impl List {
    fn of(list: &Value) -> Self {
        let name = lists::text::shorten(&list.text("name"), 200);
        let state = if list.flag("closed") {
            Some(State::Skipped(Skip::Archived))
        } else {
            words::state_of_place(&name)
        };
        Self { name, position: position(list), state }
    }
}

/// What a card points to, by id.
struct Board<'a> {
    lists: HashMap<String, List>,
    names: HashMap<String, String>,
    checklists: HashMap<String, Vec<&'a Value>>,
    comments: HashMap<String, Vec<&'a Value>>,
}

impl<'a> Board<'a> {
    fn of(board: &'a Value) -> Self {
        let lists = board
            .list("lists")
            .iter()
            .chain(board.list("list"))
            .map(|list| (list.text("id"), List::of(list)))
            .collect();
        let named = board.list("members").iter().chain(board.list("labels"));
        let names = named
            .map(|one| {
                (
                    one.text("id"),
                    lists::text::excerpt(&one.any_text(&["fullName", "username", "name", "color"])),
                )
            })
            .collect();
        let (mut checklists, mut comments) =
            (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for checklist in in_order(board.list("checklists")) {
            checklists
                .entry(filled(checklist.text("idCard")).unwrap_or_else(|| board.text("id")))
                .or_default()
                .push(checklist);
        }
        // Actions come newest first.
        for action in
            board.list("actions").iter().rev().filter(|action| action.text("type") == "commentCard")
        {
            comments.entry(action.at("data").at("card").text("id")).or_default().push(action);
        }
        Self { lists, names, checklists, comments }
    }

    fn read(&mut self, card: &Value, rows: &mut Rows) -> Result<(), Unreadable> {
        let id = card.text("id");
        let mut row = self.card(card);
        for comment in self.comments.remove(&id).unwrap_or_default() {
            row.comment(
                &comment.at("data").text("text"),
                &comment.text("memberCreator"),
                &comment.text("date"),
            );
        }
        let (section, state) = (row.section.clone(), row.state);
        let parent = rows.push(row)?;
        let checklists =
            self.checklists.remove(&id).unwrap_or_else(|| in_order(card.list("checklists")));
        for checklist in &checklists {
            let name = lists::text::excerpt(&checklist.text("name"));
            for item in in_order(checklist.list("checkItems")) {
                let mut row = Row::titled(item.text("name"));
                row.global_id = filled(item.text("id"));
                row.state = if let State::Skipped(_) = state {
                    state
                } else {
                    State::done_if(words::is_yes(&item.text("state")))
                };
                (row.parent, row.section) = (Some(Link::Row(parent)), section.clone());
                row.field("due", item.text("due"));
                row.field(
                    "assignee",
                    self.names.get(&item.text("idMember")).map_or("", String::as_str),
                );
                if checklists.len() > 1 {
                    row.field("checklist", &name);
                }
                rows.push(row)?;
            }
        }
        Ok(())
    }

    fn card(&self, card: &Value) -> Row {
        let mut row = Row::titled(card.text("name"));
        let list = self.lists.get(&card.text("idList"));
        row.id = filled(card.text("shortLink"));
        row.global_id = filled(card.text("id"));
        row.section = list.map(|list| list.name.clone());
        row.state = match list.and_then(|list| list.state) {
            _ if card.flag("closed") => State::Skipped(Skip::Archived),
            Some(state) => state,
            None => State::done_if(card.flag("dueComplete")),
        };
        row.describe(&card.text("desc"));
        let attachments = card
            .list("attachments")
            .iter()
            .map(|file| format!("- [{}]({})\n", file.text("name"), file.text("url")));
        row.describe_under("Attachments", &attachments.collect::<String>());
        row.field("link", card.any_text(&["shortUrl", "url"]));
        row.field("due", card.text("due"));
        card.list("labels")
            .iter()
            .for_each(|label| row.field("labels", label.any_text(&["name", "color"])));
        for (field, ids) in [("labels", "idLabels"), ("assignee", "idMembers")] {
            card.texts(ids)
                .iter()
                .filter_map(|id| self.names.get(id))
                .for_each(|name| row.field(field, name));
        }
        row
    }
}

fn position(one: &Value) -> i64 {
    (one.text("pos").parse::<f64>().unwrap_or_default() * 1000.0) as i64
}

fn in_order(values: &[Value]) -> Vec<&Value> {
    let mut values: Vec<&Value> = values.iter().collect();
    values.sort_by_cached_key(|value| position(value));
    values
}
