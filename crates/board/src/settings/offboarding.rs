//! What removing or demoting a member would do, and the choice of who takes over.

use accounts::manage::{Made, Member, Offboarding, Workload};
use maud::{Markup, html};

use super::roles::Roster;
use crate::{
    look::{self, Field},
    made::{self, Confirmation},
    web::{Drawn, InOrg, PageError},
};

pub async fn show(visit: &InOrg, member: &Member) -> Drawn {
    let Offboarding { projects, tokens, apps, made, successors, .. } =
        visit.accounts().offboarding(&visit.access, member.id).await?;
    let names = || successors.iter().map(|it| it.name.as_str());
    let people = successors
        .iter()
        .map(|it| (it.id.to_string(), look::distinct(&it.name, it.label(), names())));
    let nobody =
        (String::new(), "Nobody: tasks become anyone’s, and questions go to an owner".to_owned());
    let credentials = Vec::from_iter(
        tokens.iter().map(|it| it.name.as_str()).chain(apps.iter().map(|it| it.name.as_str())),
    );
    let preview = html! {
        @if projects.is_empty() { p.small { "Nothing that is open is theirs." } } @else {
            (table(&projects))
        }
        @if projects.iter().any(|it| it.tasks + it.asks > 0) {
            (Field::new("confirm", "successor", "Hand their tasks and questions to")
                .hint("Only those who can edit all these projects are offered.")
                .select(look::options([nobody].into_iter().chain(people), "")))
        }
        @if !credentials.is_empty() { p.small { "These tokens and apps stop reaching the organisation: " (credentials.join(", ")) "." } }
        (what_stops(visit, member, &made))
    };
    let confirmation = Confirmation {
        heading: &format!("Remove {} from {}?", member.name, visit.access.org().name),
        lead: &format!(
            "It holds at once for {}. Their agents lose their claims, and their runs end.",
            member.label()
        ),
        action: &visit.url("/members/remove"),
        id: &member.id.to_string(),
        button: "Remove from the organisation",
        back: &visit.url("/members"),
    };
    visit.draw("Members", confirmation.draw(preview)).await
}

/// An admin's open work in the projects that they would not be on as a member, and what they made.
pub async fn lost_by_demotion(
    visit: &InOrg,
    roster: &Roster,
    member: &Member,
) -> Result<(Vec<Workload>, Vec<Made>), PageError> {
    let Offboarding { mut projects, made, .. } =
        visit.accounts().offboarding(&visit.access, member.id).await?;
    let stays_on = roster.projects_of(member);
    projects.retain(|it| stays_on.iter().all(|(project, _)| project.slug != it.slug));
    Ok((projects, made))
}

pub async fn show_demotion(visit: &InOrg, roster: &Roster, member: &Member) -> Drawn {
    let (lost, made) = lost_by_demotion(visit, roster, member).await?;
    let confirmation = Confirmation {
        heading: &format!("Make {} a member?", member.name),
        lead: "A member sees only the projects that they are on, and manages nothing.",
        action: &visit.url("/members/role"),
        id: &member.id.to_string(),
        button: "Make them a member",
        back: &visit.url("/members"),
    };
    let preview = html! {
        (look::hidden(&[("role", "member"), ("confirmed", "yes")]))
        @if !lost.is_empty() {
            p.small { "They have open work in these. Unless they stay on them, their tasks become anyone’s and their questions go to whoever asked." }
            (table(&lost))
            label.check { input type="checkbox" name="stays" value="yes" checked; "Keep them on these projects, as an editor" }
        }
        (what_stops(visit, member, &made))
    };
    visit.draw("Members", confirmation.draw(preview)).await
}

fn what_stops(visit: &InOrg, member: &Member, made: &[Made]) -> Markup {
    if member.id == visit.caller.person.id {
        made::list("What you made stops working, until an admin switches it on again:", made)
    } else {
        made::choice("What they made is paused, unless you keep it", made, &visit.here)
    }
}

fn table(projects: &[Workload]) -> Markup {
    html! {
        .table-frame role="group" aria-label="What is theirs" tabindex="0" {
            table.table {
                thead { tr { th { "Project" } th.number { "Tasks" } th.number { "Questions" } th.number { "Claims" } } }
                tbody { @for it in projects { tr { td { (it.name) } td.number { (it.tasks) } td.number { (it.asks) } td.number { (it.claims) } } } }
            }
        }
    }
}
