//! An organisation's rules on who and what gets in, and its own single sign-on.

use accounts::{
    OrgRole,
    manage::{
        MemberSignIn,
        rules::{LOCAL_APPS, RulesChange},
    },
};
use maud::{Markup, html};
use sign_in::sso::{Domain, NewProvider, SsoSettings};

use super::{form, second_thought};
use crate::{
    look::{self, Field, section},
    web::{AtField, Done, Drawn, InOrg, PageError, Reply, Sent},
};

pub async fn show(visit: InOrg) -> Drawn {
    let people = visit.accounts().member_sign_ins(&visit.access).await?;
    let sso = visit.sign_in().sso_settings(&visit.access).await?;
    let mut origins = Vec::from_iter(
        visit.grants().org_connections(&visit.access).await?.into_iter().map(|app| app.origin),
    );
    origins.sort();
    origins.dedup();
    let is_owner = visit.access.role() == OrgRole::Owner;
    let content = html! {
        (super::security::stale_notice(&visit, "Changing a rule or the provider"))
        (in_doubt(&visit, &people))
        (section("rules", "Rules", "They hold at once, also for what is signed in or connected now.", rules(&visit, &people, &origins, sso.provider.is_some() && is_owner)))
        (section("domains", "Domains", "Your provider is believed only of addresses in a domain that you have proved.", html! {
            ul.card.entries {
                @for each in &sso.domains { (domain(&visit, each, is_owner)) }
                li {
                    @if is_owner {
                        form #new-domain .inline-form.grow method="post" action=(visit.url("/domains")) {
                            input.input name="name" required autocomplete="off" aria-label="Domain" placeholder="example.com";
                            button.button { "Add" }
                        }
                    } @else { span.faint { "An owner adds them." } }
                }
            }
        }))
        (section("sso", "Single sign-on", "Any OpenID Connect provider. Its sign-in opens this organisation and nothing else.", provider(&visit, &sso, is_owner)))
        (section("people", "How people sign in", "", table(&people)))
    };
    visit.draw("Sign-in and rules", content).await
}

fn in_doubt(visit: &InOrg, people: &[MemberSignIn]) -> Markup {
    let waiting = Vec::from_iter(
        people.iter().filter_map(|it| Some((&it.member, it.doubted_at?, it.has_second_factor))),
    );
    let lead = "A mailed link or a password alone got into these accounts, so their second factor does not count. \
                Ask each person, and not by mail, whether that was them.";
    html! {
        @if !waiting.is_empty() {
            (section("in-doubt", "To confirm", lead, html! { ul.card.entries {
                @for (member, at, has_factor) in waiting {
                    li.wraps id={ "in-doubt-" (member.id) } {
                        .grow {
                            b { (member.label()) }
                            p.hint { @if has_factor { "Added a factor " } @else { "Reset their password " } (look::ago(at)) }
                        }
                        (look::post(&visit.url("/members/confirm"), &[("id", &member.id.to_string()), ("as_of", &at.to_rfc3339())], html! { button.button { "It was them" } }))
                    }
                }
            } }))
        }
    }
}

fn rules(visit: &InOrg, people: &[MemberSignIn], origins: &[String], offers_sso: bool) -> Markup {
    let rules = &visit.access.org().rules;
    let lacking = |lacks: fn(&MemberSignIn) -> bool, what: &str| match people
        .iter()
        .filter(|it| lacks(it))
        .count()
    {
        0 => String::new(),
        count => format!(" {count} of {} {what}", people.len()),
    };
    let days = rules.token_days.map(|days| days.to_string()).unwrap_or_default();
    let apps = rules.allowed_apps.as_ref().map(|all| all.join(", ")).unwrap_or_default();
    let mut hint = format!(
        "Hosts, such as claude.ai or chatgpt.com. “{LOCAL_APPS}” is every program on someone’s computer, Crewlist’s own too."
    );
    if !origins.is_empty() {
        hint += &format!(" Connected now: {}.", origins.join(", "));
    }
    let fields = html! {
        // A form that was drawn earlier changes only what its person changed.
        (look::hidden(&[("rules", &serde_json::json!(rules).to_string())]))
        label.check {
            input type="checkbox" name="second_factor" value="yes" checked[rules.requires_second_factor];
            span { "Require a second factor, or this organisation’s single sign-on."
                span.faint { (lacking(|it| !it.has_second_factor && !it.uses_sso, "would have to add one.")) } }
        }
        @if offers_sso {
            label.check {
                input type="checkbox" name="sso" value="yes" checked[rules.requires_sso];
                span { "Require single sign-on of everyone but owners."
                    span.faint { (lacking(|it| !it.uses_sso && it.member.role != OrgRole::Owner, "have yet to go through it.")) } }
            }
        } @else if rules.requires_sso {
            (look::hidden(&[("sso", "yes")]))
            p.small { "Single sign-on is required of everyone but owners." }
        }
        (Field::new("rules-form", "days", "Days for which a token works here").kind("number", "off").optional().value(&days)
            .hint("From its making, so older ones stop at once. Empty for no cap."))
        label.check {
            input type="checkbox" name="limits_apps" value="yes" checked[rules.allowed_apps.is_some()];
            "Let only the apps below connect."
        }
        (Field::new("rules-form", "apps", "Allowed apps").optional().value(&apps).hint(&hint))
    };
    form("rules-form", &visit.url("/rules"), fields, "Save")
}

