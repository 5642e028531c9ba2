//! What rows show that their items don't hold: what they wait on, and why a search found them.

use std::collections::{BTreeSet, HashMap};

use lists::{HeldNeed, Hold, Item, ItemId, Marked};
use maud::{Markup, html};
use work::Match;

use super::row;
use crate::{
    look,
    web::{InProject, PageError},
};

pub struct Asides {
    /// The title of each row's first unmet need.
    needs: HashMap<ItemId, String>,
    matches: HashMap<ItemId, Match>,
}

impl Asides {
    pub async fn load(
        visit: &InProject,
        items: &[&Item],
        find: Option<&str>,
    ) -> Result<Self, PageError> {
        let shown: HashMap<_, _> = items.iter().map(|item| (item.id, &item.title)).collect();
        let open = items.iter().filter(|item| item.is_open());
        let firsts = open.filter_map(|item| item.derived.waits_on.first());
        let (mut needs, mut unloaded) = (HashMap::new(), BTreeSet::new());
        for need in firsts {
            match shown.get(&need.id) {
                Some(&title) => _ = needs.insert(need.id, title.clone()),
                None => _ = unloaded.insert(need.id),
            }
        }
        let loaded = visit.work.items(&visit.access, &Vec::from_iter(unloaded)).await?;
        needs.extend(loaded.into_iter().map(|item| (item.id, item.title)));
        let matches = match find {
            Some(find) => visit.work.matches_in(&visit.access, find, items).await?,
            None => HashMap::new(),
        };
        Ok(Self { needs, matches })
    }

    pub fn title(&self, item: &Item) -> Markup {
        self.matches.get(&item.id).map_or_else(|| html! { (item.title) }, |it| marked(&it.title))
    }

    /// A [`row::link`], with the words of the search marked.
    pub fn link(&self, visit: &InProject, item: &Item, class: &str) -> Markup {
        row::link_around(visit, item, class, self.title(item))
    }

    /// Where the item has the words that its title lacks.
    pub fn excerpt(&self, item: &Item) -> Markup {
        let elsewhere = self.matches.get(&item.id).and_then(|it| it.elsewhere.as_ref());
        html! {
            @if let Some((name, text)) = elsewhere {
                span.excerpt.clip dir="auto" { (look::attribute_label(name)) ": " (marked(text)) }
            }
        }
    }

    pub fn waits_on(&self, item: &Item) -> Markup {
        let derived = &item.derived;
        let Some(first) = derived.waits_on.first().filter(|_| item.is_open()) else {
            return html! {};
        };
        let title = self.needs.get(&first.id).map_or("", String::as_str);
        let how = match HeldNeed::find(&derived.held_needs, *first) {
            Some(Hold::Failed) => "Waits on failed ",
            Some(Hold::Unreviewed) => "Waits on review of ",
            Some(Hold::Declined) => "Waits on declined ",
            None => "Waits on ",
        };
        html! {
            span.chip.waits-on title={ (how) (first) " " (title) } {
                span.clip { (how) (title) }
                @if derived.waits_on.len() > 1 { " +" (derived.waits_on.len() - 1) }
            }
        }
    }
}

fn marked(Marked { text, marks }: &Marked) -> Markup {
    let ends = std::iter::once(0).chain(marks.iter().map(|mark| mark.end));
    html! {
        @for (end, mark) in ends.zip(marks) {
            (text[end..mark.start]) mark { (text[mark.clone()]) }
        }
        (text[marks.last().map_or(0, |mark| mark.end)..])
    }
}
