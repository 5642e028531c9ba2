//! A person's notices: their channels, their quiet hours, and the projects that they have muted.

use chrono::NaiveTime;
use maud::{Markup, html};
use notices::{ChannelInfo, NoticeKind, NtfyTopic};

use super::{draw, form, push, second_thought, section};
use crate::{
    look::{self, Field, Tone},
    web::{AtField, Done, Drawn, InProject, PageError, Reply, Sent, SignedIn},
};

pub async fn show(visit: SignedIn) -> Drawn {
    let (notices, caller) = (visit.notices(), &visit.caller);
    let (channels, settings) = (notices.channels(caller).await?, notices.settings(caller).await?);
    let projects = visit.accounts().projects(caller).await?;
    let (from, until) = settings.quiet_hours().unzip();
    let [from, until] =
        [from, until].map(|it| it.map(|it| it.format("%H:%M").to_string()).unwrap_or_default());
    let quiet = html! {
        .fields {
            (Field::new("quiet", "from", "From").kind("time", "off").value(&from).optional())
            (Field::new("quiet", "until", "Until").kind("time", "off").value(&until).optional())
        }
    };
    let mutes = html! {
        .card.entries {
            @for project in projects.iter().filter(|it| !it.is_archived()).map(|it| it.project()) {
                form id={ "mute-" (project.id) } method="post" action=(look::project_url(project, "/mute")) data-autosave {
                    label.check {
                        input type="checkbox" name="muted" value="yes" checked[settings.mutes(project.id)];
                        (look::project_name(project, &projects))
                    }
                }
            }
        }
    };
    let in_zone = format!(
        "Notices wait until these end. The times are in {}; leave both empty for none.",
        caller.zone.name()
    );
    let content = html! {
        @if !channels.is_empty() {
            (section("channels", "Your channels", "", html! { @for it in &channels { (channel(it)) } }))
        }
        (section("add", "Add a channel", "", more(&visit, &channels).await?))
        (section("quiet-hours", "Quiet hours", &in_zone, form("quiet", "/settings/notices/quiet", quiet, "Set quiet hours")))
        @if !projects.is_empty() { (section("mutes", "Muted projects", "These send you no notice.", mutes)) }
    };
    draw(&visit, None, "Notices", content).await
}

fn channel(channel: &ChannelInfo) -> Markup {
    let id = channel.id.to_string();
    let name = match &*channel.medium {
        "push" if channel.is_of_this_login => "This browser".into(),
        "push" => "Another browser".into(),
        "ntfy" => "ntfy".into(),
        other => look::sentence_case(other),
    };
    html! {
        article id={ "channel-" (id) } .card.padded.stack {
            .cluster {
                .grow {
                    h3 { (name) }
                    p.hint { @if channel.medium != "ntfy" { (channel.label) " · " } "added " (look::ago(channel.added_at)) }
                }
                (look::post("/settings/notices/test", &[("id", &id)], html! { button.button { "Send a test" } }))
                (second_thought(&format!("Change {name}"), "/settings/notices/remove", &[("id", &id)], "Remove"))
            }
            @if let Some(trouble) = &channel.trouble { (look::notice(Tone::Warn, trouble)) }
            @if channel.medium == "ntfy" {
                p.small { "Subscribe to this in the ntfy app, and keep it secret: whoever reads it can use its buttons." }
                (look::snippet("the topic", &channel.label))
            }
            form id={ "kinds-" (id) } .stack.tight.small method="post" action="/settings/notices/kinds" data-autosave {
                (look::hidden(&[("id", &id)]))
                @for kind in NoticeKind::ALL {
                    label.check {
                        input type="checkbox" name=(kind) value="yes" checked[channel.kinds.contains(&kind)];
                        @match kind {
                            NoticeKind::Ask => "A question or request for me",
                            NoticeKind::FailedCheck => "My agent’s work came to review with a failed check",
                            NoticeKind::LostWork => "My agent’s work was lost or dropped",
                            NoticeKind::Run => "A run of mine failed, or waits for my approval",
                            NoticeKind::Due => "Work of mine is due today",
                            NoticeKind::Message => "An agent’s message to me",
                        }
                    }
                }
            }
        }
    }
}

