//! A project, and the loader that keeps a page of them to a fixed number of queries.

use std::{collections::HashMap, sync::Arc};

use accounts::{
    Access,
    manage::{self, OrgAccess, OrgProject},
};
use async_graphql::{ComplexObject, Context, ID, SimpleObject};
use lists::{Filter, Key, Outcome, ProjectId, Query, Time, run::State};
use tokio::sync::OnceCell;
use work::{ProjectStats, RunFilter};

use work::Span;

use super::{
    Claim, Counts, Date, Figures, Item, ItemStatus, ProjectMember, ProjectRules, Reacher, Run,
    RunState, RunUsage, Runner, Session,
};
use crate::{
    error::{Error, Fallible, Result},
    paging::{CountedPage, Page, Paging, by_age},
    visit::Visit,
};

#[derive(SimpleObject)]
#[graphql(complex)]
pub(crate) struct Project {
    id: ID,
    slug: String,
    name: String,
    /// An archived project can be read, but not changed.
    archived: bool,
    created_at: Time,
    #[graphql(skip)]
    number: ProjectId,
    #[graphql(skip)]
    loader: Arc<Loader>,
}

/// Shared by a page of projects: the first to be asked for something loads it for all.
struct Loader {
    org: OrgAccess,
    projects: Vec<ProjectId>,
    members: OnceCell<Result<Vec<manage::ProjectMember>>>,
    accesses: OnceCell<Result<Vec<Access>>>,
    all_stats: OnceCell<Result<HashMap<ProjectId, ProjectStats>>>,
}

impl Loader {
    fn new(org: &OrgAccess, projects: &[OrgProject]) -> Arc<Self> {
        let (members, accesses, all_stats) = Default::default();
        let projects = projects.iter().map(|project| project.id).collect();
        Arc::new(Self { org: org.clone(), projects, members, accesses, all_stats })
    }

    async fn members(&self, visit: &Visit) -> Result<&Vec<manage::ProjectMember>> {
        let load = || visit.load(visit.accounts().project_members(&self.org, &self.projects));
        self.members.get_or_init(load).await.as_ref().map_err(Error::clone)
    }

    async fn accesses(&self, visit: &Visit) -> Result<&Vec<Access>> {
        let load = async {
            let mut all = visit.load(visit.accounts().projects(&visit.caller)).await?;
            all.retain(|access| self.projects.contains(&access.project().id));
            Ok(all)
        };
        self.accesses.get_or_init(|| load).await.as_ref().map_err(Error::clone)
    }

    async fn all_stats(&self, visit: &Visit) -> Result<&HashMap<ProjectId, ProjectStats>> {
        let load = async { visit.load(visit.work.stats(self.accesses(visit).await?)).await };
        self.all_stats.get_or_init(|| load).await.as_ref().map_err(Error::clone)
    }
}

impl Project {
    pub fn page(org: &OrgAccess, paging: &Paging, all: Vec<OrgProject>) -> CountedPage<Self> {
        let cut = paging.cut(all, |project| project.slug.clone());
        let loader = Loader::new(org, &cut.entries);
        cut.into_page(|project| Self::new(project, loader.clone()))
    }

    pub fn alone(org: &OrgAccess, project: OrgProject) -> Self {
        let loader = Loader::new(org, std::slice::from_ref(&project));
        Self::new(project, loader)
    }

    fn new(project: OrgProject, loader: Arc<Loader>) -> Self {
        let OrgProject { id, slug, name, archived_at, created_at } = project;
        let archived = archived_at.is_some();
        Self { id: id.into(), slug, name, archived, created_at, number: id, loader }
    }

    /// A suspended org's projects are listed, but what is in them is out of reach.
    fn out_of_reach(&self) -> Error {
        Error::not_found("project", &self.slug)
    }

    /// For a read of this project alone, which counts against its org's rate.
    async fn access(&self, visit: &Visit) -> Result<&Access> {
        let mut accesses = Box::pin(self.loader.accesses(visit)).await?.iter();
        let access = accesses.find(|access| access.project().id == self.number);
        let access = access.ok_or_else(|| self.out_of_reach())?;
        visit.accounts().pace_org(access)?;
        Ok(access)
    }

    async fn stats(&self, ctx: &Context<'_>) -> Result<&ProjectStats> {
        let all_stats = Box::pin(self.loader.all_stats(Visit::of(ctx))).await?;
        all_stats.get(&self.number).ok_or_else(|| self.out_of_reach())
    }
}

