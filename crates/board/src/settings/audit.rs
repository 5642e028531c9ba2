//! An organisation's audit log.

use accounts::manage::AuditFilter;
use axum::response::Response;
use chrono::NaiveDate;
use maud::html;

use super::audit_entry;
use crate::{
    look::{self, Field},
    project::transfer::download,
    web::{Address, Drawn, InOrg, PageError},
};

const ENTRIES: u16 = 50;
const NOUNS: [(&str, &str); 24] = [
    ("", "Everything"),
    ("login", "Sign-ins"),
    ("factor", "Second factors"),
    ("password", "Passwords"),
    ("email", "Addresses"),
    ("identity", "Outside sign-ins"),
    ("account", "Accounts"),
    ("sso", "Single sign-on"),
    ("domain", "Domains"),
    ("token", "Tokens"),
    ("connection", "Connections"),
    ("channel", "Notice channels"),
    ("member", "Members"),
    ("service_account", "Service accounts"),
    ("invitation", "Invitations"),
    ("project", "Projects"),
    ("claim", "Freed claims"),
    ("session", "Ended sessions"),
    ("webhook", "Webhooks"),
    ("forge", "Forges"),
    ("repository", "Repositories"),
    ("operator", "Operators"),
    ("audit", "This log"),
    ("org", "The organisation"),
];

pub async fn show(visit: InOrg) -> Drawn {
    let here = &visit.here;
    let filter = AuditFilter { before: here.parsed("before")?, ..filter(&visit)? };
    let entries = visit.accounts().audit_log(&visit.access, &filter, ENTRIES).await?;
    let people = visit.accounts().audited_people(&visit.access).await?;
    let members = visit.accounts().members(&visit.access).await?;
    let people = people.iter().map(|(id, name)| {
        let address =
            members.iter().find(|it| it.id == *id).map_or("no longer here", |it| it.label());
        (
            id.to_string(),
            look::distinct(name, address, people.iter().map(|(_, name)| name.as_str())),
        )
    });
    let people = [(String::new(), "Anyone".to_owned())].into_iter().chain(people);
    let file = |format| {
        let kept = ["who", "what", "first", "last"].into_iter();
        kept.fold(Address::new(visit.url("/audit/export"), ""), |to, name| {
            to.with(name, here.text(name))
        })
        .with("format", format)
    };
    let day = |name, label| {
        Field::new("log-filter", name, label).kind("date", "off").optional().value(here.text(name))
    };

    let content = html! {
        section #audit .stack {
            .cluster {
                h2.heading.grow { "Who changed what" }
                a.button href=(file("csv")) download { "CSV" }
                a.button href=(file("ndjson")) download { "JSON lines" }
            }
            form #log-filter .fields action=(here.path) data-autosave {
                (Field::new("log-filter", "who", "Who").select(look::options(people, here.text("who"))))
                (Field::new("log-filter", "what", "What").select(look::options(NOUNS, here.text("what"))))
                (day("first", "From")) (day("last", "To"))
            }
            ul.card.entries {
                @for each in &entries { (audit_entry::draw(each)) }
                @if entries.is_empty() { li.faint { "Nothing like that is in the log." } }
            }
            @if let Some(last) = entries.last().filter(|_| entries.len() == usize::from(ENTRIES)) {
                .line { a.button href=(here.with("before", last.seq)) { "Older" } }
            }
        }
    };
    visit.draw("Audit log", content).await
}

pub async fn export(visit: InOrg) -> Result<Response, PageError> {
    let format = visit.here.parsed("format")?.unwrap_or_default();
    Ok(download(visit.work.export_audit_log(&visit.access, filter(&visit)?, format).await?))
}

/// Its days are the person's own, and both are included.
fn filter(visit: &InOrg) -> Result<AuditFilter, PageError> {
    let (here, zone) = (&visit.here, &visit.caller.zone);
    let last = here.parsed::<NaiveDate>("last")?;
    Ok(AuditFilter {
        action: here.get("what").map(lists::text::one_line),
        person: here.parsed::<i64>("who")?.map(Into::into),
        since: here.parsed("first")?.map(|day| zone.start_of(day)),
        until: last.and_then(|day| day.succ_opt()).map(|day| zone.start_of(day)),
        ..AuditFilter::default()
    })
}