async fn more(visit: &SignedIn, channels: &[ChannelInfo]) -> Drawn {
    let sends_mail =
        visit.accounts().mailer().is_on() && channels.iter().all(|it| it.medium != "mail");
    let ntfy = html! {
        h3 { "ntfy" }
        .fields {
            (Field::new("ntfy", "server", "Server").kind("url", "off").value("https://ntfy.sh"))
            (Field::new("ntfy", "topic", "Topic").optional().hint("Left empty, a secret one is made."))
            (Field::new("ntfy", "token", "Access token").optional().hint("Only for a protected topic."))
        }
    };
    Ok(html! {
        #ways .card.entries {
            #this-browser .wraps {
                .grow {
                    b { "This browser" }
                    p.hint.push-off { "Nothing to install, and no account elsewhere." }
                    p.hint.push-on { "Notices are on here." }
                    p.hint.push-denied { "It blocks this site’s notifications. Allow them in its settings, and reload." }
                    p.hint.push-unable {
                        "That takes https. On an iPhone or iPad, first add the board to the Home Screen, and open it there."
                    }
                }
                (push::switch(visit).await?)
            }
            @if visit.notices().slack().is_some() {
                form method="post" action="/settings/notices/slack" {
                    b.grow { "Slack" } button.button { "Link my Slack user" }
                }
            }
            @if sends_mail && visit.caller.email_verified {
                form method="post" action="/settings/notices/mail" { b.grow { "Mail" } button.button { "Mail me" } }
            } @else if sends_mail {
                div { b.grow { "Mail" } a.link href=(addresses::SETTINGS) { "Verify your address first" } }
            }
        }
        (look::reveal_slot())
        (form("ntfy", "/settings/notices/ntfy", ntfy, "Add ntfy"))
    })
}

pub async fn add_ntfy(visit: SignedIn, sent: Sent) -> Done {
    let [server, topic] = ["server", "topic"].map(|name| sent.text(name).to_owned());
    visit
        .notices()
        .add_ntfy(&visit.caller, NtfyTopic { server, topic, token: sent.owned("token") })
        .await?;
    Ok(Reply::say("Added. Subscribe to its topic, then send a test."))
}

pub async fn link_slack(visit: SignedIn) -> Done {
    let code = visit.notices().slack_code(&visit.caller).await?;
    Ok(Reply::reveal(html! {
        (look::notice(Tone::Good, "Send this in Slack within ten minutes, and then reload this page."))
        (look::snippet("the command", &format!("/crewlist {}", code.expose())))
    }))
}

pub async fn add_mail(visit: SignedIn) -> Done {
    visit.notices().add_mail(&visit.caller).await?;
    Ok(Reply::say("Added"))
}

pub async fn set_kinds(visit: SignedIn, sent: Sent) -> Done {
    let kinds = Vec::from_iter(NoticeKind::ALL.into_iter().filter(|kind| sent.has(kind.as_str())));
    visit.notices().set_kinds(&visit.caller, sent.required("id")?, &kinds).await?;
    Ok(Reply::say("Saved"))
}

pub async fn test(visit: SignedIn, sent: Sent) -> Done {
    visit.notices().try_channel(&visit.caller, sent.required("id")?).await?;
    Ok(Reply::say("Its service has taken the test"))
}

pub async fn remove(visit: SignedIn, sent: Sent) -> Done {
    visit.notices().remove_channel(&visit.caller, sent.required("id")?).await?;
    Ok(Reply::say("Removed the channel"))
}

pub async fn set_quiet_hours(visit: SignedIn, sent: Sent) -> Done {
    let hours = match (sent.parsed::<NaiveTime>("from")?, sent.parsed("until")?) {
        (None, None) => None,
        (Some(from), Some(until)) if from != until => Some((from, until)),
        _ => {
            return Err(PageError::invalid("Give two different times, or leave both empty."))
                .at("until");
        }
    };
    visit.notices().set_quiet_hours(&visit.caller, hours).await?;
    Ok(Reply::say("Saved"))
}

pub async fn mute(visit: InProject, sent: Sent) -> Done {
    visit.notices().mute(&visit.access, sent.has("muted")).await?;
    Ok(Reply::say("Saved"))
}