fn domain(visit: &InOrg, domain: &Domain, is_owner: bool) -> Markup {
    let name = [("name", domain.name.as_str())];
    html! {
        li.wraps id={ "domain-" (domain.name) } {
            .grow.stack {
                p { b { (domain.name) } " " @if domain.proved_at.is_some() { span.chip.good { "Proved" } } @else { span.chip { "Not proved" } } }
                @if domain.proved_at.is_none() {
                    p.hint { "Add a TXT record at " code { (domain.record_name) } " with this value, and leave it there:" }
                    (look::snippet("the record’s value", &domain.record_value))
                }
            }
            @if is_owner {
                .line.end {
                    @if domain.proved_at.is_none() { (look::post(&visit.url("/domains/prove"), &name, html! { button.button { "Check the record" } })) }
                    (second_thought(&format!("Change {}", domain.name), &visit.url("/domains/remove"), &name, "Remove"))
                }
            }
        }
    }
}

fn provider(visit: &InOrg, sso: &SsoSettings, is_owner: bool) -> Markup {
    let known = sso.provider.as_ref();
    let secret = Field::new("provider", "secret", "Client secret").kind("password", "off");
    let fields = html! {
        p.small { "Register Crewlist with the provider, with this redirect URI:" }
        (look::snippet("the redirect URI", &sso.callback_url))
        (Field::new("provider", "issuer", "Issuer").kind("url", "off").placeholder("https://id.example.com").value(known.map_or("", |it| &it.issuer)))
        .fields {
            (Field::new("provider", "client_id", "Client id").value(known.map_or("", |it| &it.client_id)))
            @if known.is_some() { (secret.optional().hint("Empty keeps the one that is stored.")) } @else { (secret) }
        }
        label.check {
            input type="checkbox" name="joins" value="yes" checked[known.is_none_or(|it| it.joins)];
            "Make a member, on no project, of whoever first signs in. Otherwise it takes an invitation."
        }
    };
    html! {
        @if let Some(known) = known {
            .card.entries { div.wraps {
                .grow { b { (known.issuer) } p.hint { "People sign in at " (sso.sign_in_url) } }
                .line.end {
                    a.button href=(crate::web::Address::new(addresses::org_sso(&visit.access.org().slug), "").with("next", &visit.here.path)) target="_self" { "Go through it" }
                    @if is_owner { (second_thought("Change the provider", &visit.url("/provider/remove"), &[], "Remove")) }
                }
            } }
        }
        @if is_owner { (form("provider", &visit.url("/provider"), fields, "Save the provider")) }
        @else if known.is_none() { .card.entries { .faint { "An owner sets it up." } } }
    }
}

fn table(people: &[MemberSignIn]) -> Markup {
    let mark = |is: bool| html! { @if is { "Yes" } @else { span.faint { "No" } } };
    html! {
        .card.table-frame role="group" aria-label="How people sign in" tabindex="0" {
            table.table {
                thead { tr { th { "Person" } th { "Second factor" } th { "Single sign-on" } th { "Last seen" } } }
                tbody { @for it in people { tr {
                    td { (it.member.name) p.hint { (it.member.label()) } } td { @if it.doubted_at.is_some() { "To confirm" } @else { (mark(it.has_second_factor)) } } td { (mark(it.uses_sso)) }
                    td { @if let Some(at) = it.last_seen_at { (look::ago(at)) } }
                } } }
            }
        }
    }
}

