//! Choosing what a newcomer may do, and saying what a member may.

use accounts::{
    OrgRole, ProjectRole,
    manage::{Member, OrgProject, ProjectMember},
};
use maud::{Markup, html};

use crate::{
    look::{self, Field},
    web::{InOrg, PageError, Params},
};

/// One menu stands for both roles, since an admin can't be a viewer: value, label, org role.
const CHOICES: [(&str, &str, OrgRole); 4] = [
    ("viewer", "Viewer", OrgRole::Member),
    ("editor", "Editor", OrgRole::Member),
    ("admin", "Admin", OrgRole::Admin),
    ("owner", "Owner", OrgRole::Owner),
];

/// The fields of a form that adds somebody: `who`, a role, and the projects that it is for.
pub fn fields(form: &str, who: Field, highest: OrgRole, projects: &[OrgProject]) -> Markup {
    let choices = CHOICES.into_iter().filter(|(.., role)| *role <= highest);
    let choices = look::options(choices.map(|(value, label, _)| (value, label)), "editor");
    html! {
        .fields { (who) (Field::new(form, "role", "Role").select(choices)) }
        @if !projects.is_empty() {
            fieldset.field.for-members {
                legend { "Projects" }
                .cluster.roomy {
                    @for project in projects {
                        label.check {
                            input type="checkbox" name="project" value=(project.slug)
                                checked[project.archived_at.is_none()];
                            (project.name)
                        }
                    }
                    @if projects.len() > 1 {
                        button.button.quiet type="button" data-unticks { "Untick all" }
                    }
                }
            }
        }
        p.hint.for-admins { "Admins and owners can edit every project, and manage members." }
    }
}

/// What [`fields`] sent: the role in the org, and the slugs of projects with the role in each.
pub fn read(sent: &Params) -> Result<(OrgRole, Vec<(String, ProjectRole)>), PageError> {
    let Ok(role) = sent.get("role").unwrap_or("editor").parse::<ProjectRole>() else {
        return Ok((sent.required("role")?, Vec::new()));
    };
    Ok((OrgRole::Member, sent.all("project").map(|slug| (slug.to_owned(), role)).collect()))
}

/// An org's projects and members, and who is on which.
pub struct Roster {
    pub members: Vec<Member>,
    pub projects: Vec<OrgProject>,
    places: Vec<ProjectMember>,
}

impl Roster {
    pub async fn load(visit: &InOrg) -> Result<Self, PageError> {
        let (accounts, access) = (visit.accounts(), &visit.access);
        let projects = accounts.org_projects(access).await?;
        let ids: Vec<_> = projects.iter().map(|project| project.id).collect();
        let places = accounts.project_members(access, &ids).await?;
        Ok(Self { members: accounts.members(access).await?, projects, places })
    }

    /// The projects that a member has been put on.
    pub fn projects_of(&self, member: &Member) -> Vec<(&OrgProject, ProjectRole)> {
        let own = self.places.iter().filter(|place| place.member.id == member.id);
        own.filter_map(|place| {
            Some((self.projects.iter().find(|project| project.id == place.project)?, place.role))
        })
        .collect()
    }

    /// As in "an editor of Ledger".
    pub fn describe(&self, member: &Member) -> String {
        let projects = self.projects_of(member).into_iter();
        let mut named: Vec<_> =
            projects.map(|(project, role)| (project.name.clone(), role)).collect();
        named.sort_by(|a, b| a.0.cmp(&b.0));
        accounts::describe_roles(member.role, &named)
    }
}
