//! The mutations. `org` and `project` are slugs. One that fails is null, and has changed nothing.

mod credentials;
mod forges;
mod members;
mod organizations;
mod projects;
mod sign_in;
mod webhooks;

#[derive(Default, async_graphql::MergedObject)]
pub(crate) struct Mutation(
    organizations::Organizations,
    members::Members,
    projects::Projects,
    credentials::Credentials,
    webhooks::Webhooks,
    forges::Forges,
    sign_in::SignIn,
);
