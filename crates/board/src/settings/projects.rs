//! An organisation's projects, and who is on each.

use std::cmp::Reverse;

use accounts::{
    Membership, OrgRole,
    manage::{Member, OrgProject},
};
use maud::{Markup, html};

use super::{check_typed, deletion, form, reach::org_name, section};
use crate::{
    look::{self, Field, icon},
    web::{AtField, Done, Drawn, InOrg, Reply, Sent},
};

pub async fn index(visit: InOrg) -> Drawn {
    let org = visit.access.org();
    let projects = visit.accounts().org_projects(&visit.access).await?;
    let address = |slug: &str| match visit.access.is_admin() {
        true => visit.url(&format!("/projects/{slug}")),
        false => addresses::project_page(format!("{}/{slug}", org.slug), ""),
    };
    let listed = html! {
        .card.entries {
            @for project in &projects {
                a href=(address(&project.slug)) {
                    (look::face(&project.name, "square large"))
                    .grow { b { (project.name) } p.hint { (org.slug) "/" (project.slug) } }
                    @if project.archived_at.is_some() { span.chip { "Archived" } }
                    (icon("right"))
                }
            }
            @if projects.is_empty() { .faint { "None yet. Start one below." } }
        }
    };
    let fields =
        html! { (look::hidden(&[("org", &org.slug)])) (Field::new("project", "name", "Name")) };
    let own = match visit.access.is_admin() {
        true => Vec::new(),
        false => visit.accounts().started_projects(&visit.access).await?,
    };
    let content = html! {
        (section("projects", &look::plural(projects.len(), "project"), "", listed))
        @if !own.is_empty() {
            (section(
                "started",
                "Projects that you started",
                "You can rename these. An admin chooses who is on them, and archives or deletes them.",
                html! { .card.entries { @for project in &own { (renaming(&visit, project)) } } },
            ))
        }
        (section(
            "starting",
            "New project",
            "",
            form("project", "/projects", fields, "Start project"),
        ))
    };
    visit.draw("Projects", content).await
}

fn renaming(visit: &InOrg, project: &OrgProject) -> Markup {
    html! {
        form id={ "rename-" (project.id) } .inline-form method="post"
            action=(visit.url(&format!("/projects/{}", project.slug))) {
            input.input name="name" value=(project.name) required autocomplete="off"
                aria-label={ "Name of " (project.name) };
            button.button { "Rename" }
        }
    }
}

/// Where a new project goes, for a person in several orgs. It starts on one that they run.
pub fn org_choice(all: &[Membership]) -> Markup {
    let orgs: Vec<_> = all.iter().filter(|org| !org.suspended).collect();
    let own = orgs.iter().min_by_key(|org| Reverse(org.role));
    let choices = orgs.iter().map(|org| {
        let note = if org.role == OrgRole::Member { " (its admins manage it)" } else { "" };
        (&org.slug, format!("{}{note}", org_name(org, all)))
    });
    let choices = look::options(choices, own.map_or("", |org| &org.slug));
    html! {
        @if orgs.len() > 1 { (Field::new("new-project", "org", "Organisation").select(choices)) }
    }
}

pub async fn show(visit: InOrg) -> Drawn {
    let (accounts, access) = (visit.accounts(), &visit.access);
    let project = accounts.org_project(access, visit.path.text("project")).await?;
    let (members, on_it) =
        (accounts.members(access).await?, accounts.project_members(access, &[project.id]).await?);
    let url = |rest| visit.url(&format!("/projects/{}{rest}", project.slug));
    let role_of = |member: &Member| {
        let role = on_it.iter().find(|on| on.member.id == member.id);
        let roles = [("", "No access"), ("viewer", "Viewer"), ("editor", "Editor")];
        look::options(roles, role.map_or("", |on| on.role.as_str()))
    };
    let people = html! {
        ul.card.entries {
            @for member in &members {
                @let shape = if member.is_service_account() { "square" } else { "" };
                li id={ "member-" (member.id) } {
                    (look::face(&member.name, shape))
                    b.grow.clip { (member.name) }
                    @if member.role == OrgRole::Member {
                        form id={ "role-" (member.id) } method="post" action=(url("/members"))
                            data-autosave {
                            (look::hidden(&[("id", &member.id.to_string())]))
                            select.input.bare.fit name="role"
                                aria-label={ "Role of " (member.name) } { (role_of(member)) }
                        }
                    } @else {
                        span.faint { "Editor, as an " (member.role) }
                    }
                }
            }
        }
    };
    let (archive, button_label) =
        if project.archived_at.is_some() { ("false", "Bring back") } else { ("true", "Archive") };
    let name = html! { (Field::new("project", "name", "Name").value(&project.name)) };
    let content = html! {
        (section(
            "name",
            "Project",
            "Its address stays the same, so its agents keep working.",
            form("project", &url(""), name, "Save"),
        ))
        (section("people", "Who is on it", "", people))
        (section("archive", "Archive", "An archived project can be read, but not changed.", html! {
            (look::post(&url("/archive"), &[("archived", archive)], html! {
                button.button { (button_label) }
            }))
        }))
        (deletion(
            &url("/delete"),
            "project",
            "Its items and their history go with it.",
            &project.slug,
        ))
    };
    visit.draw(&project.name, content).await
}

pub async fn rename(visit: InOrg, sent: Sent) -> Done {
    let (slug, name) = (visit.path.text("project"), sent.text("name"));
    visit.accounts().rename_project(&visit.access, slug, name).await.at("name")?;
    Ok(Reply::say("Saved"))
}

pub async fn set_member(visit: InOrg, sent: Sent) -> Done {
    let (slug, person) = (visit.path.text("project"), sent.required::<i64>("id")?.into());
    visit.accounts().set_project_member(&visit.access, slug, person, sent.parsed("role")?).await?;
    Ok(Reply::say("Saved"))
}

pub async fn archive(visit: InOrg, sent: Sent) -> Done {
    let (slug, archived) = (visit.path.text("project"), sent.required("archived")?);
    visit.accounts().archive_project(&visit.access, slug, archived).await?;
    Ok(Reply::say(if archived { "Archived" } else { "Brought back" }))
}

pub async fn delete(visit: InOrg, sent: Sent) -> Done {
    check_typed(&sent, visit.path.text("project"))?;
    visit.work.delete_project(&visit.access, visit.path.text("project")).await?;
    Ok(Reply::go(visit.url("/projects")).saying("Deleted the project"))
}
