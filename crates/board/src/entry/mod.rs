//! The ways in: signing in and up, one-time links and invitations. They are plain forms, and work
//! without a script, but for passkeys.

pub mod consent;
pub mod device;
pub mod holds;
pub mod invitation;
pub mod login;
pub mod org_sso;
pub mod recovery;
pub mod second_step;
pub mod sign_up;
pub mod sso;

use accounts::names;
use axum::{
    http::{StatusCode, header::RETRY_AFTER},
    response::{IntoResponse, Redirect, Response},
};
use maud::{Markup, Render, html};
use sign_in::{Admission, Login};

use crate::{
    look::project_url,
    look::{self, Field, Tone},
    web::{Address, AtField, Cookie, PageError, Params, Visit, local_path},
};

pub type Answered = Result<Response, PageError>;

const MOTTO: &str = "One work list for you and your agents.";
const PASSWORD_HINT: &str = "At least 10 characters. A few words in a row work well.";

/// A form as it is first shown, or as it comes back with what was typed and what was wrong.
#[derive(Clone, Copy)]
pub struct Form<'a> {
    values: &'a Params,
    error: Option<&'a PageError>,
}

impl<'a> Form<'a> {
    /// `values` are the address's, which the form carries on.
    pub fn new(values: &'a Params) -> Self {
        Self { values, error: None }
    }

    pub fn refused(values: &'a Params, error: &'a PageError) -> Self {
        Self { values, error: Some(error) }
    }

    pub fn field(self, name: &'a str, label: &'a str) -> Field<'a> {
        let error = self.error.filter(|error| error.field() == Some(name));
        let value = if matches!(name, "password" | "factor") { "" } else { self.values.text(name) };
        Field::new("entry", name, label).value(value).problem(error.map(PageError::message))
    }

    fn email(self) -> Field<'a> {
        self.field("email", "E-mail address").kind("email", "username")
    }

    fn new_password(self, label: &'a str) -> Field<'a> {
        self.field("password", label).kind("password", "new-password").hint(PASSWORD_HINT)
    }

    pub fn draw(self, action: &str, fields: impl Render, button: &str) -> Markup {
        self.draw_with(action, fields, html! { button.button.primary { (button) } })
    }

    fn draw_with(self, action: &str, fields: impl Render, buttons: Markup) -> Markup {
        let carried = ["code", "next", "again"].map(|name| (name, self.values.text(name)));
        let carried: Vec<_> = carried.into_iter().filter(|(_, value)| !value.is_empty()).collect();
        html! {
            form.stack method="post" action=(action) {
                @if let Some(error) = self.error.filter(|error| error.field().is_none()) {
                    div role="alert" { (look::notice(Tone::Bad, error.message())) }
                }
                (look::hidden(&carried))
                (fields)
                (buttons)
            }
        }
    }

    /// The address of another way in, which leads on to where this one would.
    fn instead(self, path: &str) -> Address {
        Address::new(path, "").with("next", self.values.text("next"))
    }

    /// The page that holds this form, with the status of its trouble.
    pub fn answer(self, page: Markup) -> Answered {
        let status = self.error.map_or(StatusCode::OK, PageError::status);
        let wait = self.error.and_then(PageError::retry_after);
        Ok((status, wait.map(|seconds| [(RETRY_AFTER, seconds.to_string())]), page).into_response())
    }
}

/// [`enter`], or first to the page that asks for the second factor.
pub async fn admit(visit: &Visit, admission: Admission, next: &str) -> Answered {
    match admission {
        Admission::In(login) => enter(visit, login, next).await,
        Admission::SecondStep(step) => {
            let page = Address::new("/login/second-step", "").with("next", local_path(next));
            Ok((Cookie::second_step(visit.accounts()).set(&step), Redirect::to(&page.to_string()))
                .into_response())
        }
    }
}

/// Sets the cookie, and goes on to `next`; without one, to where the browser was going when it was
/// asked to sign in, or else to the person's only project or Home.
pub async fn enter(visit: &Visit, login: Login, next: &str) -> Answered {
    let accounts = visit.accounts();
    let before = visit.caller().await?;
    visit.sign_in().settle_in(&login, visit.browser.as_deref(), before.as_ref()).await?;
    let mut next = local_path(next).to_owned();
    if let Some(destination) = visit.destination.as_ref().filter(|_| next == "/") {
        // An invitation that has just been accepted is no place to go back to.
        if destination.expose().split('?').next() != Some(&visit.here.path) {
            next = local_path(destination.expose()).to_owned();
        }
    }
    if next == "/"
        && let Some((caller, _)) =
            accounts.authenticate_login(login.cookie.expose(), None, None).await?
        && caller.holds.is_empty()
        && let [only] = accounts.projects(&caller).await?.as_slice()
    {
        next = project_url(only.project(), "");
    }
    let arrived = visit.destination.as_ref().map(|_| Cookie::destination(accounts).end());
    Ok((Cookie::login(accounts).set(&login.cookie), arrived, Redirect::to(&next)).into_response())
}

/// Once the other fields have been checked, what is still invalid is the password.
pub fn about_password(error: accounts::Error) -> PageError {
    match error {
        accounts::Error::Refused(accounts::Refusal::Invalid(_)) => {
            PageError::from(error).at("password")
        }
        _ => error.into(),
    }
}

fn new_account(sent: &Params) -> Result<sign_in::NewAccount<'_>, PageError> {
    let [name, email, password] = ["name", "email", "password"].map(|name| sent.text(name));
    names::name(name, "Your name").at("name")?;
    names::email(email).at("email")?;
    Ok(sign_in::NewAccount { name, email, password })
}

/// The fields of a new account. An address that a link has fixed is shown, and can't be changed.
fn account_fields(form: Form, email: Option<&str>) -> Markup {
    html! {
        (form.field("name", "Your name").kind("text", "name"))
        @match email {
            Some(email) => (form.email().value(email).fixed()),
            None => (form.email()),
        }
        (form.new_password("Password"))
    }
}

fn to_sign_in() -> Markup {
    html! { a.link href="/login" { "Back to sign in" } }
}

fn check_your_mail(text: &str) -> Answered {
    let page =
        look::Entry::new("Check your mail").footer(to_sign_in()).draw(html! { p { (text) } });
    Ok(page.into_response())
}
