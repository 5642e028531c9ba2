//! A person's name, password, mail and organisations.

use accounts::Refusal;
use maud::html;

use super::{check_typed, deletion, draw, form, section};
use crate::{
    entry::{about_password, sso},
    look::{self, Field, icon},
    web::{AtField, Done, Drawn, Reply, Sent, SignedIn},
};

pub async fn show(visit: SignedIn) -> Drawn {
    let (accounts, caller) = (visit.accounts(), &visit.caller);
    let email = caller.email.as_deref().unwrap_or_default();
    let has_password = visit.sign_in().has_password(caller).await?;
    let orgs = accounts.orgs(caller).await?;
    let profile = html! {
        .fields {
            (Field::new("profile", "name", "Name").kind("text", "name").value(&caller.person.name))
            (Field::new("profile", "email", "E-mail address").value(email).fixed())
        }
    };
    let password = html! {
        .fields {
            @if has_password {
                (Field::new("password", "current", "Current password")
                    .kind("password", "current-password"))
            }
            (Field::new("password", "password", "New password")
                .kind("password", "new-password").hint("At least 10 characters."))
        }
    };
    let mail = html! {
        .card.padded.small {
            @if !accounts.mailer().is_on() {
                p.faint {
                    "This server sends no mail. Its operator can set "
                    code { "CREWLIST_SMTP_URL" } ", or change your address with "
                    code { "crewlist-server admin set-address" } "."
                }
            } @else if !caller.email_verified {
                form.cluster method="post" action="/settings/verify" {
                    span.grow { "Verify your address to get mail about what waits for you." }
                    button.button { "Send a link" }
                }
            } @else {
                p {
                    "Your address is verified. Choose what you get mail about under "
                    a.link href=(addresses::NOTICE_SETTINGS) { "Notices" } "."
                }
            }
        }
    };
    let address = Field::new("address", "email", "New address").kind("email", "off");
    let memberships = html! {
        .card.entries {
            @for access in &orgs {
                a href={ "/o/" (access.org().slug) } {
                    (look::face(&access.org().name, "square"))
                    .grow { b { (access.org().name) } p.hint { (access.org().slug) } }
                    span.faint { (look::sentence_case(access.role().as_str())) }
                    (icon("right"))
                }
            }
            form #new-org .inline-form method="post" action="/orgs" {
                input.input name="name" required autocomplete="off"
                    aria-label="New organisation’s name" placeholder="New organisation’s name";
                button.button { "Start" }
            }
        }
    };
    let why = if has_password {
        "Changing it signs you out everywhere else. Your tokens and apps go on working."
    } else {
        "You have none yet. Set one to sign in from elsewhere."
    };
    let mut consequence =
        "Its tokens go with it, and so does every organisation that has no other \
                           person. In the others, the webhooks and tokens that you made are paused."
            .to_owned();
    if caller.is_operator {
        consequence += " You are an operator of this server, which needs another before you go.";
    }
    let providers = sso::settings(&visit).await?;
    let content = html! {
        @if let Err(refusal) = caller.require_own_sign_in() {
            (look::notice(look::Tone::Plain, format!("Most of this page can’t be changed from here. {refusal}")))
        }
        (section(
            "you",
            "Profile",
            "Agents and teammates know you by this name.",
            form("profile", "/settings/name", profile, "Save"),
        ))
        (super::zone::section(caller))
        (section("mail", "Mail", "", html! {
            (mail)
            @if accounts.mailer().is_on() { (form("address", "/settings/address", html! { (address) }, "Change my address")) }
        }))
        (section(
            "secret",
            "Password",
            why,
            form("password", "/settings/password", password, "Set password"),
        ))
        @if let Some(providers) = providers {
            (section("providers", "Other ways to sign in", "", providers))
        }
        (section("orgs", "Organisations", "", memberships))
        (deletion(
            "/settings/delete",
            "account",
            &consequence,
            email,
        ))
    };
    draw(&visit, None, "Account", content).await
}

pub async fn rename(visit: SignedIn, sent: Sent) -> Done {
    visit.accounts().rename_person(&visit.caller, sent.text("name")).await.at("name")?;
    Ok(Reply::say("Saved"))
}

pub async fn set_password(visit: SignedIn, sent: Sent) -> Done {
    let (current, new) = (sent.text("current"), sent.text("password"));
    match visit.sign_in().change_password(&visit.caller, current, new).await {
        Err(accounts::Error::Refused(Refusal::WrongPassword)) => {
            Err(Refusal::invalid("That is not your current password. Try again.")).at("current")
        }
        changed => changed.map(|()| Reply::say("Your password is set")).map_err(about_password),
    }
}

pub async fn verify(visit: SignedIn) -> Done {
    visit.sign_in().request_verification(&visit.caller).await?;
    Ok(Reply::say("A link is on its way to your address"))
}

pub async fn change_address(visit: SignedIn, sent: Sent) -> Done {
    visit.sign_in().request_address(&visit.caller, sent.text("email")).await.at("email")?;
    Ok(Reply::say(format!(
        "A mail is on its way to {}. Open its link to finish",
        sent.text("email")
    )))
}

pub async fn delete(visit: SignedIn, sent: Sent) -> Done {
    check_typed(&sent, visit.caller.email.as_deref().unwrap_or_default())?;
    visit.accounts().delete_account(&visit.caller).await?;
    Ok(Reply::go("/login"))
}
