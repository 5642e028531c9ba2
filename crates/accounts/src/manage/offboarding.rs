//! What removing a member would do, and handing their work to someone else.

use lists::PersonId;
use store::{Directory, manage::Maker};

use super::{Connection, Made, Member, OrgAccess, Token, Workload, made, members::known_member};
use crate::{Accounts, Error, OrgRole, ProjectRole, Refusal};

pub struct Offboarding {
    pub member: Member,
    /// What is handed on, or freed.
    pub projects: Vec<Workload>,
    /// Their own tokens and apps, which stop reaching the org.
    pub tokens: Vec<Token>,
    pub apps: Vec<Connection>,
    /// What is closed, unless it is kept.
    pub made: Vec<Made>,
    /// The people who can edit every project in which there is something to hand on.
    pub successors: Vec<Member>,
}

impl Accounts {
    /// Changes nothing.
    pub async fn offboarding(
        &self,
        access: &OrgAccess,
        person: PersonId,
    ) -> Result<Offboarding, Error> {
        let (mut directory, org) = (self.db().view(access, OrgRole::Admin).await?, access.org());
        let member = known_member(&mut directory, person).await?;
        let (now, mut tokens) = (directory.now().await?, directory.org_tokens().await?);
        tokens.retain(|token| token.owner == person && !token.has_expired(now));
        let mut apps = directory.org_connections().await?;
        apps.retain(|app| app.owner == person);
        let projects = directory.workloads(person).await?;
        let fit = candidates(&mut directory, person, &projects).await?.into_iter();
        let successors = fit.filter_map(|(member, gap)| gap.is_none().then_some(member)).collect();
        let made = made::in_org(&mut directory, org.id, &org.slug, Maker::Person(person)).await?;
        Ok(Offboarding { member, projects, tokens, apps, made, successors })
    }
}

/// The org's other people, each with the first project whose items they could not take over.
async fn candidates<'a>(
    directory: &mut Directory,
    leaving: PersonId,
    work: &'a [Workload],
) -> Result<Vec<(Member, Option<&'a Workload>)>, Error> {
    let work = Vec::from_iter(work.iter().filter(|it| it.tasks + it.asks > 0));
    let mut editors =
        directory.members_of_projects(&Vec::from_iter(work.iter().map(|it| it.project))).await?;
    editors.retain(|on| on.role == ProjectRole::Editor);
    let mut people = directory.org_members().await?;
    people.retain(|member| member.id != leaving && !member.is_service_account());
    let with_gap = |member: Member| {
        let edits = |it: &Workload| {
            member.role > OrgRole::Member
                || editors.iter().any(|on| (on.project, on.member.id) == (it.project, member.id))
        };
        let gap = work.iter().copied().find(|it| !edits(it));
        (member, gap)
    };
    Ok(people.into_iter().map(with_gap).collect())
}

/// Refuses one who would not get all of it.
pub(super) async fn fit_successor(
    directory: &mut Directory,
    leaving: &Member,
    successor: PersonId,
) -> Result<Member, Error> {
    let work = directory.workloads(leaving.id).await?;
    let all = candidates(directory, leaving.id, &work).await?;
    let text = match all.into_iter().find(|(member, _)| member.id == successor) {
        Some((member, None)) => return Ok(member),
        Some((member, Some(gap))) => format!(
            "{} can't edit {}, where {} has open items. Put them on it, or choose someone else.",
            member.name, gap.name, leaving.name
        ),
        None => {
            "Only another person of this organisation can take over. Choose one, or nobody.".into()
        }
    };
    Err(Refusal::Invalid(text).into())
}
