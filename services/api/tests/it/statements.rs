//! Every SQL statement fits the schema, also those that no other test runs.

use std::{collections::HashMap, fs, path::Path};

use lists::{GROUPINGS, ORDERINGS};
use proc_macro2::{TokenStream, TokenTree};
use sqlx::{AssertSqlSafe, Executor, PgConnection, Postgres, SqlSafeStr, Type};
use testkit::{Database, World, json};

use crate::handover::Board;

/// A macro's arms, each with its parameters and its body.
type Macros = HashMap<String, Vec<(Vec<String>, TokenStream)>>;

fn sources(folder: &Path) -> Vec<(String, String)> {
    let read = |entry: std::io::Result<fs::DirEntry>| match entry.unwrap().path() {
        path if path.is_dir() => sources(&path),
        path => vec![(path.display().to_string(), fs::read_to_string(path).unwrap())],
    };
    fs::read_dir(folder).unwrap().flat_map(read).collect()
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

fn inside(token: &TokenTree) -> Vec<TokenTree> {
    if let TokenTree::Group(group) = token {
        group.stream().into_iter().collect()
    } else {
        Vec::new()
    }
}

fn find_macros(tokens: &[TokenTree], macros: &mut Macros) {
    for (at, token) in tokens.iter().enumerate() {
        find_macros(&inside(token), macros);
        if let [_, name, arms] = tokens.get(at + 1..at + 4).unwrap_or_default()
            && is(token, "macro_rules")
        {
            let arm = |arm: &[TokenTree]| {
                let pattern = inside(&arm[0]);
                let names =
                    pattern.windows(2).filter(|it| is(&it[0], "$")).map(|it| it[1].to_string());
                (names.collect(), inside(&arm[3]).into_iter().collect())
            };
            let arms = inside(arms);
            let arms = arms.split(|it| is(it, ";")).filter(|it| !it.is_empty()).map(arm);
            macros.insert(name.to_string(), arms.collect());
        }
    }
}

/// The texts that these tokens come to, with `concat!` and the store's own macros expanded.
fn texts(tokens: &[TokenTree], macros: &Macros, given: &HashMap<String, String>) -> Vec<String> {
    let (mut found, mut rest) = (Vec::new(), tokens);
    while let [first, after @ ..] = rest {
        rest = match after {
            [_, _, _, after @ ..] if is(first, "macro_rules") => after,
            [name, after @ ..] if is(first, "$") => {
                found.extend(given.get(&name.to_string()).cloned());
                after
            }
            [bang, arguments @ TokenTree::Group(_), after @ ..]
                if is(bang, "!") && matches!(first, TokenTree::Ident(_)) =>
            {
                let arguments = texts(&inside(arguments), macros, given);
                found.extend(expand(&first.to_string(), arguments, macros));
                after
            }
            _ => {
                let literal = syn::parse2::<syn::LitStr>(first.clone().into());
                found.extend(literal.map(|it| it.value()));
                found.extend(texts(&inside(first), macros, given));
                after
            }
        };
    }
    found
}

fn expand(name: &str, arguments: Vec<String>, macros: &Macros) -> Vec<String> {
    let arms = macros.get(name).into_iter().flatten();
    match (name, arms.clone().find(|(names, _)| names.len() == arguments.len())) {
        ("concat", _) => vec![arguments.concat()],
        // Every read and write of an item uses the list of its columns.
        ("item_columns", _) => vec!["i.*".into()],
        (_, Some((names, body))) => {
            let body = Vec::from_iter(body.clone());
            texts(&body, macros, &names.iter().cloned().zip(arguments).collect())
        }
        _ => Vec::new(),
    }
}

/// Each statement that is written out whole, with its file.
fn statements() -> Vec<(String, String)> {
    let files = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../crates/store/src"));
    let tokens = |source: &str| Vec::from_iter(source.parse::<TokenStream>().unwrap());
    let mut macros = Macros::new();
    files.iter().for_each(|(_, source)| find_macros(&tokens(source), &mut macros));
    let is_statement = |text: &String| {
        let verbs = ["SELECT ", "INSERT ", "UPDATE ", "DELETE ", "WITH "];
        verbs.iter().any(|verb| text.trim_start().starts_with(verb))
    };
    let in_file = |(path, source): &(String, String)| {
        let all = texts(&tokens(source), &macros, &HashMap::new()).into_iter().filter(is_statement);
        all.map(|sql| (path.clone(), sql)).collect::<Vec<_>>()
    };
    files.iter().flat_map(in_file).collect()
}

async fn misfits(postgres: &mut PgConnection) -> Vec<String> {
    let (all, mut misfits) = (statements(), Vec::new());
    assert!(all.len() > 250, "only {} statements were found", all.len());
    for (path, sql) in all {
        let project = [(); 2].map(|()| <i64 as Type<Postgres>>::type_info());
        let is_of_project = path.contains("/project/")
            && !path.ends_with("stats.rs")
            && !path.ends_with("agenda.rs");
        let known = if is_of_project { &project[..] } else { &[] };
        let text = AssertSqlSafe(sql.replace("$0", "true")).into_sql_str();
        // The type of a parameter that goes unused is asked for last, when all else has passed.
        if let Err(error) = postgres.prepare_with(text, known).await
            && error.as_database_error().and_then(|it| it.code()).as_deref() != Some("42P18")
        {
            misfits.push(format!("{path}: {error}\n{sql}\n"));
        }
    }
    misfits
}

#[tokio::test]
async fn postgres_takes_each_written_statement_and_misses_a_renamed_column() {
    let database = Database::with_cast().await;
    let found = misfits(&mut database.connect().await).await;
    assert!(found.is_empty(), "{}", found.join("\n"));

    let mut postgres = database.connect().await;
    postgres.execute("ALTER TABLE device_codes RENAME expires_at TO ends_at").await.unwrap();
    assert!(!misfits(&mut postgres).await.is_empty());
}

/// The rest are put together from a filter, a grouping and an order, or for one person or all.
#[tokio::test]
async fn postgres_takes_each_statement_that_is_put_together() {
    let world = World::with().flags(["--rate-limit=0"]).start().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    for kind in ["task", "question", "request"] {
        claude
            .ok("add", json!({ "title": "Dark theme", "kind": kind, "fields": { "area": "ui" } }))
            .await;
    }
    let statuses =
        ["open", "ready", "waiting", "claimed", "review", "mine", "done", "deleted", "all"];
    let attributes = || GROUPINGS.iter().copied().chain(ORDERINGS).chain(["area"]);
    for (status, sort) in statuses.into_iter().cycle().zip(attributes()) {
        for fields in [json!({}), json!({ "prio": "none" })] {
            for find in [json!(null), json!("dark")] {
                claude
                    .ok("list", json!({ "status": status, "fields": fields, "find": find }))
                    .await;
            }
        }
        for (layout, by) in
            [("board", "status"), ("board", "area"), ("table", "section"), ("table", "list")]
        {
            let name = format!("{status}-{sort}-{by}");
            let view = json!({ "name": name, "layout": layout, "status": status, "group_by": by });
            claude.ok("view", view).await;
            dana.page(&format!("/views/{name}")).await;
            claude.ok("view", json!({ "name": name, "sort": sort })).await;
            dana.page(&format!("/views/{name}")).await;
        }
    }
    for page in ["", "?whose=everyone", "/review", "/review?whose=everyone"] {
        dana.page(page).await;
    }
}
