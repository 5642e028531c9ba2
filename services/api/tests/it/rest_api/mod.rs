//! The REST API, as a script meets it.

mod arranging;
mod bad_input;
mod events;
mod items;
mod retries;

use testkit::Value;

fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap()).collect()
}
