//! An organisation's webhooks, and their latest deliveries.

use accounts::manage::WebhookFilter;
use accounts::manage::{Delivery, DeliveryState, Webhook};
use lists::EventFilter;
use maud::{Markup, html};
use webhooks::{NewWebhook, WebhookChange};

use super::{form, second_thought, section};
use crate::{
    look::{self, Field, Tone},
    web::{AtField, Done, Drawn, InOrg, Params, Reply, Sent},
};

/// Among projects' slugs, none of which has a slash.
const AUDIT_LOG: &str = "/audit";
const DELIVERIES: u16 = 5;
/// An org's page follows no one project, so it asks for new deliveries.
const REFRESH_SECONDS: u8 = 3;

pub async fn show(visit: InOrg) -> Drawn {
    let (accounts, access) = (visit.accounts(), &visit.access);
    let webhooks = visit.webhooks().all(access).await?;
    let ids: Vec<_> = webhooks.iter().map(|webhook| webhook.id).collect();
    let deliveries = visit.webhooks().deliveries(access, &ids, None, DELIVERIES).await?;
    let projects = accounts.org_projects(access).await?;
    let projects = projects.iter().map(|project| (project.slug.as_str(), project.name.as_str()));
    let projects = look::options(
        [("", "All projects")].into_iter().chain(projects).chain([(AUDIT_LOG, "The audit log")]),
        "",
    );
    let fields = html! {
        .fields {
            (Field::new("webhook", "url", "Receiver’s URL").kind("url", "off")
                .placeholder("https://example.com/crewlist"))
            (Field::new("webhook", "project", "Events of").select(projects))
        }
        (filter_fields("webhook", &EventFilter::default()))
    };
    let lead = "Each event is posted to the URL, signed as Standard Webhooks describes.";
    let content = html! {
        (section("adding", "New webhook", lead, html! {
            (form("webhook", &visit.url("/webhooks"), fields, "Add webhook"))
            (look::reveal_slot())
        }))
        @if !webhooks.is_empty() {
            (section("webhooks", "Webhooks", "", html! {
                @for each in &webhooks { (webhook(&visit, each, &deliveries)) }
            }))
        }
    };
    visit.draw("Webhooks", content).await
}

fn webhook(visit: &InOrg, webhook: &Webhook, deliveries: &[Delivery]) -> Markup {
    let (id, events) = (webhook.id.to_string(), &webhook.filter.events);
    let editor = format!("change-{id}");
    let (enable, button_label) = if webhook.disabled_reason.is_some() {
        ("true", "Switch on")
    } else {
        ("false", "Switch off")
    };
    html! {
        ul id={ "webhook-" (id) } .card.entries data-poll=(REFRESH_SECONDS) {
            li.wraps {
                .grow {
                    b { (webhook.url) }
                    p.hint {
                        @if webhook.filter.audit_log { "The audit log" } @else { (webhook.project.as_deref().unwrap_or("All projects")) }
                        @if !events.types.is_empty() { " · only " (events.types.join(", ")) }
                        @if !events.lists.is_empty() { " · in " (Vec::from_iter(events.lists.iter().map(|list| list_name(list))).join(", ")) }
                    }
                    @if let Some(reason) = &webhook.disabled_reason { p.warn { (reason) } }
                    @else if let Some(since) = webhook.failing_since {
                        p.bad { "Began to fail " (look::ago(since)) }
                    }
                }
                .line.end {
                    (look::post(
                        &visit.url("/webhooks/switch"),
                        &[("id", &id), ("enabled", enable)],
                        html! { button.button { (button_label) } },
                    ))
                    (second_thought(
                        "Change this webhook",
                        &visit.url("/webhooks/delete"),
                        &[("id", &id)],
                        "Delete",
                    ))
                }
            }
            li {
                details.grow id={ (editor) "-fold" } open[webhook.is_incomplete] {
                    summary.button.quiet { "Change" }
                    form.stack id=(editor) method="post" action=(visit.url("/webhooks/change")) {
                        (look::hidden(&[("id", &id)]))
                        (Field::new(&editor, "url", "Its URL").kind("url", "off").value(&webhook.url))
                        @if !webhook.filter.audit_log { (filter_fields(&editor, events)) }
                        label.check {
                            input type="checkbox" name="renew" value="yes" checked[webhook.is_incomplete];
                            "Sign with a new secret from now on"
                        }
                        .line { button.button { "Save" } }
                    }
                }
            }
            @for delivery in deliveries.iter().filter(|delivery| delivery.webhook == webhook.id) {
                li id={ "delivery-" (delivery.id) } {
                    .grow {
                        p.two-lines {
                            @let event = delivery.event_type.as_deref().unwrap_or("event");
                            b { (look::sentence_case(event)) }
                            @if let Some(key) = &delivery.item_key { " " span.key { (key) } }
                            @if let Some(title) = &delivery.item_title { " " (title) }
                        }
                        p.hint {
                            span.chip.good[delivery.state == DeliveryState::Delivered]
                                .bad[delivery.state == DeliveryState::Failed] {
                                (look::sentence_case(delivery.state.as_str()))
                            }
                            @match &delivery.project { Some(project) => { " Event " (delivery.seq) " of " (project) } None => { " Entry " (delivery.seq) } } ", "
                            (look::ago(delivery.created_at))
                            @if let Some(error) = &delivery.error { " · " (error) }
                        }
                    }
                    (look::post(
                        &visit.url("/webhooks/redeliver"),
                        &[("id", &delivery.id.to_string())],
                        html! { button.button.quiet { "Send again" } },
                    ))
                }
            }
        }
    }
}

