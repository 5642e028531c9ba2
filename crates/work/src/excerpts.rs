//! The text for which a search found each item.

use std::collections::HashMap;

use accounts::Access;
use lists::{Item, ItemId, Marked, Matcher, terms::Sought};
use store::Intent;

use crate::{Fault, Work, search::Vocabulary};

#[derive(Debug, Default)]
pub struct Match {
    pub title: Marked,
    /// If the title lacks a word: the field, option, answer or note that has it, and the text there.
    pub elsewhere: Option<(String, Marked)>,
}

impl Work {
    /// Reads at most one note of an item, and only if nothing else of it has the words.
    pub async fn matches_in(
        &self,
        access: &Access,
        find: &str,
        items: &[&Item],
    ) -> Result<HashMap<ItemId, Match>, Fault> {
        let matcher = Matcher::new(find);
        let mut matches = HashMap::new();
        let mut in_notes: Vec<(&Item, &Sought)> = Vec::new();
        for &item in items {
            let missing = matcher.missing_from(&item.title);
            let elsewhere = missing.and_then(|sought| in_details(&matcher, item, sought));
            let unexplained = missing.filter(|_| elsewhere.is_none() && item.notes > 0);
            in_notes.extend(unexplained.map(|sought| (item, sought)));
            matches.insert(item.id, Match { title: matcher.mark(&item.title), elsewhere });
        }
        if in_notes.is_empty() {
            return Ok(matches);
        }

        let (mut tx, entry) = self.enter(access, Intent::Read, None, None).await?;
        let words = in_notes.iter().map(|&(_, sought)| sought.clone()).collect();
        let vocabulary = Vocabulary::of_words(&mut tx, &words, entry.head.keys_used).await?;
        for word in &words {
            let items = in_notes.iter().filter(|(_, sought)| *sought == word);
            let serials: Vec<_> = items.map(|(item, _)| item.serial).collect();
            for (id, note) in tx.first_notes_with(&vocabulary.anywhere(word), &serials).await? {
                let text = [note.body, note.summary].join("\n");
                let excerpt = matcher.excerpt(&text, word).map(|text| ("note".to_owned(), text));
                matches.entry(id).or_default().elsewhere = excerpt;
            }
        }
        tx.commit().await.map(|()| matches)
    }
}

fn in_details(matcher: &Matcher, item: &Item, sought: &Sought) -> Option<(String, Marked)> {
    let fields = item.fields.iter().map(|(name, value)| (name.as_str(), value));
    let choice = item.question.iter().flat_map(|it| &it.choice).map(|it| ("answer", &it.text));
    let options = item.question.iter().flat_map(|it| &it.options).map(|it| ("option", it));
    let mut texts = fields.chain(choice).chain(options);
    texts.find_map(|(name, text)| Some((name.to_owned(), matcher.excerpt(text, sought)?)))
}
