//! An organisation, as its members and as the operator see it.

use accounts::manage::{self, AuditFilter, OrgAccess};
use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use chrono::Datelike;
use lists::Time;

use work::Span;

use super::{
    AuditEntry, ConnectedApp, Date, Figures, Forge, Invitation, Made, Member, MemberSignIn,
    Offboarding, OrgRole, OrganizationRules, Project, Repository, Sso, Token, Usage, Webhook,
};
use crate::{
    error::{Fallible, Result},
    paging::{CountedPage, Page, Paging, by_age, number},
    visit::Visit,
};

pub(crate) struct Organization(OrgAccess);

impl From<OrgAccess> for Organization {
    fn from(access: OrgAccess) -> Self {
        Self(access)
    }
}

/// Fields that are for admins are null for other members, with the error `FORBIDDEN`.
#[Object]
impl Organization {
    async fn id(&self) -> ID {
        self.0.org().id.into()
    }

    async fn slug(&self) -> &str {
        &self.0.org().slug
    }

    async fn name(&self) -> &str {
        &self.0.org().name
    }

    async fn created_at(&self) -> Time {
        self.0.org().created_at
    }

    /// While it is, nobody reaches its projects or changes its settings.
    async fn suspended(&self) -> bool {
        self.0.org().suspended_at.is_some()
    }

    async fn viewer_role(&self) -> OrgRole {
        self.0.role().into()
    }

    async fn limits(&self) -> Limits {
        self.0.org().limits.into()
    }

    async fn rules(&self) -> OrganizationRules {
        self.0.org().rules.clone().into()
    }

    /// In the order that they joined.
    async fn members(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<CountedPage<Member>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let members = visit.load(visit.accounts().members(&self.0)).await?;
        Ok(paging.cut(members, |it| by_age(it.joined_at, it.id.0)).into_page(Member::from))
    }

    /// By slug. An admin sees all, and a member those that they are on.
    async fn projects(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<CountedPage<Project>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        Ok(Project::page(
            &self.0,
            &paging,
            visit.load(visit.accounts().org_projects(&self.0)).await?,
        ))
    }

    async fn project(&self, ctx: &Context<'_>, slug: String) -> Fallible<Project> {
        let visit = Visit::of(ctx);
        let project = visit.load(visit.accounts().org_project(&self.0, &slug)).await?;
        Ok(Some(Project::alone(&self.0, project)))
    }

    /// Oldest first. For admins.
    async fn invitations(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<CountedPage<Invitation>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let open = visit.load(visit.accounts().invitations(&self.0)).await?;
        Ok(Some(paging.cut(open, |it| by_age(it.created_at, it.id)).into_page(Invitation::from)))
    }

    /// Everyone's tokens that reach it, oldest first. For admins.
    async fn tokens(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<CountedPage<Token>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        Ok(Some(Token::page(&paging, visit.load(visit.accounts().org_tokens(&self.0)).await?)))
    }

    /// Everyone's connected apps that reach it, oldest first. For admins.
    async fn connections(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<CountedPage<ConnectedApp>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let apps = visit.load(visit.grants().org_connections(&self.0)).await?;
        Ok(Some(ConnectedApp::page(&paging, apps)))
    }

    /// Oldest first. For admins.
    async fn webhooks(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<CountedPage<Webhook>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let webhooks = visit.load(visit.webhooks().all(&self.0)).await?;
        Ok(Some(Webhook::page(&self.0, &paging, webhooks)))
    }

    /// Oldest first. For admins.
    async fn forges(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<CountedPage<Forge>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let all = visit.load(visit.forges.all(&self.0)).await?;
        let cut = paging.cut(all, |it| by_age(it.created_at, it.id));
        Ok(Some(cut.into_page(|forge| Forge::new(visit, &self.0, forge))))
    }

    /// Those that are mapped to projects, by name. For admins.
    async fn repositories(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<CountedPage<Repository>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let all = visit.load(visit.forges.repositories(&self.0)).await?;
        Ok(Some(paging.cut(all, |it| format!("{} {}", it.name, it.id)).into_page(Repository::from)))
    }

    /// What a member has made, which their removal or demotion closes. Oldest first. For admins.
    async fn made_by(
        &self,
        ctx: &Context<'_>,
        member: ID,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<CountedPage<Made>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let made = visit.accounts().made_by(&self.0, number(&member, "member")?);
        Ok(Some(Made::page(&paging, &visit.load(made).await?)))
    }