fn filter_fields(form: &str, filter: &EventFilter) -> Markup {
    html! {
        .fields {
            (Field::new(form, "types", "Only these types").optional().value(&filter.types.join(", "))
                .hint("Such as added, ticked, ready. Empty for all."))
            (Field::new(form, "lists", "Only these lists").optional().value(&filter.lists.join(", "))
                .hint("Names or letters. Empty for all."))
        }
    }
}

fn typed_filter(sent: &Params) -> EventFilter {
    let words = |name| sent.text(name).split(',').map(str::to_owned).collect();
    EventFilter { types: words("types"), lists: words("lists") }
}

pub async fn create(visit: InOrg, sent: Sent) -> Done {
    let filter =
        WebhookFilter { audit_log: sent.text("project") == AUDIT_LOG, events: typed_filter(&sent) };
    let project = sent.get("project").filter(|_| !filter.audit_log);
    let made = visit
        .webhooks()
        .create(&visit.access, NewWebhook { url: sent.text("url"), project, filter });
    Ok(reveal(&made.await.at("url")?.1))
}

pub async fn change(visit: InOrg, sent: Sent) -> Done {
    let (id, EventFilter { types, lists }) = (sent.required("id")?, typed_filter(&sent));
    let change = WebhookChange {
        url: Some(sent.text("url")),
        types: Some(types),
        lists: Some(lists),
        enabled: None,
    };
    visit.webhooks().update(&visit.access, id, change).await?;
    match sent.has("renew") {
        true => Ok(reveal(&visit.webhooks().renew_secret(&visit.access, id).await?.1)),
        false => Ok(Reply::say("Saved")),
    }
}

fn reveal(secret: &accounts::Secret) -> Reply {
    Reply::reveal(html! {
        (look::notice(Tone::Good, "Here is its signing secret. Copy it now: it is not shown again."))
        (look::snippet("the secret", secret.expose()))
    })
}

pub async fn switch(visit: InOrg, sent: Sent) -> Done {
    let (id, enabled) = (sent.required("id")?, sent.required("enabled")?);
    visit
        .webhooks()
        .update(
            &visit.access,
            id,
            WebhookChange { enabled: Some(enabled), ..WebhookChange::default() },
        )
        .await?;
    Ok(Reply::done())
}

pub async fn delete(visit: InOrg, sent: Sent) -> Done {
    visit.webhooks().delete(&visit.access, sent.required("id")?).await?;
    Ok(Reply::say("Deleted the webhook"))
}

pub async fn redeliver(visit: InOrg, sent: Sent) -> Done {
    visit.webhooks().redeliver(&visit.access, sent.required("id")?).await?;
    Ok(Reply::say("It is on its way again"))
}

/// A filter keeps a list's letter where it can.
fn list_name(kept: &str) -> String {
    let built_in =
        lists::List::built_in().iter().find(|list| list.letter.to_string() == kept).cloned();
    built_in.map_or_else(|| format!("list {kept}"), |list| list.name)
}
