use testkit::{World, json};

#[tokio::test]
async fn a_query_past_a_limit_is_refused_before_it_runs() {
    let world = World::new().await;
    let dana = world.script(&world.cast.dana.admin_token);
    let aliases: String = (0..21).map(|n| format!("a{n}: viewer {{ id }} ")).collect();
    let doubling: String =
        (0..14).map(|n| format!("fragment f{n} on Query {{ ...f{0} ...f{0} }} ", n + 1)).collect();
    let loads = "usage { totalCount } ".repeat(400);
    let wide = "query ($n: Int = 100) { viewer { organizations(first: $n) { nodes { ...big } } } }
        fragment big on Organization { projects(first: 100) { nodes { members { nodes { role } } } } }";
    for (query, told) in [
        (format!("{{ {aliases} }}"), "20 aliases"),
        (
            format!(
                "{{ __type(name: \"Query\") {{ {} name {} }} }}",
                "ofType {".repeat(15),
                "}".repeat(15)
            ),
            "15 levels",
        ),
        ("{ ...a } fragment a on Query { ...a }".to_owned(), "15 levels"),
        (format!("{{ a(b: {}) }}", "[".repeat(9000)), "15 levels"),
        (format!("{{ a(b: {}) }}", "[\"]\"".repeat(3000)), "15 levels"),
        (format!("{{ ...f0 }} {doubling} fragment f14 on Query {{ __typename }}"), "1000 fields"),
        (wide.to_owned(), "could return"),
        (format!("{{ viewer {{ organizations {{ nodes {{ {loads} }} }} }} }}"), "could return"),
        (
            r#"mutation { createToken(name: "a") { secret } createToken(name: "a") { token { id } } }"#.into(),
            "selected twice",
        ),
        (format!("{{ __typename }} #{}", "x".repeat(40_000)), "32768 bytes"),
    ] {
        let answer = dana.graphql(&query).await;
        assert_eq!((answer.code(), answer.body.get("data")), ("QUERY_TOO_COMPLEX", None), "{told}");
        assert!(answer.body["errors"][0]["message"].as_str().unwrap().contains(told), "{answer:?}");
    }
}

#[tokio::test]
async fn every_error_has_a_code_and_is_no_fault() {
    let world = World::new().await;
    let dana = world.script(&world.cast.dana.admin_token);
    let acme = |field| format!(r#"{{ organization(slug: "acme") {{ {field} }} }}"#);
    for (query, code) in [
        ("{ viewer".to_owned(), "GRAPHQL_PARSE_FAILED"),
        ("{ nobody }".to_owned(), "GRAPHQL_VALIDATION_FAILED"),
        ("query A { __typename } query B { __typename }".to_owned(), "GRAPHQL_VALIDATION_FAILED"),
        (r#"{ organization(slug: "\u0000") { id } }"#.to_owned(), "NOT_FOUND"),
        (acme("members(first: 101) { totalCount }"), "INVALID"),
        (acme("members(first: -1) { totalCount }"), "INVALID"),
        (acme("usage(days: 0) { totalCount }"), "INVALID"),
        (acme(r#"auditLog(after: "x") { nodes { seq } }"#), "INVALID"),
        (acme(r#"auditLog(filter: { since: "yesterday" }) { nodes { seq } }"#), "INVALID"),
        (
            acme(r#"auditLog(filter: { since: "-9999-01-01T00:00:00Z" }) { nodes { seq } }"#),
            "INVALID",
        ),
        (
            acme(r#"project(slug: "ledger") { items(list: "\u0000") { nodes { key } } }"#),
            "UNKNOWN_LIST",
        ),
        (r#"mutation { revokeToken(id: "abc") }"#.to_owned(), "NOT_FOUND"),
        (
            r#"mutation { createOrganization(name: "A", slug: "globex") { id } }"#.to_owned(),
            "NAME_TAKEN",
        ),
        (r#"mutation { createOrganization(name: "A", slug: "a/b") { id } }"#.to_owned(), "INVALID"),
        (
            r#"mutation { createWebhook(org: "acme", url: "nowhere") { secret } }"#.to_owned(),
            "INVALID",
        ),
    ] {
        assert_eq!(dana.graphql(&query).await.outcome(), (200, code), "{query}");
    }
    let batch = dana.post("/graphql", json!([{ "query": "{ __typename }" }])).await;
    assert_eq!(batch.outcome(), (400, "BAD_REQUEST"));

    let subscription = r#"subscription { auditLog(org: "acme", after: -1) { seq } }"#;
    assert_eq!(dana.graphql(subscription).await.outcome(), (406, "BAD_REQUEST"));
    let first = dana.subscribe(subscription).await.next().await.unwrap();
    assert_eq!(first["errors"][0]["extensions"]["code"], "INVALID");
}

#[tokio::test]
async fn a_failed_field_is_null_as_far_up_as_its_type_demands_and_order_is_kept() {
    let world = World::new().await;
    let query = r#"{
        a: organization(slug: "acme") { members { totalCount } tokens { totalCount } slug }
        b: organization(slug: "acme") { slug members(first: 999) { totalCount } }
        __typename }"#;
    let body = world.script(&world.cast.kim.admin_token).graphql(query).await.ok();
    assert_eq!(
        body["data"].to_string(),
        r#"{"a":{"members":{"totalCount":3},"tokens":null,"slug":"acme"},"b":null,"__typename":"Query"}"#
    );
    let mut paths: Vec<_> =
        body["errors"].as_array().unwrap().iter().map(|it| it["path"].to_string()).collect();
    paths.sort();
    assert_eq!(paths, [r#"["a","tokens"]"#, r#"["b","members"]"#]);
}