pub async fn set_rules(visit: InOrg, sent: Sent) -> Done {
    let was: accounts::manage::OrgRules = serde_json::from_str(sent.text("rules"))
        .unwrap_or_else(|_| visit.access.org().rules.clone());
    let days = sent.get("days").map(str::parse).transpose();
    let days = days.map_err(|_| {
        PageError::invalid("That is not a whole number. Give days, or leave it empty.").at("days")
    })?;
    let typed = sent.text("apps").split([',', ' ']).filter(|word| !word.is_empty());
    let apps = Vec::from_iter(typed.map(str::to_owned));
    let apps = match (sent.has("limits_apps"), apps.is_empty() || was.allowed_apps.is_some()) {
        (true, _) => Some(apps),
        (false, true) => None,
        (false, false) => {
            return Err(PageError::invalid(
                "Any app may still connect. Tick the box above, or empty this.",
            )
            .at("apps"));
        }
    };
    // Another admin's change to the list stands, where this one has not gone against it.
    let apps_now = apps.clone().map(|typed| {
        match (&was.allowed_apps, &visit.access.org().rules.allowed_apps) {
            (Some(was), Some(now)) => {
                let kept = typed.into_iter().filter(|app| now.contains(app) || !was.contains(app));
                kept.chain(now.iter().filter(|app| !was.contains(app)).cloned()).collect()
            }
            _ => typed,
        }
    });
    fn changed<T: PartialEq>(now: T, was: T) -> Option<T> {
        (now != was).then_some(now)
    }
    let change = RulesChange {
        requires_second_factor: changed(sent.has("second_factor"), was.requires_second_factor),
        requires_sso: changed(sent.has("sso"), was.requires_sso),
        token_days: changed(days, was.token_days),
        allowed_apps: changed(apps, was.allowed_apps).map(|_| apps_now),
    };
    visit.accounts().set_org_rules(&visit.access, change).await?;
    let (tokens, apps) = (
        visit.accounts().org_tokens(&visit.access).await?,
        visit.grants().org_connections(&visit.access).await?,
    );
    let kept_out =
        tokens.iter().map(|it| &it.kept_out_of).chain(apps.iter().map(|it| &it.kept_out_of));
    Ok(Reply::say(match kept_out.filter(|orgs| !orgs.is_empty()).count() {
        0 => "Saved".to_owned(),
        count => {
            format!("Saved. The rules keep out {count} of the tokens and apps, which Access shows")
        }
    }))
}

pub async fn confirm_member(visit: InOrg, sent: Sent) -> Done {
    let member = visit
        .accounts()
        .confirm_member(&visit.access, sent.required::<i64>("id")?.into(), sent.parsed("as_of")?)
        .await?;
    Ok(Reply::say(format!("{} is confirmed", member.name)))
}

pub async fn add_domain(visit: InOrg, sent: Sent) -> Done {
    visit.sign_in().add_domain(&visit.access, sent.text("name")).await.at("name")?;
    Ok(Reply::done())
}

pub async fn prove_domain(visit: InOrg, sent: Sent) -> Done {
    let domain = visit.sign_in().prove_domain(&visit.access, sent.text("name")).await?;
    Ok(Reply::say(format!("{} is proved", domain.name)))
}

pub async fn remove_domain(visit: InOrg, sent: Sent) -> Done {
    visit.sign_in().remove_domain(&visit.access, sent.text("name")).await?;
    Ok(Reply::say("Removed the domain"))
}

pub async fn set_provider(visit: InOrg, sent: Sent) -> Done {
    let new = NewProvider {
        issuer: sent.text("issuer"),
        client_id: sent.text("client_id"),
        client_secret: sent.get("secret"),
        joins: sent.has("joins"),
    };
    visit.sign_in().set_provider(&visit.access, new).await?;
    let domains = visit.sign_in().sso_settings(&visit.access).await?.domains;
    Ok(Reply::say(match domains.iter().any(|it| it.proved_at.is_some()) {
        true => "Saved. Go through it once, to see that it works",
        false => "Saved. It signs nobody in until you have proved a domain",
    }))
}

pub async fn remove_provider(visit: InOrg) -> Done {
    visit.sign_in().remove_provider(&visit.access).await?;
    Ok(Reply::say("Removed the provider, and ended its logins"))
}
