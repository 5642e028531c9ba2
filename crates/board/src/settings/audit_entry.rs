//! An entry of the audit log, as a sentence.

use accounts::{CredentialKind, manage::AuditEntry};
use maud::{Markup, html};
use serde_json::Value;

use crate::look;

pub fn draw(entry: &AuditEntry) -> Markup {
    let through = match entry.credential_kind {
        Some(CredentialKind::Token) => Some("token"),
        Some(CredentialKind::Grant) => Some("app"),
        Some(CredentialKind::Channel) => Some("channel"),
        Some(CredentialKind::Run) => Some("run"),
        Some(CredentialKind::Login) | None => None,
    };
    html! {
        li id={ "entry-" (entry.seq) } {
            (look::face(&entry.person_name, ""))
            .grow {
                p { b { (entry.person_name) } " " (sentence(entry)) }
                @for remark in remarks(&entry.details) { p.hint { (remark) } }
                p.hint {
                    (look::ago(entry.at))
                    @if let Some((kind, name)) = through.zip(entry.credential_name.as_ref()) {
                        " · through the " (kind) " “" (name) "”"
                    }
                    @if let Some(address) = &entry.address { " · from " (address) }
                }
            }
        }
    }
}

fn sentence(entry: &AuditEntry) -> Markup {
    let text = |name: &str| entry.details[name].as_str().unwrap_or_default();
    let it = html! { b { (entry.target) } };
    let owner = html! {
        @if !["", &entry.person_name].contains(&text("for")) { " of " (text("for")) }
    };
    let scope = match text("scope") {
        "read" => ", which can only read",
        "write" => ", which can read and write",
        "admin" => ", with admin rights",
        _ => "",
    };
    let joined = |role: &str| html! { " as " (a_role(role)) };
    html! {
        @match entry.action.as_str() {
            "login.create" => { "signed in" (sign_in_method(text("method"))) }
            "login.end" => "signed out",
            "login.revoke" => { "ended their login in " (it) }
            "login.sso" => { "went through single sign-on as " (it) }
            "factor.add" => { "added " (it) " as a second factor" }
            "factor.remove" => { "removed " (it) " as a second factor" }
            "factor.renew_codes" => "replaced their recovery codes",
            "factor.clear" => { "removed every second factor of " (it) }
            "email.change" => { "changed the address " (text("from")) " to " (it) }
            "sso.set" => { "set the organisation’s provider to " (it) }
            "sso.remove" => { "removed the provider " (it) }
            "sso.link" => { "became known to the provider as " (it) }
            "sso.unlink" => { "ceased to be known to the provider as " (it) }
            "member.doubt" => { "got in by " (it) ", and must be confirmed" }
            "member.confirm" => { "confirmed " (it) }
            "domain.add" => { "added the domain " (it) }
            "domain.prove" => { "proved the domain " (it) }
            "domain.remove" => { "removed the domain " (it) }
            "domain.lose" => { "saw another organisation prove " (it) ", whose record for this one is gone" }
            "member.join" => { "joined" (joined(text("role"))) ", by single sign-on" }
            "org.set_rules" => { "set the rules: " (rules(&entry.details["to"])) }
            "org.import" => { "imported the export of " (it) }
            "audit.export" => "exported the audit log",
            "webhook.renew_secret" => { "gave the webhook to " (it) " a new secret" }
            "account.rename" => { "changed their name from " (text("from")) " to " (it) }
            "account.delete" => "deleted their account",
            "email.verify" => { "verified the address " (it) }
            "password.change" => "changed their password",
            "password.reset" => "reset their password",
            "password.reset_link" => { "made a password reset link for " (it) }
            "identity.add" => { "added " (it) " as a way to sign in" }
            "identity.remove" => { "removed " (it) " as a way to sign in" }
            "operator.add" => { "made " (it) " an operator of this server" }
            "operator.remove" => { "removed " (it) " as an operator of this server" }
            "token.create" => { "made the token " (it) (owner) (scope) }
            "token.revoke" => { "revoked the token " (it) (owner) }
            "token.pause" => { "paused the token " (it) (owner) }
            "token.resume" => { "switched on the token " (it) (owner) }
            "connection.create" => { "connected the app " (it) (scope) }
            "connection.revoke" => { "revoked the app " (it) (owner) }
            "member.add" => { "added " (it) (joined(text("role"))) }
            "member.set_role" => {
                "changed " (it) " from " (a_role(text("from"))) " to " (a_role(text("to")))
            }
            "member.remove" => { "removed " (it) " from the organisation" }
            "member.leave" => "left the organisation",
            "service_account.create" => { "added the service account " (it) (joined(text("role"))) }
            "invitation.create" => { "invited " (it) (joined(text("role"))) }
            "invitation.revoke" => { "withdrew the invitation of " (it) }
            "invitation.accept" => {
                "joined" (joined(text("role")))
                @if !text("invited_by").is_empty() { ", invited by " (text("invited_by")) }
            }
            "org.create" => { "started the organisation " (it) }
            "org.notice_titles" => {
                @if entry.details["allowed"] == true { "let titles into notices" }
                @else { "kept titles out of notices" }
            }
            "channel.add" => { "began to get notices by " (it) }
            "channel.remove" => { "stopped getting notices by " (it) }
            "org.rename" => {
                "renamed the organisation from " (text("from")) " to " b { (text("to")) }
            }
            "org.set_limits" => { "set the limits to " (limits(&entry.details)) }
            "org.suspend" => "suspended the organisation",
            "org.resume" => "ended the organisation’s suspension",
            "project.create" => { "started the project " (it) }
            "project.rename" => { "renamed " (it) " from " (text("from")) " to " b { (text("to")) } }
            "project.archive" => { "archived " (it) }
            "project.unarchive" => { "brought back " (it) }
            "project.delete" => { "deleted the project " (it) }
            "project.set_member" => {
                @if text("role").is_empty() {
                    "took " b { (text("member")) } " off " (it)
                } @else {
                    "made " b { (text("member")) } " " (a_role(text("role"))) " of " (it)
                }
            }
            "project.export" => {
                "exported " (it) " as "
                @match text("format") { "markdown" => "Markdown", short => (short.to_uppercase()) }
                @if entry.details["with_org"] == true { ", with the whole organisation" }
            }
            "project.gate" => { "set the gate of " (it) " to “" (text("gate")) "”" }
            "claim.free" => { "freed the claim on " (text("key")) " in " (it) }
            "session.end" => { "ended an agent’s session in " (it) }
            "webhook.create" => { "added a webhook to " (it) }
            "webhook.update" => {
                "changed the webhook to " (it) ", which is now "
                @if entry.details["enabled"] == true { "on" } @else { "off" }
            }
            "webhook.disable" => { "switched off the webhook to " (it) }
            "webhook.delete" => { "deleted the webhook to " (it) }
            "webhook.redeliver" => { "sent an event again to " (it) }
            "forge.connect" => { "added a connection to " (it) }
            "forge.install" => { "confirmed the App of " (text("account")) " on " (it) }
            "forge.update" => {
                "changed the connection to " (it) ", which "
                @if entry.details["may_write"] == true { "may close issues" } @else { "only reads" }
            }
            "forge.disable" => { "switched off the connection to " (it) }
            "forge.disconnect" => { "removed the connection to " (it) }
            "repository.map" => { "mapped " (it) " to " (text("project")) }
            "repository.unmap" => { "unmapped " (it) " from " (text("project")) }
            // A later release, on another node, may have written it.
            other => { "did “" (other.replace(['.', '_'], " ")) "” to " (it) }
        }
    }
}

