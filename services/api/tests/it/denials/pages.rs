//! The board says of each route who may use it. Here the callers are signed in, but for the three
//! that are tokens, which open no page.

use board::Who;

use super::{Pass, Stage, letter_of};

fn row(who: Who) -> Option<&'static str> {
    Some(match who {
        Who::Anyone => return None,
        Who::SignedIn => "U . . . U U . . . . U",
        Who::ProjectViewer => "U H H . U U . . . . U",
        Who::ProjectEditor => "U H H F U U . . . . U",
        Who::OrgMember => "U H . . U U . . . . U",
        Who::OrgAdmin => "U H F F U U F . . . U",
        Who::OrgOwner => "U H F F U U F F . . U",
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
            ("answer/{key}", "answer/$QUESTION"),
            ("{key}", "$HELD"),
            ("{name}", "Mine"),
            ("{forge}/made", "$FORGE/made?$STATE"),
            ("{forge}/installed", "$FORGE/installed?$STATE"),
            ("{forge}", "$FORGE"),
        ];
        let path = stage.fill(
            &parts
                .iter()
                .fold(route.path.to_owned(), |path, (part, value)| path.replace(part, value)),
        );

        // GitHub's answer is only for the admin who set out, who is the first that may.
        for (caller, expected) in pass.callers(row, path.contains("state=")) {
            let browser = match &stage.cookies[caller] {
                Some(cookie) => stage.world.script("").with("cookie", cookie),
                None => stage.world.script(&stage.tokens[caller]),
            };
            let request =
                browser.request(route.method.as_str(), &path).header("accept", "application/json");
            let response =
                request.form(&[("name", "Changed"), ("confirm", "acme")]).send().await.unwrap();
            let status = response.status();
            // A page for a one-time link has let the caller in when it says that the link is gone.
            let got = if status == 410 { '.' } else { letter_of(status.as_u16()) };
            // One of the allowed answers is a stream, which has no end to wait for.
            let text = if got == '.' { status.to_string() } else { response.text().await.unwrap() };
            stage.check(&what, caller, expected, got, &text);
        }
    }
}
