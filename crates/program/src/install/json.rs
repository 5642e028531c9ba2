//! Edits a JSON settings file in place, keeping its comments, order and layout.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

pub struct Json {
    root: CstRootNode,
    mark: &'static str,
}

impl Json {
    pub fn parse(text: &str) -> Result<Self> {
        let mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        Ok(Self { root: CstRootNode::parse(&text[mark.len()..], &ParseOptions::default())?, mark })
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.mark, self.root)
    }

    pub fn get(&self, path: &[&str]) -> Option<Value> {
        let (name, parents) = path.split_last()?;
        value(&self.object(parents)?.get(name)?.value()?)
    }

    /// Sets a property, unless it has that value already.
    pub fn set(&self, path: &[&str], wanted: &Value) -> Result<()> {
        let (name, parents) = path.split_last().context("an empty path")?;
        let object = self.make_object(parents)?;
        match object.get(name) {
            Some(_) if self.get(path).as_ref() == Some(wanted) => {}
            Some(property) => property.set_value(input(wanted)),
            None => drop(object.append(name, input(wanted))),
        }
        Ok(())
    }

    /// Removes a property, and the objects that this leaves empty.
    pub fn remove(&self, path: &[&str]) {
        let Some((name, parents)) = path.split_last() else { return };
        let Some(object) = self.object(parents) else { return };
        let Some(property) = object.get(name) else { return };
        property.remove();
        if is_bare(&object.children()) {
            self.remove(parents);
        }
    }

    /// Makes `wanted` the one element of an array that `is_ours`. A new one goes last.
    pub fn put(
        &self,
        path: &[&str],
        wanted: &Value,
        is_ours: impl Fn(&Value) -> bool,
    ) -> Result<()> {
        let (name, parents) = path.split_last().context("an empty path")?;
        let array = self.make_object(parents)?.array_value_or_create(name);
        let array = array.with_context(|| format!("{} is not a list", path.join(".")))?;
        let ours = matching(&array, is_ours);
        if !(ours.len() == 1 && value(&ours[0]).as_ref() == Some(wanted)) {
            ours.into_iter().for_each(CstNode::remove);
            array.append(input(wanted));
        }
        Ok(())
    }

    /// Removes our elements from an array, and the array if they were all that it had. Returns
    /// whether there were any.
    pub fn take(&self, path: &[&str], is_ours: impl Fn(&Value) -> bool) -> bool {
        let array =
            path.split_last().and_then(|(name, parents)| self.object(parents)?.array_value(name));
        let Some(array) = array else { return false };
        let ours = matching(&array, is_ours);
        let found = !ours.is_empty();
        ours.into_iter().for_each(CstNode::remove);
        if found && is_bare(&array.children()) {
            self.remove(path);
        }
        found
    }

    fn object(&self, path: &[&str]) -> Option<CstObject> {
        path.iter().try_fold(self.root.object_value()?, |object, name| object.object_value(name))
    }

    fn make_object(&self, path: &[&str]) -> Result<CstObject> {
        let root = self.root.object_value_or_create().context("it does not hold an object")?;
        path.iter().try_fold(root, |object, name| {
            object.object_value_or_create(name).with_context(|| format!("{name} is not an object"))
        })
    }
}

fn matching(array: &CstArray, is_ours: impl Fn(&Value) -> bool) -> Vec<CstNode> {
    array
        .elements()
        .into_iter()
        .filter(|node| value(node).is_some_and(|value| is_ours(&value)))
        .collect()
}

fn is_bare(children: &[CstNode]) -> bool {
    children.iter().all(|node| node.is_token() || node.is_whitespace() || node.is_newline())
}

fn value(node: &CstNode) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(&node.to_string(), &ParseOptions::default()).ok()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(values) => CstInputValue::Array(values.iter().map(input).collect()),
        Value::Object(map) => CstInputValue::Object(
            map.iter().map(|(name, value)| (name.clone(), input(value))).collect(),
        ),
    }
}