    /// What a token has made here, which revoking it closes. Oldest first. For admins.
    async fn made_with(
        &self,
        ctx: &Context<'_>,
        token: ID,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<CountedPage<Made>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let made = visit.accounts().made_in_org_with(&self.0, number(&token, "token")?);
        Ok(Some(Made::page(&paging, &visit.load(made).await?)))
    }

    /// What removing a member would do. It changes nothing. For admins.
    async fn offboarding(&self, ctx: &Context<'_>, member: ID) -> Fallible<Offboarding> {
        let visit = Visit::of(ctx);
        let preview = visit.accounts().offboarding(&self.0, number(&member, "member")?);
        Ok(Some(visit.load(Box::pin(preview)).await?.into()))
    }

    /// How each person signs in, in the order that they joined. For admins.
    async fn sign_ins(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<CountedPage<MemberSignIn>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let all = visit.load(Box::pin(visit.accounts().member_sign_ins(&self.0))).await?;
        Ok(Some(
            paging
                .cut(all, |it| by_age(it.member.joined_at, it.member.id.0))
                .into_page(MemberSignIn::from),
        ))
    }

    /// Its own single sign-on. For admins.
    async fn sso(&self, ctx: &Context<'_>) -> Fallible<Sso> {
        let visit = Visit::of(ctx);
        Ok(Some(visit.load(Box::pin(visit.sign_in.sso_settings(&self.0))).await?.into()))
    }

    /// Of all its projects, with those that were deleted. For admins.
    async fn figures(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The first day. Left out, the span is 30 days long.")] from: Option<Date>,
        #[graphql(desc = "The last day. Left out, it is today.")] to: Option<Date>,
    ) -> Fallible<Figures> {
        let (visit, span) =
            (Visit::of(ctx), Span { from: from.map(|it| it.0), to: to.map(|it| it.0) });
        Ok(Some(Figures(visit.load(Box::pin(visit.work.org_figures(&self.0, span))).await?)))
    }

    /// Newest first. For admins.
    async fn audit_log(
        &self,
        ctx: &Context<'_>,
        filter: Option<AuditLogFilter>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<Page<AuditEntry>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let AuditLogFilter { action, actor_id, since, until } = filter.unwrap_or_default();
        let person = actor_id.map(|id| number(&id, "member")).transpose()?;
        let filter =
            AuditFilter { action, person, since, until, before: paging.after()?, after: None };
        let entries =
            visit.load(visit.accounts().audit_log(&self.0, &filter, paging.size + 1)).await?;
        Ok(Some(
            paging.page(entries.into_iter().map(|entry| (entry.seq.to_string(), entry.into()))),
        ))
    }

    /// Calls by day, project and agent, newest first. For admins.
    async fn usage(
        &self,
        ctx: &Context<'_>,
        #[graphql(default = 30, desc = "How many days back, today included.")] days: i32,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<CountedPage<Usage>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let usage = visit.load(visit.accounts().usage(&self.0, days)).await?;
        let newest_first = |row: &manage::Usage| {
            format!(
                "{:x} {} {} {}",
                i32::MAX - row.day.num_days_from_ce(),
                row.project,
                row.agent,
                row.project_deleted
            )
        };
        Ok(Some(paging.cut(usage, newest_first).into_page(Usage::from)))
    }
}

#[derive(Default, InputObject)]
struct AuditLogFilter {
    /// A whole action, such as `token.create`, or its noun alone.
    action: Option<String>,
    actor_id: Option<ID>,
    since: Option<Time>,
    until: Option<Time>,
}

#[derive(SimpleObject)]
pub(crate) struct Limits {
    projects: i32,
    members: i32,
    /// For all its projects together. 0 is no limit.
    calls_per_minute: i32,
}

impl From<manage::Limits> for Limits {
    fn from(manage::Limits { projects, members, calls_per_minute }: manage::Limits) -> Self {
        Self { projects, members, calls_per_minute }
    }
}

/// All that the operator sees of an organisation without being in it.
#[derive(SimpleObject)]
pub(crate) struct OrganizationOverview {
    id: ID,
    slug: String,
    name: String,
    created_at: Time,
    suspended: bool,
    limits: Limits,
}

impl From<manage::Org> for OrganizationOverview {
    fn from(org: manage::Org) -> Self {
        Self {
            id: org.id.into(),
            slug: org.slug,
            name: org.name,
            created_at: org.created_at,
            suspended: org.suspended_at.is_some(),
            limits: org.limits.into(),
        }
    }
}
