//! Every route of the board, with who may use it.

use axum::{
    handler::Handler,
    http::Method,
    routing::{self, MethodRouter},
};
use work::Work;

use crate::{
    agenda, assets, calendar,
    entry::{consent, device, invitation, login, recovery, sign_up, sso},
    home,
    project::{
        absence, activity, agents, answer,
        changes::{arrange, bulk, edit, notes, state, undo},
        connect, forge, list, live, messages, needs_you, picker, plan, review, rules, runs, search,
        selection, transfer, views,
    },
    settings::{
        account, connections, forges, github_app, members, notices, org, projects, push, records,
        tokens, webhooks, zone,
    },
};

/// The least that a caller must be. Only a login counts: no bearer credential opens the board.
///
/// A handler's extractor checks it before anything is read, and its operation checks again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Who {
    Anyone,
    SignedIn,
    ProjectViewer,
    ProjectEditor,
    OrgMember,
    OrgAdmin,
    OrgOwner,
}

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    pub who: Who,
    pub(crate) handler: MethodRouter<Work>,
}

fn get<T: 'static>(path: &'static str, who: Who, handler: impl Handler<T, Work>) -> Route {
    Route { method: Method::GET, path, who, handler: routing::get(handler) }
}

fn post<T: 'static>(path: &'static str, who: Who, handler: impl Handler<T, Work>) -> Route {
    Route { method: Method::POST, path, who, handler: routing::post(handler) }
}

/// For what the board's script tells by itself, with no form.
fn put<T: 'static>(path: &'static str, who: Who, handler: impl Handler<T, Work>) -> Route {
    Route { method: Method::PUT, path, who, handler: routing::put(handler) }
}

