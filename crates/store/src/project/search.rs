//! Items by their terms.

use std::collections::HashMap;

use lists::{Item, ItemId, Note, terms::Part};

use super::{
    ProjectTx, Selection,
    items::NoteRow,
    listing::{IN_SPAN, SPANS},
    rows,
};
use crate::Fault;

/// Terms of which a match has at least one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnyOf {
    pub terms: Vec<String>,
    /// Stands for all terms that start so, where those are too many to look up one by one.
    pub prefix: Option<String>,
    /// The term is in this part of the item, or an earlier one.
    pub up_to: Part,
}

const TERMS: &str = "FROM terms WHERE org_id = $1 AND project_id = $2";

/// A search's SQL as it is built. It refers to its texts as elements of the array `$10`.
///
/// Terms are only ever compared with `=` or as a range: Postgres may not search an index by `= ANY`
/// on an inner column, and would read all the project's terms instead.
#[derive(Default)]
struct Statement {
    texts: Vec<String>,
}

impl Statement {
    fn text(&mut self, text: String) -> String {
        self.texts.push(text);
        format!("($10::text[])[{}]", self.texts.len())
    }

    fn starts_with(&mut self, prefix: &str) -> String {
        let (from, to) = (self.text(prefix.into()), self.text(format!("{prefix}{}", char::MAX)));
        format!("term >= {from} AND term < {to}")
    }

    /// The items that have one of the terms, in the order that they were added.
    fn walk(&mut self, any: &AnyOf) -> String {
        let uses =
            format!("SELECT serial, item {TERMS} AND serial >= $8 AND part <= {}", any.up_to.0);
        let mut sources = match &any.terms[..] {
            [] => Vec::new(),
            [term] => vec![format!("{uses} AND term = {}", self.text(term.clone()))],
            terms => vec![format!(
                "SELECT uses.* FROM string_to_table({}, E'\\n') one (term),
                     LATERAL ({uses} AND term = one.term OFFSET 0) uses",
                self.text(terms.join("\n"))
            )],
        };
        sources.extend(any.prefix.iter().map(|it| format!("{uses} AND {}", self.starts_with(it))));
        format!(
            "SELECT DISTINCT ON (serial) * FROM ({}) uses ORDER BY serial",
            sources.join(" UNION ALL ")
        )
    }

    /// A condition that the item `first` has one term of each.
    fn has_all(&mut self, wanted: &[AnyOf]) -> String {
        let hit = |up_to: Part| {
            format!(
                "SELECT {TERMS} AND term = one.term AND serial = first.serial AND part <= {} LIMIT 1",
                up_to.0
            )
        };
        let mut conditions = vec!["true".to_owned()];
        for up_to in [Part::TITLE, Part::DETAILS, Part::LAST] {
            let listed = wanted.iter().filter(|any| any.up_to == up_to && any.prefix.is_none());
            // No term has a tab or a line break.
            let lines: Vec<_> = listed.map(|any| any.terms.join("\t")).collect();
            if !lines.is_empty() {
                conditions.push(format!(
                    "NOT EXISTS (SELECT FROM string_to_table({}, E'\\n') any_of (line) WHERE NOT EXISTS (
                         SELECT FROM string_to_table(any_of.line, E'\\t') one (term), LATERAL ({}) hit
                         OFFSET 0) OFFSET 0)",
                    self.text(lines.join("\n")),
                    hit(up_to)
                ));
            }
        }
        for any in wanted {
            let Some(prefix) = &any.prefix else { continue };
            // Under OR, Postgres reads the range once and keeps it as a hash table.
            conditions.push(format!(
                "(first.serial IN (SELECT serial {TERMS} AND {} AND part <= {}) OR EXISTS (
                     SELECT FROM string_to_table({}, E'\\t') one (term), LATERAL ({}) hit OFFSET 0))",
                self.starts_with(prefix),
                any.up_to.0,
                self.text(any.terms.join("\t")),
                hit(any.up_to)
            ));
        }
        conditions.join(" AND ")
    }
}

