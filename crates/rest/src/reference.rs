//! The reference page at `/api`, drawn from the OpenAPI description. It has no script.

use std::collections::BTreeMap;

use axum::http::{HeaderName, header::CONTENT_SECURITY_POLICY};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::Value;

pub const POLICY: [(HeaderName, &str); 1] =
    [(CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'")];

const STYLE: &str = "
    :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
    body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
    details, section { border-top: 1px solid #8884; padding: .5rem 0 }
    summary { cursor: pointer }
    summary b { display: inline-block; width: 4.2rem; font-size: .8rem }
    summary code { display: block; margin-left: 5.2rem; opacity: .8 }
    h3, h4 { margin: .8rem 0 .2rem }
    dt { margin-top: .4rem }
    dd { margin-left: 1.2rem }
    code { font: .9em ui-monospace, monospace }";

pub fn page(contract: &Value) -> String {
    let mut topics: BTreeMap<&str, Vec<Markup>> = BTreeMap::new();
    for (path, methods) in entries(&contract["paths"]) {
        for (method, route) in entries(methods) {
            let topic = topics.entry(text(&route["tags"][0])).or_default();
            topic.push(operation(contract, method, path, route));
        }
    }
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { "Crewlist REST API" }
            style { (PreEscaped(STYLE)) }
            main {
                h1 { "Crewlist REST API" }
                p { (prose(&contract["info"]["description"])) }
                p {
                    "Send a token as " code { "Authorization: Bearer crw_…" } ". For code generators: "
                    a href="/openapi.json" { "openapi.json" } "."
                }
                @for (topic, operations) in topics {
                    h2 { (topic) }
                    @for operation in operations { (operation) }
                }
                h2 { "Shapes" }
                @for (name, schema) in entries(&contract["components"]["schemas"]) {
                    section { h3 id=(name) { (name) } p { (prose(&schema["description"])) } (fields(schema)) }
                }
            }
        }
    };
    page.into_string()
}

fn operation(contract: &Value, method: &str, path: &str, route: &Value) -> Markup {
    let resolve = |value| resolve(contract, value);
    let bodies = |holder: &Value| {
        html! {
            @for (media, content) in entries(&holder["content"]) { " " (shape(&content["schema"])) " (" (media) ")" }
        }
    };
    html! {
        details {
            summary { b { (method.to_uppercase()) } (text(&route["summary"])) code { (path) } }
            p { (prose(&route["description"])) }
            dl {
                @for parameter in each(&route["parameters"]).map(resolve) {
                    dt { code { (text(&parameter["name"])) } " in " (text(&parameter["in"])) ": " (shape(&parameter["schema"])) }
                    dd { (prose(&parameter["description"])) }
                }
                @if route["requestBody"].is_object() { dt { "Body" } dd { (bodies(&route["requestBody"])) } }
                @for (status, response) in entries(&route["responses"]) {
                    dt { code { (status) } " " (prose(&resolve(response)["description"])) }
                    dd { (bodies(response)) }
                }
            }
        }
    }
}

fn fields(schema: &Value) -> Markup {
    html! {
        @for part in each(&schema["allOf"]) { (fields(part)) }
        @if schema["$ref"].is_string() { p { "All the fields of " (shape(schema)) "." } }
        @if schema["oneOf"].is_array() || schema["enum"].is_array() { p { (shape(schema)) } }
        dl {
            @for (name, field) in entries(&schema["properties"]) {
                @let required = each(&schema["required"]).any(|required| required == name);
                dt { code { (name) } ": " (shape(field)) @if required { ", required" } }
                dd { (prose(&field["description"])) }
            }
        }
    }
}

/// A schema in a few words.
fn shape(schema: &Value) -> Markup {
    let types = each(&schema["type"]).chain([&schema["type"]]).filter_map(Value::as_str);
    let choices: Vec<_> = if let Some((_, name)) = text(&schema["$ref"]).rsplit_once('/') {
        vec![html! { a href={ "#" (name) } { (name) } }]
    } else if schema["enum"].is_array() {
        each(&schema["enum"]).map(|word| html! { code { (text(word)) } }).collect()
    } else if schema["items"].is_object() {
        vec![html! { "list of " (shape(&schema["items"])) }]
    } else {
        each(&schema["oneOf"]).map(shape).chain(types.map(|name| html! { (name) })).collect()
    };
    html! { @for (at, choice) in choices.iter().enumerate() { @if at > 0 { " or " } (choice) } }
}

/// A description, with what it has in backticks set as code.
fn prose(description: &Value) -> Markup {
    html! {
        @for (at, part) in text(description).split('`').enumerate() {
            @if at % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

fn resolve<'a>(contract: &'a Value, value: &'a Value) -> &'a Value {
    let target = text(&value["$ref"]).strip_prefix('#');
    target.and_then(|target| contract.pointer(target)).unwrap_or(value)
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn each(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
