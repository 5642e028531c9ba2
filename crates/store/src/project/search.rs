//! Items by their terms.

use lists::{Count, Item, terms::Terms};

use super::{
    ProjectTx, Selection, capped,
    listing::{IN_SPAN, SPANS},
    rows,
};
use crate::Fault;

/// The matches from serial `$11` on, up to `$12` of them, in the order that they were added.
///
/// It walks the items under the first choice (`$8`), and keeps those that also have each of the
/// terms `$9`, and a term of each of the choices `$10`. A choice is its terms, one to a line.
///
/// Terms are only ever compared with `=`: Postgres may not search an index by `= ANY` on an inner
/// column, and would read all the project's terms instead.
fn matches(selection: &Selection, choices: &[Vec<String>], columns: &str) -> String {
    const USES: &str =
        "SELECT serial, item FROM terms WHERE org_id = $1 AND project_id = $2 AND serial >= $11";
    const HIT: &str = "SELECT FROM terms WHERE org_id = $1 AND project_id = $2
        AND term = one.term AND serial = first.serial OFFSET 0";
    let first = match choices.first().map(Vec::len) {
        Some(1) => format!("{USES} AND term = $8"),
        _ => format!(
            "SELECT DISTINCT uses.* FROM unnest(string_to_array($8, E'\\n')) one (term),
                 LATERAL ({USES} AND term = one.term OFFSET 0) uses"
        ),
    };
    let and_choices = match choices.iter().skip(1).all(|terms| terms.len() == 1) {
        true => String::new(),
        false => format!(
            "AND NOT EXISTS (SELECT FROM unnest($10::text[]) choice (lines) WHERE NOT EXISTS (
                 SELECT FROM unnest(string_to_array(choice.lines, E'\\n')) one (term), LATERAL ({HIT}) hit
                 OFFSET 0) OFFSET 0)"
        ),
    };
    format!(
        "SELECT {columns} FROM (
             SELECT * FROM ({first} ORDER BY serial OFFSET 0) first
             WHERE NOT EXISTS (
                 SELECT FROM unnest($9::text[]) one (term) WHERE NOT EXISTS ({HIT}) OFFSET 0) {and_choices}
             ORDER BY serial OFFSET 0) found, {item}
         WHERE ({conditions}) {and_prio} AND EXISTS (SELECT FROM {SPANS} WHERE {IN_SPAN} OFFSET 0)
         ORDER BY found.serial LIMIT $12",
        item = item_with_id!("found.item"),
        conditions = selection.conditions().join(" OR "),
        and_prio = selection.and_prio(),
    )
}

/// `$8`, `$9` and `$10` of [`matches`].
fn choice_columns(choices: &[Vec<String>]) -> (String, Vec<String>, Vec<String>) {
    let mut lines = choices.iter().map(|terms| terms.join("\n"));
    let first = lines.next().unwrap_or_default();
    let (choices, terms) = lines.partition(|lines| lines.contains('\n'));
    (first, terms, choices)
}

impl ProjectTx {
    /// Selected items that have a term of every choice. The rarest choice should be the first.
    pub async fn search(
        &mut self,
        selection: &Selection,
        choices: &[Vec<String>],
        from: i32,
        limit: usize,
    ) -> Result<Vec<Item>, Fault> {
        let (first, terms, others) = choice_columns(choices);
        let sql = matches(selection, choices, item_columns!());
        let query = self.select(sql, selection, &selection.spans).bind(first).bind(terms);
        self.fetch_items(query.bind(others).bind(from).bind(rows(limit))).await
    }

    pub async fn count_matches(
        &mut self,
        selection: &Selection,
        choices: &[Vec<String>],
        from: i32,
        most: usize,
    ) -> Result<Count, Fault> {
        let (first, terms, others) = choice_columns(choices);
        let sql = format!("SELECT count(*) FROM ({}) counted", matches(selection, choices, "1"));
        let query = self.select(sql, selection, &selection.spans).bind(first).bind(terms);
        let query = query.bind(others).bind(from).bind(rows(most + 1));
        let (count,) = query.fetch_one(self.conn()).await?;
        Ok(capped(count, most))
    }

    /// The terms from the rarest to the commonest, each with whether any item has it.
    ///
    /// How far the hundredth use lies tells how common a term is without counting them all.
    pub async fn rarest_first(&mut self, terms: &Terms) -> Result<Vec<(String, bool)>, Fault> {
        let query = self.query(
            "SELECT asked.term, uses > 0 FROM unnest($3::text[]) asked (term), LATERAL (
                 SELECT count(*) AS uses, max(serial) AS reach FROM (
                     SELECT serial FROM terms WHERE org_id = $1 AND project_id = $2 AND term = asked.term
                     ORDER BY serial LIMIT 100) first) counted
             ORDER BY uses, reach DESC",
        );
        Ok(query.bind(Vec::from_iter(terms)).fetch_all(self.conn()).await?)
    }

    /// The first 50 terms in use that start with `prefix`.
    pub async fn terms_starting(&mut self, prefix: &str) -> Result<Vec<String>, Fault> {
        let query = self.query(
            "WITH RECURSIVE found (term) AS (
                 SELECT $3::text COLLATE \"C\"
                 UNION ALL
                 SELECT next.term FROM found, LATERAL (
                     SELECT term FROM terms WHERE org_id = $1 AND project_id = $2 AND term > found.term
                     ORDER BY term LIMIT 1) next
                 WHERE starts_with(next.term, $3)
             )
             SELECT term FROM found OFFSET 1 LIMIT 50",
        );
        let terms: Vec<(String,)> = query.bind(prefix).fetch_all(self.conn()).await?;
        Ok(terms.into_iter().map(|(term,)| term).collect())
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
