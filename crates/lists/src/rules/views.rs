//! Saving views.

use super::{Draft, Step, Want, invalid, refuse};
use crate::{How, Outcome, Refusal, View, ViewChange, What, limits, text};

impl Draft<'_> {
    pub fn change_view(&mut self, change: &ViewChange) -> Step<Outcome> {
        let name = text::line(&change.name, limits::NAME, "name")?;
        self.need([Want::Views])?;
        let views = &self.facts.views;
        let named =
            |name: &str| views.iter().find(|v| text::name_key(&v.name) == text::name_key(name));
        let before = named(&name);
        if before.is_none() && (change.remove || change.rename.is_some()) {
            let views = views.iter().map(|view| view.name.clone()).collect();
            return refuse(Refusal::UnknownView { asked: name, views });
        }

        let mut view = before.cloned().unwrap_or_else(|| View { name, ..View::default() });
        self.shape_view(&mut view, change)?;
        if change.remove && before != Some(&view) {
            return invalid("remove goes alone. Leave out the view's other changes, or remove.");
        }
        if named(&view.name).is_some_and(|other| Some(other) != before) {
            return refuse(Refusal::NameTaken { name: view.name });
        }
        let how = match before {
            None => limits::VIEWS.check(views.len() + 1).map(|()| How::Added)?,
            Some(_) if change.remove => How::Removed,
            Some(before) if before.name != view.name => How::Renamed { from: before.name.clone() },
            Some(before) if *before != view => How::Changed,
            Some(_) => return Ok(Outcome::ViewChanged { view, how: How::Unchanged }),
        };
        self.changes.removed_views.extend(before.map(|before| text::name_key(&before.name)));
        self.changes.views.extend((!change.remove).then(|| view.clone()));
        self.log(None, What::ViewChanged { name: view.name.clone(), how: how.clone() });
        Ok(Outcome::ViewChanged { view, how })
    }

    pub fn shape_view(&self, view: &mut View, change: &ViewChange) -> Step<()> {
        let word = |given: &str| -> Step<_> {
            Ok(text::optional_line(given, limits::FIELD_NAME)?.map(|word| word.to_lowercase()))
        };
        if let Some(rename) = &change.rename {
            view.name = text::line(rename, limits::NAME, "rename")?;
        }
        view.layout = change.layout.unwrap_or(view.layout);
        view.filter.status = change.status.or(view.filter.status);
        if let Some(kind) = &change.kind {
            // By its letter, which outlives a new name.
            let list = (!kind.trim().is_empty()).then(|| self.list(kind)).transpose()?;
            view.filter.kind = list.map(|list| list.letter.to_string());
        }
        if let Some(fields) = &change.fields {
            view.filter.fields = text::fields(fields)?;
            view.filter.fields.retain(|_, value| !value.is_empty());
        }
        if let Some(find) = &change.find {
            limits::SEARCH_TERMS.check(find.split_whitespace().count())?;
            view.filter.find = text::optional_line(find, limits::SEARCH)?;
        }
        if let Some(group_by) = &change.group_by {
            view.group_by = word(group_by)?;
        }
        if let Some(sort) = &change.sort {
            view.sort = word(sort)?;
        }
        if let Some(columns) = &change.columns {
            limits::COLUMNS.check(columns.len())?;
            let column = |column: &String| text::line(column, limits::NAME, "A column");
            view.columns = columns.iter().map(column).collect::<Result<_, _>>()?;
        }
        Ok(())
    }
}
