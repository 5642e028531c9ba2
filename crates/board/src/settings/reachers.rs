//! Who and what reaches a project, and why.

use accounts::manage::{Reacher, ReacherKind};
use maud::{Markup, html};

use crate::{
    look::{self, icon, section},
    web::{Drawn, InOrg},
};

pub async fn show(visit: InOrg) -> Drawn {
    let project = visit.accounts().org_project(&visit.access, visit.path.text("project")).await?;
    let all = visit.accounts().reachers(&visit.access, &project.slug).await?;
    let holder = |it: &Reacher| it.holder.as_ref().map(|member| member.id);
    let lead = "Each member with what acts for them, as the rules stand now. Times of use are right to within five minutes, and are of any project.";
    let content = section(
        "reachers",
        &format!("Who and what reaches {}", project.name),
        lead,
        html! {
            @for group in all.chunk_by(|one, other| holder(one) == holder(other)) {
                ul.card.entries { @for each in group { (reacher(each)) } }
            }
        },
    );
    visit.draw("Access", content).await
}

fn reacher(it: &Reacher) -> Markup {
    let (symbol, noun) = match it.kind {
        ReacherKind::Person => ("person", "Person"),
        ReacherKind::ServiceAccount => ("agent", "Service account"),
        ReacherKind::Login => ("board", "Login"),
        ReacherKind::Token => ("key", "Token"),
        ReacherKind::App => ("plug", "App"),
        ReacherKind::Channel => ("bell", "Channel"),
        ReacherKind::Runner => ("prompt", "Runner"),
        ReacherKind::Run => ("prompt", "Run"),
        ReacherKind::Webhook => ("send", "Webhook"),
        ReacherKind::Forge => ("branch", "Forge"),
        ReacherKind::Invitation => ("clock", "Invitation"),
    };
    let is_member = matches!(it.kind, ReacherKind::Person | ReacherKind::ServiceAccount);
    let email = it.holder.as_ref().filter(|_| is_member).and_then(|member| member.email.as_deref());
    html! {
        li id={ "reacher-" (it.id) } {
            @if is_member { (look::face(&it.name, "")) } @else { span.faint { (icon(symbol)) } }
            .grow {
                p { b { (it.name) } " " span.faint { (email.unwrap_or(noun)) } }
                p.hint { (it.why) }
                p.hint {
                    @if let Some(at) = it.created_at { @if is_member { "Joined " } @else { "Made " } (look::date(at)) } @else { "Started" }
                    @if !it.made_by.is_empty() { " by " (it.made_by.join(" and ")) }
                    @if let Some(at) = it.last_used_at { " · used " (look::ago(at)) }
                    @else if it.kind != ReacherKind::Invitation { " · no use seen" }
                }
            }
            @if it.kind != ReacherKind::Invitation {
                span.chip.warn[it.can_manage] { @if it.can_manage { "Manages" } @else if it.can_write { "Writes" } @else { "Reads" } }
            }
        }
    }
}
