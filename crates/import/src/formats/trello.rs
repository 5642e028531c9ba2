//! Trello's JSON export of a board or of one card.

use std::collections::HashMap;

use lists::text::{excerpt, shorten};

use crate::Unreadable;
use crate::json::Json;
use crate::row::{Link, Row, Rows, filled};
use crate::sheet::{Column, Filling};
use crate::state::{Skip, State};
use crate::words;

pub(crate) fn is_one(record: &Json) -> bool {
    let is_board = record.has_list("lists") || record.list("cards").iter().any(is_card);
    (record.has_list("cards") && is_board) || is_card(record)
}

fn is_card(record: &Json) -> bool {
    ["idList", "idChecklists", "idShort"].iter().any(|name| record.has(name))
}

pub(crate) fn read(records: &[Json]) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    for record in records {
        let mut board = Board::of(record);
        let cards =
            if is_card(record) { std::slice::from_ref(record) } else { record.list("cards") };
        let mut cards: Vec<&Json> = cards.iter().collect();
        cards.sort_by_cached_key(|card| {
            (board.list_of(card).map_or(i64::MAX, position), position(card))
        });
        for card in cards {
            board.read(card, &mut rows)?;
        }
    }
    Ok(rows)
}

/// What a card points to, by id. Nothing is kept under an empty id, so a missing one finds nothing.
struct Board<'a> {
    parts: HashMap<&'a str, &'a Json>,
    checklists: HashMap<&'a str, Vec<&'a Json>>,
    comments: HashMap<&'a str, Vec<&'a Json>>,
}

impl<'a> Board<'a> {
    fn of(board: &'a Json) -> Self {
        let options = board.list("customFields").iter().flat_map(|field| field.list("options"));
        let parts = ["lists", "list", "members", "labels", "customFields"].map(|it| board.list(it));
        let parts = parts.into_iter().flatten().chain(options).map(|part| (part.text("id"), part));
        // Actions come newest first.
        let actions = board.list("actions").iter().rev();
        let card_of = |action: &'a Json| Some(action.get("data")?.get("card")?.peek("id"));
        let comments = actions.filter(|action| action.peek("type") == "commentCard");
        let checklists = in_order(board.list("checklists")).into_iter();
        Self {
            parts: parts.filter(|(id, _)| !id.is_empty()).collect(),
            checklists: by_card(checklists, |checklist| Some(checklist.text("idCard"))),
            comments: by_card(comments, card_of),
        }
    }

    fn list_of(&self, card: &Json) -> Option<&'a Json> {
        self.parts.get(card.text("idList")).copied()
    }

    /// The name of a member, a label or a custom field.
    fn name(&self, id: &str) -> String {
        let names = ["fullName", "username", "name", "color"];
        self.parts.get(id).map(|part| excerpt(part.any_text(&names))).unwrap_or_default()
    }

    fn read(&mut self, card: &'a Json, rows: &mut Rows) -> Result<(), Unreadable> {
        let id = card.text("id");
        let mut row = self.card(card);
        for comment in self.comments.remove(id).unwrap_or_default() {
            let text = comment.get("data").map_or("", |data| data.text("text"));
            row.comment(text, comment.text("memberCreator"), comment.text("date"));
        }
        let (section, state) = (row.section.clone(), row.state);
        let parent = rows.push(row)?;
        let own = in_order(card.list("checklists"));
        let on_board = self.checklists.remove(id).unwrap_or_default();
        let checklists = if on_board.len() > own.len() { on_board } else { own };
        for checklist in &checklists {
            for item in in_order(checklist.list("checkItems")) {
                let mut row = Row::titled(item.text("name"));
                row.global_id = filled(item.text("id"));
                row.state = match state {
                    State::Skipped(_) => state,
                    _ => State::done_if(words::is_yes(item.text("state"))),
                };
                (row.parent, row.section) = (Some(Link::Row(parent)), section.clone());
                row.field("due", item.text("due"));
                row.field("assignee", self.name(item.text("idMember")));
                if checklists.len() > 1 {
                    row.field("checklist", excerpt(checklist.text("name")));
                }
                rows.push(row)?;
            }
        }
        Ok(())
    }

    fn card(&self, card: &Json) -> Row {
        let mut row = Row::titled(card.text("name"));
        let list = self.list_of(card);
        row.id = filled(card.text("shortLink"));
        row.global_id = filled(card.text("id"));
        row.section = list.and_then(|list| filled(shorten(list.text("name"), 200)));
        let is_complete = card.flag("dueComplete");
        row.state = match row.section.as_deref().and_then(words::state_of_place) {
            _ if card.flag("closed") || list.is_some_and(|list| list.flag("closed")) => {
                State::Skipped(Skip::Archived)
            }
            Some(state) => state,
            None => State::done_if(is_complete),
        };
        row.describe(card.text("desc"));
        let attachments = card
            .list("attachments")
            .iter()
            .map(|file| format!("- [{}]({})\n", file.text("name"), file.text("url")));
        row.describe_under("Attachments", &attachments.collect::<String>());
        row.field("link", card.any_text(&["shortUrl", "url"]));
        row.field("due", card.text("due"));
        row.field("start", card.text("start"));
        card.list("labels")
            .iter()
            .for_each(|label| row.field("labels", label.any_text(&["name", "color"])));
        for (field, ids) in [("labels", "idLabels"), ("assignee", "idMembers")] {
            card.texts(ids).for_each(|id| row.field(field, self.name(id)));
        }
        self.custom_fields(card, &mut row);
        row
    }

    fn custom_fields(&self, card: &Json, row: &mut Row) {
        let mut filling = Filling::of(row);
        for item in card.list("customFieldItems") {
            let chosen = self.parts.get(item.text("idValue")).copied();
            let Some(value) = chosen.unwrap_or(item).get("value") else { continue };
            let name = self.name(item.text("idCustomField"));
            let text = value.any_text(&["text", "number", "date", "checked"]);
            filling.put(Column::named(&name), &name, &shorten(text, 2_000));
        }
        filling.finish();
    }
}

fn by_card<'a>(
    parts: impl Iterator<Item = &'a Json>,
    card_of: impl Fn(&'a Json) -> Option<&'a str>,
) -> HashMap<&'a str, Vec<&'a Json>> {
    let mut found: HashMap<_, Vec<_>> = HashMap::new();
    for part in parts {
        if let Some(card) = card_of(part).filter(|id| !id.is_empty()) {
            found.entry(card).or_default().push(part);
        }
    }
    found
}

fn position(one: &Json) -> i64 {
    (one.text("pos").parse::<f64>().unwrap_or_default() * 1000.0) as i64
}

fn in_order(values: &[Json]) -> Vec<&Json> {
    let mut values: Vec<&Json> = values.iter().collect();
    values.sort_by_cached_key(|value| position(value));
    values
}
