//! Outcomes as HTTP responses, in a form that can be stored for a retry.

use accounts::{Fault, Project};
use axum::{
    http::{
        StatusCode,
        header::{CONTENT_TYPE, ETAG, LOCATION},
    },
    response::{IntoResponse, Response},
};
use lists::{Did, How, Item, List, Outcome};
use serde::{Deserialize, Serialize};

use crate::{
    Problem,
    json::{self, all},
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Json { body: String, created: bool, etag: Option<String>, location: Option<String> },
    NoContent,
    Refused(Problem),
}

impl Reply {
    pub fn of(outcome: &Outcome, project: &Project, lists: &[List]) -> Self {
        match outcome {
            Outcome::Items(listing) => Self::json(&json::ItemPage::from(listing), false),
            Outcome::Item(detail) => {
                Self::json(&json::ItemDetail::from(&**detail), false).about(&detail.item, project)
            }
            Outcome::Changed(changed) => {
                let created = matches!(changed.did, Did::Add { .. });
                let reply = Self::json(&json::ChangedItem::new(changed, lists), created);
                reply.about(&changed.item, project)
            }
            Outcome::BulkChanged(bulk) => Self::json(&json::ChangedItems::new(bulk), false),
            Outcome::History(history) => Self::json(&json::History::from(history), false),
            Outcome::Imported(imported) => Self::json(&json::imported(imported), false),
            Outcome::Lists(lists) => Self::json(&json::Lists { lists: all(lists) }, false),
            Outcome::Views(views) => {
                let views = views.iter().map(|view| json::View::new(view, lists)).collect();
                Self::json(&json::Views { views }, false)
            }
            Outcome::Sent { to, ended, .. } => {
                Self::json(&json::Sent { to: all(to), ended: *ended, person: None }, false)
            }
            Outcome::SentToPerson(person) => {
                let person = Some(person.name.clone());
                Self::json(&json::Sent { to: Vec::new(), ended: false, person }, false)
            }
            Outcome::ListChanged { list, how } => Self::arranged(&json::List::from(list), how),
            Outcome::ViewChanged { view, how } => {
                Self::arranged(&json::View::new(view, lists), how)
            }
            Outcome::SectionChanged { list, name, is_parked, how } => {
                let (list, name) = (list.name.clone(), name.clone());
                Self::arranged(&json::Section { list, name, parked: *is_parked }, how)
            }
            _ => Self::NoContent,
        }
    }

    pub fn json(body: &impl Serialize, created: bool) -> Self {
        match serde_json::to_string(body) {
            Ok(body) => Self::Json { body, created, etag: None, location: None },
            Err(error) => Self::Refused(Fault::internal(error).into()),
        }
    }

    fn arranged(body: &impl Serialize, how: &How) -> Self {
        if *how == How::Removed { Self::NoContent } else { Self::json(body, *how == How::Added) }
    }

    fn about(mut self, item: &Item, project: &Project) -> Self {
        if let Self::Json { created, etag, location, .. } = &mut self {
            *etag = Some(format!("\"{}\"", item.revision.current));
            *location = created
                .then(|| addresses::project_api(project.path(), &format!("/items/{}", item.key())));
        }
        self
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        match self {
            Self::Json { body, created, etag, location } => {
                let status = if created { StatusCode::CREATED } else { StatusCode::OK };
                let etag = etag.map(|etag| [(ETAG, etag)]);
                let location = location.map(|location| [(LOCATION, location)]);
                (status, [(CONTENT_TYPE, "application/json")], etag, location, body).into_response()
            }
            Self::NoContent => StatusCode::NO_CONTENT.into_response(),
            Self::Refused(problem) => problem.into_response(),
        }
    }
}