// The loads are boxed, since all of these resolvers share one stack frame.
#[ComplexObject]
impl Project {
    /// Who has been put on it. The organisation's admins reach it without that.
    async fn members(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<CountedPage<ProjectMember>> {
        let paging = Paging::new(first, after)?;
        let all = self.loader.members(Visit::of(ctx)).await?;
        let own = all.iter().filter(|on| on.project == self.number).collect();
        let cut = paging.cut(own, |on| by_age(on.member.joined_at, on.member.id.0));
        Ok(cut.into_page(ProjectMember::from))
    }

    /// Who and what reaches it, and why. By kind. For admins.
    async fn reached_by(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<CountedPage<Reacher>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        self.access(visit).await?;
        let all =
            visit.load(Box::pin(visit.accounts().reachers(&self.loader.org, &self.slug))).await?;
        Ok(Some(Reacher::page(&paging, all)))
    }

    /// Each project that this is asked of costs a read of its own.
    async fn figures(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The first day. Left out, the span is 30 days long.")] from: Option<Date>,
        #[graphql(desc = "The last day. Left out, it is today.")] to: Option<Date>,
    ) -> Fallible<Figures> {
        let (visit, span) =
            (Visit::of(ctx), Span { from: from.map(|it| it.0), to: to.map(|it| it.0) });
        let access = self.access(visit).await?;
        Ok(Some(Figures(visit.load(Box::pin(visit.work.figures(access, span))).await?)))
    }

    async fn counts(&self, ctx: &Context<'_>) -> Fallible<Counts> {
        Ok(Some(self.stats(ctx).await?.into()))
    }

    /// Each project that this is asked of costs a read of its own.
    async fn rules(&self, ctx: &Context<'_>) -> Fallible<ProjectRules> {
        let visit = Visit::of(ctx);
        let access = self.access(visit).await?;
        Ok(Some(visit.load(Box::pin(visit.work.policy(access))).await?.into()))
    }

    /// Newest first.
    async fn runs(
        &self,
        ctx: &Context<'_>,
        state: Option<RunState>,
        #[graphql(desc = "A task's key.")] task: Option<String>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<Page<Run>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let access = self.access(visit).await?;
        let states = state.map_or([State::LIVE, State::ENDED].concat(), |it| vec![it.into()]);
        let task = task.map(|key| key.parse::<Key>().map_err(|_| Error::not_found("item", &key)));
        let (task, limit) = (task.transpose()?.map(|key| key.id), usize::from(paging.size) + 1);
        let filter = RunFilter { states: &states, task, before: paging.after()?, limit };
        let runs = visit.load(Box::pin(visit.work.runs(access, filter))).await?;
        Ok(Some(paging.page(runs.into_iter().map(|it| (it.run.id.to_string(), it.into())))))
    }

    /// Those that are present, or that a run waits for.
    async fn runners(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<CountedPage<Runner>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let runners = visit.load(Box::pin(visit.work.runners(self.access(visit).await?))).await?;
        Ok(Some(paging.cut(runners, |runner| runner.id.to_string()).into_page(Runner::from)))
    }

    /// What its runs have used.
    async fn run_usage(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only in this month, such as `2027-01`, in UTC.")] month: Option<String>,
    ) -> Fallible<RunUsage> {
        let visit = Visit::of(ctx);
        let access = self.access(visit).await?;
        let unreadable = |_| Error::invalid("`month` must be like 2027-01.");
        let first_day =
            month.map(|it| format!("{it}-01").parse().map_err(unreadable)).transpose()?;
        let months = visit.load(Box::pin(visit.work.usage_by_month(access))).await?.into_iter();
        let asked = months.filter(|&(day, _)| first_day.is_none_or(|first| day == first));
        Ok(Some(asked.map(|(_, usage)| usage).sum::<lists::run::Usage>().into()))
    }

    /// The live sessions, by id.
    async fn sessions(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<CountedPage<Session>> {
        let (paging, crew) = (Paging::new(first, after)?, &self.stats(ctx).await?.crew);
        let cut = paging.cut(crew.iter().collect(), |mate| mate.agent.session.to_string());
        Ok(Some(cut.into_page(Session::from)))
    }

    /// Oldest first.
    async fn claims(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<CountedPage<Claim>> {
        let (paging, claimed) = (Paging::new(first, after)?, &self.stats(ctx).await?.claimed);
        let claims = claimed.iter().filter_map(Claim::on).collect();
        Ok(Some(paging.cut(claims, Claim::cursor).into_page(|claim| claim)))
    }

    /// List by list, in order. Each project that this is asked of costs a read of its own.
    async fn items(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "A list's name or letter.")] list: Option<String>,
        #[graphql(default_with = "ItemStatus::Open")] status: ItemStatus,
        #[graphql(desc = "Words that must all be in the item.")] find: Option<String>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Fallible<Page<Item>> {
        let (visit, paging) = (Visit::of(ctx), Paging::new(first, after)?);
        let access = self.access(visit).await?;
        let filter = Filter { kind: list, status: Some(status.into()), find, ..Filter::default() };
        let page = lists::Page { from: paging.after()?, limit: paging.size.max(1).into() };
        Ok(
            match visit
                .load(Box::pin(visit.work.act(access, Query::Items { filter, page })))
                .await??
            {
                Outcome::Items(listing) => Some(paging.page(Item::all(&listing))),
                _ => None,
            },
        )
    }
}
