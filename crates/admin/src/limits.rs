//! Bounds on what one document may ask for, checked before any of it is validated or run.

use async_graphql::{
    Name, Value, Variables,
    parser::types::{
        ExecutableDocument, Field, OperationDefinition, OperationType, Selection, SelectionSet,
    },
};

pub(crate) const DEFAULT_PAGE: u16 = 20;
pub(crate) const LARGEST_PAGE: u16 = 100;
/// The standard introspection query goes 13 deep.
const DEPTH: usize = 15;
const ALIASES: usize = 20;
/// Selections once fragments are expanded. This also bounds the walk itself.
const SELECTIONS: usize = 1_000;
/// The fields in the largest answer that the document could get.
const COST: u64 = 100_000;
/// What `items`, `rules` and the fields on runs count as, since no loader can share their reads between projects.
const COST_OF_A_READ: u64 = 500;
/// What a field with a page or a look-up behind it counts as, however few fields it returns.
const COST_OF_A_LOAD: u64 = 25;
const BYTES: usize = 32 * 1024;
/// The parser recurses on brackets, so they are counted before it runs.
const NESTING: usize = 48;

/// Checks the text of a document.
pub(crate) fn check_text(query: &str) -> Result<(), String> {
    if query.len() > BYTES {
        return Err(format!("A query can have at most {BYTES} bytes. Pass values as variables."));
    }
    // Brackets in strings and comments could hide real ones, so only a run without either closes.
    let (mut open, mut closable) = (0_usize, 0_usize);
    for byte in query.bytes() {
        match byte {
            b'{' | b'[' => (open, closable) = (open + 1, closable + 1),
            b'}' | b']' if closable > 0 => (open, closable) = (open - 1, closable - 1),
            b'"' | b'#' => closable = 0,
            _ => {}
        }
        if closable > NESTING || open > 4 * NESTING {
            return Err(too_deep());
        }
    }
    Ok(())
}

/// Checks every operation of a parsed document.
pub(crate) fn check(document: &ExecutableDocument, variables: &Variables) -> Result<(), String> {
    let mut selections = 0;
    for (_, operation) in document.operations.iter() {
        let (operation, mutations) = (&operation.node, Vec::new());
        let mut walk = Walk { document, operation, variables, selections, aliases: 0, mutations };
        let cost = walk.cost(&operation.selection_set.node, 1, 0, DEFAULT_PAGE.into())?;
        if cost > COST {
            return Err(format!(
                "This query could return {cost} fields, and the limit is {COST}. \
                 Ask for smaller pages or fewer fields."
            ));
        }
        selections = walk.selections;
    }
    Ok(())
}

fn too_deep() -> String {
    format!("A query can be at most {DEPTH} levels deep. Split it into several.")
}

struct Walk<'a> {
    document: &'a ExecutableDocument,
    operation: &'a OperationDefinition,
    variables: &'a Variables,
    selections: usize,
    aliases: usize,
    mutations: Vec<Name>,
}

impl Walk<'_> {
    /// `page` is how many entries the `nodes` or `edges` in this set can have.
    fn cost(
        &mut self,
        set: &SelectionSet,
        depth: usize,
        fragments: usize,
        page: u64,
    ) -> Result<u64, String> {
        let mut total: u64 = 0;
        for selection in &set.items {
            self.selections += 1;
            if depth > DEPTH || fragments > DEPTH {
                return Err(too_deep());
            }
            if self.selections > SELECTIONS {
                return Err(format!("A query can select at most {SELECTIONS} fields. Split it."));
            }
            let inner = match &selection.node {
                Selection::Field(field) => {
                    total = total.saturating_add(self.field(&field.node, depth, page)?);
                    continue;
                }
                Selection::InlineFragment(fragment) => &fragment.node.selection_set,
                Selection::FragmentSpread(spread) => {
                    // Validation reports a fragment that is missing.
                    match self.document.fragments.get(&spread.node.fragment_name.node) {
                        Some(fragment) => &fragment.node.selection_set,
                        None => continue,
                    }
                }
            };
            total = total.saturating_add(self.cost(&inner.node, depth, fragments + 1, page)?);
        }
        Ok(total)
    }

    fn field(&mut self, field: &Field, depth: usize, page: u64) -> Result<u64, String> {
        self.aliases += usize::from(field.alias.is_some());
        if self.aliases > ALIASES {
            return Err(format!("A query can have at most {ALIASES} aliases. Split it."));
        }
        if depth == 1 && self.operation.ty == OperationType::Mutation {
            self.once(&field.response_key().node)?;
        }
        let inner = self.cost(&field.selection_set.node, depth + 1, 0, self.page_size(field))?;
        let entries = if matches!(field.name.node.as_str(), "nodes" | "edges") { page } else { 1 };
        let own = match field.name.node.as_str() {
            "items" | "rules" | "runs" | "runners" | "runUsage" => COST_OF_A_READ,
            "organization" | "organizations" | "project" | "projects" | "members" | "tokens"
            | "connections" | "invitations" | "webhooks" | "deliveries" | "auditLog" | "usage"
            | "madeBy" | "madeWith"
                if inner > 0 =>
            {
                COST_OF_A_LOAD
            }
            _ => 1,
        };
        Ok(inner.saturating_mul(entries).saturating_add(own))
    }

    /// async-graphql would run a repeated mutation twice, and show only one of the results.
    fn once(&mut self, mutation: &Name) -> Result<(), String> {
        if mutation != "__typename" && self.mutations.contains(mutation) {
            return Err(format!(
                "{mutation} is selected twice. Join the two, or give one an alias."
            ));
        }
        self.mutations.push(mutation.clone());
        Ok(())
    }

    fn page_size(&self, field: &Field) -> u64 {
        let variable = |name| {
            let defined = self.operation.variable_definitions.iter().map(|defined| &defined.node);
            let default = || defined.clone().find(|it| it.name.node == name)?.default_value();
            self.variables.get(&name).or_else(default).cloned().ok_or(())
        };
        let first = field.get_argument("first").map(|it| it.node.clone().into_const_with(variable));
        let asked = match first {
            Some(Ok(Value::Number(number))) => number.as_u64(),
            _ => None,
        };
        asked.unwrap_or(DEFAULT_PAGE.into()).min(LARGEST_PAGE.into())
    }
}
