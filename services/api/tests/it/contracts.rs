//! The checked-in contracts are the ones that the code serves. `scripts/contracts` rewrites them.

use std::{env, fs, path::Path};

use testkit::World;

fn check(file: &str, current: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../openapi").join(file);
    if env::var_os("UPDATE_CONTRACTS").is_some() {
        fs::write(&path, current).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == current, "{file} is stale; run scripts/contracts");
}

#[test]
fn the_checked_in_openapi_description_is_current() {
    check("openapi.json", &format!("{:#}\n", rest::openapi()));
}

#[test]
fn the_checked_in_graphql_schema_is_current() {
    check("admin.graphql", &admin::sdl());
}

#[tokio::test]
async fn the_description_is_served_with_a_page_that_names_every_route() {
    let world = World::new().await;
    let contract = world.script("").get("/openapi.json").await.ok();
    assert_eq!(contract, rest::openapi());
    assert_eq!(contract["openapi"], "3.1.0");
    let page = world.script("").get("/api").await.ok();
    for path in contract["paths"].as_object().unwrap().keys() {
        assert!(page.as_str().unwrap().contains(&format!("<code>{path}</code>")), "{path}");
    }
}

#[test]
fn every_reference_in_the_description_leads_somewhere() {
    let contract = rest::openapi();
    let text = contract.to_string();
    let targets: Vec<_> =
        text.split(r##""$ref":"#"##).skip(1).filter_map(|it| it.split('"').next()).collect();
    assert!(!targets.is_empty());
    for target in targets {
        assert!(contract.pointer(target).is_some(), "{target}");
    }
}
