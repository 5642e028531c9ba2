use testkit::Value;

use super::{Pass, Stage, check_complete, letter_of};

const ANY_TOKEN: &str = "U . . . . . . . . . .";
const STARTS: &str = "U H . . F . . . . . F";
const READS: &str = "U H H . . . . . . . H";
const WRITES: &str = "U H H F F . . . . . H";
const ADMINS: &str = "U H F F F F F . . . F";
const OWNERS: &str = "U H F F F F F F . . F";

/// Who may, the request, and its body. `~` is the project's address.
const ROWS: &[(&str, &str, &str)] = &[
    (ANY_TOKEN, "GET /me", ""),
    (ANY_TOKEN, "GET /projects", ""),
    (STARTS, "POST /projects", r#"{"org": "acme", "name": "By REST"}"#),
    (READS, "GET ~", ""),
    (READS, "GET ~/items", ""),
    (READS, "GET ~/items/$TASK", ""),
    (READS, "GET ~/items/$TASK/history", ""),
    (READS, "GET ~/lists", ""),
    (READS, "GET ~/sections", ""),
    (READS, "GET ~/views", ""),
    (READS, "GET ~/rules", ""),
    (READS, "GET ~/sessions", ""),
    (READS, "GET ~/runs", ""),
    (READS, "GET ~/runners", ""),
    (READS, "GET ~/costs", ""),
    (WRITES, "POST ~/runs/1/stop", ""),
    (
        WRITES,
        "POST ~/runner",
        r#"{"key": "012345678901234567890123", "profile": {"agent": "claude"}}"#,
    ),
    (WRITES, "POST ~/runner/wait", ""),
    (READS, "GET ~/events", ""),
    (READS, "GET ~/export", ""),
    (READS, "GET ~/figures", ""),
    (ADMINS, "GET /orgs/acme/export", ""),
    (ADMINS, "GET /orgs/acme/audit?after=0", ""),
    (ADMINS, "GET /orgs/acme/figures", ""),
    (
        OWNERS,
        "POST /orgs/acme/import",
        r#"{"crewlist": 1, "org": {"slug": "old"}, "projects": []}"#,
    ),
    (READS, "GET ~/branches", ""),
    (READS, "GET ~/status", ""),
    (WRITES, "POST ~/branches", r#"{"tasks": []}"#),
    (WRITES, "POST ~/wakes", ""),
    (WRITES, "POST ~/reports", r#"{"watching": true}"#),
    (
        WRITES,
        "POST ~/import?format=github",
        r#"[{"number": 1, "title": "Brought in", "state": "open"}]"#,
    ),
    (WRITES, "POST ~/items", r#"{"title": "By REST"}"#),
    (WRITES, "POST ~/claim", ""),
    (WRITES, "PATCH ~/items/$TASK", r#"{"fields": {"prio": "high"}}"#),
    (WRITES, "PATCH ~/items", r#"{"keys": ["$TASK"], "fields": {"prio": "low"}}"#),
    (WRITES, "POST ~/tick", r#"{"keys": ["$TASK"], "done": false}"#),
    (WRITES, "POST ~/items/$TASK/notes", r#"{"summary": "Seen"}"#),
    (WRITES, "POST ~/items/$TASK/tick", r#"{"done": false}"#),
    (WRITES, "POST ~/items/$TASK/claim", r#"{"force": true}"#),
    (WRITES, "DELETE ~/items/$TASK", ""),
    (WRITES, "POST ~/items/$OTHER_QUESTION/assume", ""),
    (WRITES, "POST ~/items/$OTHER_QUESTION/answer", r#"{"answer": 1}"#),
    (WRITES, "POST ~/items/$OTHER_QUESTION/move", r#"{"project": "acme/web"}"#),
    (WRITES, "POST ~/messages", r#"{"to": "all", "text": "Hello"}"#),
    (WRITES, "DELETE ~/sessions/00000000", ""),
    (WRITES, "POST ~/lists", r#"{"name": "ideas"}"#),
    (WRITES, "PATCH ~/lists/ideas", r#"{"rename": "someday"}"#),
    (WRITES, "DELETE ~/lists/someday", ""),
    (WRITES, "POST ~/sections", r#"{"name": "Now"}"#),
    (WRITES, "PATCH ~/sections/Now", r#"{"rename": "Soon"}"#),
    (WRITES, "DELETE ~/sections/Soon", ""),
    (WRITES, "POST ~/views", r#"{"name": "Hot"}"#),
    (WRITES, "DELETE ~/views/Hot", ""),
];

fn parts(request: &str) -> (&str, String) {
    let (method, path) = request.split_once(' ').unwrap();
    (method, format!("/api/v1{}", path.replace('~', "/projects/acme/ledger")))
}

/// The route of the OpenAPI description that a request goes to.
fn route_of(request: &str, routes: &[String]) -> String {
    let (method, path) = parts(request);
    let request = format!("{method} {}", path.split('?').next().unwrap());
    let fits = |route: &&String| {
        let (route, request): (Vec<_>, Vec<_>) =
            (route.split('/').collect(), request.split('/').collect());
        route.len() == request.len()
            && route.iter().zip(request).all(|(a, b)| *a == b || a.starts_with('{'))
    };
    routes.iter().find(fits).cloned().unwrap_or(request)
}

pub async fn walk(stage: &Stage, pass: Pass) {
    let mut routes = Vec::new();
    for (path, methods) in rest::openapi()["paths"].as_object().unwrap() {
        let methods = methods.as_object().unwrap().keys();
        routes.extend(methods.map(|method| format!("{} {path}", method.to_uppercase())));
    }
    check_complete(
        routes.iter().cloned().collect(),
        ROWS.iter().map(|row| route_of(row.1, &routes)).collect(),
    );

    for (row, request, body) in ROWS {
        let (method, path) = parts(request);
        for (caller, expected) in pass.callers(row, method != "GET") {
            let send = async |org| {
                let body = serde_json::from_str(&stage.fill(body).replace("acme", org))
                    .unwrap_or(Value::Null);
                let path = stage.fill(&path).replace("acme", org);
                stage.world.script(&stage.tokens[caller]).send(method, &path, body).await
            };
            let answer = send("acme").await;
            stage.check(
                request,
                caller,
                expected,
                letter_of(answer.status),
                &answer.body.to_string(),
            );
            if expected == 'H' {
                let absent = send("none").await.body.to_string().replace("none", "acme");
                assert_eq!(answer.body.to_string(), absent, "{request}");
            }
        }
    }
}
