//! Resetting a password, and verifying an address or a new one.

use accounts::{Refusal, manage::Keep};
use axum::response::{IntoResponse, Redirect};
use maud::html;
use sign_in::Link;

use super::{Answered, Form, about_password, check_your_mail, enter, second_step, to_sign_in};
use crate::{
    look::{self, Entry},
    made,
    web::{PageError, Sent, SignedIn, Visit},
};

pub async fn show_forgot(visit: Visit) -> Answered {
    forgot_page(&visit, Form::new(&visit.here))
}

pub async fn send_forgot(visit: Visit, sent: Sent) -> Answered {
    match visit.sign_in().request_reset(sent.text("email"), visit.address).await {
        Ok(()) => check_your_mail("If that address has an account, a link is on its way there."),
        Err(error) => {
            forgot_page(&visit, Form::refused(&sent, &PageError::from(error).at("email")))
        }
    }
}

fn forgot_page(visit: &Visit, form: Form) -> Answered {
    let card = match visit.accounts().mailer().is_on() {
        true => form.draw("/forgot", form.email(), "Send a reset link"),
        false => html! {
            p { "This server sends no mail. Its operator can make you a link with:" }
            .prose {
                (look::markdown("```\ncrewlist-server admin reset-link --email ADDRESS\n```"))
            }
        },
    };
    form.answer(Entry::new("Reset your password").footer(to_sign_in()).draw(card))
}

pub async fn show_reset(visit: Visit) -> Answered {
    reset_page(&visit, Form::new(&visit.here)).await
}

pub async fn send_reset(visit: Visit, sent: Sent) -> Answered {
    let (code, password) = (sent.text("code"), sent.text("password"));
    match visit
        .sign_in()
        .reset_password(
            code,
            password,
            if sent.has("keep_all") { Keep::All } else { made::kept(&sent) },
            second_step::answer(&sent),
            visit.address,
        )
        .await
    {
        Ok(login) => enter(&visit, login, "/").await,
        Err(error) => reset_page(&visit, Form::refused(&sent, &about_password(error))).await,
    }
}

async fn reset_page(visit: &Visit, form: Form<'_>) -> Answered {
    let reset = visit.sign_in().read_reset(form.values.text("code")).await?;
    let fields = html! {
        (form.email().value(&reset.email).fixed())
        (form.new_password("New password"))
        @if reset.has_second_factor { (second_step::code_field(form)) }
        // Who holds only the link learns nothing of what the account has.
        @if reset.has_second_factor {
            label.check {
                input type="checkbox" name="keep_all" value="yes" checked[form.values.has("keep_all")];
                "Keep my tokens, apps and other sign-ins, and what I set up for organisations. Otherwise they stop working."
            }
        } @else if reset.evicts {
            (made::list(
                "Whoever made this account never proved its address, so these may be a stranger’s. \
                 They stop working:",
                &reset.made,
            ))
        } @else {
            (made::choice("These stop working, unless you keep them", &reset.made, form.values))
        }
    };
    let page = Entry::new("Choose a new password").lead("This signs you out everywhere else.");
    let passkey = second_step::passkey_button(visit, "Set it with a passkey")
        .filter(|_| reset.has_second_factor);
    let buttons = html! { button.button.primary { "Set password" } @if let Some(button) = passkey { (button) } };
    form.answer(page.draw(form.draw_with("/reset", fields, buttons)))
}

pub async fn show_verify(visit: SignedIn) -> Answered {
    let Some(Link::Verify { email }) = visit.sign_in().read_link(visit.here.text("code")).await?
    else {
        return Err(Refusal::DeadLink.into());
    };
    let form = Form::new(&visit.here);
    let what = html! { p { "Confirm that " b { (email) } " is yours." } };
    form.answer(Entry::new("Verify your address").draw(form.draw("/verify", what, "Verify")))
}

pub async fn send_verify(visit: SignedIn, sent: Sent) -> Answered {
    visit.sign_in().verify_email(&visit.caller, sent.text("code")).await?;
    Ok(Redirect::to("/settings").into_response())
}

pub async fn show_new_address(visit: SignedIn) -> Answered {
    let Some(Link::NewAddress { email }) =
        visit.sign_in().read_link(visit.here.text("code")).await?
    else {
        return Err(Refusal::DeadLink.into());
    };
    let form = Form::new(&visit.here);
    let what =
        html! { p { "The account that asked for this link will sign in as " b { (email) } "." } };
    form.answer(Entry::new("Change your address").draw(form.draw(
        "/new-address",
        what,
        "Change it",
    )))
}

pub async fn send_new_address(visit: SignedIn, sent: Sent) -> Answered {
    visit.sign_in().confirm_address(&visit.caller, sent.text("code")).await?;
    Ok(Redirect::to(addresses::SETTINGS).into_response())
}
