//! Allowing a program on a machine with no browser, by the code that it shows.

use axum::response::IntoResponse;
use grants::DeviceRequest;
use maud::html;

use super::{
    Answered,
    consent::{approval, consent},
};
use crate::{
    look::{self, Entry, Field, Tone},
    web::{PageError, Params, Sent, SignedIn},
};

pub async fn show(visit: SignedIn) -> Answered {
    let Some(typed) = visit.here.get("user_code") else { return ask_for_code(&visit, None) };
    match visit.grants().read_device(&visit.caller, typed).await {
        Ok(request) => page(&visit, &request, None).await,
        Err(error) => ask_for_code(&visit, Some(error.into())),
    }
}

pub async fn decide(visit: SignedIn, sent: Sent) -> Answered {
    let caller = &visit.caller;
    let request = visit.grants().read_device(caller, visit.here.text("user_code")).await?;
    let (title, text) = match approval(&sent) {
        None => {
            visit.grants().deny_device(&request).await?;
            ("Not connected", "The device got no access. You can close this page.")
        }
        Some(approval) => match visit.grants().approve_device(caller, &request, &approval).await {
            Ok(()) => {
                ("Connected", "The device goes on by itself in a moment. You can close this page.")
            }
            Err(error) => return page(&visit, &request, Some((&sent, error.into()))).await,
        },
    };
    let home = html! { a.link href="/" { "Go to Home" } };
    Ok(Entry::new(title).footer(home).draw(html! { p { (text) } }).into_response())
}

async fn page(
    visit: &SignedIn,
    request: &DeviceRequest,
    refused: Option<(&Params, PageError)>,
) -> Answered {
    let caution = html! {
        "Access goes to the device that shows " b { (request.user_code) } ". "
        "If someone sent you this link or code, cancel."
    };
    let address = format!("/device?user_code={}", request.user_code);
    consent(visit, &request.ask, &address, look::notice(Tone::Warn, caution), refused).await
}

fn ask_for_code(visit: &SignedIn, error: Option<PageError>) -> Answered {
    let code = Field::new("entry", "user_code", "Code")
        .placeholder("BCDF-GHJK")
        .value(visit.here.text("user_code"))
        .problem(error.as_ref().map(PageError::message));
    let form = html! { form.stack action="/device" { (code) button.button.primary { "Go on" } } };
    let page = Entry::new("Connect a device").lead("Type the code that it shows.").draw(form);
    Ok((error.map(|error| error.status()).unwrap_or_default(), page).into_response())
}
