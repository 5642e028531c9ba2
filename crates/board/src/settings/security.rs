//! A person's second factors, and their logins.

use accounts::Fault;
use axum::Json;
use maud::{Markup, PreEscaped, html};
use qrcode::{QrCode, render::svg};
use sign_in::{AppOffer, Ceremony, Factors, LiveLogin, RecoveryCodes};

use super::{draw, second_thought};
use crate::{
    entry::login::again_button,
    look::{self, Field, Tone, icon, section},
    web::{AtField, Done, Drawn, PageError, Reply, Sent, SignedIn},
};

pub async fn show(visit: SignedIn) -> Drawn {
    let (sign_in, caller) = (visit.sign_in(), &visit.caller);
    let logins = sign_in.logins(caller).await?;
    let content = html! {
        @if let Err(refusal) = caller.require_own_sign_in() { (look::notice(Tone::Plain, refusal.to_string())) }
        @else {
            @let factors = sign_in.factors(caller).await?;
            (stale_notice(&visit, "Changing a factor"))
            (look::reveal_slot())
            (section("passkeys", "Passkeys", "One signs you in by itself, and is the second factor beside your password.", passkeys(&visit, &factors)))
            (section("authenticator", "Authenticator app", "Its code is the second factor beside your password.", app(&factors, sign_in.app_offer(caller).await?)?))
            @if !factors.is_empty() {
                (section("recovery", "Recovery codes", "Each stands in once for a factor that you have lost.", html! {
                    .card.entries { div {
                        span.grow.warn[factors.recovery_codes < 3] { (look::plural(factors.recovery_codes, "code")) " left" }
                        (second_thought("Change the recovery codes", "/settings/security/codes", &[], "Cancel these, and make new ones"))
                    } }
                }))
            }
        }
        (section("logins", "Where you are signed in", "Ending one leaves your tokens and apps working.", html! {
            ul.card.entries { @for each in &logins { (login(each, each.id == caller.credential)) } }
            @if logins.len() > 1 {
                (look::post("/settings/security/logins/end", &[], html! { button.button { "Sign out everywhere else" } }))
            }
        }))
    };
    draw(&visit, None, "Security", content).await
}

/// Says so before a form is filled in for nothing.
pub(super) fn stale_notice(visit: &SignedIn, what: &str) -> Markup {
    html! {
        @if visit.caller.require_fresh().is_err() {
            #stale .card.padded.small.cluster {
                span.grow { (what) " needs a sign-in from the last ten minutes." }
                (again_button(&visit.here.path))
            }
        }
    }
}

fn passkeys(visit: &SignedIn, factors: &Factors) -> Markup {
    html! {
        ul.card.entries {
            @for passkey in &factors.passkeys {
                li id={ "passkey-" (passkey.id) } {
                    span.faint { (icon("key")) }
                    .grow {
                        b { (passkey.name) }
                        p.hint {
                            "Added " (look::date(passkey.created_at)) " · "
                            @match passkey.last_used_at { Some(at) => { "used " (look::ago(at)) } None => "never used" }
                        }
                    }
                    (second_thought(&format!("Change {}", passkey.name), "/settings/security/passkeys/remove", &[("id", &passkey.id.to_string())], "Remove"))
                }
            }
            li {
                @if visit.sign_in().offers_passkeys() {
                    form #new-passkey .inline-form.grow method="post" action="/settings/security/passkeys" {
                        input.input name="name" autocomplete="off" aria-label="The new passkey’s name"
                            placeholder=(default_name(visit));
                        (look::hidden(&[("passkey", "")]))
                        button.button data-passkey="create" { "Add a passkey" }
                    }
                } @else {
                    span.faint.small {
                        "Passkeys need this server to have a host name, with https or as localhost. Its operator can set "
                        code { "CREWLIST_PUBLIC_URL" } "."
                    }
                }
            }
        }
    }
}

fn default_name(visit: &SignedIn) -> &str {
    visit.browser.as_deref().unwrap_or("Passkey")
}

