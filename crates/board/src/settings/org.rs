//! An organisation's name, and starting, leaving or deleting one.

use accounts::OrgRole;
use maud::html;

use super::{check_typed, deletion, form, second_thought, section};
use crate::{
    look::Field,
    made,
    web::{AtField, Done, Drawn, InOrg, Reply, Sent, SignedIn},
};

pub async fn show(visit: InOrg) -> Drawn {
    let org = visit.access.org();
    let own = match visit.access.is_admin() {
        true => visit.accounts().made_by(&visit.access, visit.caller.person.id).await?,
        false => Vec::new(),
    };
    let fields = html! {
        .fields {
            (Field::new("org", "name", "Name").value(&org.name))
            (Field::new("org", "slug", "In addresses").value(&org.slug).fixed())
        }
    };
    let content = html! {
        @if visit.access.is_admin() {
            (section("name", "Organisation", "", form("org", &visit.url(""), fields, "Save")))
            (section("notices", "Notices", "These leave the server, for phones, ntfy, Slack and mail.", html! {
                form #titles .card.padded.small method="post" action=(visit.url("/notices")) data-autosave {
                    label.check {
                        input type="checkbox" name="titles" value="yes"
                            checked[visit.notices().allows_titles(&visit.access).await?];
                        "Show titles, options and messages in notices. Otherwise they have only a key and a link."
                    }
                }
            }))
        }
        @if visit.access.is_admin() { (super::org_transfer::section(&visit)) }
        (section("membership", "Your membership", "", html! {
            .card.entries {
                div {
                    span.grow { "Your role in " (org.name) " is " b { (visit.access.role()) } "." }
                    (second_thought(
                        "Change your membership",
                        &visit.url("/leave"),
                        &[],
                        "Leave this organisation",
                    ))
                }
            }
            (made::list("If you leave, what you made stops working until an admin switches it on:", &own))
        }))
        @if visit.access.role() == OrgRole::Owner {
            (deletion(
                &visit.url("/delete"),
                "organisation",
                "Its projects, their history and its audit log go with it.",
                &org.slug,
            ))
        }
    };
    visit.draw("General", content).await
}

pub async fn create(visit: SignedIn, sent: Sent) -> Done {
    let access =
        visit.accounts().create_org(&visit.caller, sent.text("name"), None).await.at("name")?;
    Ok(Reply::go(addresses::org_page(&access.org().slug, "/members")))
}

pub async fn rename(visit: InOrg, sent: Sent) -> Done {
    visit.accounts().rename_org(&visit.access, sent.text("name")).await.at("name")?;
    Ok(Reply::say("Saved"))
}

pub async fn allow_titles(visit: InOrg, sent: Sent) -> Done {
    visit.notices().allow_titles(&visit.access, sent.has("titles")).await?;
    Ok(Reply::say("Saved"))
}

pub async fn delete(visit: InOrg, sent: Sent) -> Done {
    check_typed(&sent, &visit.access.org().slug)?;
    visit.accounts().delete_org(&visit.access).await?;
    Ok(Reply::go("/").saying("Deleted the organisation"))
}