impl ProjectTx {
    /// Up to `limit` selected items from serial `from` on that have all of `wanted`, and not all of
    /// any of `except`, in the order that they were added. The rarest should be wanted first.
    pub async fn search(
        &mut self,
        selection: &Selection,
        (wanted, except): (&[AnyOf], &[Vec<AnyOf>]),
        from: i32,
        limit: usize,
    ) -> Result<Vec<ItemId>, Fault> {
        let Some((first, others)) = wanted.split_first() else { return Ok(Vec::new()) };
        let mut statement = Statement::default();
        let (walk, mut has) = (statement.walk(first), statement.has_all(others));
        for better in except {
            has += &format!(" AND NOT ({})", statement.has_all(better));
        }
        let sql = format!(
            "SELECT found.item FROM (
                 SELECT * FROM ({walk} OFFSET 0) first WHERE {has} ORDER BY serial OFFSET 0) found, {item}
             WHERE ({conditions}) {narrowing} AND EXISTS (SELECT FROM {SPANS} WHERE {IN_SPAN} OFFSET 0)
             ORDER BY found.serial LIMIT $9",
            item = item_with_id!("found.item"),
            conditions = selection.conditions().join(" OR "),
            narrowing = selection.narrowing(),
        );
        let query = self.select(sql, selection, &selection.spans).bind(from).bind(rows(limit));
        let found: Vec<(i32,)> = query.bind(statement.texts).fetch_all(self.conn()).await?;
        Ok(found.into_iter().map(|(id,)| ItemId(id)).collect())
    }

    /// Of each of the items with these serials, the first note that has one of the terms.
    pub async fn first_notes_with(
        &mut self,
        any: &AnyOf,
        serials: &[i32],
    ) -> Result<Vec<(ItemId, Note)>, Fault> {
        let query = self.query(
            "SELECT n.* FROM (
                 SELECT item, min(part) AS part FROM (
                     SELECT t.* FROM unnest($3::text[]) one (term), unnest($4::integer[]) asked (serial), LATERAL (
                         SELECT item, part FROM terms
                         WHERE org_id = $1 AND project_id = $2 AND term = one.term AND serial = asked.serial
                           AND part > 0 ORDER BY part LIMIT 1) t
                     UNION ALL
                     SELECT * FROM (
                         SELECT item, part FROM terms
                         WHERE org_id = $1 AND project_id = $2 AND term >= $5 AND term < $6
                           AND part > 0 AND serial + 0 = ANY ($4) ORDER BY term OFFSET 0) starting
                 ) uses GROUP BY item) found, LATERAL (
                 SELECT item, number, summary, body, author, at FROM notes
                 WHERE org_id = $1 AND project_id = $2 AND item = found.item AND number = found.part OFFSET 0) n",
        );
        let end = any.prefix.as_ref().map(|prefix| format!("{prefix}{}", char::MAX));
        let query = query.bind(&any.terms).bind(serials).bind(&any.prefix).bind(end);
        let notes: Vec<NoteRow> = query.fetch_all(self.conn()).await?;
        Ok(notes.into_iter().map(Into::into).collect())
    }

    /// About how often each of these terms is used, if it is, among so many serials.
    ///
    /// How far the hundredth use lies tells how common a term is without counting them all.
    pub async fn uses(
        &mut self,
        terms: &[&str],
        serials: i32,
    ) -> Result<HashMap<String, i64>, Fault> {
        let query = self.query(
            "SELECT asked.term, CASE WHEN uses < 100 THEN uses ELSE uses * $4 / (reach + 1) END
             FROM unnest($3::text[]) asked (term), LATERAL (
                 SELECT count(*) AS uses, max(serial) AS reach FROM (
                     SELECT serial FROM terms WHERE org_id = $1 AND project_id = $2 AND term = asked.term
                     ORDER BY serial LIMIT 100) first) counted
             WHERE uses > 0",
        );
        Ok(query.bind(terms).bind(serials).fetch_all(self.conn()).await?.into_iter().collect())
    }

    /// How often the terms that start with each prefix are used, counted up to `most`.
    pub async fn uses_starting(
        &mut self,
        prefixes: &[&str],
        most: usize,
    ) -> Result<HashMap<String, i64>, Fault> {
        if prefixes.is_empty() {
            return Ok(HashMap::new());
        }
        let query = self.query(
            "SELECT asked.prefix, (SELECT count(*) FROM (
                 SELECT FROM terms WHERE org_id = $1 AND project_id = $2
                   AND term >= asked.prefix AND term < asked.prefix || $4
                 ORDER BY term LIMIT $5) counted)
             FROM unnest($3::text[]) asked (prefix)",
        );
        let query = query.bind(prefixes).bind(char::MAX.to_string()).bind(rows(most));
        Ok(query.fetch_all(self.conn()).await?.into_iter().collect())
    }

    /// Up to `limit` of the terms that start with each prefix, as pairs of the two.
    pub async fn terms_starting(
        &mut self,
        prefixes: &[&str],
        limit: usize,
    ) -> Result<Vec<(String, String)>, Fault> {
        if prefixes.is_empty() {
            return Ok(Vec::new());
        }
        let query = self.query(
            "SELECT asked.prefix, starting.term FROM unnest($3::text[]) asked (prefix), LATERAL (
                 WITH RECURSIVE found (term) AS (
                     (SELECT term FROM terms WHERE org_id = $1 AND project_id = $2 AND term >= asked.prefix
                      ORDER BY term LIMIT 1)
                     UNION ALL
                     SELECT next.term FROM found, LATERAL (
                         SELECT term FROM terms WHERE org_id = $1 AND project_id = $2 AND term > found.term
                         ORDER BY term LIMIT 1) next
                     WHERE starts_with(found.term, asked.prefix))
                 SELECT term FROM found WHERE starts_with(term, asked.prefix) LIMIT $4) starting",
        );
        Ok(query.bind(prefixes).bind(rows(limit)).fetch_all(self.conn()).await?)
    }

    /// Up to `limit` items under each of these terms, in any state.
    pub async fn items_with(&mut self, terms: &[String], limit: usize) -> Result<Vec<Item>, Fault> {
        let sql = concat!(
            "SELECT ",
            item_columns!(),
            " FROM unnest($3::text[]) asked (term), LATERAL (
                 SELECT item FROM terms WHERE org_id = $1 AND project_id = $2 AND term = asked.term
                 ORDER BY serial LIMIT $4) t, ",
            item_with_id!("t.item")
        );
        self.fetch_items(self.query(sql).bind(terms).bind(rows(limit))).await
    }

    /// The oldest open item that has this term.
    pub(super) async fn first_open_with(&mut self, term: &str) -> Result<Option<Item>, Fault> {
        let sql = concat!(
            "SELECT ",
            item_columns!(),
            " FROM terms t, ",
            item_with_id!("t.item"),
            " WHERE t.org_id = $1 AND t.project_id = $2 AND t.term = $3 AND i.state = 'open'
             ORDER BY t.serial LIMIT 1"
        );
        Ok(self.fetch_items(self.query(sql).bind(term)).await?.pop())
    }

    /// Some field names in use, each with up to five of its values.
    pub async fn field_words(&mut self) -> Result<Vec<(String, Vec<String>)>, Fault> {
        // Fields' terms are "=name=value", and ">" follows "=", so "=name>" skips past a name.
        let query = self.query(
            "WITH RECURSIVE found (term, nth) AS (
                 SELECT '=' COLLATE \"C\", 0
                 UNION ALL
                 SELECT next.term, CASE WHEN split_part(next.term, '=', 2) = split_part(found.term, '=', 2)
                                        THEN found.nth + 1 ELSE 1 END
                 FROM found, LATERAL (
                     SELECT term FROM terms
                     WHERE org_id = $1 AND project_id = $2 AND term < '>' AND term > CASE
                         WHEN found.nth < 5 THEN found.term
                         ELSE '=' || split_part(found.term, '=', 2) || '>' END
                     ORDER BY term LIMIT 1) next
             )
             SELECT term FROM found OFFSET 1 LIMIT 60",
        );
        let terms: Vec<(String,)> = query.fetch_all(self.conn()).await?;
        let mut words: Vec<(String, Vec<String>)> = Vec::new();
        for (name, value) in terms.iter().filter_map(|(term,)| term[1..].split_once('=')) {
            if words.last().is_none_or(|(last, _)| last != name) {
                words.push((name.to_owned(), Vec::new()));
            }
            // The parts of a value with commas are terms of their own.
            if let Some((_, values)) = words.last_mut().filter(|_| !value.contains(',')) {
                values.push(value.to_owned());
            }
        }
        Ok(words)
    }
}