#[rustfmt::skip]
pub fn routes() -> Vec<Route> {
    use Who::*;
    vec![
        get("/assets/{version}/{name}", Anyone, assets::serve),
        get("/service-worker.js", Anyone, assets::service_worker),

        get("/login", Anyone, login::show),
        post("/login", Anyone, login::send),
        post("/logout", Anyone, login::sign_out),
        get("/welcome", Anyone, login::show_link),
        post("/welcome", Anyone, login::spend_link),
        get("/sign-up", Anyone, sign_up::show),
        post("/sign-up", Anyone, sign_up::send),
        get("/invite", Anyone, invitation::show),
        post("/invite", Anyone, invitation::accept),
        get("/forgot", Anyone, recovery::show_forgot),
        post("/forgot", Anyone, recovery::send_forgot),
        get("/reset", Anyone, recovery::show_reset),
        post("/reset", Anyone, recovery::send_reset),
        get("/verify", SignedIn, recovery::show_verify),
        post("/verify", SignedIn, recovery::send_verify),
        get("/login/{provider}", Anyone, sso::start),
        post("/login/{provider}", SignedIn, sso::add),
        get("/login/{provider}/callback", Anyone, sso::callback),
        post("/login/{provider}/remove", SignedIn, sso::remove),
        get("/oauth/authorize", Anyone, consent::show),
        post("/oauth/authorize", SignedIn, consent::decide),
        get("/device", SignedIn, device::show),
        post("/device", SignedIn, device::decide),

        get("/", SignedIn, home::show),
        get("/today", SignedIn, agenda::today),
        get("/upcoming", SignedIn, agenda::upcoming),
        get("/search", SignedIn, search::elsewhere),
        get("/calendar.ics", Anyone, calendar::feed),
        post("/settings/calendar", SignedIn, calendar::replace),
        post("/projects", SignedIn, home::start_project),
        post("/orgs", SignedIn, org::create),

        get("/p/{org}/{project}", ProjectViewer, needs_you::show),
        get("/p/{org}/{project}/review", ProjectViewer, review::show),
        get("/p/{org}/{project}/agents", ProjectViewer, agents::show),
        get("/p/{org}/{project}/activity", ProjectViewer, activity::show),
        put("/p/{org}/{project}/visit", ProjectViewer, absence::note_visit),
        post("/p/{org}/{project}/caught-up", ProjectViewer, absence::catch_up),
        get("/p/{org}/{project}/plan", ProjectViewer, plan::show),
        get("/p/{org}/{project}/lists/{list}", ProjectViewer, list::show),
        get("/p/{org}/{project}/items/{key}", ProjectViewer, list::show_item),
        get("/p/{org}/{project}/answer/{key}", ProjectViewer, answer::show),
        post("/p/{org}/{project}/mute", ProjectViewer, notices::mute),
        get("/p/{org}/{project}/views", ProjectViewer, views::index),
        get("/p/{org}/{project}/views/{name}", ProjectViewer, views::show),
        get("/p/{org}/{project}/search", ProjectViewer, search::options),
        get("/p/{org}/{project}/picker", ProjectViewer, picker::options),
        get("/p/{org}/{project}/matching", ProjectViewer, selection::matching),
        get("/p/{org}/{project}/live", ProjectViewer, live::stream),
        get("/p/{org}/{project}/connect", ProjectViewer, connect::show),
        post("/p/{org}/{project}/connect", ProjectViewer, connect::make_token),
        get("/p/{org}/{project}/runs", ProjectViewer, runs::show),
        post("/p/{org}/{project}/runs", ProjectEditor, runs::start),
        post("/p/{org}/{project}/runs/stop", ProjectEditor, runs::stop),
        get("/p/{org}/{project}/rules", ProjectViewer, rules::show),
        post("/p/{org}/{project}/rules/instructions", ProjectEditor, rules::set_instructions),
        post("/p/{org}/{project}/rules/gate", ProjectEditor, rules::set_gate),
        get("/p/{org}/{project}/export", ProjectViewer, transfer::export),
        get("/p/{org}/{project}/import", ProjectViewer, transfer::show),
        post("/p/{org}/{project}/import", ProjectEditor, transfer::import.layer(transfer::BODY_LIMIT)),
        post("/p/{org}/{project}/undo", ProjectEditor, undo::undo),
        post("/p/{org}/{project}/lists", ProjectEditor, arrange::list),
        post("/p/{org}/{project}/sections", ProjectEditor, arrange::section),
        post("/p/{org}/{project}/views", ProjectEditor, arrange::view),
        post("/p/{org}/{project}/messages", ProjectEditor, messages::send),
        post("/p/{org}/{project}/messages/read", ProjectViewer, messages::mark_read),
        post("/p/{org}/{project}/bulk", ProjectEditor, bulk::change),
        post("/p/{org}/{project}/lines", ProjectEditor, bulk::add_lines),
        post("/p/{org}/{project}/items", ProjectEditor, state::add),
        post("/p/{org}/{project}/items/{key}/answer", ProjectEditor, state::answer),
        post("/p/{org}/{project}/items/{key}/decline", ProjectEditor, state::decline),
        post("/p/{org}/{project}/items/{key}/tick", ProjectEditor, state::tick),
        post("/p/{org}/{project}/items/{key}/reopen", ProjectEditor, state::reopen),
        post("/p/{org}/{project}/items/{key}/review", ProjectEditor, state::review),
        post("/p/{org}/{project}/items/{key}/accept", ProjectEditor, forge::accept),
        post("/p/{org}/{project}/items/{key}/delete", ProjectEditor, state::delete),
        post("/p/{org}/{project}/items/{key}/restore", ProjectEditor, state::restore),
        post("/p/{org}/{project}/items/{key}/title", ProjectEditor, edit::title),
        post("/p/{org}/{project}/items/{key}/field", ProjectEditor, edit::field),
        post("/p/{org}/{project}/items/{key}/notes", ProjectEditor, notes::post),
        post("/p/{org}/{project}/items/{key}/needs", ProjectEditor, edit::needs),
        post("/p/{org}/{project}/items/{key}/move", ProjectEditor, edit::relocate),
        post("/p/{org}/{project}/items/{key}/transfer", ProjectEditor, edit::transfer),
        post("/p/{org}/{project}/items/{key}/free", ProjectEditor, state::free),

        get("/settings", SignedIn, account::show),
        post("/settings/name", SignedIn, account::rename),
        post("/settings/password", SignedIn, account::set_password),
        post("/settings/verify", SignedIn, account::verify),
        post("/settings/time-zone", SignedIn, zone::choose),
        put("/settings/time-zone/browser", SignedIn, zone::learn),
        post("/settings/delete", SignedIn, account::delete),
        get("/settings/notices", SignedIn, notices::show),
        post("/settings/notices/ntfy", SignedIn, notices::add_ntfy),
        post("/settings/notices/slack", SignedIn, notices::link_slack),
        post("/settings/notices/mail", SignedIn, notices::add_mail),
        post("/settings/notices/kinds", SignedIn, notices::set_kinds),
        post("/settings/notices/test", SignedIn, notices::test),
        post("/settings/notices/remove", SignedIn, notices::remove),
        post("/settings/notices/quiet", SignedIn, notices::set_quiet_hours),
        put("/settings/notices/push", SignedIn, push::subscribe),
        put("/settings/notices/tap", SignedIn, push::tap),
        put("/settings/notices/touch", SignedIn, push::note_touch),
        get("/settings/tokens", SignedIn, tokens::show),
        post("/settings/tokens", SignedIn, tokens::create),
        post("/settings/tokens/revoke", SignedIn, tokens::revoke),
        get("/settings/connections", SignedIn, connections::show),
        post("/settings/connections/revoke", SignedIn, connections::revoke),

        get("/o/{org}", OrgMember, org::show),
        post("/o/{org}", OrgAdmin, org::rename),
        post("/o/{org}/notices", OrgAdmin, org::allow_titles),
        post("/o/{org}/delete", OrgOwner, org::delete),
        get("/o/{org}/members", OrgMember, members::show),
        post("/o/{org}/members/role", OrgAdmin, members::set_role),
        post("/o/{org}/members/remove", OrgAdmin, members::remove),
        post("/o/{org}/leave", OrgMember, members::leave),
        post("/o/{org}/invitations", OrgAdmin, members::invite),
        post("/o/{org}/invitations/revoke", OrgAdmin, members::withdraw),
        post("/o/{org}/service-accounts", OrgAdmin, members::add_service_account),
        get("/o/{org}/projects", OrgMember, projects::index),
        get("/o/{org}/projects/{project}", OrgAdmin, projects::show),
        post("/o/{org}/projects/{project}", OrgMember, projects::rename),
        post("/o/{org}/projects/{project}/members", OrgAdmin, projects::set_member),
        post("/o/{org}/projects/{project}/archive", OrgAdmin, projects::archive),
        post("/o/{org}/projects/{project}/delete", OrgAdmin, projects::delete),
        get("/o/{org}/access", OrgAdmin, tokens::show_of_org),
        post("/o/{org}/tokens", OrgAdmin, tokens::create_for_service),
        post("/o/{org}/tokens/revoke", OrgAdmin, tokens::revoke_in_org),
        post("/o/{org}/tokens/resume", OrgAdmin, tokens::resume),
        post("/o/{org}/connections/revoke", OrgAdmin, connections::revoke_in_org),
        get("/o/{org}/export", OrgAdmin, transfer::export_org),
        get("/o/{org}/forges", OrgAdmin, forges::show),
        post("/o/{org}/forges/gitea", OrgAdmin, forges::connect_gitea),
        post("/o/{org}/forges/github", OrgAdmin, github_app::begin),
        get("/o/{org}/forges/{forge}", OrgAdmin, github_app::show),
        get("/o/{org}/forges/{forge}/made", OrgAdmin, github_app::made),
        get("/o/{org}/forges/{forge}/installed", OrgAdmin, github_app::installed),
        post("/o/{org}/forges/update", OrgAdmin, forges::update),
        post("/o/{org}/forges/reconcile", OrgAdmin, forges::reconcile),
        post("/o/{org}/forges/disconnect", OrgAdmin, forges::disconnect),
        post("/o/{org}/forges/map", OrgAdmin, forges::map),
        post("/o/{org}/forges/unmap", OrgAdmin, forges::unmap),
        get("/o/{org}/webhooks", OrgAdmin, webhooks::show),
        post("/o/{org}/webhooks", OrgAdmin, webhooks::create),
        post("/o/{org}/webhooks/switch", OrgAdmin, webhooks::switch),
        post("/o/{org}/webhooks/delete", OrgAdmin, webhooks::delete),
        post("/o/{org}/webhooks/redeliver", OrgAdmin, webhooks::redeliver),
        get("/o/{org}/usage", OrgAdmin, records::usage),
        get("/o/{org}/audit", OrgAdmin, records::audit),
    ]
}