/// What any entry may say besides, each as a line of its own.
fn remarks(details: &Value) -> Vec<String> {
    let mut remarks = Vec::new();
    for (detail, role) in [("editor_of", "Editor"), ("viewer_of", "Viewer")] {
        if let Some(names) = details[detail].as_array() {
            let names: Vec<_> = names.iter().filter_map(Value::as_str).collect();
            remarks.push(format!("{role} of {}", names.join(", ")));
        }
    }
    remarks.extend(
        details["imported"]["org"]
            .as_str()
            .map(|org| format!("Imported, from an export of {org}. It did not happen here.")),
    );
    remarks.extend(
        details["successor"]
            .as_str()
            .map(|name| format!("Their tasks and questions went to {name}")),
    );
    remarks.extend(details["reason"].as_str().map(|reason| format!("Why: {reason}")));
    remarks.extend(details["kept"].as_str().map(|names| format!("Kept working: {names}")));
    for (detail, fate) in [("closed", "Stopped working"), ("kept", "Kept working")] {
        if let Some(number) = details[detail].as_u64().filter(|&number| number > 0) {
            remarks.push(format!("{fate}: {number} of the things made with it"));
        }
    }
    remarks
}

fn a_role(role: &str) -> String {
    format!("{} {role}", if role.starts_with(['a', 'e', 'o']) { "an" } else { "a" })
}

fn sign_in_method(method: &str) -> &'static str {
    match method {
        "password" => " with their password",
        "link" => " with a one-time link",
        "reset" => " after a password reset",
        "sign-up" | "invitation" => " for the first time",
        "github" => " with GitHub",
        "google" => " with Google",
        "passkey" => " with a passkey",
        "totp" => " with a code from their authenticator app",
        "recovery_code" => " with a recovery code",
        "sso" => " through the organisation’s provider",
        "oidc" => " with single sign-on",
        _ => "",
    }
}

fn rules(rules: &Value) -> String {
    let rules: accounts::manage::OrgRules =
        serde_json::from_value(rules.clone()).unwrap_or_default();
    let parts = [
        rules.requires_second_factor.then(|| "a second factor".to_owned()),
        rules.requires_sso.then(|| "single sign-on".to_owned()),
        rules.token_days.map(|days| format!("tokens for {}", look::plural(days, "day"))),
        rules.allowed_apps.map(|all| {
            if all.is_empty() {
                "no apps".to_owned()
            } else {
                format!("only apps of {}", all.join(", "))
            }
        }),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    if parts.is_empty() { "none".to_owned() } else { parts.join("; ") }
}

fn limits(limits: &Value) -> String {
    let number = |name: &str| limits[name].as_i64().unwrap_or_default();
    let calls = match number("calls_per_minute") {
        0 => "any number of calls".to_owned(),
        most => format!("{} a minute", look::plural(most, "call")),
    };
    let [projects, members] =
        ["project", "member"].map(|noun| look::plural(number(&format!("{noun}s")), noun));
    format!("{projects}, {members} and {calls}")
}
