//! Holds every request to our limits, and every answer to the GraphQL specification.
//!
//! async-graphql 7.2 leaves a failed field out, where the specification makes it null and lets that
//! null rise through fields that can't be null. It also orders fields by when they finish.

use std::{
    mem,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use async_graphql::{
    ErrorExtensionValues, Name, Response, ServerError, ServerResult, ValidationResult, Value,
    Variables,
    async_trait::async_trait,
    extensions::{
        Extension, ExtensionContext, ExtensionFactory, NextExecute, NextParseQuery, NextResolve,
        NextSubscribe, NextValidation, ResolveInfo,
    },
    indexmap::IndexMap,
    parser::{
        parse_query,
        types::{ExecutableDocument, Selection, SelectionSet},
    },
};
use futures::{StreamExt, stream::BoxStream};

use crate::limits;

/// Stands for a failure on its way up to a field that can be null. No field has this type.
const FAILED: Value = Value::Binary(axum::body::Bytes::new());

pub(crate) struct Conformance;

impl ExtensionFactory for Conformance {
    fn create(&self) -> Arc<dyn Extension> {
        Arc::new(OneRequest::default())
    }
}

#[derive(Default)]
struct OneRequest {
    document: OnceLock<ExecutableDocument>,
    errors: Mutex<Vec<ServerError>>,
}

/// Gives an error this code, unless it has one.
pub(crate) fn coded(mut error: ServerError, code: &str) -> ServerError {
    let extensions = error.extensions.get_or_insert_with(ErrorExtensionValues::default);
    if extensions.get("code").is_none() {
        extensions.set("code", code);
    }
    error
}

/// Our own errors have codes. The rest are arguments that did not fit their types.
fn with_codes(mut response: Response) -> Response {
    response.errors = response.errors.into_iter().map(|error| coded(error, "INVALID")).collect();
    response
}

/// Parses a document that is within the limits.
pub(crate) fn parse(query: &str, variables: &Variables) -> ServerResult<ExecutableDocument> {
    let too_complex = |message| coded(ServerError::new(message, None), "QUERY_TOO_COMPLEX");
    limits::check_text(query).map_err(too_complex)?;
    let document =
        parse_query(query).map_err(|error| coded(error.into(), "GRAPHQL_PARSE_FAILED"))?;
    limits::check(&document, variables).map_err(too_complex)?;
    Ok(document)
}

#[async_trait]
impl Extension for OneRequest {
    fn subscribe<'s>(
        &self,
        ctx: &ExtensionContext<'_>,
        stream: BoxStream<'s, Response>,
        next: NextSubscribe<'_>,
    ) -> BoxStream<'s, Response> {
        next.run(ctx, stream).map(with_codes).boxed()
    }

    async fn parse_query(
        &self,
        _: &ExtensionContext<'_>,
        query: &str,
        variables: &Variables,
        _: NextParseQuery<'_>,
    ) -> ServerResult<ExecutableDocument> {
        let document = parse(query, variables)?;
        Ok(self.document.get_or_init(|| document).clone())
    }

    async fn validation(
        &self,
        ctx: &ExtensionContext<'_>,
        next: NextValidation<'_>,
    ) -> Result<ValidationResult, Vec<ServerError>> {
        let code = |error| coded(error, "GRAPHQL_VALIDATION_FAILED");
        next.run(ctx).await.map_err(|errors| errors.into_iter().map(code).collect())
    }

    async fn execute(
        &self,
        ctx: &ExtensionContext<'_>,
        operation_name: Option<&str>,
        next: NextExecute<'_>,
    ) -> Response {
        let mut response = next.run(ctx, operation_name).await;
        let failures = mem::take(&mut *self.errors.lock().unwrap_or_else(PoisonError::into_inner));
        response.errors.extend(failures);
        if has_failed(&response.data) {
            response.data = Value::Null;
        }
        if let Some(document) = self.document.get() {
            let mut operations = document.operations.iter();
            let asked = |name: Option<&Name>| name.map(Name::as_str) == operation_name;
            if let Some((_, operation)) = operations.find(|(name, _)| asked(*name)) {
                put_in_order(&mut response.data, &[&operation.node.selection_set.node], document);
            }
        }
        with_codes(response)
    }

    async fn resolve(
        &self,
        ctx: &ExtensionContext<'_>,
        info: ResolveInfo<'_>,
        next: NextResolve<'_>,
    ) -> ServerResult<Option<Value>> {
        let failed = if info.return_type.ends_with('!') { FAILED } else { Value::Null };
        match next.run(ctx, info).await {
            Ok(value) if !value.as_ref().is_some_and(has_failed) => return Ok(value),
            Ok(_) => {}
            Err(error) => self.errors.lock().unwrap_or_else(PoisonError::into_inner).push(error),
        }
        Ok(Some(failed))
    }
}

fn has_failed(value: &Value) -> bool {
    let failed = |value: &Value| matches!(value, Value::Binary(_));
    match value {
        Value::Object(fields) => fields.values().any(failed),
        Value::List(entries) => entries.iter().any(failed),
        _ => false,
    }
}

/// Orders the fields of every object in `value` as `sets` ask for them.
fn put_in_order(value: &mut Value, sets: &[&SelectionSet], document: &ExecutableDocument) {
    match value {
        Value::List(entries) => entries.iter_mut().for_each(|it| put_in_order(it, sets, document)),
        Value::Object(fields) => {
            let mut asked = IndexMap::new();
            sets.iter().for_each(|set| collect(set, document, &mut asked));
            fields.sort_by_cached_key(|name, _| asked.get_index_of(name));
            for (name, value) in fields {
                put_in_order(value, asked.get(name).map_or(&[], Vec::as_slice), document);
            }
        }
        _ => {}
    }
}

fn collect<'a>(
    set: &'a SelectionSet,
    document: &'a ExecutableDocument,
    asked: &mut IndexMap<Name, Vec<&'a SelectionSet>>,
) {
    for selection in &set.items {
        match &selection.node {
            Selection::Field(field) => {
                let name = field.node.response_key().node.clone();
                asked.entry(name).or_default().push(&field.node.selection_set.node);
            }
            Selection::InlineFragment(it) => collect(&it.node.selection_set.node, document, asked),
            Selection::FragmentSpread(spread) => {
                if let Some(fragment) = document.fragments.get(&spread.node.fragment_name.node) {
                    collect(&fragment.node.selection_set.node, document, asked);
                }
            }
        }
    }
}
