//! Apps that were connected by OAuth: a person's own, and those that reach an org.

use accounts::manage::Connection;
use maud::{Markup, html};

use super::{draw, reach::Reader, second_thought, section};
use crate::{
    look,
    web::{Done, Drawn, InOrg, Reply, Sent, SignedIn},
};

pub async fn show(visit: SignedIn) -> Drawn {
    let connections = visit.grants().connections(&visit.caller).await?;
    let lead = "Apps that you approved to act for you. Each project’s Connect page has the link \
                to give one.";
    let listed = list(&connections, "/settings/connections/revoke", &Reader::owner(&visit).await?);
    draw(&visit, None, "Connections", section("connections", "Connected apps", lead, listed)).await
}

pub async fn revoke(visit: SignedIn, sent: Sent) -> Done {
    visit.grants().revoke_connection(&visit.caller, sent.required::<i64>("id")?.into()).await?;
    Ok(Reply::say("Revoked"))
}

pub async fn revoke_in_org(visit: InOrg, sent: Sent) -> Done {
    let id = sent.required::<i64>("id")?.into();
    visit.grants().revoke_org_connection(&visit.access, id).await?;
    Ok(Reply::say("Revoked"))
}

pub(super) fn list(connections: &[Connection], revoke: &str, reader: &Reader) -> Markup {
    let with_owner = matches!(reader, Reader::Admin { .. });
    html! {
        ul.card.entries {
            @for app in connections.iter().rev() {
                @let reach = reader.app(app);
                li id={ "connection-" (app.id) } {
                    (look::face(&app.name, "square"))
                    .grow {
                        b { (app.name) }
                        @if with_owner { " " span.faint { "of " (app.owner_name) } }
                        p.hint {
                            (reach.words)
                            " · approved " (look::ago(app.created_at))
                            @if let Some(at) = app.last_used_at { " · used " (look::ago(at)) }
                        }
                        (reach.warning())
                    }
                    (reach.chip(app.scope))
                    (second_thought(
                        &format!("Change {}", app.name),
                        revoke,
                        &[("id", &app.id.to_string())],
                        "Revoke",
                    ))
                }
            }
            @if connections.is_empty() { li.faint { "None yet." } }
        }
    }
}
