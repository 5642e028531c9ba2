//! The import form, as it was posted.

use axum::{
    extract::{FromRequest, Multipart, Request, multipart::MultipartError},
    http::StatusCode,
};
use lists::{ImportOptions, Letter};
use work::{Unreceived, Uploads, Work};

use crate::web::PageError;

#[derive(Default)]
pub struct Form {
    pub text: String,
    pub format: String,
    pub kind: String,
    pub source: String,
    /// Only the button under a preview sends this.
    confirm: String,
}

impl Form {
    /// Takes in the fields, and gives the files.
    pub async fn read(
        &mut self,
        work: &Work,
        org: lists::OrgId,
        request: Request,
    ) -> Result<Uploads, PageError> {
        let mut uploads = work.uploads(org, request.extensions().get());
        let mut parts = Multipart::from_request(request, &()).await.map_err(|_| incomplete())?;
        while let Some(part) = parts.next_field().await.map_err(broken)? {
            let field = match part.name().unwrap_or_default() {
                "text" => &mut self.text,
                "format" => &mut self.format,
                "kind" => &mut self.kind,
                "source" => &mut self.source,
                "confirm" => &mut self.confirm,
                _ => {
                    // An empty input sends a nameless file, and a folder its hidden ones.
                    let path = part.file_name().unwrap_or_default().to_owned();
                    if !path.is_empty() && !path.contains("/.") && !path.contains("/~$") {
                        uploads.receive(path, part).await.map_err(unreceived)?;
                    }
                    continue;
                }
            };
            *field = part.text().await.map_err(broken)?;
        }
        Ok(uploads)
    }

    /// The list that is chosen under "Into".
    pub fn list(&self) -> Letter {
        self.kind.parse().unwrap_or(Letter::BACKLOG)
    }

    pub fn options(&self) -> ImportOptions {
        let filled = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        ImportOptions {
            source: filled(&self.source),
            kind: filled(&self.kind),
            section: None,
            dry_run: self.confirm.is_empty(),
        }
    }
}

fn incomplete() -> PageError {
    PageError::new(StatusCode::BAD_REQUEST, "The form did not arrive whole. Send it again.")
}

fn broken(error: MultipartError) -> PageError {
    if error.status() == StatusCode::PAYLOAD_TOO_LARGE {
        unreceived(Unreceived::TooLarge)
    } else {
        incomplete()
    }
}

fn unreceived(why: Unreceived<MultipartError>) -> PageError {
    match why {
        Unreceived::Broken(error) => broken(error),
        Unreceived::TooLarge => {
            PageError::new(StatusCode::PAYLOAD_TOO_LARGE, Unreceived::<()>::TOO_LARGE)
        }
        Unreceived::Busy => PageError::new(StatusCode::SERVICE_UNAVAILABLE, Unreceived::<()>::BUSY),
        Unreceived::Fault(fault) => fault.into(),
    }
}
