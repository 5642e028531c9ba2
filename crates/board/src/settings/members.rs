//! An organisation's members, invitations and service accounts.

use accounts::{
    NewInvitation, OrgRole, ProjectRole, describe_roles,
    manage::{Keep, Member, OpenInvitation, OrgProject},
};
use maud::{Markup, html};

use super::{
    confirm_first, form,
    roles::{self, Roster},
    section,
};
use crate::{
    look::{self, Field, Tone, icon},
    made,
    web::{AtField, Done, Drawn, InOrg, PageError, Reply, Sent},
};

pub async fn show(visit: InOrg) -> Drawn {
    let (accounts, access) = (visit.accounts(), &visit.access);
    let roster = Roster::load(&visit).await?;
    let Roster { members, projects, .. } = &roster;
    if let Some(id) = visit.here.parsed::<i64>("remove")? {
        let member = members.iter().find(|member| member.id.0 == id);
        return super::offboarding::show(&visit, member.ok_or_else(PageError::not_found)?).await;
    }
    if let Some(id) = visit.here.parsed::<i64>("demote")? {
        let member = members.iter().find(|member| member.id.0 == id);
        return super::offboarding::show_demotion(
            &visit,
            &roster,
            member.ok_or_else(PageError::not_found)?,
        )
        .await;
    }
    let listed =
        html! { ul.card.entries { @for each in members { (member(&visit, each, &roster)) } } };
    let listed = section("members", &look::plural(members.len(), "member"), "", listed);
    if !access.is_admin() {
        return visit.draw("Members", listed).await;
    }
    let invitations = accounts.invitations(access).await?;
    let email = Field::new("invite", "email", "E-mail address").kind("email", "off");
    let name = Field::new("service", "name", "Name").placeholder("CI");
    let service = roles::fields("service", name, OrgRole::Admin, projects);
    let lead = "A viewer reads the projects that you tick, and an editor also changes them.";
    let content = html! {
        (section("inviting", "Invite someone", lead, html! {
            (form(
                "invite",
                &visit.url("/invitations"),
                roles::fields("invite", email, access.role(), projects),
                "Invite",
            ))
            (look::reveal_slot())
        }))
        @if !invitations.is_empty() {
            (section("invitations", "Invited", "", html! {
                ul.card.entries { @for each in &invitations { (invitation(&visit, each, projects)) } }
            }))
        }
        (listed)
        (section(
            "services",
            "Add a service account",
            "A member that can’t sign in and holds tokens, so that CI can outlive whoever set it up.",
            form("service", &visit.url("/service-accounts"), service, "Add"),
        ))
    };
    visit.draw("Members", content).await
}

fn org_roles(highest: OrgRole, chosen: OrgRole) -> Markup {
    let roles = [OrgRole::Member, OrgRole::Admin, OrgRole::Owner].into_iter();
    let roles = roles
        .filter(|role| *role <= highest)
        .map(|role| (role, look::sentence_case(role.as_str())));
    look::options(roles, chosen.as_str())
}

fn member(visit: &InOrg, member: &Member, roster: &Roster) -> Markup {
    let (id, own_role) = (member.id.to_string(), visit.access.role());
    let may_change = visit.access.is_admin() && member.role <= own_role;
    html! {
        li id={ "member-" (id) } {
            @let shape = if member.is_service_account() { "square large" } else { "large" };
            (look::face(&member.name, shape))
            .grow {
                b { (member.name) }
                p.hint { (member.email.as_deref().unwrap_or("Service account")) }
                @if visit.access.is_admin() && member.role == OrgRole::Member {
                    p.hint { (look::sentence_case(&roster.describe(member))) }
                }
            }
            @if may_change {
                form id={ "role-" (id) } method="post" action=(visit.url("/members/role"))
                    data-autosave {
                    (look::hidden(&[("id", &id)]))
                    select.input.bare.fit name="role" aria-label={ "Role of " (member.name) } {
                        (org_roles(own_role, member.role))
                    }
                }
                (confirm_first(
                    &format!("Change {}", member.name),
                    &visit.url(&format!("/members?remove={id}")),
                    "Remove from the organisation",
                ))
            } @else {
                span.faint { (look::sentence_case(member.role.as_str())) }
            }
        }
    }
}

