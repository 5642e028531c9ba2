//! What an archived project shows in place of a page of things to decide.

use accounts::OrgRole;
use lists::Letter;
use maud::html;

use super::Page;
use crate::{
    look::{self, Sheet},
    web::Drawn,
};

pub async fn show(page: &Page, title: &str) -> Drawn {
    let project = page.access.project();
    let next = html! {
        a.button href=(page.list_url(Letter::BACKLOG)) { "Read its lists" }
        @if page.access.org_role() >= OrgRole::Admin {
            a.button href={ "/o/" (project.org_slug) "/projects/" (project.slug) } {
                "Project settings"
            }
        }
    };
    let text = "Nothing here waits for you. Its open questions and work to review return when an \
                admin brings it back.";
    let content = look::empty("folder", "This project is archived", text, next);
    page.draw(Sheet::column(title, content)).await
}
