//! The board says of each route who may use it. Here the callers are signed in, but for the two
//! that are tokens, which open no page.

use board::Who;

use super::{Pass, Stage, check, letter_of};

fn row(who: Who) -> Option<&'static str> {
    Some(match who {
        Who::Anyone => return None,
        Who::SignedIn => "U . . . U U . . . .",
        Who::ProjectViewer => "U H H . U U . . . .",
        Who::ProjectEditor => "U H H F U U . . . .",
        Who::OrgMember => "U H . . U U . . . .",
        Who::OrgAdmin => "U H F F U U F . . .",
        Who::OrgOwner => "U H F F U U F F . .",
    })
}

pub async fn walk(stage: &Stage, pass: Pass) {
    for route in board::routes() {
        let what = format!("{} {}", route.method, route.path);
        let names_a_tenant = !matches!(route.who, Who::Anyone | Who::SignedIn);
        assert_eq!(route.path.contains("{org}"), names_a_tenant, "{what}");
        // What a form does when it is allowed is for the board's own tests.
        let Some(row) = row(route.who).filter(|_| pass == Pass::Denied || route.method == "GET")
        else {
            continue;
        };
        let parts = [
            ("{org}", "acme"),
            ("{project}", "ledger"),
            ("{list}", "backlog"),
            ("{key}", "$HELD"),
            ("{name}", "Mine"),
        ];
        let path = stage.fill(
            &parts
                .iter()
                .fold(route.path.to_owned(), |path, (part, value)| path.replace(part, value)),
        );

        for (caller, expected) in pass.callers(row, false) {
            let browser = match &stage.cookies[caller] {
                Some(cookie) => stage.world.script("").with("cookie", cookie),
                None => stage.world.script(&stage.tokens[caller]),
            };
            let request =
                browser.request(route.method.as_str(), &path).header("accept", "application/json");
            let response =
                request.form(&[("name", "Changed"), ("confirm", "acme")]).send().await.unwrap();
            let (status, got) = (response.status(), letter_of(response.status().as_u16()));
            // One of the allowed answers is a stream, which has no end to wait for.
            let text = if got == '.' { status.to_string() } else { response.text().await.unwrap() };
            check(&what, caller, expected, got, &text);
        }
    }
}