fn app(factors: &Factors, offer: Option<AppOffer>) -> Result<Markup, Fault> {
    const REMOVE: &str = "/settings/security/app/remove";
    let Some(offer) = offer else {
        return Ok(html! { .card.entries { div {
            @if factors.has_app {
                span.grow { "It is set up." }
                (second_thought("Change the authenticator app", REMOVE, &[], "Remove"))
            } @else {
                span.grow.faint { "None yet." }
                (look::post("/settings/security/app", &[], html! { button.button { "Set one up" } }))
            }
        } } });
    };
    let code = QrCode::new(offer.url.expose()).map_err(Fault::internal)?;
    let picture = code.render::<svg::Color>().min_dimensions(200, 200).build();
    Ok(html! {
        .card.padded.stack {
            p { "Scan this with your app, or " a.link href=(offer.url.expose()) target="_self" { "open it" } " on this device, or type the key." }
            // Without its XML declaration.
            #app-qr role="img" aria-label="The key as a QR code" { (PreEscaped(&picture[picture.find("<svg").unwrap_or(0)..])) }
            (look::snippet("the key", offer.key.expose()))
            form #confirm-app .stack method="post" action="/settings/security/app/confirm" {
                (Field::new("confirm-app", "factor", "The code that it shows").kind("text", "one-time-code"))
                .line { button.button.primary { "Finish" } }
            }
            (look::post(REMOVE, &[], html! { button.button.quiet { "Cancel" } }))
        }
    })
}

fn login(login: &LiveLogin, is_this: bool) -> Markup {
    html! {
        li id={ "login-" (login.id) } {
            .grow {
                b { (look::sentence_case(&login.name)) }
                p.hint {
                    "Signed in " (look::ago(login.created_at))
                    @if let Some(address) = &login.address { " from " (address) }
                    @if let Some(org) = &login.org { ", to " (org) " by single sign-on" }
                    @else if login.second_factor { ", with a second factor" }
                    @if let Some(at) = login.last_used_at.filter(|_| !is_this) { " · used " (look::ago(at)) }
                }
            }
            @if is_this { span.chip { "This browser" } }
            @else { (look::post("/settings/security/logins/end", &[("id", &login.id.to_string())], html! { button.button.quiet { "Sign out" } })) }
        }
    }
}

pub async fn begin_passkey(visit: SignedIn) -> Result<Json<Ceremony>, PageError> {
    Ok(Json(visit.sign_in().begin_adding_passkey(&visit.caller).await?))
}

pub async fn add_passkey(visit: SignedIn, sent: Sent) -> Done {
    let name = sent.get("name").unwrap_or(default_name(&visit));
    Ok(added(
        visit.sign_in().add_passkey(&visit.caller, name, sent.text("passkey")).await.at("name")?,
    ))
}

pub async fn remove_passkey(visit: SignedIn, sent: Sent) -> Done {
    visit.sign_in().remove_passkey(&visit.caller, sent.required("id")?).await?;
    Ok(Reply::say("Removed the passkey"))
}

pub async fn offer_app(visit: SignedIn) -> Done {
    visit.sign_in().offer_app(&visit.caller).await?;
    Ok(Reply::done())
}

pub async fn confirm_app(visit: SignedIn, sent: Sent) -> Done {
    Ok(added(visit.sign_in().confirm_app(&visit.caller, sent.text("factor")).await?))
}

pub async fn remove_app(visit: SignedIn) -> Done {
    visit.sign_in().remove_app(&visit.caller).await?;
    Ok(Reply::done())
}

pub async fn renew_codes(visit: SignedIn) -> Done {
    Ok(reveal(&visit.sign_in().renew_recovery_codes(&visit.caller).await?))
}

pub async fn end_logins(visit: SignedIn, sent: Sent) -> Done {
    let ended = visit
        .sign_in()
        .end_logins(&visit.caller, sent.parsed::<i64>("id")?.map(Into::into))
        .await?;
    Ok(Reply::say(format!("Signed out of {}", look::plural(ended, "browser"))))
}

fn added(codes: Option<RecoveryCodes>) -> Reply {
    codes.as_ref().map_or_else(|| Reply::say("Added"), reveal)
}

fn reveal(codes: &RecoveryCodes) -> Reply {
    let lines = Vec::from_iter(codes.0.iter().map(accounts::Secret::expose)).join("\n");
    Reply::reveal(html! {
        (look::notice(Tone::Good, "Keep these recovery codes somewhere safe. They are not shown again, and without them a lost factor locks you out."))
        (look::snippet("the recovery codes", &lines))
    })
}
