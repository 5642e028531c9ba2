//! What Slack posts: a tap on a button, or the slash command that links a user.

use accounts::Error;
use axum::{
    Json,
    body::Bytes,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
};
use notices::{Notices, Slack, SlackUser, Tapped, Tapper};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(untagged)]
enum Form {
    Interaction { payload: String },
    Command { team_id: String, user_id: String, user_name: String, text: String },
}

#[derive(Deserialize)]
struct BlockActions {
    team: Named,
    user: Named,
    actions: Vec<Action>,
    response_url: String,
}

#[derive(Deserialize)]
struct Named {
    id: String,
}

#[derive(Deserialize)]
struct Action {
    /// A button that only opens a link has none.
    value: Option<String>,
}

pub async fn receive(State(notices): State<Notices>, headers: HeaderMap, body: Bytes) -> Response {
    let header = |name| headers.get(name).and_then(|it| it.to_str().ok()).unwrap_or_default();
    let (timestamp, signature) = (header("x-slack-request-timestamp"), header("x-slack-signature"));
    let Some(slack) = notices.slack().filter(|it| it.has_signed(timestamp, signature, &body))
    else {
        let text = "This is not signed by this server's Slack app, or is too old. Check \
                    CREWLIST_SLACK_SIGNING_SECRET, and the server's clock.";
        return (StatusCode::UNAUTHORIZED, text).into_response();
    };
    match serde_urlencoded::from_bytes(&body) {
        Ok(Form::Command { team_id: team, user_id: id, user_name: name, text }) => {
            let words = match notices.link_slack(&SlackUser { team, id, name }, &text).await {
                Ok(name) => format!("Linked. Notices for {name} now come to you here."),
                Err(Error::Refused(refusal)) => refusal.to_string(),
                Err(Error::Fault(fault)) => super::failed(&fault).1,
            };
            Json(Slack::plain(&words)).into_response()
        }
        Ok(Form::Interaction { payload }) => {
            if let Ok(tap) = serde_json::from_str(&payload) {
                // Slack wants its answer within three seconds, which a busy database may not allow.
                tokio::spawn(act(notices.clone(), slack.clone(), tap));
            }
            StatusCode::OK.into_response()
        }
        // Slack also tries the address, to see that its certificate is good.
        Err(_) => StatusCode::OK.into_response(),
    }
}

async fn act(notices: Notices, slack: Slack, tap: BlockActions) {
    let user = SlackUser { team: tap.team.id, id: tap.user.id, name: String::new() };
    let Some(secret) = tap.actions.into_iter().find_map(|action| action.value) else { return };
    let words = match notices.tap(&secret, Tapper::Slack(&user)).await {
        Ok(Tapped::Done(words) | Tapped::Late(words) | Tapped::Refused(words)) => words,
        Err(fault) => super::failed(&fault).1,
    };
    slack.respond(&tap.response_url, &words).await;
}
