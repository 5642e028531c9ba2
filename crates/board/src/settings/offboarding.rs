//! What removing a member would do, and the choice of who takes over.

use accounts::manage::{Member, Offboarding};
use maud::html;

use crate::{
    look::{self, Field},
    made::{self, Confirmation},
    web::{Drawn, InOrg},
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
            .table-frame role="group" aria-label="What is theirs" tabindex="0" {
                table.table {
                    thead { tr { th { "Project" } th.number { "Tasks" } th.number { "Questions and requests" } th.number { "Claims" } } }
                    tbody { @for it in &projects { tr { td { (it.name) } td.number { (it.tasks) } td.number { (it.asks) } td.number { (it.claims) } } } }
                }
            }
        }
        @if projects.iter().any(|it| it.tasks + it.asks > 0) {
            (Field::new("confirm", "successor", "Hand their tasks and questions to")
                .hint("Only those who can edit all these projects are offered.")
                .select(look::options([nobody].into_iter().chain(people), "")))
        }
        @if !credentials.is_empty() { p.small { "These tokens and apps stop reaching the organisation: " (credentials.join(", ")) "." } }
        @if member.id == visit.caller.person.id {
            (made::list("What you made stops working, until an admin switches it on again:", &made))
        } @else {
            (made::choice("What they made is paused, unless you keep it", &made, &visit.here))
        }
    };
    let confirmation = Confirmation {
        heading: &format!("Remove {} from {}?", member.name, visit.access.org().name),
        lead: "It holds at once. Their agents lose their claims, and their runs end.",
        action: &visit.url("/members/remove"),
        id: &member.id.to_string(),
        button: "Remove from the organisation",
        back: &visit.url("/members"),
    };
    visit.draw("Members", confirmation.draw(preview)).await
}
