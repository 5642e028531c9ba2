//! The board inside a chat, as an MCP App.
//!
//! The host shows one fixed document. That asks for its drawing, and sends a tap, as a call of `list` or
//! `answer` with one more argument, which no schema names. So no model pays for the card, or sees a
//! tool for it. Such a call has no session: it renews no lease, and uses up no news.

mod draw;

use std::sync::LazyLock;

use accounts::Access;
use drawing::assets::{BASE_STYLES, ICONS, ITEM_STYLES, with_own_icons};
use lists::{Actor, Change, Concern, Filter, Key, Outcome, Page, Query, Refusal, Resting, Shown};
use maud::{DOCTYPE, PreEscaped, html};
use serde_json::{Map, Value, json};
use tools::{Reply, Request, Tool};
use work::Fault;

use self::draw::Drawing;
use crate::dispatch::{Stop, Visit};

pub const EXTENSION: &str = "io.modelcontextprotocol/ui";
pub const ARGUMENT: &str = "card";
/// Hosts may keep a document for as long as they like, so a new one needs a new address.
const URI: &str = "ui://crewlist/1";
/// How many items of each group are drawn, and how many of the list.
const FEW: usize = 3;
const LISTED: usize = 8;

static DOCUMENT: LazyLock<String> = LazyLock::new(|| {
    let styles = [BASE_STYLES, ITEM_STYLES, include_str!("../../assets/card.css")].concat();
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Crewlist" }
                style { (PreEscaped(styles)) }
            }
            body {
                .unseen aria-hidden="true" { (PreEscaped(ICONS)) }
                main #card .stack { p.faint { "Crewlist" } }
                p #said .small role="status" {}
                script type="module" { (PreEscaped(include_str!("../../assets/card.js"))) }
            }
        }
    };
    document.into_string()
});

/// Gives a tool's definition the card, if it is one that has it.
pub fn offer(definition: &mut Value) {
    if definition["name"] == "list" || definition["name"] == "projects" {
        definition["_meta"] = json!({ "ui": { "resourceUri": URI } });
    }
}

pub fn resource(uri: &str) -> Option<Value> {
    (uri == URI).then(|| {
        json!({
            "uri": URI, "mimeType": "text/html;profile=mcp-app", "text": *DOCUMENT,
            "_meta": { "ui": { "prefersBorder": true } },
        })
    })
}

impl Visit {
    pub async fn call_from_card(
        &self,
        tool: &Tool,
        mut arguments: Map<String, Value>,
    ) -> Result<Reply, Stop> {
        let shown = arguments.remove(ARGUMENT).and_then(|it| it.as_str()?.parse::<Shown>().ok());
        let named = arguments.remove("project");
        let projects = match (&self.access, named.as_ref().and_then(Value::as_str)) {
            (Some(access), _) => vec![access.clone()],
            (None, Some(name)) => self.work.accounts().find_projects(&self.caller, name).await?,
            (None, None) => self.work.accounts().projects(&self.caller).await?,
        };
        projects.first().map(|access| self.work.accounts().pace_org(access)).transpose()?;
        let request = tool.read(self.address(), &arguments).request;
        let done = match (tool.name, request, &projects[..]) {
            (_, _, []) => {
                Err(Refusal::invalid("You have no such project. Call projects for yours."))
            }
            ("list", request, _) => Ok(self.draw(&projects, request.ok()).await?),
            ("answer", Ok(Request::Command(lists::Command::Write(change))), [access]) => {
                match (*change, shown) {
                    (Change::Answer { key, answer, .. }, Some(shown)) => {
                        self.tap(access, key.key, answer, shown).await?
                    }
                    _ => Err(not_yours()),
                }
            }
            _ => Err(not_yours()),
        };
        Ok(done.map_or_else(|refusal| Reply::refusal(&refusal), Reply::answer))
    }

    /// Nothing proves that a person tapped, so the answer is the card's.
    async fn tap(
        &self,
        access: &Access,
        key: Key,
        answer: String,
        shown: Shown,
    ) -> Result<Result<String, Refusal>, Fault> {
        let app = lists::text::excerpt(&self.sender.agent);
        let actor = Actor::Card { person: self.caller.person.clone(), app };
        let change = Change::Answer { key: key.into(), answer, resting: Resting::Reopen };
        Ok(match self.work.act_on_tap(actor, access, change, (key, shown)).await? {
            Ok(_) => Ok(format!("{key} is answered.")),
            Err(Refusal::Stale { .. }) => Err(Refusal::Invalid(format!(
                "{key} was answered or changed meanwhile. This tap changed nothing."
            ))),
            Err(refusal) => Err(refusal),
        })
    }

    /// `request` is what the model asked of `list`.
    async fn draw(&self, projects: &[Access], request: Option<Request>) -> Result<String, Fault> {
        let now = self.caller.now();
        let today = self.work.today(projects, now.today(), FEW).await?;
        let mut proofs = Vec::new();
        let finished =
            today.groups.iter().filter(|it| matches!(it.kind, Concern::Failed | Concern::ToReview));
        for (project, item) in finished.flat_map(|group| &group.items) {
            let Some(access) = projects.iter().find(|access| access.project().id == *project)
            else {
                continue;
            };
            proofs.extend(
                self.work
                    .proofs(access, std::slice::from_ref(item))
                    .await?
                    .pop()
                    .map(|it| ((*project, item.id), it)),
            );
        }
        let filter = match request {
            Some(Request::Command(lists::Command::Read(Query::Items { filter, .. }))) => filter,
            Some(Request::Digest { since }) => Filter { since: Some(since), ..Filter::default() },
            _ => Filter::default(),
        };
        let listings = match projects {
            [only] => {
                let page = Page { from: None, limit: LISTED };
                match self.work.act(only, Query::Items { filter: filter.clone(), page }).await? {
                    Ok(Outcome::Items(listing)) => vec![(only.clone(), listing)],
                    _ => Vec::new(),
                }
            }
            _ if filter == Filter::default() => Vec::new(),
            _ => self.work.across(projects, &filter, FEW).await?.unwrap_or_default().found,
        };
        let drawing = Drawing {
            server: self.work.accounts().public_url(),
            projects,
            day: now.today(),
            today,
            proofs: proofs.into_iter().collect(),
            listings,
            is_filtered: filter != Filter::default(),
        };
        Ok(with_own_icons(&drawing.card().into_string()))
    }
}

fn not_yours() -> Refusal {
    Refusal::invalid("card is for Crewlist's own card in a chat. Leave it out.")
}