fn invitation(visit: &InOrg, invitation: &OpenInvitation, all: &[OrgProject]) -> Markup {
    let with_role = |project: &OrgProject| match invitation.viewer_of.contains(&project.slug) {
        true => (project.name.clone(), ProjectRole::Viewer),
        false => (project.name.clone(), ProjectRole::Editor),
    };
    let projects = all.iter().filter(|project| invitation.projects.contains(&project.slug));
    let projects: Vec<_> = projects.map(with_role).collect();
    let id = invitation.id.to_string();
    html! {
        li id={ "invitation-" (id) } {
            span.faint { (icon("clock")) }
            .grow {
                b { (invitation.email) }
                p.hint {
                    "As " (describe_roles(invitation.role, &projects))
                    " · until " (look::date(invitation.expires_at))
                }
            }
            (look::post(&visit.url("/invitations/revoke"), &[("id", &id)], html! {
                button.button.quiet { "Withdraw" }
            }))
        }
    }
}

pub async fn invite(visit: InOrg, sent: Sent) -> Done {
    let (role, projects) = roles::read(&sent)?;
    let new = NewInvitation {
        org: &visit.access.org().slug,
        email: sent.text("email"),
        role,
        projects: &projects,
    };
    let invited = visit.accounts().invite(&visit.caller, new).await.at("email")?;
    let text = match invited.mailed {
        true => format!(
            "An invitation is on its way to {}. You can also pass on this link.",
            invited.email
        ),
        false => format!(
            "Pass this link on to {}. It works once, and is not shown again.",
            invited.email
        ),
    };
    let text = format!("{text} They join as {}.", describe_roles(role, &invited.projects));
    let link = look::snippet("the link", invited.link.expose());
    let org = visit.access.org();
    let is_stranded = org.rules.requires_sso
        && role != OrgRole::Owner
        && !visit.sign_in().signs_in_to(&org.slug, &invited.email).await?;
    Ok(Reply::reveal(html! {
        (look::notice(Tone::Good, text)) (link)
        @if is_stranded {
            (look::notice(Tone::Warn, "Single sign-on is required here, and that address is in none of your proved domains. They get in only if your provider knows them under one that is."))
        }
    }))
}

pub async fn withdraw(visit: InOrg, sent: Sent) -> Done {
    visit.accounts().revoke_invitation(&visit.access, sent.required("id")?).await?;
    Ok(Reply::say("Withdrawn"))
}

pub async fn set_role(visit: InOrg, sent: Sent) -> Done {
    let (person, role) = (sent.required::<i64>("id")?.into(), sent.required("role")?);
    let (roster, is_confirmed) = (Roster::load(&visit).await?, sent.has("confirmed"));
    let demoted = roster
        .members
        .iter()
        .find(|it| it.id == person && role == OrgRole::Member && it.role != role);
    if let Some(member) = demoted {
        let (lost, made) = super::offboarding::lost_by_demotion(&visit, &roster, member).await?;
        let loses_nothing = lost.is_empty() && made.is_empty();
        if !is_confirmed && !loses_nothing {
            return Ok(Reply::go(visit.url(&format!("/members?demote={person}"))));
        }
        for project in lost.iter().filter(|_| sent.has("stays")) {
            visit
                .accounts()
                .set_project_member(&visit.access, &project.slug, person, Some(ProjectRole::Editor))
                .await?;
        }
    }
    let set = visit.accounts().set_role(&visit.access, person, role, made::kept(&sent)).await;
    let (member, closed) = set.at("role")?;
    let report = made::report(&format!("{}’s role is now {role}", member.name), &closed);
    Ok(if is_confirmed {
        Reply::go(visit.url("/members")).saying(report)
    } else {
        Reply::say(report)
    })
}

pub async fn remove(visit: InOrg, sent: Sent) -> Done {
    let person = sent.required::<i64>("id")?.into();
    let successor = sent.parsed::<i64>("successor")?.map(Into::into);
    let closed =
        visit.accounts().remove_member(&visit.access, person, made::kept(&sent), successor).await?;
    let next = if person == visit.caller.person.id { "/".into() } else { visit.url("/members") };
    Ok(Reply::go(next).saying(made::report("Removed", &closed)))
}

pub async fn leave(visit: InOrg) -> Done {
    let me = visit.caller.person.id;
    let closed = visit.accounts().remove_member(&visit.access, me, Keep::NOTHING, None).await?;
    let done = format!("You have left {}", visit.access.org().name);
    Ok(Reply::go("/").saying(made::report(&done, &closed)))
}

pub async fn add_service_account(visit: InOrg, sent: Sent) -> Done {
    let (role, projects) = roles::read(&sent)?;
    visit
        .accounts()
        .add_service_account(&visit.access, sent.text("name"), role, &projects)
        .await
        .at("name")?;
    Ok(Reply::say(html! {
        "Added. Make its token under " a.link href=(visit.url("/access")) { "Access" } "."
    }))
}
